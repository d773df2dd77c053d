/* Asynchronous copies and the waits for them. The first work-item to come to one performs it, and the others must come
 * to the same one with the same arguments. */
#include "check/launch.h"

#include <string.h>
#include <xxhash.h>

enum { FROM, TO };

struct end {
    uint64_t object, offset, stride;
    unsigned char *address;
};

/* It has no padding, so that it can be compared as bytes. A wait has only a site, and a hash of its events. */
struct call {
    uint64_t site, count, event;
    struct end ends[2];
};

struct operation {
    struct call call;
    uint64_t event;  /* That a copy gave; 0 for a wait. */
    uint64_t copied; /* Elements. */
    uint32_t arrivals, first_item;
    bool is_pending;
};

struct chk_copies {
    struct operation *operations;
    size_t count, capacity;
    size_t first_pending;
    bool diverged;
    uint32_t next[KC_MAX_GROUP_ITEMS]; /* The operation that each work-item will come to. */
};

static void complain(struct chk_worker *worker, enum chk_problem problem, uint64_t site, uint32_t item) {
    chk_faults_add(worker->launch,
                   &(struct chk_event){problem, {chk_side_of(worker, site, worker->group, item)}, .value = 0});
}

/* Returns the operation if the work-item is the first to come to it, else NULL. */
static struct operation *arrive(struct chk_worker *worker, const struct call *call, uint32_t item) {
    struct chk_copies *copies = worker->copies = worker->copies ?: CHK_NEW(struct chk_copies, 1);
    size_t index = copies->next[item]++;
    if (index < copies->count) {
        struct operation *operation = &copies->operations[index];
        operation->arrivals++;
        if (!copies->diverged && memcmp(&operation->call, call, sizeof *call) != 0) {
            copies->diverged = true;
            chk_faults_add(worker->launch, &(struct chk_event){CHK_COPY_DIFFERS,
                                                               {chk_side_of(worker, call->site, worker->group, item),
                                                                chk_side_of(worker, operation->call.site, worker->group,
                                                                            operation->first_item)},
                                                               .value = 0});
        }
        return NULL;
    }
    if (copies->count == copies->capacity) {
        copies->capacity = (2 * copies->capacity) + 1;
        copies->operations =
            hk_allocated(reallocarray(copies->operations, copies->capacity, sizeof *copies->operations));
    }
    copies->operations[copies->count] = (struct operation){*call, .arrivals = 1, .first_item = item};
    return &copies->operations[copies->count++];
}

/* One element of one end of a copy. */
struct element {
    unsigned char *address, *shadow; /* NULL if it is refused. */
    struct kc_check_object object;
    uint64_t offset;
};

static struct element find_element(const struct chk_worker *worker, const struct call *call, int end, uint64_t index) {
    uint32_t size = worker->launch->sites[call->site].size;
    uint64_t distance = index * call->ends[end].stride * size;
    struct element element = {.object = chk_object(worker, call->ends[end].object),
                              .offset = call->ends[end].offset + distance};
    uint64_t room = end == TO ? element.object.writable : element.object.readable;
    if (element.offset > room || size > room - element.offset)
        return element;
    element.address = call->ends[end].address + distance;
    element.shadow = element.object.shadow ? element.object.shadow + element.offset : NULL;
    return element;
}

static void add_fault(struct chk_worker *worker, enum chk_problem problem, uint64_t site, const struct element *element,
                      uint64_t value) {
    chk_faults_add(worker->launch, &(struct chk_event){problem,
                                                       {chk_side_of(worker, site, worker->group, CHK_WHOLE_GROUP)},
                                                       element->object,
                                                       value,
                                                       worker->launch->sites[site].size});
}

static void watch(struct chk_worker *worker, uint64_t site, const struct element *element) {
    if (element->address && (element->object.flags & KC_OBJECT_WATCHED))
        chk_unless_access(0, &worker->state, site, element->object.number, element->offset, CHK_WHOLE_GROUP,
                          worker->launch->sites[site].size);
}

static void copy_shadow(struct chk_worker *worker, uint64_t site, const struct element *to,
                        const struct element *from) {
    const struct kc_check_site *about = &worker->launch->sites[site];
    if (from->shadow && !(to->object.flags & KC_OBJECT_GLOBAL)) {
        memmove(to->shadow, from->shadow, about->size);
        return;
    }
    for (uint32_t i = 0; from->shadow && i < about->detail; i++) {
        if (from->shadow[i]) {
            add_fault(worker, CHK_UNSET_COPIED, site, to, from->shadow[i]);
            break;
        }
    }
    memset(to->shadow, 0, about->size);
}

