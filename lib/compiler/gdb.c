/* gdb looks for the two __jit_debug names in each library. It stops in the function, and then reads the descriptor. */
#include "compiler/gdb.h"

#include <pthread.h>
#include <stdlib.h>

struct kc_gdb_entry {
    struct kc_gdb_entry *next;
    struct kc_gdb_entry *previous;
    void *elf;
    uint64_t elf_size;
};

enum action : uint32_t { NO_ACTION, REGISTER, UNREGISTER };

/* Protected, since another compiler in the process may have the same names. */
// NOLINTBEGIN(misc-use-internal-linkage)
[[gnu::visibility("protected")]] struct {
    uint32_t version;
    enum action action;
    struct kc_gdb_entry *subject;
    struct kc_gdb_entry *first;
} __jit_debug_descriptor = {.version = 1};

[[gnu::visibility("protected"), gnu::noinline]] void __jit_debug_register_code(void);

void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(misc-use-internal-linkage)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void announce(enum action action, struct kc_gdb_entry *entry) {
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.subject = entry;
    __jit_debug_register_code();
}

struct kc_gdb_entry *kc_gdb_register(struct kc_blob elf) {
    struct kc_gdb_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        free(elf.data);
        return NULL;
    }
    pthread_mutex_lock(&lock);
    *entry = (struct kc_gdb_entry){__jit_debug_descriptor.first, NULL, elf.data, elf.size};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    announce(REGISTER, entry);
    pthread_mutex_unlock(&lock);
    return entry;
}

void kc_gdb_unregister(struct kc_gdb_entry *entry) {
    pthread_mutex_lock(&lock);
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(UNREGISTER, entry);
    pthread_mutex_unlock(&lock);
    free(entry->elf);
    free(entry);
}
