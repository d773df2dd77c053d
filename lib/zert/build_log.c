#include "zert/build_log.h"

#include <stdlib.h>

struct zert_log {
    struct hk_object base;
    char *text; /* Or NULL. */
};

static void destroy_log(struct hk_object *object) {
    free(((struct zert_log *)object)->text);
}

static struct hk_type zert_log_type = {.name = "build log", .size = sizeof(struct zert_log), .destroy = destroy_log};

void zert_log_hand_out(char *text, ze_module_build_log_handle_t *out, const void *site) {
    struct zert_log *log = out ? hk_object_create(&zert_log_type, NULL, site) : NULL;
    if (log)
        log->text = text;
    else
        free(text);
    if (out)
        *out = (ze_module_build_log_handle_t)log;
}

ze_result_t zert_ModuleBuildLogDestroy(ze_module_build_log_handle_t handle) {
    return zert_destroy(&zert_log_type, handle);
}

ze_result_t zert_ModuleBuildLogGetString(ze_module_build_log_handle_t handle, size_t *size, char *text) {
    ZERT_OBJECT(log, handle);
    ZERT_REQUIRE(size);
    zert_copy_text(size, text, log->text ?: "");
    return ZE_RESULT_SUCCESS;
}
