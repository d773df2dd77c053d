/* Each thread circles through its own share until the time is up, and none ever waits for another. So a pass costs no
 * start, no finish and no imbalance, which a runtime cannot avoid. */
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

enum {
    PAGE_BYTES = 4096,
    PIECE_BYTES = 256 << 10, /* Between two looks at the clock. */
    LINE_VECTORS = HK_CACHE_LINE / sizeof(__m128i),
    PREFETCH_BYTES = 512,
    STAGGER_BYTES = 26 * HK_CACHE_LINE, /* Keeps the arrays out of each other's cache sets. */
    MAX_INPUTS = 2,
    TRIALS = 12,
};

static const double trial_seconds = 0.01;

struct piece {
    char *output; /* Or NULL. */
    const char *inputs[MAX_INPUTS];
    int input_count;
    size_t bytes;
};

typedef void method_fn(struct piece piece);

struct style {
    int ways; /* Places in the piece that advance together. */
    bool streams, prefetches;
};

[[gnu::always_inline]] static inline __m128i move_line(struct piece piece, struct style style, size_t offset) {
    __m128i seen = {};
    for (int input = 0; style.prefetches && input < piece.input_count; input++)
        _mm_prefetch(piece.inputs[input] + offset + PREFETCH_BYTES, _MM_HINT_NTA);
#pragma GCC unroll 4
    for (int i = 0; i < LINE_VECTORS; i++) {
        __m128i value = _mm_set1_epi8(1);
        for (int input = 0; input < piece.input_count; input++)
            value |= _mm_load_si128((const __m128i *)(piece.inputs[input] + offset) + i);
        if (!piece.output)
            seen |= value;
        else if (style.streams)
            _mm_stream_si128((__m128i *)(piece.output + offset) + i, value);
        else
            _mm_store_si128((__m128i *)(piece.output + offset) + i, value);
    }
    return seen;
}

[[gnu::always_inline]] static inline void move_lines(struct piece piece, struct style style) {
    const size_t way_bytes = piece.bytes / style.ways;
    __m128i seen = {};
    for (size_t offset = 0; offset < way_bytes; offset += HK_CACHE_LINE) {
#pragma GCC unroll 4
        for (int way = 0; way < style.ways; way++)
            seen |= move_line(piece, style, offset + (way * way_bytes));
    }
    __asm__ volatile("" : : "x"(seen));
}

/* Makes a loop without tests for each shape of traffic. */
[[gnu::always_inline]] static inline void move_piece(struct piece piece, struct style style) {
#pragma GCC unroll 3
    for (int count = 0; count <= MAX_INPUTS; count++) {
        if (count != piece.input_count)
            continue;
        if (piece.output)
            move_lines((struct piece){piece.output, {piece.inputs[0], piece.inputs[1]}, count, piece.bytes}, style);
        else
            move_lines((struct piece){NULL, {piece.inputs[0], piece.inputs[1]}, count, piece.bytes}, style);
    }
}

#define DEFINE_METHOD(name, ...)                        \
    static void name(struct piece piece) {              \
        move_piece(piece, (struct style){__VA_ARGS__}); \
    }

DEFINE_METHOD(through_caches, .ways = 1)
DEFINE_METHOD(stream, .ways = 1, .streams = true)
DEFINE_METHOD(stream_4_ways, .ways = 4, .streams = true)
DEFINE_METHOD(prefetch, .ways = 1, .streams = true, .prefetches = true)
DEFINE_METHOD(prefetch_2_ways, .ways = 2, .streams = true, .prefetches = true)
DEFINE_METHOD(prefetch_4_ways, .ways = 4, .streams = true, .prefetches = true)

/* The C library knows when string instructions are best. */
static void use_library(struct piece piece) {
    if (piece.output && piece.input_count == 0)
        memset(piece.output, 1, piece.bytes);
    else if (piece.output && piece.input_count == 1)
        memcpy(piece.output, piece.inputs[0], piece.bytes);
    else
        through_caches(piece);
}

static method_fn *const methods[] = {
    use_library, through_caches, stream, stream_4_ways, prefetch, prefetch_2_ways, prefetch_4_ways,
};

struct member {
    const struct bandwidth *team;
    int cpu;
    size_t first, end, cursor; /* Offsets in each array. */
    /* Of its last turn. */
    uint64_t start_ns, end_ns;
    size_t moved_bytes;
};

struct bandwidth {
    struct traffic traffic;
    char *memory;
    method_fn *method;
    uint64_t deadline_ns;
    int member_count;
    struct member members[];
};

