#include "leaks.h"

#include "caller.h"
#include "cli/tool.h"
#include "clrt/device.h"
#include "clrt/memory/memory.h"
#include "findings/leaks.h"

#include <stdlib.h>
#include <uthash.h>

struct creator {
    struct clcheck_call call;
    char *name; /* Of the call, once a report has needed it. */
    unsigned number;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct creator *creators;

/* The caller holds the lock. */
static struct creator *find_creator(const void *site) {
    struct creator *creator;
    HASH_FIND_PTR(creators, &site, creator);
    return creator;
}

static const void *locate_creation(void) {
    const struct clcheck_call call = clcheck_current_call();
    pthread_mutex_lock(&lock);
    if (!find_creator(call.site)) {
        struct creator *creator = hk_allocated(malloc(sizeof *creator));
        *creator = (struct creator){.call = call, .number = HASH_COUNT(creators)};
        HASH_ADD_PTR(creators, call.site, creator);
    }
    pthread_mutex_unlock(&lock);
    return call.site;
}

void clcheck_track_objects(void) {
    hk_registry_locate = locate_creation;
}

static bool describe_leak(const struct hk_object *object, struct hk_leak *leak) {
    if (clrt_device_from_handle(object) && !object->parent)
        return false;
    pthread_mutex_lock(&lock);
    struct creator *creator = find_creator(object->site);
    pthread_mutex_unlock(&lock);
    if (!creator->name)
        creator->name = clcheck_call_name(creator->call);
    const struct clrt_mem *mem = clrt_mem_from_handle(object);
    *leak = (struct hk_leak){creator->name, mem ? mem->size : 0, .serial = creator->number};
    (void)snprintf(leak->name, sizeof leak->name, "%p", (const void *)object);
    return true;
}

void clcheck_report_leaks(void) {
    hk_report_leaks(describe_leak);
}
