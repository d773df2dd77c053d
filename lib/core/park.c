#include "core/park.h"

#include "core/util.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SPIN_NS = 100000,       /* Bridges the gap between two calls of a script, at a few times the cost of a wake-up. */
    ROUNDS_PER_YIELD = 128, /* A few microseconds. */
    POLLS_PER_YIELD = 16,
    NS_PER_SECOND = 1000000000,
};

bool hk_spin(struct hk_spin *spin) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (++spin->rounds % ROUNDS_PER_YIELD)
        return true;
    const uint64_t now = hk_now_ns();
    if (!spin->start_ns) {
        spin->start_ns = now;
        return true;
    }
    if (now - spin->start_ns > SPIN_NS)
        return false;
    sched_yield(); /* Whoever we wait for may be queued on this very CPU. */
    return true;
}

void hk_polled_in_vain(void) {
    static thread_local unsigned polls;
    if (++polls % POLLS_PER_YIELD == 0)
        sched_yield();
}

void hk_park(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns) {
    const struct timespec deadline = {(time_t)(deadline_ns / NS_PER_SECOND), (long)(deadline_ns % NS_PER_SECOND)};
    const int callers_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline_ns == HK_FOREVER ? NULL : &deadline, NULL,
            FUTEX_BITSET_MATCH_ANY);
    errno = callers_errno;
}

void hk_unpark(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
