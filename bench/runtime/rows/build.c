/* From source, or from the start of a process, to a first result. */
#include "opencl.h"

#include <math.h>

enum { COUNT = 4096, ROUNDS = 256 };

static void build_and_launch(struct session *session) {
    session_build(session);
    session_enqueue(session, 0, NULL, NULL);
    CHECK(clFinish(session->queue));
}

static void smooth(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        float sum = 0;
        for (int j = HK_MAX(i - 2, 0); j <= HK_MIN(i + 2, COUNT - 1); j++)
            sum += arg[1].f32[j];
        arg[0].f32[i] = sqrtf(sum);
    }
}

static void unrolled_hash(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        uint32_t state[4] = {arg[1].u32[i], 1, 2, 3};
        for (uint32_t round = 0; round < ROUNDS; round++) {
            uint32_t b = state[(round + 1) % 4];
            uint32_t sum = state[round % 4] + ((b & state[(round + 2) % 4]) | (~b & state[(round + 3) % 4])) +
                           (round * 0x9e3779b9);
            uint32_t shift = (round % 23) + 1;
            state[round % 4] = b + (sum << shift | sum >> (32 - shift));
        }
        arg[0].u32[i] = state[0] ^ state[1] ^ state[2] ^ state[3];
    }
}

#define BUILT(type, high)                                                                               \
    .global = {COUNT}, .local = {64}, .args = {OUT(type, COUNT), IN(type, COUNT, 0, high), INT(COUNT)}, \
    .operation = build_and_launch, .builds_itself = true
#define SMOOTH "smooth", BUILT(F32, 9), .reference = smooth

static const struct row rows[] = {
    {"first_build", SMOOTH, .process = NEW_PROCESS_COLD_CACHE},
    {"later_build", SMOOTH},
    {"one_of_thirty", SMOOTH, .defines = "#define WITH_UNUSED_KERNELS\n"},
    {"unrolled_hash", BUILT(U32, 4e9), .reference = unrolled_hash},
    {"start_cold", SMOOTH, .process = NEW_PROCESS_COLD_CACHE, .figure = TIME_SINCE_START},
    {"start_warm", SMOOTH, .process = NEW_PROCESS_WARM_CACHE, .figure = TIME_SINCE_START},
    {"memory_cold", SMOOTH, .process = NEW_PROCESS_COLD_CACHE, .figure = PEAK_MEMORY},
    {"memory_warm", SMOOTH, .process = NEW_PROCESS_WARM_CACHE, .figure = PEAK_MEMORY},
};
DEFINE_CLASS(build, HOST_CLASS);
