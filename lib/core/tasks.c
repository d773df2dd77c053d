/* The pool's ready tasks: a queue for each seat, from which any thread may take. */
#include "core/fpenv.h"
#include "core/seats.h"

#include <pthread.h>

/* A waiter looks only this far into each queue for work of its own, so that a search costs little. */
enum { SEARCH_DEPTH = 16 };

static struct queue {
    alignas(HK_CACHE_LINE) pthread_mutex_t lock;
    struct hk_task *first;
    struct hk_task **end;
    atomic_bool occupied;
} queues[HK_MAX_WORKERS];

/* Both change under the lock of the task's queue, so `taken` never overtakes. */
static struct {
    alignas(HK_CACHE_LINE) _Atomic uint64_t submitted;
    _Atomic uint64_t taken;
} counts;

static unsigned queue_count;

void hk_tasks_reset(unsigned seat_count) {
    queue_count = seat_count;
    for (unsigned i = 0; i < seat_count; i++)
        queues[i] = (struct queue){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .end = &queues[i].first};
    counts.taken = counts.submitted;
}

uint64_t hk_tasks_submitted(void) {
    return counts.submitted;
}

uint64_t hk_tasks_taken(void) {
    return counts.taken;
}

bool hk_tasks_waiting(void) {
    const uint64_t taken = counts.taken;
    return counts.submitted != taken;
}

static unsigned next_seat(unsigned seat) {
    return seat + 1 == queue_count ? 0 : seat + 1;
}

/* The nearest idle seat, spinning if possible; `home` if there is none. The search starts from the submitter, so that
 * processes spread out. It passes over CPUs that are in use, which the watchdog turns to if a task is left waiting. */
static unsigned find_idle_seat(unsigned home) {
    unsigned found = home;
    for (unsigned seat = next_seat(home); seat != home; seat = next_seat(seat)) {
        const uint32_t state = hk_seats[seat].state;
        if (state == HK_SEAT_BUSY || hk_seats[seat].guests)
            continue;
        if (state == HK_SEAT_SPINNING)
            return seat;
        if (found == home)
            found = seat;
    }
    return found;
}

/* Sees to it that some thread will come for a queued task. Returns false if there is no thread that could. */
static bool summon(unsigned home) {
    const unsigned seat = find_idle_seat(home);
    if ((seat != home || queue_count == 1) && hk_seat_wake(seat))
        return true;
    return hk_watchdog_arm() || hk_seat_wake(home) || hk_seats_have_workers();
}

static void push(struct queue *queue, struct hk_task *task) {
    task->next = NULL;
    pthread_mutex_lock(&queue->lock);
    *queue->end = task;
    queue->end = &task->next;
    atomic_store_explicit(&queue->occupied, true, memory_order_relaxed);
    counts.submitted++;
    pthread_mutex_unlock(&queue->lock);
}

static struct hk_task *pop(struct queue *queue, const struct hk_scope *scope) {
    pthread_mutex_lock(&queue->lock);
    struct hk_task **link = &queue->first;
    for (unsigned depth = 1; scope && *link && !hk_scope_covers(*scope, (*link)->scope); depth++)
        link = depth < SEARCH_DEPTH ? &(*link)->next : queue->end;
    struct hk_task *task = *link;
    if (task) {
        *link = task->next;
        if (!task->next)
            queue->end = link;
        atomic_store_explicit(&queue->occupied, queue->first != NULL, memory_order_relaxed);
        counts.taken++;
    }
    pthread_mutex_unlock(&queue->lock);
    return task;
}

struct hk_task *hk_tasks_take(unsigned *cursor, const struct hk_scope *scope) {
    for (unsigned tried = 0; tried < queue_count && hk_tasks_waiting(); tried++) {
        struct queue *queue = &queues[*cursor];
        *cursor = next_seat(*cursor); /* Even after a hit, so that no queue can starve another. */
        struct hk_task *task = atomic_load_explicit(&queue->occupied, memory_order_relaxed) ? pop(queue, scope) : NULL;
        if (task)
            return task;
    }
    return NULL;
}

void hk_tasks_run(struct hk_member *member, struct hk_task *task, const struct hk_scope *scope) {
    /* This thread may have been woken for another task than the one it found. */
    if (hk_tasks_waiting())
        summon(hk_seat_near(member));

    const struct hk_scope outer_scope = member->scope;
    do {
        const hk_fp_state fp = hk_fp_enter();
        member->scope = task->scope;
        task->run(task);
        hk_fp_leave(fp);
        task = member->sequel;
        member->sequel = NULL;
    } while (task && (!scope || hk_scope_covers(*scope, task->scope)));
    member->scope = outer_scope;
    if (task)
        hk_pool_submit(task);
}

void hk_pool_continue(struct hk_task *next) {
    struct hk_member *member = hk_member();
    if (member->sequel)
        hk_pool_submit(next);
    else
        member->sequel = next;
}

void hk_pool_submit(struct hk_task *task) {
    struct hk_member *member = hk_member();
    unsigned home = hk_seat_near(member);
    push(&queues[home], task);
    if (summon(home) || member->draining)
        return;
    member->draining = true;
    while ((task = hk_tasks_take(&home, NULL)))
        hk_tasks_run(member, task, NULL);
    member->draining = false;
}
