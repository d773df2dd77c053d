/* Gathers a launch's faults, so that each is printed once, with its count and the same work-item on every run. */
#include "check/launch.h"

#include <utlist.h>

/* A kernel that keeps on failing may never end, so after this long it is reported on while it runs. */
#define PATIENCE_NS UINT64_C(2000000000)
enum { REPEATS_BETWEEN_CLOCKS = 1 << 16 };

static pthread_mutex_t running_lock = PTHREAD_MUTEX_INITIALIZER;
static struct chk_launch *running;

void chk_faults_open(struct chk_launch *launch) {
    launch->faults = CHK_NEW(_Atomic(struct chk_fault *), launch->site_count);
    pthread_mutex_lock(&running_lock);
    DL_APPEND(running, launch);
    pthread_mutex_unlock(&running_lock);
}

static void print_faults(struct chk_launch *launch, bool is_final) {
    pthread_mutex_lock(&launch->lock);
    for (size_t site = 0; site < launch->site_count; site++) {
        for (struct chk_fault *fault = launch->faults[site]; fault; fault = fault->next) {
            uint64_t count = is_final ? fault->count - fault->reported_count : !fault->reported_count;
            if (count)
                chk_report(launch, &fault->first, is_final ? count : 0);
            fault->reported_count += count;
        }
    }
    pthread_mutex_unlock(&launch->lock);
}

void chk_flush(void) {
    pthread_mutex_lock(&running_lock);
    for (struct chk_launch *launch = running; launch; launch = launch->next)
        print_faults(launch, false);
    pthread_mutex_unlock(&running_lock);
}

void chk_faults_close(struct chk_launch *launch) {
    pthread_mutex_lock(&running_lock);
    DL_DELETE(running, launch);
    pthread_mutex_unlock(&running_lock);
    print_faults(launch, true);
    for (size_t site = 0; site < launch->site_count; site++) {
        for (struct chk_fault *fault = launch->faults[site], *next; fault; fault = next) {
            next = fault->next;
            free(fault);
        }
    }
    free((void *)launch->faults);
}

/* What tells a site's faults apart is not in their first event, which another thread may be replacing. */
static struct chk_fault *find_fault(const struct chk_launch *launch, const struct chk_event *event) {
    struct chk_fault *fault = launch->faults[event->sides[0].site];
    while (fault && (fault->problem != event->problem || fault->other_site != event->sides[1].site))
        fault = fault->next;
    return fault;
}

static uint64_t rank_of(const struct chk_launch *launch, const struct chk_side *side) {
    const struct dev_range *range = launch->what.range;
    uint64_t rank = 0;
    for (int dim = 2; dim >= 0; dim--)
        rank = (rank * range->global_size[dim]) + (side->id[dim] - range->global_offset[dim]);
    return rank;
}

static struct chk_fault *keep_event(struct chk_launch *launch, const struct chk_event *event, uint64_t rank) {
    pthread_mutex_lock(&launch->lock);
    struct chk_fault *fault = find_fault(launch, event);
    if (!fault) {
        fault = CHK_NEW(struct chk_fault, 1);
        *fault = (struct chk_fault){event->problem, event->sides[1].site, *event, rank,
                                    .next = launch->faults[event->sides[0].site]};
        launch->faults[event->sides[0].site] = fault;
    } else if (rank < fault->rank) {
        fault->first = *event;
        fault->rank = rank;
    }
    pthread_mutex_unlock(&launch->lock);
    return fault;
}

void chk_faults_add(struct chk_launch *launch, const struct chk_event *event) {
    uint64_t rank = rank_of(launch, &event->sides[0]);
    struct chk_fault *fault = find_fault(launch, event);
    if (!fault || rank < fault->rank)
        fault = keep_event(launch, event, rank);
    uint64_t count = ++fault->count;
    if (chk_options.at_once && count == 1) {
        print_faults(launch, false);
        chk_found();
    } else if (count % REPEATS_BETWEEN_CLOCKS == 0 && hk_now_ns() - launch->start_ns > PATIENCE_NS) {
        print_faults(launch, false);
    }
}

/* Returns whether the event is to be reported. Once a group has diverged, its counts are wrong at every later barrier.
 * If none of its work-items is missing, then some are at another barrier or have other flags, and one of those is about
 * to complain too. */
static bool judge_divergence(struct chk_worker *worker, struct chk_event *event) {
    if (!worker->group_diverged) {
        worker->group_diverged = true;
        worker->awaits_dissenter = (int32_t)event->value >= 0;
        worker->divergence = event->sides[0];
        worker->divergence_value = event->value;
        return !worker->awaits_dissenter;
    }
    if (!worker->awaits_dissenter || event->value == worker->divergence_value)
        return false;
    worker->awaits_dissenter = false;
    event->problem = event->sides[0].site == worker->divergence.site ? CHK_FENCES_DIFFER : CHK_BARRIERS_DIFFER;
    event->sides[1] = worker->divergence;
    return true;
}

static void add_halves_of_update(struct chk_launch *launch, const struct chk_event *write) {
    struct chk_event read = *write;
    read.sides[0].site--;
    if (!chk_fits(read.value, read.limit, read.object.readable))
        chk_faults_add(launch, &read);
    if (!chk_fits(write->value, write->limit, write->object.writable))
        chk_faults_add(launch, write);
}

void chk_fault(struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t value, uint64_t limit, uint64_t x,
               uint64_t y, uint64_t z) {
    struct chk_worker *worker = chk_worker_of(state);
    struct chk_event event = {
        .sides = {{site, .id = {x, y, z}}}, .object = chk_object(worker, object), .value = value, .limit = limit};
    const struct kc_check_site *about = &worker->launch->sites[site];
    if (about->flags & KC_SITE_UPDATES)
        add_halves_of_update(worker->launch, &event);
    else if (about->kind != KC_SITE_BARRIER || judge_divergence(worker, &event))
        chk_faults_add(worker->launch, &event);
}
