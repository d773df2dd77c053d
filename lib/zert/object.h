/* What every entry point shares: handles, refusals and the ways in which results are handed out.
 * An object's struct starts with `struct hk_object base`, and its address is its handle. */
#pragma once

#include "core/registry.h"
#include "core/util.h"
#include "device/status.h"
#include "zert/entry_points.h"

/* Keeps the reason for zeDriverGetLastErrorDescription, and prints it under HK_DEBUG=api. */
[[gnu::cold]] void zert_report(const char *code, const char *format, ...) HK_PRINTF(2, 3);

/* Reports, and gives the code. */
#define zert_fail(code, ...) (zert_report(#code, __VA_ARGS__), (code))
#define zert_no_memory() zert_fail(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "there is no memory")
#define zert_unsupported(what) zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s is not supported", what)

const char *zert_last_reason(void);

/* The device's refusal. `reason` may be NULL, and is not freed. */
ze_result_t zert_device_failed(enum dev_status status, const char *reason);

/* NULL unless the application owns an object of that type at that address. */
static inline void *zert_find(const void *handle, const struct hk_type *type) {
    struct hk_object *object = hk_object_check(handle, type);
    return object && hk_object_user_count(object) ? object : NULL;
}

static inline ze_result_t zert_bad_handle(const struct hk_type *type, const void *handle) {
    return zert_fail(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "%p is not a live %s", handle, type->name);
}

/* The whole of zeFooDestroy. What still uses the object keeps it alive. */
ze_result_t zert_destroy(const struct hk_type *type, const void *handle);

/* The next five return from the entry point if their check fails. */

#define ZERT_TRY(call)                    \
    do {                                  \
        const ze_result_t tried = (call); \
        if (tried != ZE_RESULT_SUCCESS)   \
            return tried;                 \
    } while (0)

/* Declares `struct zert_KIND *KIND`. */
#define ZERT_OBJECT(kind, handle)                                            \
    struct zert_##kind *const kind = zert_find(handle, &zert_##kind##_type); \
    if (!(kind))                                                             \
    return zert_bad_handle(&zert_##kind##_type, handle)

#define ZERT_REQUIRE(pointer) \
    ZERT_TRY((pointer) ? ZE_RESULT_SUCCESS : zert_fail(ZE_RESULT_ERROR_INVALID_NULL_POINTER, #pointer " is NULL"))

/* For an enumeration with its last value, or for flags with all of them set. */
#define ZERT_REQUIRE_AT_MOST(value, most) \
    ZERT_TRY((uint32_t)(value) <= (most)  \
                 ? ZE_RESULT_SUCCESS      \
                 : zert_fail(ZE_RESULT_ERROR_INVALID_ENUMERATION, #value " (%#x) is unknown", (uint32_t)(value)))

/* For the chain of a call that has no extensions here, and whose meaning an extension would change. */
#define ZERT_REQUIRE_NO_EXTENSION(next) \
    ZERT_TRY((next) ? zert_unsupported("the extension in pNext") : ZE_RESULT_SUCCESS)

/* The last line of a query. */
#define ZERT_ANSWER(out, value) \
    ((out) ? (*(out) = (value), ZE_RESULT_SUCCESS) : zert_fail(ZE_RESULT_ERROR_INVALID_NULL_POINTER, #out " is NULL"))

/* Fills in a structure of properties, whose type and chain are the application's. */
#define ZERT_DESCRIBE(out, ...) (*(out) = (typeof(*(out))){.stype = (out)->stype, .pNext = (out)->pNext, __VA_ARGS__})

/* The protocol of a call that lists things: sets the count, and returns how many to write to `list`. */
static inline uint32_t zert_list_room(uint32_t *count, const void *list, uint32_t available) {
    const bool only_counts = !*count || !list;
    *count = only_counts ? available : HK_MIN(*count, available);
    return only_counts ? 0 : *count;
}

/* The same for text, which is cut short if it must be, and always ends. */
void zert_copy_text(size_t *size, char *out, const char *text);
