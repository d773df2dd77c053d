/* Finds the object of a pointer that has been through memory or an integer. One that points into its object is known by
 * that. One that has strayed outside is remembered by its value, so that it still cannot reach a neighbour. */
#include "check/watches.h"

#include <search.h>
#include <string.h>
#include <uthash.h>

struct stray {
    uint64_t pointer;
    struct kc_check_object object;
    UT_hash_handle hh;
};

struct chk_pointers {
    void *objects; /* A tree of struct kc_check_object, by address. */
    struct stray *strays;
};

static const struct kc_check_object no_object = {.number = KC_NO_OBJECT};

static struct chk_pointers *pointers_of(struct chk_worker *worker) {
    if (!worker->pointers)
        worker->pointers = CHK_NEW(struct chk_pointers, 1);
    return worker->pointers;
}

struct kc_check_object chk_object(const struct chk_worker *worker, uint64_t number) {
    if (number & CHK_OTHER_BIT)
        return chk_other_of(number)->object;
    return number == KC_NO_OBJECT ? no_object : worker->state.objects[number];
}

static int compare_objects(const void *left, const void *right) {
    return chk_compare_extents(chk_extent_of(left), chk_extent_of(right));
}

/* It takes the place of what it overlaps, as private memory passes from one work-item to the next. */
static const struct kc_check_object *keep(struct chk_pointers *pointers, const struct kc_check_object *object) {
    for (struct kc_check_object **node;
         (node = (struct kc_check_object **)tfind(object, &pointers->objects, compare_objects));) {
        struct kc_check_object *old = *node;
        if (old->start == object->start && old->size == object->size) {
            *old = *object;
            return old;
        }
        tdelete(old, &pointers->objects, compare_objects);
        free(old);
    }
    struct kc_check_object *copy = CHK_NEW(struct kc_check_object, 1);
    *copy = *object;
    hk_allocated(tsearch(copy, &pointers->objects, compare_objects));
    return copy;
}

static struct stray *find_stray(const struct chk_pointers *pointers, uint64_t pointer) {
    struct stray *stray;
    HASH_FIND(hh, pointers->strays, &pointer, sizeof pointer, stray);
    return stray;
}

void chk_remember(struct kc_check_state *state, uint64_t pointer, uint64_t number, uint64_t offset, uint64_t readable,
                  uint64_t writable, uint64_t flags, unsigned char *shadow) {
    struct chk_pointers *pointers = pointers_of(chk_worker_of(state));
    const struct kc_check_object object = {
        number, readable, writable, flags, shadow, pointer - offset, HK_MAX(readable, writable)};
    if (!object.size)
        return;
    struct stray *stray = find_stray(pointers, pointer);
    if (offset < object.size && !stray) {
        keep(pointers, &object);
        return;
    }
    if (!stray) {
        stray = CHK_NEW(struct stray, 1);
        stray->pointer = pointer;
        HASH_ADD(hh, pointers->strays, pointer, sizeof pointer, stray);
    }
    stray->object = object;
}

static bool holds(struct dev_extent memory, uint64_t pointer) {
    return pointer - memory.start < memory.size;
}

static struct dev_extent find_variable(struct dev_symbols symbols, uint64_t address) {
    for (size_t i = 0; i < symbols.count; i++) {
        const struct dev_symbol *symbol = &symbols.all[i];
        struct dev_extent memory = {(uintptr_t)symbol->address, symbol->size, .denies_writes = !symbol->is_writable};
        if (holds(memory, address))
            return memory;
    }
    return (struct dev_extent){};
}

static struct dev_extent memory_around(const struct chk_worker *worker, uint64_t address) {
    struct dev_extent memory = find_variable(worker->call->constants, address);
    if (!memory.size)
        memory = find_variable(worker->launch->what.variables, address);
    return memory.size ? memory : chk_memory_find(address);
}

/* The host or an initializer too may give a pointer to just past the end. */
static struct dev_extent find_memory(const struct chk_worker *worker, uint64_t pointer) {
    struct dev_extent memory = memory_around(worker, pointer);
    return memory.size ? memory : memory_around(worker, pointer - 1);
}

