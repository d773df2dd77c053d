#include "caller.h"

#include "cli/tool.h"
#include "findings/source.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unwind.h>

#define OWN_PREFIX "clrt_"

static bool is_opencl(const void *address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    return found.dlfo_link_map->l_ld == _DYNAMIC || strstr(found.dlfo_link_map->l_name, "libOpenCL");
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    struct clcheck_call *call = data;
    const void *address = (const void *)_Unwind_GetIP(context);
    if (is_opencl(address)) {
        call->entry = address;
        return _URC_NO_REASON;
    }
    call->site = address;
    return _URC_END_OF_STACK;
}

struct clcheck_call clcheck_current_call(void) {
    struct clcheck_call call = {};
    _Unwind_Backtrace(visit_frame, &call);
    if (call.site)
        hk_source_remember(call.site);
    return call;
}

/* The frame is the loader's, or ours if that was left by a jump; if ours was too, the name is lost. */
char *clcheck_call_name(struct clcheck_call call) {
    const char *function = call.entry ? hk_source_resolve(call.entry)->function : NULL;
    if (function && strncmp(function, "cl", 2) == 0) {
        const char *rest = function + (strncmp(function, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 ? strlen(OWN_PREFIX) : 2);
        if (*rest >= 'A' && *rest <= 'Z')
            return hk_format("cl%s", rest);
    }
    return hk_format("an OpenCL call");
}
