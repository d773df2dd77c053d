/* A held lock names the generation of its holder's process, so an older one counts as free. */
#include "core/lock.h"

#include "core/park.h"

#include <pthread.h>

enum { HAS_SLEEPERS = 1, GENERATION_STEP = 2 };

static uint32_t generation = GENERATION_STEP;

static void after_fork_in_child(void) {
    generation += GENERATION_STEP;
}

[[gnu::constructor]] static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

bool hk_lock_try(struct hk_lock *lock) {
    uint32_t seen = lock->word;
    while ((seen & ~(uint32_t)HAS_SLEEPERS) != generation)
        if (atomic_compare_exchange_weak(&lock->word, &seen, generation))
            return true;
    return false;
}

void hk_lock_take(struct hk_lock *lock) {
    while (!hk_lock_try(lock)) {
        uint32_t held = generation;
        atomic_compare_exchange_strong(&lock->word, &held, generation | HAS_SLEEPERS);
        hk_park(&lock->word, generation | HAS_SLEEPERS, HK_FOREVER);
    }
}

void hk_lock_release(struct hk_lock *lock) {
    if (atomic_exchange(&lock->word, 0) & HAS_SLEEPERS)
        hk_unpark(&lock->word);
}