static int compare_others(const void *left, const void *right) {
    const struct kc_check_object *a = left;
    const struct kc_check_object *b = right;
    return a->start == b->start ? (a->size > b->size) - (a->size < b->size)
                                : (a->start > b->start) - (a->start < b->start);
}

static struct chk_other *create_other(const struct chk_launch *launch, struct dev_extent memory, bool is_watched) {
    struct chk_other *other = CHK_NEW(struct chk_other, 1);
    unsigned char *shadow = chk_memory_shadow(memory);
    if (chk_options.uninitialized && !shadow)
        shadow = chk_memory_blank_shadow(memory.size);
    other->watch = is_watched ? chk_watch_create(launch, memory.size) : NULL;
    other->object = (struct kc_check_object){
        .number = (uintptr_t)other | CHK_OTHER_BIT,
        .readable = memory.denies_reads ? 0 : memory.size,
        .writable = memory.denies_writes ? 0 : memory.size,
        .flags = KC_OBJECT_GLOBAL | (is_watched ? KC_OBJECT_WATCHED : 0),
        .shadow = shadow,
        .start = memory.start,
        .size = memory.size,
    };
    return other;
}

/* All workers share it, so that they see each other's accesses. */
static const struct kc_check_object *add_other(struct chk_worker *worker, struct dev_extent memory, bool is_watched) {
    struct chk_launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    void **node =
        tfind(&(struct kc_check_object){.start = memory.start, .size = memory.size}, &launch->others, compare_others);
    node = node ?: hk_allocated(tsearch(create_other(launch, memory, is_watched), &launch->others, compare_others));
    const struct chk_other *other = *node;
    pthread_mutex_unlock(&launch->lock);
    return keep(worker->pointers, &other->object);
}

static void destroy_other(void *entry) {
    struct chk_other *other = entry;
    chk_watch_destroy(other->watch);
    free(other);
}

void chk_others_destroy(struct chk_launch *launch) {
    tdestroy(launch->others, destroy_other);
}

const struct kc_check_object *chk_locate(struct kc_check_state *state, uint64_t pointer) {
    struct chk_worker *worker = chk_worker_of(state);
    struct chk_pointers *pointers = pointers_of(worker);
    const struct stray *stray = find_stray(pointers, pointer);
    if (stray)
        return &stray->object;
    struct kc_check_object **node = (struct kc_check_object **)tfind(
        &(struct kc_check_object){.start = pointer, .size = 1}, &pointers->objects, compare_objects);
    if (node)
        return *node;
    for (size_t i = 0; i < worker->launch->what.kernel->info->arg_count; i++)
        if (state->objects[i].start && holds(chk_extent_of(&state->objects[i]), pointer))
            return &state->objects[i];
    struct dev_extent memory = pointer ? find_memory(worker, pointer) : (struct dev_extent){};
    if (memory.size)
        return add_other(worker, memory, chk_options.data_races && !memory.denies_writes);
    /* A mapping is not watched, since it may also hold the private memory that work-items use in turn. */
    memory = pointer && worker->launch->reaches_host ? chk_memory_find_host(pointer) : memory;
    return memory.size ? add_other(worker, memory, false) : &no_object;
}

uint64_t chk_string_bytes(struct kc_check_state *, const char *text, uint64_t offset, uint64_t readable,
                          uint64_t precision) {
    uint64_t bytes = offset < readable ? strnlen(text, readable - offset) + 1 : 1;
    return HK_MIN(bytes, precision);
}

void chk_pointers_destroy(struct chk_pointers *pointers) {
    if (!pointers)
        return;
    struct stray *stray = pointers->strays;
    HASH_CLEAR(hh, pointers->strays);
    for (struct stray *next; stray; stray = next) {
        next = stray->hh.next;
        free(stray);
    }
    tdestroy(pointers->objects, free);
    free(pointers);
}
