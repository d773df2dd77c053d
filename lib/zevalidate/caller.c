/* Unwinding takes a microsecond. But the loader's frames have fixed sizes, so a hook that is called from the same place
 * in the loader finds the application's return address at the same distance up the stack. A route packs that place
 * and that distance into one word. */
#include "zevalidate/caller.h"

#include "core/util.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

enum { DISTANCE_BITS = 16 };

static struct library {
    const char *name;
    _Atomic uintptr_t start, size;
} libraries[] = {{.name = "libze_loader.so"}, {.name = "libze_tracing_layer.so"}};

static int survey_library(struct dl_phdr_info *info, size_t, void *loader_path) {
    for (struct library *library = libraries; library < libraries + HK_COUNT(libraries); library++) {
        if (!strstr(info->dlpi_name, library->name))
            continue;
        if (library == libraries)
            *(const char **)loader_path = info->dlpi_name;
        for (int i = 0; i < info->dlpi_phnum; i++) {
            if (info->dlpi_phdr[i].p_type == PT_LOAD && (info->dlpi_phdr[i].p_flags & PF_X)) {
                library->start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
                library->size = info->dlpi_phdr[i].p_memsz;
            }
        }
    }
    return 0;
}

const char *zev_caller_survey(void) {
    const char *loader_path = NULL;
    dl_iterate_phdr(survey_library, &loader_path);
    return loader_path;
}

static bool in_loader(uintptr_t address) {
    for (size_t i = 0; i < HK_COUNT(libraries); i++)
        if (address - libraries[i].start < libraries[i].size)
            return true;
    return false;
}

struct unwinding {
    bool reached_loader;
    uintptr_t site;
    const uintptr_t *slot; /* Where the site is stored, on a CPU whose calls push it. */
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
    struct unwinding *unwinding = argument;
    const uintptr_t address = _Unwind_GetIP(context);
    if (in_loader(address))
        unwinding->reached_loader = true;
    else if (unwinding->reached_loader) {
        unwinding->site = address;
        unwinding->slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
        return _URC_END_OF_STACK;
    }
    return _URC_NO_REASON;
}

const void *zev_caller(_Atomic uint64_t *route, const void *return_address, const void *frame) {
    const uint64_t known = atomic_load_explicit(route, memory_order_relaxed);
    if (known >> DISTANCE_BITS == (uintptr_t)return_address)
        return *(const void *const *)((const char *)frame + (uint16_t)known);
    if (!in_loader((uintptr_t)return_address))
        return return_address;
    struct unwinding unwinding = {};
    _Unwind_Backtrace(visit_frame, &unwinding);
    if (!unwinding.site)
        return return_address;
    const uintptr_t distance = (uintptr_t)unwinding.slot - (uintptr_t)frame;
    if (distance <= UINT16_MAX && *unwinding.slot == unwinding.site)
        *route = ((uint64_t)(uintptr_t)return_address << DISTANCE_BITS) | distance;
    return (const void *)unwinding.site;
}
