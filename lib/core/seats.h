/* The inside of the pool, shared by its files. There is a seat for each CPU that the pool may keep busy. It belongs to
 * a worker thread, which stands aside while an application thread on that CPU works for the pool as a guest.
 *
 * No wake-up is lost because both sides write first and look second, with sequentially consistent operations:
 * a worker says that it is idle and then looks for work; whoever brings work publishes it and then looks for workers.
 */
#pragma once

#include "core/pool.h"
#include "core/util.h"

enum hk_seat_state {
    HK_SEAT_EMPTY, /* Its thread has not been started. */
    HK_SEAT_ASLEEP,
    HK_SEAT_SPINNING,
    HK_SEAT_BUSY, /* It will look for work before it rests. */
};

struct hk_seat {
    alignas(HK_CACHE_LINE) _Atomic uint32_t state;
    _Atomic uint32_t guests;
};

extern struct hk_seat hk_seats[HK_MAX_WORKERS];

/* What the calling thread is to the pool. */
struct hk_member {
    unsigned seat;
    bool seated; /* A worker, or a guest. */
    bool is_worker;
    bool draining;          /* It runs queued tasks because there are no threads. */
    struct hk_scope scope;  /* Of the task that it runs. */
    struct hk_task *sequel; /* From hk_pool_continue. */
};

static inline struct hk_workers hk_workers_resolve(struct hk_workers workers) {
    return workers.count ? workers : (struct hk_workers){.count = hk_pool_size()};
}

/* seats.c: threads, and who sits where. */

/* Sets the pool up if need be, and returns the calling thread's state. */
struct hk_member *hk_member(void);

/* The member's seat, or that of the CPU which it is on. */
unsigned hk_seat_near(const struct hk_member *member);

/* Seats a thread as a guest and returns true, unless it has a seat already. Only then call hk_seat_leave. */
bool hk_seat_take(struct hk_member *member);
void hk_seat_leave(struct hk_member *member);

/* Has the seat's worker look for work. Returns false if it is busy or cannot be started. */
bool hk_seat_wake(unsigned seat);

bool hk_seats_have_workers(void);

/* Starts a detached thread that is fit to run tasks. */
bool hk_thread_start(void *(*main)(void *argument), void *argument);

/* Frees the calling thread from the one CPU that it may have inherited from the thread that started it. */
void hk_thread_unbind(void);

/* tasks.c: the ready queues. */

void hk_tasks_reset(unsigned seat_count);
bool hk_tasks_waiting(void);

/* Counts that only rise, to see change by. */
uint64_t hk_tasks_submitted(void);
uint64_t hk_tasks_taken(void);

/* Removes a task that `scope` covers, or any task if it is NULL. The search starts at the queue of seat `*cursor`. */
struct hk_task *hk_tasks_take(unsigned *cursor, const struct hk_scope *scope);

/* Runs the task, and then those of its sequels that `scope` covers. */
void hk_tasks_run(struct hk_member *member, struct hk_task *task, const struct hk_scope *scope);

/* loops.c: the loops that are open to other threads. */

void hk_loops_reset(void);

/* Whether the seat's worker could join one. */
bool hk_loops_open(unsigned seat);

/* Works on a loop that `scope` covers, or on any if it is NULL. Returns false if there is none. */
bool hk_loops_join(struct hk_member *member, const struct hk_scope *scope);

/* watchdog.c: progress when no worker comes for a task. */

void hk_watchdog_reset(void);

/* Watches the queues until they are empty. Returns false if its thread cannot be started. */
bool hk_watchdog_arm(void);