/* Returns false if both ends are refused, which ends a copy whose count is absurd. */
static bool copy_element(struct chk_worker *worker, const struct call *call, uint64_t index) {
    uint32_t size = worker->launch->sites[call->site].size;
    struct element elements[2];
    for (int end = FROM; end <= TO; end++) {
        elements[end] = find_element(worker, call, end, index);
        if (!elements[end].address)
            add_fault(worker, CHK_AS_THE_SITE_SAYS, call->site + end, &elements[end], elements[end].offset);
        watch(worker, call->site + end, &elements[end]);
    }
    if (!elements[TO].address)
        return elements[FROM].address;
    memmove(elements[TO].address, elements[FROM].address ?: worker->state.zeros, size);
    if (elements[TO].shadow)
        copy_shadow(worker, call->site + TO, &elements[TO], &elements[FROM]);
    return true;
}

uint64_t chk_copy(struct kc_check_state *state, uint64_t site, uint64_t item, uint64_t to_object, uint64_t to_offset,
                  unsigned char *to, uint64_t from_object, uint64_t from_offset, unsigned char *from, uint64_t count,
                  uint64_t to_stride, uint64_t from_stride, uint64_t event) {
    struct chk_worker *worker = chk_worker_of(state);
    const struct call call = {
        site, count, event, {{from_object, from_offset, from_stride, from}, {to_object, to_offset, to_stride, to}}};
    struct operation *operation = arrive(worker, &call, item);
    event = event ?: worker->copies->next[item];
    if (!operation)
        return event;
    operation->event = event;
    operation->is_pending = true;
    while (operation->copied < count && copy_element(worker, &call, operation->copied))
        operation->copied++;
    return event;
}

/* A copy may happen at any time before its wait, so it races with what comes just before that too. */
static void complete(struct chk_worker *worker, struct operation *copy) {
    for (uint64_t i = 0; chk_options.data_races && i < copy->copied; i++) {
        for (int end = FROM; end <= TO; end++) {
            struct element element = find_element(worker, &copy->call, end, i);
            watch(worker, copy->call.site + end, &element);
        }
    }
    copy->is_pending = false;
}

void chk_wait(struct kc_check_state *state, uint64_t site, uint64_t item, const uint64_t *events, uint64_t bytes) {
    struct chk_worker *worker = chk_worker_of(state);
    if (!arrive(worker, &(struct call){.site = site, .event = XXH3_64bits(events, bytes)}, item))
        return;
    struct chk_copies *copies = worker->copies;
    for (size_t i = 0; i < bytes / sizeof *events; i++) {
        if (events[i] - 1 >= copies->count || !copies->operations[events[i] - 1].event)
            complain(worker, CHK_NO_SUCH_EVENT, site, item);
        for (size_t index = copies->first_pending; index < copies->count; index++)
            if (copies->operations[index].is_pending && copies->operations[index].event == events[i])
                complete(worker, &copies->operations[index]);
    }
    while (copies->first_pending < copies->count && !copies->operations[copies->first_pending].is_pending)
        copies->first_pending++;
}

void chk_copies_end_group(struct chk_worker *worker) {
    struct chk_copies *copies = worker->copies;
    uint64_t size[3];
    uint64_t origin[3];
    chk_group_box(worker, worker->group, size, origin);
    uint64_t items = size[0] * size[1] * size[2];
    for (size_t i = 0; i < copies->count && !copies->diverged; i++) {
        const struct operation *operation = &copies->operations[i];
        copies->diverged = operation->arrivals != items;
        if (copies->diverged || operation->is_pending)
            complain(worker, copies->diverged ? CHK_COPY_SKIPPED : CHK_NOT_AWAITED, operation->call.site,
                     CHK_WHOLE_GROUP);
    }
    memset(copies->next, 0, items * sizeof *copies->next);
    copies->count = copies->first_pending = 0;
    copies->diverged = false;
}

void chk_copies_destroy(struct chk_copies *copies) {
    if (copies)
        free(copies->operations);
    free(copies);
}
