/* A link makes one program of all its modules, which each of them then uses, so that they share their variables.
 * A module that is in use already must keep its program, and so can lend only its functions. */
#include "zert/build_log.h"
#include "zert/module.h"

#include <stdlib.h>

/* Guards `executable`, `link` and `in_use` of every module, since a link changes several at once. */
static pthread_mutex_t link_lock = PTHREAD_MUTEX_INITIALIZER;

/* The programs that went into a link, each once and with a reference. */
struct zert_link {
    struct hk_object base;
    size_t count;
    struct dev_program **units;
};

static void destroy(struct hk_object *object) {
    const struct zert_link *link = (struct zert_link *)object;
    for (size_t i = 0; i < link->count; i++)
        dev_program_unref(link->units[i]);
    free((void *)link->units);
}

static struct hk_type link_type = {.name = "link", .size = sizeof(struct zert_link), .destroy = destroy};

static bool has_unit(const struct zert_link *link, const struct dev_program *unit) {
    for (size_t i = 0; i < link->count; i++)
        if (link->units[i] == unit)
            return true;
    return false;
}

/* False if there is no memory. */
static bool add_unit(struct zert_link *link, struct dev_program *unit) {
    if (has_unit(link, unit))
        return true;
    struct dev_program **units =
        (struct dev_program **)reallocarray((void *)link->units, link->count + 1, sizeof *units);
    if (!units)
        return false;
    link->units = units;
    units[link->count++] = dev_program_ref(unit);
    return true;
}

/* Whether some module would go on with the variables that this one has now, while the link gives others new ones. */
static bool splits_variables(const struct zert_link *link, const struct zert_module *module) {
    const struct dev_program *program = zert_module_has_imports(module) ? module->executable : module->own;
    if (!program || !program->info->global_variable_bytes)
        return false;
    for (size_t i = 0; module->link && i < module->link->count; i++)
        if (!has_unit(link, module->link->units[i]))
            return true;
    return module->in_use;
}

/* A module whose imports an earlier link has resolved brings along all of that link. */
static enum dev_status gather(struct zert_link *link, struct zert_module *const *modules, uint32_t count, char **log) {
    for (uint32_t i = 0; i < count; i++)
        if (!add_unit(link, modules[i]->own))
            return DEV_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        if (splits_variables(link, modules[i]))
            return dev_fail(log, DEV_BAD_PROGRAM,
                            "module %u has variables, and so must be linked with all that share them in one call, "
                            "before its kernels or variables are used",
                            i);
    for (uint32_t i = 0; i < count; i++) {
        const struct zert_link *earlier = zert_module_has_imports(modules[i]) ? modules[i]->link : NULL;
        for (size_t unit = 0; earlier && unit < earlier->count; unit++)
            if (!add_unit(link, earlier->units[unit]))
                return DEV_NO_MEMORY;
    }
    return DEV_OK;
}

static void adopt(struct zert_module *module, struct zert_link *link, struct dev_program *executable) {
    dev_program_unref(module->executable);
    module->executable = dev_program_ref(executable);
    hk_object_ref(&link->base);
    hk_object_unref((struct hk_object *)module->link);
    module->link = link;
}

/* Needs the lock. */
static enum dev_status link_modules(struct zert_module *const *modules, uint32_t count, char **log) {
    bool needed = false;
    for (uint32_t i = 0; i < count; i++)
        needed |= !modules[i]->executable;
    if (!needed)
        return DEV_OK;
    struct zert_link *link = hk_object_create_internal(&link_type, NULL, NULL);
    if (!link)
        return DEV_NO_MEMORY;
    struct dev_program *executable = NULL;
    enum dev_status status = gather(link, modules, count, log);
    if (!status)
        status = dev_program_link(link->units, link->count, "", true, &executable, log);
    for (uint32_t i = 0; i < count && !status; i++)
        if (!modules[i]->in_use)
            adopt(modules[i], link, executable);
    dev_program_unref(executable);
    hk_object_unref(&link->base);
    return status;
}

ze_result_t zert_ModuleDynamicLink(uint32_t count, ze_module_handle_t *modules, ze_module_build_log_handle_t *log_out) {
    ZERT_REQUIRE(modules);
    for (uint32_t i = 0; i < count; i++) {
        ZERT_OBJECT(module, modules[i]);
    }
    char *log = NULL;
    pthread_mutex_lock(&link_lock);
    const enum dev_status status = link_modules((struct zert_module **)modules, count, &log);
    pthread_mutex_unlock(&link_lock);
    const ze_result_t result =
        status ? zert_fail(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, "%s", log ?: "there is no memory") : ZE_RESULT_SUCCESS;
    zert_log_hand_out(log, log_out, HK_CALLER());
    return result;
}

ze_result_t zert_module_use(struct zert_module *module, struct dev_program **executable) {
    pthread_mutex_lock(&link_lock);
    *executable = module->executable;
    module->in_use = *executable;
    pthread_mutex_unlock(&link_lock);
    if (*executable)
        return ZE_RESULT_SUCCESS;
    /* The reason names what is missing, which is often a built-in that the device lacks. */
    char *log = NULL;
    struct dev_program *never = NULL;
    dev_program_finish(module->own, NULL, &never, &log);
    dev_program_unref(never);
    const ze_result_t result =
        zert_fail(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, "the module has not been linked: %s", log ?: "");
    free(log);
    return result;
}
