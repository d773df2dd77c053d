/* The lifetime registry: typed, reference-counted objects whose addresses serve as API handles.
 * Objects live in slabs that are never unmapped, and a slot is reused late and only for the same type.
 * So any pointer at all can be checked, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HK_MAX_TYPES = 32,
    HK_MAX_OBJECT_SIZE = 8192,
    HK_REUSE_DELAY = 64, /* A freed slot rests until at least this many more of its type have been freed. */
};

struct hk_object;

/* Define one for each kind of object, static and not const, with designated initialisers. */
struct hk_type {
    const char *name;
    size_t size; /* Of the whole struct, whose first member is a struct hk_object. */
    /* Copied to the first word of each object. It stays there after death, since an ICD loader reads it unchecked. */
    const void *dispatch;
    /* Frees what the object owns, on the thread that dropped the last reference. The parent is still alive. Optional.
     */
    void (*destroy)(struct hk_object *object);
    _Atomic unsigned id; /* Private. */
};

struct hk_object {
    const void *dispatch;
    _Atomic uint64_t references; /* The user's in the high half, internal ones in the low half. */
    struct hk_object *parent;    /* Holds an internal reference. */
    const void *site;            /* The code address that asked for the object. */
    struct hk_object *next_free;
};

/* Use in an API entry point, as the `site` of what it creates. */
#define HK_CALLER() __builtin_return_address(0)

/* For a checker to set before any object exists. What it returns replaces each new object's site. */
extern const void *(*hk_registry_locate)(void);

/* Returns a zeroed object, aligned to a cache line, with one user reference; NULL when memory runs out.
 * `parent` may be NULL. To abandon a half-built object, release it. */
void *hk_object_create(struct hk_type *type, struct hk_object *parent, const void *site);

/* The same with one internal reference and none for the user, for whom hk_object_retain can add one later. */
void *hk_object_create_internal(struct hk_type *type, struct hk_object *parent, const void *site);

/* Returns `handle` if it is an object of `type` that has not been destroyed, else NULL. Takes no reference.
 * An object that only internal references keep alive passes, since queries hand out such handles (a queue's context).
 */
void *hk_object_check(const void *handle, const struct hk_type *type);

/* The type of a live object; NULL for any other pointer. */
const struct hk_type *hk_object_type(const void *handle);

/* User references. Both return false, and change nothing, if the count is at its limit or none is left to release. */
bool hk_object_retain(struct hk_object *object);
bool hk_object_release(struct hk_object *object);

/* Internal references. The object dies when both counts are zero. hk_object_unref accepts NULL. */
void hk_object_unref(struct hk_object *object);

static inline void hk_object_ref(struct hk_object *object) {
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

/* For a list that does not own its members: fails if the object is already on its way to `destroy`. */
bool hk_object_try_ref(struct hk_object *object);

static inline uint32_t hk_object_user_count(const struct hk_object *object) {
    return (uint32_t)(atomic_load_explicit(&object->references, memory_order_relaxed) >> 32);
}

/* The leak walk: visits every live object and returns their number. `visit` may be NULL.
 * Objects that other threads create or destroy meanwhile may be missed. */
size_t hk_registry_walk(void (*visit)(struct hk_object *object, const struct hk_type *type, void *context),
                        void *context);

/* Defines `struct NAME *NAME_from_handle(const void *)`, which gives NULL for a bad handle. */
#define HK_DEFINE_HANDLE_CAST(name, type)                               \
    static inline struct name *name##_from_handle(const void *handle) { \
        return hk_object_check(handle, &(type));                        \
    }
