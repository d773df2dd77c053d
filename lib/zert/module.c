#include "zert/module.h"

#include "device/binary.h"
#include "zert/build_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One unit of a module. */
struct input {
    uint32_t format;
    const uint8_t *bytes;
    size_t size;
    const char *options;
    const ze_module_constants_t *constants;
};

static ze_result_t check_input(const struct input *input) {
    ZERT_REQUIRE(input->bytes);
    if (!input->size)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "the module's size is 0");
    for (uint32_t i = 0; input->constants && i < input->constants->numConstants; i++) {
        ZERT_REQUIRE(input->constants->pConstantIds);
        ZERT_REQUIRE(input->constants->pConstantValues);
        ZERT_REQUIRE(input->constants->pConstantValues[i]);
    }
    return ZE_RESULT_SUCCESS;
}

/* The device says only what is wrong with "it". */
static enum dev_status refuse_input(enum dev_status status, const char *kind, char **log) {
    return *log ? dev_fail(log, status, "error: the %s cannot be read: %s\n", kind, *log) : status;
}

static enum dev_status translate(const struct input *input, bool executable, struct dev_program **out, char **log) {
    struct dev_il *il = NULL;
    enum dev_status status = dev_il_create(input->bytes, input->size, &il, log);
    if (status)
        return refuse_input(status, "SPIR-V module", log);
    const ze_module_constants_t *constants = input->constants;
    for (uint32_t i = 0; constants && i < constants->numConstants; i++)
        dev_il_set_constant(il, constants->pConstantIds[i], constants->pConstantValues[i]);
    status = dev_program_translate(il, input->options, executable, out, log);
    dev_il_destroy(il);
    return status;
}

static enum dev_status load_binary(const struct input *input, bool executable, struct dev_program **out, char **log) {
    struct dev_program *stored;
    enum dev_status status = dev_binary_read(input->bytes, input->size, &stored, log);
    if (status)
        return refuse_input(status, "native binary", log);
    if (executable)
        status = dev_program_finish(stored, input->options, out, log);
    else
        *out = dev_program_ref(stored);
    dev_program_unref(stored);
    return status;
}

static enum dev_status read_unit(const struct input *input, bool executable, struct dev_program **out, char **log) {
    if (input->format == ZE_MODULE_FORMAT_IL_SPIRV)
        return translate(input, executable, out, log);
    if (input->format == ZE_MODULE_FORMAT_NATIVE)
        return load_binary(input, executable, out, log);
    const char *text = (const char *)input->bytes;
    const struct kc_source source = {
        .text = text, .size = strnlen(text, input->size), .options = input->options, .executable = executable};
    return dev_program_compile(&source, out, log);
}

/* Replaces the log. The specification makes a flag that is not supported a warning. */
static enum dev_status build_unit(const struct input *input, bool executable, struct dev_program **out, char **log) {
    free(*log);
    *log = NULL;
    char *options;
    if (asprintf(&options, "-warn-unknown-options %s", input->options ?: "") < 0)
        return DEV_NO_MEMORY;
    struct input forgiven = *input;
    forgiven.options = options;
    const enum dev_status status = read_unit(&forgiven, executable, out, log);
    free(options);
    return status;
}

static enum dev_status build(const struct input *inputs, uint32_t count, bool executable, struct dev_program **out,
                             char **log) {
    if (count == 1)
        return build_unit(inputs, executable, out, log);
    struct dev_program **units = (struct dev_program **)calloc(count, sizeof *units);
    if (!units)
        return DEV_NO_MEMORY;
    enum dev_status status = DEV_OK;
    for (uint32_t i = 0; i < count && !status; i++)
        status = build_unit(&inputs[i], false, &units[i], log);
    if (!status) {
        free(*log);
        status = dev_program_link(units, count, "", executable, out, log);
    }
    for (uint32_t i = 0; i < count; i++)
        dev_program_unref(units[i]);
    free((void *)units);
    return status;
}

/* Most modules have no imports, and are built once. */
static ze_result_t build_module(struct zert_module *module, const struct input *inputs, uint32_t count, char **log) {
    for (uint32_t i = 0; i < count; i++)
        ZERT_TRY(check_input(&inputs[i]));
    enum dev_status status = build(inputs, count, true, &module->own, log);
    if (!status)
        module->executable = dev_program_ref(module->own);
    else if (status == DEV_UNRESOLVED)
        status = build(inputs, count, false, &module->own, log);
    if (status == DEV_BAD_BINARY && inputs->format == ZE_MODULE_FORMAT_NATIVE)
        return zert_fail(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "%s", *log ?: "it cannot be read");
    return status ? zert_device_failed(status, *log) : ZE_RESULT_SUCCESS;
}

