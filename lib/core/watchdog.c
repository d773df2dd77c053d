/* A kernel may spin until a later command releases it, so a queued task must run even if no worker ever comes free.
 * While tasks wait, a thread checks on them every tick. It sleeps, with no timer, once the queues are empty. */
#include "core/log.h"
#include "core/park.h"
#include "core/seats.h"

#include <pthread.h>

enum {
    TICK_NS = 2000000,
    PATIENCE_TICKS = 8, /* Doubles with each running spare, since workers may just be slow. */
    MAX_DOUBLINGS = 6,
};

enum watchdog_state { ABSENT, DISARMED, ARMED };

static _Atomic uint32_t state;
static atomic_uint spare_threads;

void hk_watchdog_reset(void) {
    state = ABSENT;
    spare_threads = 0;
}

/* Runs tasks for as long as nobody else takes any. */
static void *spare_main(void *unused) {
    (void)unused;
    pthread_setname_np(pthread_self(), "hetkit-spare");
    hk_thread_unbind();
    struct hk_member *member = hk_member();
    unsigned cursor = 0;
    for (struct hk_task *task; (task = hk_tasks_take(&cursor, NULL));) {
        const uint64_t taken = hk_tasks_taken();
        hk_tasks_run(member, task, NULL);
        if (hk_tasks_taken() != taken)
            break;
    }
    spare_threads--;
    return NULL;
}

static void start_spare(void) {
    hk_debug(HK_DEBUG_POOL, "every worker is held up; starting a spare thread");
    spare_threads++;
    if (!hk_thread_start(spare_main, NULL))
        spare_threads--;
}

static bool wake_any_worker(void) {
    for (unsigned seat = 0; seat < hk_pool_size(); seat++)
        if (!hk_seats[seat].guests && hk_seat_wake(seat))
            return true;
    return false;
}

static void watch(void) {
    unsigned stalled_ticks = 0;
    for (;;) {
        const uint64_t taken = hk_tasks_taken();
        hk_park(&state, ARMED, hk_now_ns() + TICK_NS);
        if (!hk_tasks_waiting())
            return;
        stalled_ticks = wake_any_worker() || hk_tasks_taken() != taken ? 0 : stalled_ticks + 1;
        const unsigned spares = spare_threads;
        if (stalled_ticks >= (unsigned)PATIENCE_TICKS << HK_MIN(spares, (unsigned)MAX_DOUBLINGS)) {
            start_spare();
            stalled_ticks = 0;
        }
    }
}

static void *watchdog_main(void *unused) {
    (void)unused;
    pthread_setname_np(pthread_self(), "hetkit-watch");
    hk_thread_unbind();
    for (;;) {
        watch();
        state = DISARMED;
        if (hk_tasks_waiting())
            state = ARMED;
        while (state == DISARMED)
            hk_park(&state, DISARMED, HK_FOREVER);
    }
    return NULL;
}

bool hk_watchdog_arm(void) {
    const uint32_t before = state == ARMED ? ARMED : atomic_exchange(&state, ARMED);
    if (before == DISARMED)
        hk_unpark(&state);
    if (before != ABSENT || hk_thread_start(watchdog_main, NULL))
        return true;
    state = ABSENT;
    return false;
}