static size_t array_pitch(struct traffic traffic) {
    return hk_align_up(traffic.array_bytes, PAGE_BYTES) + STAGGER_BYTES;
}

/* The inputs come first. */
static char *array_at(const struct bandwidth *team, int number, size_t offset) {
    return team->memory + (number * array_pitch(team->traffic)) + offset;
}

static void *touch_share(void *argument) {
    const struct member *member = argument;
    for (int i = 0; i < traffic_arrays(member->team->traffic); i++)
        memset(array_at(member->team, i, member->first), 2, member->end - member->first);
    return NULL;
}

static struct piece next_piece(struct member *member) {
    const struct traffic traffic = member->team->traffic;
    const size_t offset = member->cursor < member->end ? member->cursor : member->first;
    struct piece piece = {.output = traffic.has_output ? array_at(member->team, traffic.inputs, offset) : NULL,
                          .input_count = traffic.inputs,
                          .bytes = HK_MIN(member->end - offset, (size_t)PIECE_BYTES)};
    for (int i = 0; i < traffic.inputs; i++)
        piece.inputs[i] = array_at(member->team, i, offset);
    member->cursor = offset + piece.bytes;
    return piece;
}

static void *take_turn(void *argument) {
    struct member member = *(struct member *)argument; /* A copy, since members share cache lines. */
    member.moved_bytes = 0;
    member.start_ns = hk_now_ns();
    do {
        const struct piece piece = next_piece(&member);
        member.team->method(piece);
        member.moved_bytes += piece.bytes;
        member.end_ns = hk_now_ns();
    } while (member.end_ns < member.team->deadline_ns);
    *(struct member *)argument = member;
    return NULL;
}

static void run_members(struct bandwidth *team, void *(*work)(void *member)) {
    pthread_t threads[CPU_SETSIZE];
    for (int i = 0; i < team->member_count; i++) {
        cpu_set_t own = {};
        CPU_SET(team->members[i].cpu, &own);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof own, &own);
        if (pthread_create(&threads[i], &attributes, work, &team->members[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
        pthread_attr_destroy(&attributes);
    }
    for (int i = 0; i < team->member_count; i++)
        pthread_join(threads[i], NULL);
}

/* Goes by each one's best trial, since a disturbance only ever slows one down. */
static void choose_method(struct bandwidth *team) {
    method_fn *fastest = methods[0];
    double least_seconds = INFINITY;
    for (size_t trial = 0; trial < TRIALS * HK_COUNT(methods); trial++) {
        team->method = methods[trial % HK_COUNT(methods)];
        const double seconds = bandwidth_turn(team, trial_seconds);
        if (seconds < least_seconds) {
            least_seconds = seconds;
            fastest = team->method;
        }
    }
    team->method = fastest;
}

struct bandwidth *bandwidth_create(struct traffic traffic) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        err(EXIT_FAILURE, "sched_getaffinity");
    const int count = CPU_COUNT(&allowed);
    const size_t bytes = traffic_arrays(traffic) * array_pitch(traffic);
    struct bandwidth *team = malloc(sizeof *team + (count * sizeof team->members[0]));
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!team || memory == MAP_FAILED)
        err(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
    madvise(memory, bytes, MADV_HUGEPAGE);
    *team = (struct bandwidth){.traffic = traffic, .memory = memory, .member_count = count};
    const size_t pages = traffic.array_bytes / PAGE_BYTES;
    for (int cpu = 0, number = 0; number < count; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        const size_t first = pages * number / count * PAGE_BYTES;
        const size_t end = pages * (number + 1) / count * PAGE_BYTES;
        team->members[number++] = (struct member){.team = team, .cpu = cpu, .first = first, .end = end, .cursor = end};
    }
    run_members(team, touch_share);
    choose_method(team);
    return team;
}

void bandwidth_destroy(struct bandwidth *bandwidth) {
    munmap(bandwidth->memory, traffic_arrays(bandwidth->traffic) * array_pitch(bandwidth->traffic));
    free(bandwidth);
}

double bandwidth_turn(struct bandwidth *bandwidth, double seconds) {
    bandwidth->deadline_ns = hk_now_ns() + (uint64_t)(seconds * 1e9);
    run_members(bandwidth, take_turn);
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;
    double passes = 0;
    for (int i = 0; i < bandwidth->member_count; i++) {
        const struct member *member = &bandwidth->members[i];
        start_ns = HK_MIN(start_ns, member->start_ns);
        end_ns = HK_MAX(end_ns, member->end_ns);
        passes += (double)member->moved_bytes / (double)bandwidth->traffic.array_bytes;
    }
    return (double)(end_ns - start_ns) * 1e-9 / passes;
}