static ze_result_t build_described(struct zert_module *module, const ze_module_desc_t *desc, char **log) {
    const ze_module_program_exp_desc_t *parts = hk_ze_find_next(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    if (!parts) {
        const struct input input = {desc->format, desc->pInputModule, desc->inputSize, desc->pBuildFlags,
                                    desc->pConstants};
        return build_module(module, &input, 1, log);
    }
    ZERT_REQUIRE(parts->inputSizes);
    ZERT_REQUIRE(parts->pInputModules);
    if (!parts->count)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "the count of input modules is 0");
    struct input *inputs = calloc(parts->count, sizeof *inputs);
    if (!inputs)
        return zert_no_memory();
    for (uint32_t i = 0; i < parts->count; i++)
        inputs[i] = (struct input){desc->format, parts->pInputModules[i], parts->inputSizes[i],
                                   parts->pBuildFlags ? parts->pBuildFlags[i] : NULL,
                                   parts->pConstants ? parts->pConstants[i] : NULL};
    const ze_result_t result = build_module(module, inputs, parts->count, log);
    free(inputs);
    return result;
}

static void destroy(struct hk_object *object) {
    struct zert_module *module = (struct zert_module *)object;
    dev_program_unref(module->own);
    dev_program_unref(module->executable);
    hk_object_unref((struct hk_object *)module->link);
}

struct hk_type zert_module_type = {.name = "module", .size = sizeof(struct zert_module), .destroy = destroy};

ze_result_t zert_ModuleCreate(ze_context_handle_t handle, ze_device_handle_t device, const ze_module_desc_t *desc,
                              ze_module_handle_t *out, ze_module_build_log_handle_t *log_out) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    if (desc->format != HK_ZE_MODULE_FORMAT_OPENCL_C)
        ZERT_REQUIRE_AT_MOST(desc->format, ZE_MODULE_FORMAT_NATIVE);
    struct zert_module *module = hk_object_create(&zert_module_type, &context->base, HK_CALLER());
    if (!module)
        return zert_no_memory();
    module->context = context;
    char *log = NULL;
    const ze_result_t result = build_described(module, desc, &log);
    zert_log_hand_out(log, log_out, HK_CALLER());
    if (result == ZE_RESULT_SUCCESS)
        return ZERT_ANSWER(out, (ze_module_handle_t)module);
    hk_object_release(&module->base);
    return result;
}

ze_result_t zert_ModuleDestroy(ze_module_handle_t handle) {
    return zert_destroy(&zert_module_type, handle);
}

ze_result_t zert_ModuleGetNativeBinary(ze_module_handle_t handle, size_t *size, uint8_t *binary) {
    ZERT_OBJECT(module, handle);
    ZERT_REQUIRE(size);
    const size_t needed = dev_binary_size(module->own);
    if (binary && *size && *size < needed)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "the binary has %zu bytes, more than %zu", needed, *size);
    if (binary)
        dev_binary_write(module->own, binary);
    return ZERT_ANSWER(size, needed);
}

ze_result_t zert_ModuleGetGlobalPointer(ze_module_handle_t handle, const char *name, size_t *size_out, void **out) {
    ZERT_OBJECT(module, handle);
    ZERT_REQUIRE(name);
    struct dev_program *program;
    ZERT_TRY(zert_module_use(module, &program));
    void *address;
    size_t size;
    char *reason = NULL;
    const enum dev_status status = dev_code_find_variable(program, name, &address, &size, &reason);
    const ze_result_t result = status ? zert_device_failed(status, reason) : ZE_RESULT_SUCCESS;
    free(reason);
    ZERT_TRY(result);
    if (!address)
        return zert_fail(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME, "the module has no variable '%s' in global memory", name);
    if (size_out)
        *size_out = size;
    if (out)
        *out = address;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_ModuleGetKernelNames(ze_module_handle_t handle, uint32_t *count, const char **names) {
    ZERT_OBJECT(module, handle);
    ZERT_REQUIRE(count);
    struct dev_program *program = module->own;
    if (zert_module_has_imports(module))
        ZERT_TRY(zert_module_use(module, &program));
    for (uint32_t i = zert_list_room(count, (const void *)names, program->info->kernel_count); i--;)
        names[i] = program->kernels[i].name;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_ModuleGetProperties(ze_module_handle_t handle, ze_module_properties_t *properties) {
    ZERT_OBJECT(module, handle);
    ZERT_REQUIRE(properties);
    ZERT_DESCRIBE(properties, .flags = zert_module_has_imports(module) ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_ModuleGetDeviceHandle(ze_module_handle_t handle, ze_device_handle_t *device) {
    ZERT_OBJECT(module, handle);
    return ZERT_ANSWER(device, zert_device());
}
