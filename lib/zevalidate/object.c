#include "zevalidate/object.h"

#include "findings/source.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_DEAD = 8192 }; /* Of each type. */

static void destroy_object(struct hk_object *base);

static struct type {
    struct hk_type core;
    const char *stem;
    void (*destroy_extension)(struct hk_object *object);
    _Atomic uint64_t live_amount;
    _Atomic uint32_t created;
    atomic_bool distrusted;
} types[] = {
#define X(id, noun, stem_, column) \
    {{.name = (noun), .size = sizeof(struct zev_object), .destroy = destroy_object}, .stem = (stem_)},
    ZEV_TYPES(X)
#undef X
};

uint16_t zev_process;

static void destroy_object(struct hk_object *base) {
    struct zev_object *object = (struct zev_object *)base;
    if (types[object->type].destroy_extension)
        types[object->type].destroy_extension(base);
    zev_uses_clear(&object->uses);
}

void zev_type_extend(enum zev_type type, size_t size, void (*destroy)(struct hk_object *object)) {
    types[type].core.size = size;
    types[type].destroy_extension = destroy;
}

void *zev_object_create(struct zev_call *call, enum zev_type type, const void *handle, struct zev_object *parent) {
    static _Atomic uint32_t serial;
    struct zev_object *object = hk_allocated(hk_object_create(&types[type].core, (void *)parent, call->site));
    object->foreign.handle = handle;
    object->foreign.type = &types[type].core;
    object->type = type;
    object->process = zev_process;
    object->number = ++types[type].created;
    object->serial = ++serial;
    object->created_by = call->hook;
    object->creator = call->thread;
    hk_source_remember(call->site);
    zev_call_hold(call, zev_ref(object));
    return object;
}

static uint64_t amount_of(const struct zev_object *object) {
    if (object->process != zev_process)
        return 0;
    return object->type == ZEV_MEMORY ? object->bytes : 1;
}

void zev_object_publish(struct zev_object *object) {
    types[object->type].live_amount += amount_of(object);
    if (zev_parent(object))
        zev_parent(object)->live_children++;
    hk_allocated(hk_foreign_insert(&object->foreign) ? object : NULL);
}

void *zev_object_twin(const struct zev_object *object) {
    struct zev_object *twin =
        hk_allocated(hk_object_create_internal(&types[object->type].core, NULL, object->foreign.object.site));
    twin->foreign.handle = object->foreign.handle;
    twin->foreign.type = object->foreign.type;
    twin->type = object->type;
    twin->number = object->number;
    twin->created_by = object->created_by;
    twin->creator = object->creator;
    return twin;
}

void *zev_object_find(enum zev_type type, const void *handle) {
    struct zev_object *object = handle ? hk_foreign_find(&types[type].core, handle) : NULL;
    if (object && object->dead && types[type].distrusted) {
        zev_unref(object);
        return NULL;
    }
    return object;
}

void zev_object_bury(struct zev_object *object) {
    static struct zev_object *graves[ZEV_TYPE_COUNT][REMEMBERED_DEAD];
    static size_t burials[ZEV_TYPE_COUNT];
    struct zev_object **grave = &graves[object->type][burials[object->type]++ % REMEMBERED_DEAD];
    if (*grave) {
        hk_foreign_remove(&(*grave)->foreign);
        zev_unref(*grave);
    }
    *grave = zev_ref(object);
    types[object->type].live_amount -= amount_of(object);
    if (zev_parent(object))
        zev_parent(object)->live_children--;
    hk_object_release(&object->foreign.object);
}

void zev_objects_distrust(const char *function) {
    if (!strstr(function, "Create") && !strstr(function, "Open"))
        return;
    for (enum zev_type type = 0; type < ZEV_MEMORY; type++)
        if (strstr(function, types[type].stem))
            types[type].distrusted = true;
}

uint64_t zev_live_amount(enum zev_type type) {
    return types[type].live_amount;
}

void zev_objects_after_fork(void) {
    zev_process++;
    for (size_t type = 0; type < HK_COUNT(types); type++)
        types[type].live_amount = 0;
}

static struct zev_name name_of(enum zev_type type, uint32_t number) {
    struct zev_name name;
    snprintf(name.text, sizeof name.text, "%s #%u", types[type].core.name, number);
    return name;
}

struct zev_name zev_name(const struct zev_object *object) {
    return name_of(object->type, object->number);
}

void zev_describe_origin(struct hk_finding *finding, const char *role, const struct zev_origin *origin) {
    hk_finding_line(finding, origin->site, "%s %s (%s%s%s%sthread %d)", role, origin->hook->name,
                    origin->list ? name_of(ZEV_LIST, origin->list).text : "", origin->list ? ", " : "",
                    origin->queue ? name_of(ZEV_QUEUE, origin->queue).text : "", origin->queue ? ", " : "",
                    origin->thread);
    if (origin->submitted_at) /* Indented below the words of the role. */
        hk_finding_line(finding, origin->submitted_at, "%*s  submitted", (int)strspn(role, " .0123456789"), "");
}

void zev_describe_object(struct hk_finding *finding, const struct zev_object *object) {
    if (object->dead)
        hk_finding_line(finding, object->destroyed_at, "%s was destroyed by %s (thread %d)", zev_name(object).text,
                        object->destroyed_by->name, object->destroyer);
    hk_finding_line(finding, object->foreign.object.site, "%s (%p) was created by %s (thread %d)",
                    zev_name(object).text, object->foreign.handle, object->created_by->name, object->creator);
}

bool zev_fault_begin(struct hk_finding **finding, enum zev_kind kind, const void *site, const void *other_site) {
    return hk_finding_begin(finding, HK_FAULT, zev_kind_name(kind), (struct hk_finding_key){{site, other_site}});
}

bool zev_note_begin(struct hk_finding **note, const void *site) {
    return hk_finding_begin(note, HK_REMARK, "note", (struct hk_finding_key){{site}});
}
