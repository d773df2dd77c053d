/* The pool's worker threads, and the guests who stand in for them. */
#include "core/seats.h"

#include "core/cpus.h"
#include "core/park.h"
#include "core/placement.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

struct hk_seat hk_seats[HK_MAX_WORKERS];

static thread_local struct hk_member self;
static atomic_uint worker_threads;

/* Reading the topology takes milliseconds, so the first worker does it while the application goes on. */
static pthread_mutex_t placement_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct hk_placement *) placement;
static struct hk_placement *parents_placement;
static bool placement_tried;

static const struct hk_placement *load_placement(void) {
    pthread_mutex_lock(&placement_lock);
    if (!placement_tried) {
        hk_placement_destroy(parents_placement);
        parents_placement = NULL;
        placement = hk_placement_discover(hk_pool_size());
    }
    placement_tried = true;
    pthread_mutex_unlock(&placement_lock);
    return placement;
}

static void before_fork(void) {
    pthread_mutex_lock(&placement_lock); /* Or the child could inherit hwloc's own locks held. */
}

static void after_fork_in_parent(void) {
    pthread_mutex_unlock(&placement_lock);
}

/* The placement goes too, since a child often narrows its affinity before it starts work. It is destroyed only then:
 * that takes a lock of hwloc's, which a thread of the application may have held, and unloads hwloc's plugins. */
static void after_fork_in_child(void) {
    if (placement)
        parents_placement = atomic_exchange(&placement, NULL);
    placement_tried = false;
    pthread_mutex_unlock(&placement_lock);
    memset(hk_seats, 0, hk_pool_size() * sizeof hk_seats[0]);
    worker_threads = 0;
    hk_tasks_reset(hk_pool_size());
    hk_loops_reset();
    hk_watchdog_reset();
}

static void set_up_pool(void) {
    hk_tasks_reset(hk_pool_size());
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

struct hk_member *hk_member(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_pool);
    return &self;
}

unsigned hk_pool_split(struct hk_workers workers, enum hk_domain domain, struct hk_workers *parts, unsigned capacity) {
    hk_member();
    const struct hk_placement *loaded = load_placement();
    return loaded ? hk_placement_split(loaded, hk_workers_resolve(workers), domain, parts, capacity) : 0;
}

unsigned hk_seat_near(const struct hk_member *member) {
    if (member->seated)
        return member->seat;
    const struct hk_placement *loaded = placement;
    const unsigned cpu = sched_getcpu();
    if (!loaded)
        return cpu % hk_pool_size(); /* Right on small machines, and a guess elsewhere. */
    return cpu < loaded->cpu_count ? loaded->worker_of_cpu[cpu] : 0;
}

bool hk_seat_take(struct hk_member *member) {
    if (member->seated)
        return false;
    member->seat = hk_seat_near(member);
    member->seated = true;
    hk_seats[member->seat].guests++;
    return true;
}

void hk_seat_leave(struct hk_member *member) {
    member->seated = false;
    /* Loops that opened meanwhile passed this seat over. */
    if (--hk_seats[member->seat].guests == 0 && hk_loops_open(member->seat))
        hk_seat_wake(member->seat);
}

static void rest(unsigned index) {
    struct hk_seat *seat = &hk_seats[index];
    seat->state = HK_SEAT_SPINNING;
    if (hk_tasks_waiting() || hk_loops_open(index)) {
        seat->state = HK_SEAT_BUSY;
        return;
    }
    struct hk_spin spin = {0};
    while (seat->state == HK_SEAT_SPINNING && !seat->guests && hk_spin(&spin))
        ;
    uint32_t state = HK_SEAT_SPINNING;
    if (atomic_compare_exchange_strong(&seat->state, &state, HK_SEAT_ASLEEP))
        while (seat->state == HK_SEAT_ASLEEP)
            hk_park(&seat->state, HK_SEAT_ASLEEP, HK_FOREVER);
}

static void *worker_main(void *argument) {
    const unsigned index = (struct hk_seat *)argument - hk_seats;
    char name[32];
    snprintf(name, sizeof name, "hetkit-%u", index);
    pthread_setname_np(pthread_self(), name);
    fesetenv(FE_DFL_ENV);
    const struct hk_placement *loaded = load_placement();
    if (!loaded || !hk_placement_bind(loaded, index))
        hk_thread_unbind();

    struct hk_member *member = hk_member();
    *member = (struct hk_member){.seat = index, .seated = true, .is_worker = true};
    for (unsigned cursor = index;;) {
        struct hk_task *task = hk_tasks_take(&cursor, NULL);
        if (task) {
            hk_tasks_run(member, task, NULL);
        } else if (!hk_loops_join(member, NULL)) {
            rest(index);
            cursor = index;
        }
    }
    return NULL;
}

bool hk_thread_start(void *(*main)(void *argument), void *argument) {
    /* Faults stay deliverable, for an application that handles them, as a garbage collector does. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < HK_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, HK_WORKER_STACK_BYTES);
    pthread_attr_setguardsize(&attributes, 1 << 20);
    const bool started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                         pthread_create(&thread, &attributes, main, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void hk_thread_unbind(void) {
    struct hk_cpu_mask mask;
    hk_cpus_allowed(&mask);
    sched_setaffinity(0, sizeof mask, mask.sets);
}

bool hk_seat_wake(unsigned seat) {
    _Atomic uint32_t *state = &hk_seats[seat].state;
    const uint32_t before = *state == HK_SEAT_BUSY ? HK_SEAT_BUSY : atomic_exchange(state, HK_SEAT_BUSY);
    if (before == HK_SEAT_ASLEEP)
        hk_unpark(state);
    if (before != HK_SEAT_EMPTY)
        return before != HK_SEAT_BUSY;
    if (!hk_thread_start(worker_main, &hk_seats[seat])) {
        *state = HK_SEAT_EMPTY;
        return false;
    }
    worker_threads++;
    return true;
}

bool hk_seats_have_workers(void) {
    return worker_threads > 0;
}

/* A busy worker on the guest's CPU is better left alone than competed with. */
static bool seat_is_contested(const struct hk_member *member) {
    return !member->is_worker && hk_seats[member->seat].state == HK_SEAT_BUSY;
}

static bool help(struct hk_member *member, const struct hk_scope *scope, bool (*done)(const void *context),
                 const void *context) {
    struct hk_spin spin = {0};
    uint64_t searched = 0; /* The queues held nothing for us after this many submissions. */
    while (!done(context)) {
        const uint64_t submitted = hk_tasks_submitted();
        unsigned cursor = member->seat;
        struct hk_task *task = submitted != searched ? hk_tasks_take(&cursor, scope) : NULL;
        if (task) {
            hk_tasks_run(member, task, scope);
            spin = (struct hk_spin){0};
            continue;
        }
        searched = submitted;
        if (seat_is_contested(member))
            return false;
        if (hk_loops_join(member, scope))
            spin = (struct hk_spin){0};
        else if (!hk_spin(&spin))
            return false;
    }
    return true;
}

bool hk_pool_help(struct hk_scope scope, bool (*done)(const void *context), const void *context) {
    struct hk_member *member = hk_member();
    const bool is_guest = hk_seat_take(member);
    const bool is_done = help(member, &scope, done, context);
    if (is_guest) {
        hk_seat_leave(member);
        if (!is_done && hk_tasks_waiting()) /* This CPU is about to fall idle. */
            hk_seat_wake(member->seat);
    }
    return is_done;
}
