/* What the core's tests share. cmocka's assertions work only on the thread that runs the test. */
#pragma once

#include "core/util.h"
#include "unit.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A number below `bound`, from a seeded generator. */
static inline unsigned random_below(uint64_t *seed, unsigned bound) {
    *seed = (*seed * 6364136223846793005U) + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % bound;
}

/* If the count never gets there, the test's time limit reports it. */
static inline void await_count(const atomic_uint *counter, unsigned count) {
    while (*counter < count)
        sched_yield();
}

/* Runs `main` on `count` threads at once, each with its index as the argument. */
static inline void run_threads(unsigned count, void *(*main)(void *index)) {
    pthread_t threads[16];
    assert_in_range(count, 1, HK_COUNT(threads));
    for (uintptr_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, main, (void *)i), 0);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
