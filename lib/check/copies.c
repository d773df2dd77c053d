/* Asynchronous copies and the waits for them. All work-items of a group must start the same copies. Each is made as
 * late as it may be, when all have come to its wait. */
#include "check/launch.h"

#include <stdckdint.h>
#include <string.h>
#include <xxhash.h>

enum { FROM, TO, LAST_WAIT }; /* The order of a copy's sites. */

struct end {
    uint64_t object, offset, stride;
    unsigned char *address;
};

/* It has no padding, so that it can be compared as bytes. */
struct call {
    uint64_t site, count, event;
    struct end ends[2];
};

struct copy {
    struct call call;
    uint64_t event; /* That it gave. */
    uint32_t arrivals, first_item;
};

/* As the first work-item to pass it made it. */
struct wait {
    uint64_t meeting_plus_one, site, item, events_hash;
};

struct chk_copies {
    struct copy *pending;
    size_t count, capacity;
    uint64_t made_count; /* In this group. */
    bool diverged;
    struct wait wait;
    uint32_t next[KC_MAX_GROUP_ITEMS]; /* The copy that each work-item will come to. */
};

static struct chk_copies *copies_of(struct chk_worker *worker) {
    if (!worker->copies)
        worker->copies = CHK_NEW(struct chk_copies, 1);
    return worker->copies;
}

static struct chk_side side_of(const struct chk_worker *worker, uint64_t site, uint64_t item) {
    return chk_side_of(worker, site, worker->group, item);
}

static void complain(struct chk_worker *worker, enum chk_problem problem, struct chk_side side, struct chk_side other) {
    chk_faults_add(worker->launch, &(struct chk_event){.problem = problem, .sides = {side, other}});
}

static uint64_t count_items(const struct chk_worker *worker) {
    uint64_t size[3];
    uint64_t origin[3];
    chk_group_box(worker, worker->group, size, origin);
    return size[0] * size[1] * size[2];
}

/* One element of one end of a copy. */
struct element {
    unsigned char *address, *shadow; /* NULL if it is refused. */
    struct kc_check_object object;
    uint64_t offset, site;
};

static struct element find_element(const struct chk_worker *worker, const struct call *call, int end, uint64_t index) {
    uint32_t size = worker->launch->sites[call->site].size;
    int64_t distance;
    if (ckd_mul(&distance, index, call->ends[end].stride) || ckd_mul(&distance, distance, size))
        distance = INT64_MAX / 2;
    struct element element = {.object = chk_object(worker, call->ends[end].object),
                              .offset = call->ends[end].offset + distance,
                              .site = call->site + end};
    if (!chk_fits(element.offset, size, end == TO ? element.object.writable : element.object.readable))
        return element;
    element.address = call->ends[end].address + distance;
    element.shadow = element.object.shadow ? element.object.shadow + element.offset : NULL;
    return element;
}

typedef void visit_fn(struct chk_worker *worker, const struct element ends[2]);

/* Stops once neither end has anything new to give, so that an absurd count takes no time. */
static void each_element(struct chk_worker *worker, const struct call *call, visit_fn *visit) {
    for (uint64_t i = 0; i < call->count; i++) {
        const struct element ends[] = {find_element(worker, call, FROM, i), find_element(worker, call, TO, i)};
        visit(worker, ends);
        if (!(ends[FROM].address && call->ends[FROM].stride) && !(ends[TO].address && call->ends[TO].stride))
            return;
    }
}

static void watch_element(struct chk_worker *worker, const struct element ends[2]) {
    for (const struct element *end = ends; end <= &ends[TO]; end++)
        if (end->address && (end->object.flags & KC_OBJECT_WATCHED))
            chk_unless_access(0, &worker->state, end->site, end->object.number, end->offset, CHK_WHOLE_GROUP,
                              worker->launch->sites[end->site].size);
}

/* A copy may happen at any time until its wait, so it races with what comes around its start and just before that. */
static void watch(struct chk_worker *worker, const struct call *call) {
    if (chk_options.data_races)
        each_element(worker, call, watch_element);
}

static void add_fault(struct chk_worker *worker, enum chk_problem problem, const struct element *element,
                      uint64_t value) {
    chk_faults_add(worker->launch, &(struct chk_event){problem,
                                                       {side_of(worker, element->site, CHK_WHOLE_GROUP),
                                                        side_of(worker, worker->copies->wait.site, CHK_WHOLE_GROUP)},
                                                       element->object,
                                                       value,
                                                       worker->launch->sites[element->site].size});
}

static void copy_shadow(struct chk_worker *worker, const struct element *to, const struct element *from) {
    const struct kc_check_site *about = &worker->launch->sites[to->site];
    if (from->shadow && !(to->object.flags & KC_OBJECT_GLOBAL)) {
        memmove(to->shadow, from->shadow, about->size);
        return;
    }
    for (uint32_t i = 0; from->shadow && i < about->detail; i++) {
        if (from->shadow[i]) {
            add_fault(worker, CHK_UNSET_COPIED, to, from->shadow[i]);
            break;
        }
    }
    memset(to->shadow, 0, about->size);
}

