#include "zert/object.h"

#include "core/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static thread_local char last_reason[512];

void zert_report(const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_reason, sizeof last_reason, format, arguments);
    va_end(arguments);
    hk_debug(HK_DEBUG_API, "%s: %s", strstr(code, "ZE_RESULT"), last_reason); /* Without ze/api.h's prefix. */
}

const char *zert_last_reason(void) {
    return last_reason;
}

ze_result_t zert_device_failed(enum dev_status status, const char *reason) {
    reason = reason ? reason : "there is no memory";
    switch (status) {
    case DEV_NO_MEMORY:
        return zert_no_memory();
    case DEV_NO_RESOURCES:
        return zert_fail(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "%s", reason);
    case DEV_NO_COMPILER:
        return zert_fail(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, "%s", reason);
    default:
        return zert_fail(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "%s", reason);
    }
}

ze_result_t zert_destroy(const struct hk_type *type, const void *handle) {
    struct hk_object *object = hk_object_check(handle, type);
    return object && hk_object_release(object) ? ZE_RESULT_SUCCESS : zert_bad_handle(type, handle);
}

void zert_copy_text(size_t *size, char *out, const char *text) {
    const size_t needed = strlen(text) + 1;
    const bool only_counts = !*size || !out;
    *size = only_counts ? needed : HK_MIN(*size, needed);
    if (!only_counts)
        (void)snprintf(out, *size, "%s", text);
}
