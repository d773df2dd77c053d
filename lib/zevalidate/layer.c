/* The layer's life in a process: how the loader plugs it in, fork, and exit. */
#include "zevalidate/balance.h"
#include "zevalidate/caller.h"
#include "zevalidate/hang.h"
#include "zevalidate/memory.h"
#include "zevalidate/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_attached;
static void *upstream; /* Intel's layer, if it is to run beneath ours. */

static void before_fork(void) {
    zev_tracker_lock();
    zev_model_lock();
    zev_memory_lock();
    zev_fifo_lock();
}

static void after_fork(void) {
    zev_fifo_unlock();
    zev_memory_unlock();
    zev_model_unlock();
    zev_tracker_unlock();
}

static void in_child(void) {
    zev_call_after_fork();
    zev_objects_after_fork();
    zev_balance_after_fork();
    zev_hang_after_fork();
    zev_tracker_after_fork();
    after_fork();
}

/* It lies beside the loader, and has our SONAME, so only its full path finds it. */
static void load_upstream(const char *loader_path) {
    const char *slash = loader_path ? strrchr(loader_path, '/') : NULL;
    char *path = slash ? hk_format("%.*s/libze_validation_layer.so.1", (int)(slash - loader_path), loader_path) : NULL;
    upstream = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!upstream)
        hk_tool_print("note", false, "the loader's own validation layer was not found, so its checks do not run");
    free(path);
}

static void attach(void) {
    zev_settings_read();
    hk_findings_attach();
    const char *loader_path = zev_caller_survey();
    if (zev_wants_upstream())
        load_upstream(loader_path);
    /* The registry sets up its fork handlers with its first object. Ours must run before them, so they come after. */
    static struct hk_type first = {.name = "first", .size = sizeof(struct hk_object)};
    hk_object_unref(hk_object_create_internal(&first, NULL, NULL));
    pthread_atfork(before_fork, after_fork, in_child);
    is_attached = true;
}

static ze_result_t fill_from_upstream(const char *getter, ze_api_version_t version, hk_ze_function **slots) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    ze_result_t (*fill)(ze_api_version_t, hk_ze_function **) = upstream ? dlsym(upstream, getter) : NULL;
    return fill ? fill(version, slots) : ZE_RESULT_SUCCESS;
}

/* The loader may ask again for a table that has our hooks already. */
static ze_result_t fill_table(const char *getter, enum hk_ze_table table, ze_api_version_t version,
                              hk_ze_function **slots) {
    if (!slots)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    const ze_result_t result = fill_from_upstream(getter, version, slots);
    const unsigned length = hk_ze_table_length(table, version);
    for (struct zev_hook *const *entry = zev_hooks_begin; entry != zev_hooks_end; entry++) {
        struct zev_hook *hook = *entry;
        if (hook->table == table && hook->slot < length && slots[hook->slot] && slots[hook->slot] != hook->function) {
            hook->next = slots[hook->slot];
            slots[hook->slot] = hook->function;
        }
    }
    if (table == HK_ZE_TABLE_Context)
        zev_caller_survey(); /* The tracing layer is loaded by now. */
    return result;
}

#define X(table, ...)                                                                           \
    HK_ZE_GETTER(ze, table) {                                                                   \
        return fill_table("zeGet" #table "ProcAddrTable", HK_ZE_TABLE_##table, version, slots); \
    }
HK_ZE_CORE_TABLES(X)
#undef X

#define X(prefix, table)                                                                 \
    HK_ZE_GETTER(prefix, table) {                                                        \
        return fill_from_upstream(#prefix "Get" #table "ProcAddrTable", version, slots); \
    }
HK_ZE_OTHER_TABLES(X)
#undef X

/* A hook has one `next`, so it can stand in for the function of one driver only. */
ZEV_HOOK(Driver, GetExtensionFunctionAddress, ze_driver_handle_t driver, const char *name, void **function) {
    const ze_result_t result = ZEV_NEXT(zeDriverGetExtensionFunctionAddress)(driver, name, function);
    if (result != ZE_RESULT_SUCCESS || !name || !function || !*function)
        return result;
    struct zev_hook *hook = zev_hook_named(name);
    hk_ze_function *known = NULL;
    if (hook && (atomic_compare_exchange_strong(&hook->next, &known, *function) || known == *function))
        *function = hook->function;
    else
        zev_objects_distrust(name);
    return result;
}

static void report_at_exit(int, void *) {
    zev_model_lock();
    for (struct zev_stream *stream = LIST_FIRST(&zev_streams); stream; stream = LIST_NEXT(stream, all))
        if (zev_settings.model && stream->process == zev_process)
            zev_hang_examine(stream, NULL);
    zev_model_unlock();
    zev_tracker_finish();
    fflush(stdout); /* The application's last words come first, and --halt would lose them. */
    if (zev_settings.leaks)
        zev_report_leaks();
    hk_findings_finish();
}

/* Exit handlers have run by now, but not the destructors of all libraries. A handler added here runs after those. */
[[gnu::destructor]] static void report_last(void) {
    if (is_attached && on_exit(report_at_exit, NULL) != 0)
        report_at_exit(0, NULL);
}
