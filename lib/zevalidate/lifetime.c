#include "zevalidate/lifetime.h"

#include "zevalidate/hang.h"
#include "zevalidate/list.h"
#include "zevalidate/settings.h"

static void describe_call(struct hk_finding *finding, const char *role, const struct zev_call *call) {
    const struct zev_origin origin = zev_origin_of(call);
    zev_describe_origin(finding, role, &origin);
}

static bool report_dead(enum zev_kind kind, const char *summary, const struct zev_call *call,
                        const struct zev_object *object, const struct zev_origin *recorded) {
    if (!zev_settings.lifetimes)
        return false;
    struct hk_finding *finding;
    if (zev_fault_begin(&finding, kind, recorded ? recorded->site : call->site, object->destroyed_at)) {
        hk_finding_line(finding, NULL, "%s %s", zev_name(object).text, summary);
        if (recorded)
            zev_describe_origin(finding, "used by", recorded);
        else
            describe_call(finding, "passed to", call);
        zev_describe_object(finding, object);
        hk_finding_end(finding);
    }
    return !hk_finding_suppressed(finding);
}

bool zev_report_use_after_destroy(const struct zev_call *call, const struct zev_object *object,
                                  const struct zev_origin *recorded) {
    const char *summary = object->type == ZEV_MEMORY ? "is used after it was freed" : "is used after it was destroyed";
    return report_dead(ZEV_USE_AFTER_DESTROY, summary, call, object, recorded);
}

bool zev_report_double_destroy(const struct zev_call *call, const struct zev_object *object) {
    const char *summary = object->type == ZEV_MEMORY ? "is freed again" : "is destroyed again";
    return report_dead(ZEV_DOUBLE_DESTROY, summary, call, object, NULL);
}

static const struct zev_stamp *busy_command(const struct zev_stream *stream) {
    return zev_is_retired(&stream->last_busy) ? NULL : &stream->last_busy;
}

/* A command that needs the object and that the host has not seen finish, or NULL. */
static const struct zev_stamp *user_of(const struct zev_object *object) {
    if (object->type == ZEV_EVENT)
        return zev_event_user((const struct zev_event *)object);
    const bool may_have_stream = object->type == ZEV_QUEUE || object->type == ZEV_LIST;
    const struct zev_stream *own = may_have_stream ? ((const struct zev_queue *)object)->stream : NULL;
    if (own)
        return busy_command(own);
    if (object->type == ZEV_CONTEXT)
        for (const struct zev_stream *stream = LIST_FIRST(&zev_streams); stream; stream = LIST_NEXT(stream, all))
            if (stream->context == object && busy_command(stream))
                return busy_command(stream);
    return zev_uses_unordered(&object->uses, NULL);
}

/* Returns whether it is in use. What a hang that has been printed holds up is no further news. */
static bool check_user(const struct zev_call *call, const struct zev_object *object, const char *verb) {
    const struct zev_stamp *user = zev_settings.model && object->process == zev_process ? user_of(object) : NULL;
    if (!user)
        return false;
    const struct zev_origin occasion = zev_origin_of(call);
    const bool is_blocked = user->position > zev_stream_of(user)->passed;
    if ((is_blocked && zev_hang_examine(zev_stream_of(user), &occasion)) || !zev_settings.lifetimes)
        return true;
    struct hk_finding *finding;
    if (zev_fault_begin(&finding, ZEV_DESTROY_IN_USE, call->site, user->origin.site)) {
        hk_finding_line(finding, NULL, "%s is %s while a command that needs it %s", zev_name(object).text, verb,
                        is_blocked ? "has not run" : "may be running: the host has not waited for it");
        describe_call(finding, "passed to", call);
        zev_describe_origin(finding, "needed by", &user->origin);
        zev_describe_object(finding, object);
        hk_finding_end(finding);
    }
    return true;
}

void zev_check_idle(const struct zev_call *call, struct zev_object *object) {
    zev_model_lock();
    check_user(call, object, "reset");
    zev_model_unlock();
}

struct child_search {
    const struct zev_object *parent;
    struct zev_object *child; /* With a reference. */
};

static void find_child(struct hk_object *candidate, const struct hk_type *, void *context) {
    struct child_search *search = context;
    if (search->child || !hk_object_user_count(candidate) || !hk_object_try_ref(candidate))
        return;
    if (candidate->parent == &search->parent->foreign.object)
        search->child = (struct zev_object *)candidate;
    else
        hk_object_unref(candidate);
}

/* The specification asks this of pools, modules and queues, but not of contexts. */
static void check_children(const struct zev_call *call, const struct zev_object *object) {
    const uint32_t count = object->live_children;
    struct hk_finding *finding;
    if (!count || object->type == ZEV_CONTEXT || !zev_settings.lifetimes ||
        !zev_fault_begin(&finding, ZEV_DESTROY_IN_USE, call->site, NULL))
        return;
    struct child_search search = {object, NULL};
    hk_registry_walk(find_child, &search);
    hk_finding_line(finding, NULL, "%s is destroyed before %u object%s made from it", zev_name(object).text, count,
                    hk_plural(count));
    describe_call(finding, "passed to", call);
    if (search.child)
        zev_describe_object(finding, search.child);
    zev_describe_object(finding, object);
    hk_finding_end(finding);
    zev_unref(search.child);
}

void *zev_destroy_begin(struct zev_call *call, enum zev_type type, const void *handle, bool must_be_idle) {
    struct zev_object *object = zev_object_find(type, handle);
    if (!object)
        return NULL;
    zev_call_hold(call, object);
    zev_model_lock();
    const bool was_dead = object->dead;
    if (was_dead) {
        call->refused |= zev_report_double_destroy(call, object);
    } else {
        if (must_be_idle && !check_user(call, object, type == ZEV_MEMORY ? "freed" : "destroyed"))
            check_children(call, object);
        object->destroyed_by = call->hook;
        object->destroyed_at = call->site;
        object->destroyer = call->thread;
        object->dead = true;
    }
    zev_model_unlock();
    return was_dead ? NULL : object;
}

ze_result_t zev_destroy_end(struct zev_object *object, ze_result_t result) {
    if (!object)
        return result;
    zev_model_lock();
    if (result != ZE_RESULT_SUCCESS) {
        object->dead = false;
    } else {
        if (object->type == ZEV_EVENT || object->type == ZEV_FENCE)
            zev_hang_confirm((struct zev_event *)object);
        else if (object->type == ZEV_QUEUE || object->type == ZEV_LIST)
            zev_queue_close((struct zev_queue *)object);
        zev_object_bury(object);
    }
    zev_model_unlock();
    if (result == ZE_RESULT_SUCCESS && object->type == ZEV_LIST)
        zev_list_clear((struct zev_list *)object, true);
    return result;
}
