/* The layer's record of a driver's object. The registry's user reference stands for the application's. A destroyed
 * object stays findable for a while, marked dead, so that a late use can be told from a handle that was never seen. */
#pragma once

#include "core/foreign.h"
#include "findings/finding.h"
#include "zevalidate/hook.h"
#include "zevalidate/kinds.h"
#include "zevalidate/uses.h"

struct zev_object {
    struct hk_foreign foreign;
    atomic_bool dead;
    uint8_t type;     /* enum zev_type */
    uint16_t process; /* How many forks lie between the first process and its creator. */
    uint32_t number;  /* Counts from 1 within its type. */
    /* Under the model's lock: the commands that need it. For an event, those that have passed its current signal. */
    struct zev_uses uses;
    const struct zev_hook *created_by;
    const struct zev_hook *destroyed_by;
    const void *destroyed_at;
    uint64_t bytes;
    pid_t creator;
    pid_t destroyer;
    _Atomic uint32_t live_children;
    uint32_t serial; /* Counts across types. */
};

/* The number of forks between the first process and this one. */
extern uint16_t zev_process;

/* For a type whose record extends struct zev_object. Call it from a constructor. */
void zev_type_extend(enum zev_type type, size_t size, void (*destroy)(struct hk_object *object));

/* Makes the record, which the call holds. Fill in the rest, and then publish it. `parent` may be NULL. */
void *zev_object_create(struct zev_call *call, enum zev_type type, const void *handle, struct zev_object *parent);
void zev_object_publish(struct zev_object *object);

/* A new object of the same type and name, with one internal reference, that no handle leads to. */
void *zev_object_twin(const struct zev_object *object);

/* Returns a new reference to the object, dead or alive, or NULL. */
void *zev_object_find(enum zev_type type, const void *handle);

/* The driver has destroyed it. Needs the model's lock. */
void zev_object_bury(struct zev_object *object);

/* The application can get handles by a function of this name, out of the layer's sight. If that creates objects, a
 * dead handle of their type may come alive unseen, and is no longer reported. */
void zev_objects_distrust(const char *function);

/* The number of live objects, or for memory their bytes. */
uint64_t zev_live_amount(enum zev_type type);

void zev_objects_after_fork(void);

static inline void *zev_ref(struct zev_object *object) {
    hk_object_ref(&object->foreign.object);
    return object;
}

static inline void zev_unref(struct zev_object *object) {
    hk_object_unref((struct hk_object *)object);
}

static inline struct zev_object *zev_parent(const struct zev_object *object) {
    return (struct zev_object *)object->foreign.object.parent;
}

/* "event #3" */
struct zev_name {
    char text[48];
} zev_name(const struct zev_object *object);

/* The origin of something that the host does itself. */
static inline struct zev_origin zev_origin_of(const struct zev_call *call) {
    return (struct zev_origin){call->hook, call->site, .thread = call->thread};
}

/* Adds "ROLE zeFunction (list, queue, thread) at FILE:LINE", and where the list was submitted. */
void zev_describe_origin(struct hk_finding *finding, const char *role, const struct zev_origin *origin);

/* Adds where it was destroyed, if so, and where it was created. */
void zev_describe_object(struct hk_finding *finding, const struct zev_object *object);

/* hk_finding_begin for a fault, with two code addresses as its key. */
bool zev_fault_begin(struct hk_finding **finding, enum zev_kind kind, const void *site, const void *other_site);

/* The same for a note. There is only one at each place. */
bool zev_note_begin(struct hk_finding **note, const void *site);
