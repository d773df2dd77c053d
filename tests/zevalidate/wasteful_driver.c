/* A driver that is hetkit's, except that destroying an event pool wastes memory. */
#include "ze/api.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { WASTE = 4 << 20 };

static typeof(zeEventPoolDestroy) *destroy_pool;
static void *_Atomic waste; /* A list, so that LeakSanitizer finds every block. */

static ze_result_t destroy_pool_wastefully(ze_event_pool_handle_t pool) {
    void **block = memset(malloc(WASTE), 1, WASTE);
    *block = atomic_exchange(&waste, block);
    return destroy_pool(pool);
}

/* The loader finds all other getters in the library that this one links. */
HK_ZE_GETTER(ze, EventPool) {
    void *real_driver = dlopen("libzert.so.1", RTLD_NOW);
    typeof(&hk_ze_get_EventPool) fill = dlsym(real_driver, "zeGetEventPoolProcAddrTable");
    const ze_result_t result = fill(version, slots);
    destroy_pool = (typeof(destroy_pool))slots[HK_ZE_SLOT(event_pool, Destroy)];
    slots[HK_ZE_SLOT(event_pool, Destroy)] = (hk_ze_function *)destroy_pool_wastefully;
    return result;
}
