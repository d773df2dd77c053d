#include "device/arena.h"

#include <pthread.h>
#include <sys/mman.h>

/* A thread keeps one arena for life, and pays only for the pages that it has touched. Larger ones are given back. */
enum { SMALLEST_BYTES = 256 << 10, LARGEST_KEPT_BYTES = 32 << 20 };

struct arena {
    unsigned char *memory;
    size_t bytes;
};

static thread_local struct arena kept;
static pthread_key_t exit_key;
static int exit_key_error;

static unsigned char *map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void drop(void *pointer) {
    struct arena *arena = pointer;
    if (arena->memory)
        munmap(arena->memory, arena->bytes);
    *arena = (struct arena){0};
}

static void create_exit_key(void) {
    exit_key_error = pthread_key_create(&exit_key, drop);
}

static unsigned char *grow(struct arena *arena, size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    if (exit_key_error || pthread_setspecific(exit_key, arena))
        return NULL;
    drop(arena);
    size_t capacity = SMALLEST_BYTES;
    while (capacity < bytes)
        capacity *= 2;
    arena->memory = map(capacity);
    arena->bytes = arena->memory ? capacity : 0;
    return arena->memory;
}

unsigned char *dev_arena_borrow(size_t bytes) {
    if (bytes > LARGEST_KEPT_BYTES)
        return map(bytes);
    struct arena *arena = &kept;
    return bytes <= arena->bytes ? arena->memory : grow(arena, bytes);
}

void dev_arena_return(unsigned char *memory, size_t bytes) {
    if (bytes > LARGEST_KEPT_BYTES)
        munmap(memory, bytes);
}
