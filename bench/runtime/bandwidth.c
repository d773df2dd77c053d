#include "bandwidth.h"

#include "core/util.h"

#include <emmintrin.h>
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, TURNS_PER_ROUND = 2 };

/* `from` is NULL for a fill. */
typedef void method_fn(char *to, const char *from, size_t bytes);

static void use_library(char *to, const char *from, size_t bytes) {
    if (from)
        memcpy(to, from, bytes);
    else
        memset(to, 1, bytes);
}

static void bypass_caches(char *to, const char *from, size_t bytes) {
#pragma GCC unroll 4
    for (size_t i = 0; i < bytes; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + i), from ? _mm_load_si128((const __m128i *)(from + i)) : _mm_set1_epi8(1));
    _mm_sfence();
}

struct team {
    struct traffic traffic;
    char *to, *from;
    int rounds;
    struct member *members;
    int size;
    pthread_barrier_t barrier;
    double best_seconds;
};

struct member {
    struct team *team;
    int number;
    pthread_t thread;
    uint64_t start_ns, end_ns; /* Of its last turn. */
};

static void note_turn(struct team *team) {
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;
    for (int i = 0; i < team->size; i++) {
        start_ns = HK_MIN(start_ns, team->members[i].start_ns);
        end_ns = HK_MAX(end_ns, team->members[i].end_ns);
    }
    team->best_seconds = fmin(team->best_seconds, (double)(end_ns - start_ns) * 1e-9);
}

static void *work(void *argument) {
    static method_fn *const methods[] = {use_library, bypass_caches};
    struct member *member = argument;
    struct team *team = member->team;
    size_t pages = team->traffic.bytes / PAGE_BYTES;
    size_t first = pages * member->number / team->size * PAGE_BYTES;
    size_t bytes = (pages * (member->number + 1) / team->size * PAGE_BYTES) - first;
    const char *from = team->from ? memset(team->from + first, 2, bytes) : NULL;
    memset(team->to + first, 0, bytes);
    for (size_t turn = 0; turn < HK_COUNT(methods) * TURNS_PER_ROUND * team->rounds; turn++) {
        pthread_barrier_wait(&team->barrier);
        member->start_ns = hk_now_ns();
        methods[turn % HK_COUNT(methods)](team->to + first, from, bytes);
        member->end_ns = hk_now_ns();
        if (pthread_barrier_wait(&team->barrier))
            note_turn(team);
    }
    return NULL;
}

static char *map_pages(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void start_member(struct member *member, int cpu) {
    cpu_set_t own = {};
    CPU_SET(cpu, &own);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof own, &own);
    if (pthread_create(&member->thread, &attributes, work, member) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    pthread_attr_destroy(&attributes);
}

double bandwidth_seconds(struct traffic traffic, int rounds) {
    static struct member members[CPU_SETSIZE];
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        err(EXIT_FAILURE, "sched_getaffinity");
    struct team team = {.traffic = traffic,
                        .to = map_pages(traffic.bytes),
                        .from = traffic.copies ? map_pages(traffic.bytes) : NULL,
                        .rounds = rounds,
                        .members = members,
                        .size = CPU_COUNT(&allowed),
                        .best_seconds = INFINITY};
    pthread_barrier_init(&team.barrier, NULL, team.size);
    for (int cpu = 0, number = 0; number < team.size; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        members[number] = (struct member){.team = &team, .number = number};
        start_member(&members[number++], cpu);
    }
    for (int number = 0; number < team.size; number++)
        pthread_join(members[number].thread, NULL);
    pthread_barrier_destroy(&team.barrier);
    munmap(team.to, traffic.bytes);
    if (team.from)
        munmap(team.from, traffic.bytes);
    return team.best_seconds;
}