static void copy_element(struct chk_worker *worker, const struct element ends[2]) {
    for (const struct element *end = ends; end <= &ends[TO]; end++)
        if (!end->address)
            add_fault(worker, CHK_AS_THE_SITE_SAYS, end, end->offset);
    if (!ends[TO].address)
        return;
    memmove(ends[TO].address, ends[FROM].address ?: worker->state.zeros, worker->launch->sites[ends[TO].site].size);
    if (ends[TO].shadow)
        copy_shadow(worker, &ends[TO], &ends[FROM]);
}

static void start(struct chk_worker *worker, struct copy copy) {
    struct chk_copies *copies = worker->copies;
    if (copies->count == copies->capacity) {
        copies->capacity = (2 * copies->capacity) + 1;
        copies->pending = hk_allocated(reallocarray(copies->pending, copies->capacity, sizeof *copies->pending));
    }
    copies->pending[copies->count++] = copy;
    watch(worker, &copy.call);
}

uint64_t chk_copy(struct kc_check_state *state, uint64_t site, uint64_t item, uint64_t to_object, uint64_t to_offset,
                  unsigned char *to, uint64_t from_object, uint64_t from_offset, unsigned char *from, uint64_t count,
                  uint64_t to_stride, uint64_t from_stride, uint64_t event) {
    struct chk_worker *worker = chk_worker_of(state);
    struct chk_copies *copies = copies_of(worker);
    const struct call call = {
        site, count, event, {{from_object, from_offset, from_stride, from}, {to_object, to_offset, to_stride, to}}};
    const size_t index = copies->next[item]++;
    event = event ?: copies->made_count + index + 1;
    if (index == copies->count)
        start(worker, (struct copy){call, event, .first_item = item});
    struct copy *copy = &copies->pending[index];
    copy->arrivals++;
    if (!copies->diverged && memcmp(&copy->call, &call, sizeof call) != 0) {
        copies->diverged = true;
        complain(worker, CHK_COPY_DIFFERS, side_of(worker, site, item),
                 side_of(worker, copy->call.site, copy->first_item));
    }
    return event;
}

static void make(struct chk_worker *worker, const struct copy *copy) {
    if (!worker->copies->diverged && copy->arrivals != count_items(worker)) {
        worker->copies->diverged = true;
        complain(worker, CHK_COPY_SKIPPED, side_of(worker, copy->call.site, copy->first_item), (struct chk_side){});
    }
    each_element(worker, &copy->call, copy_element);
}

static bool is_pending(const struct chk_copies *copies, uint64_t event) {
    for (size_t i = 0; i < copies->count; i++)
        if (copies->pending[i].event == event)
            return true;
    return false;
}

static bool is_among(uint64_t event, const uint64_t *events, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (events[i] == event)
            return true;
    return false;
}

/* A wait releases its events, but may name one twice. */
static void make_awaited(struct chk_worker *worker, const uint64_t *events, size_t count) {
    struct chk_copies *copies = worker->copies;
    for (size_t i = 0; i < count; i++)
        if (!is_pending(copies, events[i]))
            complain(worker, CHK_NO_SUCH_EVENT, side_of(worker, copies->wait.site, copies->wait.item),
                     (struct chk_side){});
    size_t kept = 0;
    for (const struct copy *copy = copies->pending; copy < copies->pending + copies->count; copy++) {
        if (is_among(copy->event, events, count)) {
            watch(worker, &copy->call);
            make(worker, copy);
            copies->made_count++;
        } else {
            copies->pending[kept++] = *copy;
        }
    }
    copies->count = kept;
}

/* All work-items then go on from the same copy, even those that have skipped some. */
static void align_items(const struct chk_worker *worker) {
    for (uint64_t item = count_items(worker); item--;)
        worker->copies->next[item] = worker->copies->count;
}

void chk_wait(struct kc_check_state *state, uint64_t site, uint64_t item, uint64_t meeting, const uint64_t *events,
              uint64_t bytes) {
    struct chk_worker *worker = chk_worker_of(state);
    struct chk_copies *copies = copies_of(worker);
    const struct wait *first = &copies->wait;
    const uint64_t hash = XXH3_64bits(events, bytes);
    if (first->meeting_plus_one != meeting + 1) {
        copies->wait = (struct wait){meeting + 1, site, item, hash};
        make_awaited(worker, events, bytes / sizeof *events);
        align_items(worker);
    } else if (first->site == site && first->events_hash != hash && !copies->diverged) {
        complain(worker, CHK_EVENTS_DIFFER, side_of(worker, site, item), side_of(worker, site, first->item));
    }
}

void chk_copies_end_group(struct chk_worker *worker) {
    struct chk_copies *copies = worker->copies;
    for (const struct copy *copy = copies->pending; copy < copies->pending + copies->count; copy++) {
        copies->wait.site = copy->call.site + LAST_WAIT;
        make(worker, copy);
        if (!copies->diverged)
            complain(worker, CHK_NOT_AWAITED, side_of(worker, copy->call.site, CHK_WHOLE_GROUP),
                     side_of(worker, copies->wait.site, CHK_WHOLE_GROUP));
    }
    copies->count = copies->made_count = 0;
    align_items(worker);
    copies->wait = (struct wait){};
    copies->diverged = false;
}

void chk_copies_destroy(struct chk_copies *copies) {
    if (copies)
        free(copies->pending);
    free(copies);
}
