/* Kernels: their arguments, sizes and properties. A refused value leaves the kernel as it was. */
#include "device/shape.h"
#include "zert/module.h"

#include <stdlib.h>
#include <string.h>

#define refuse_arg(kernel, index, code, format, ...)                        \
    (zert_report(#code, "argument %u of kernel '%s': " format, index,       \
                 (kernel)->values.kernel->name __VA_OPT__(, ) __VA_ARGS__), \
     (code))

static const struct kc_kernel_info *info_of(const struct zert_kernel *kernel) {
    return kernel->values.kernel->info;
}

static void destroy(struct hk_object *object) {
    struct zert_kernel *kernel = (struct zert_kernel *)object;
    for (uint32_t i = 0; kernel->args && i < info_of(kernel)->arg_count; i++)
        hk_object_unref((struct hk_object *)kernel->args[i].image);
    free(kernel->args);
    dev_args_destroy(&kernel->values);
}

struct hk_type zert_kernel_type = {.name = "kernel", .size = sizeof(struct zert_kernel), .destroy = destroy};

/* With one user reference. */
static struct zert_kernel *create(struct zert_module *module, struct dev_kernel *code, const void *site) {
    struct zert_kernel *kernel = hk_object_create(&zert_kernel_type, &module->base, site);
    if (!kernel)
        return NULL;
    if (!dev_args_init(&kernel->values, code) ||
        !(kernel->args = calloc(code->info->arg_count + 1UL, sizeof *kernel->args))) {
        hk_object_release(&kernel->base);
        return NULL;
    }
    kernel->context = module->context;
    kernel->unset_count = code->info->arg_count;
    for (int dim = 0; dim < 3; dim++)
        kernel->group_size[dim] = code->info->required_local_size[dim] ?: 1;
    return kernel;
}

static void mark_set(struct zert_kernel *kernel, uint32_t index, struct zert_image *image) {
    struct zert_kernel_arg *arg = &kernel->args[index];
    if (image)
        hk_object_ref(&image->base);
    if (arg->image)
        hk_object_unref(&arg->image->base);
    kernel->unset_count -= !arg->is_set;
    *arg = (struct zert_kernel_arg){.is_set = true, .image = image};
}

struct zert_kernel *zert_kernel_clone(const struct zert_kernel *kernel) {
    struct zert_kernel *clone = create((struct zert_module *)kernel->base.parent, kernel->values.kernel, NULL);
    if (!clone)
        return NULL;
    dev_args_copy(&clone->values, &kernel->values);
    for (uint32_t i = 0; i < info_of(kernel)->arg_count; i++)
        if (kernel->args[i].is_set)
            mark_set(clone, i, kernel->args[i].image);
    memcpy(clone->group_size, kernel->group_size, sizeof clone->group_size);
    memcpy(clone->global_offset, kernel->global_offset, sizeof clone->global_offset);
    hk_object_ref(&clone->base);
    hk_object_release(&clone->base);
    return clone;
}

ze_result_t zert_KernelCreate(ze_module_handle_t handle, const ze_kernel_desc_t *desc, ze_kernel_handle_t *out) {
    ZERT_OBJECT(module, handle);
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(desc->pKernelName);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY | ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY);
    struct dev_program *program;
    ZERT_TRY(zert_module_use(module, &program));
    struct dev_kernel *code = dev_program_find_kernel(program, desc->pKernelName);
    if (!code)
        return zert_fail(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, "the module has no kernel '%s'", desc->pKernelName);
    *out = (ze_kernel_handle_t)create(module, code, HK_CALLER());
    return *out ? ZE_RESULT_SUCCESS : zert_no_memory();
}

ze_result_t zert_KernelDestroy(ze_kernel_handle_t handle) {
    return zert_destroy(&zert_kernel_type, handle);
}

static ze_result_t set_image(struct zert_kernel *kernel, uint32_t index, const void *handle) {
    const struct dev_kernel *code = kernel->values.kernel;
    const struct kc_arg_info *arg = &code->args[index];
    const char *type_name = kc_info_string(code->program->info, arg->base_type_name);
    struct zert_image *image = zert_find(handle, &zert_image_type);
    if (!image || image->type != dev_image_type_named(type_name))
        return refuse_arg(kernel, index, ZE_RESULT_ERROR_INVALID_ARGUMENT, "%p is not a live %s", handle, type_name);
    if ((arg->flags & KC_ARG_WRITE_ACCESS) && !image->writable)
        return refuse_arg(kernel, index, ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, "no kernel can write this format");
    const struct dev_extent extent = {.start = (uintptr_t)image->layout.data, .size = zert_image_bytes(&image->layout)};
    dev_args_set_memory(&kernel->values, index, &image->layout, extent);
    mark_set(kernel, index, image);
    return ZE_RESULT_SUCCESS;
}

/* Applications set the same pointers before each launch, and looking one up costs a good part of a small launch. */
static ze_result_t set_pointer(struct zert_kernel *kernel, uint32_t index, const void *pointer) {
    struct zert_kernel_arg *arg = &kernel->args[index];
    const uint64_t frees = kernel->context->frees;
    if (!arg->is_set || arg->pointer != pointer || arg->frees != frees)
        dev_args_set_pointer(&kernel->values, index, pointer, &kernel->context->allocations);
    mark_set(kernel, index, NULL);
    arg->pointer = pointer;
    arg->frees = frees;
    return ZE_RESULT_SUCCESS;
}

/* For a pointer, an image or a sampler. A NULL `value` stands for a NULL pointer, whatever the size. */
static ze_result_t set_reference(struct zert_kernel *kernel, uint32_t index, size_t size, const void *value) {
    const void *reference = NULL;
    if (value && size != sizeof reference)
        return refuse_arg(kernel, index, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "argSize is %zu, not %zu", size,
                          sizeof reference);
    if (value)
        memcpy((void *)&reference, value, sizeof reference);
    const uint32_t kind = kernel->values.kernel->args[index].kind;
    if (kind == KC_ARG_IMAGE)
        return set_image(kernel, index, reference);
    if (kind != KC_ARG_SAMPLER)
        return set_pointer(kernel, index, reference);
    ZERT_OBJECT(sampler, reference);
    dev_args_set_value(&kernel->values, index, &sampler->bits);
    mark_set(kernel, index, NULL);
    return ZE_RESULT_SUCCESS;
}

/* The conformance tests mix up int and size_t both ways, so a value may gain zeros or lose them. */
static bool fits(size_t size, const unsigned char *value, size_t room) {
    if (size > HK_MAX(room, sizeof(size_t)))
        return false;
    for (size_t i = room; value && i < size; i++)
        if (value[i])
            return false;
    return size;
}

static ze_result_t set_argument(struct zert_kernel *kernel, uint32_t index, size_t size, const void *value) {
    const struct kc_arg_info *arg = &kernel->values.kernel->args[index];
    if (arg->kind == KC_ARG_LOCAL) {
        dev_args_set_local(&kernel->values, index, size);
    } else if (arg->kind != KC_ARG_VALUE) {
        return set_reference(kernel, index, size, value);
    } else if (!fits(size, value, arg->size)) {
        return refuse_arg(kernel, index, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "argSize is %zu, not %u", size,
                          arg->size);
    } else {
        unsigned char *place = memset(kernel->values.block + arg->offset, 0, arg->size);
        if (value)
            memcpy(place, value, HK_MIN(size, (size_t)arg->size));
    }
    mark_set(kernel, index, NULL);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size, const void *value) {
    ZERT_OBJECT(kernel, handle);
    if (index >= info_of(kernel)->arg_count)
        return refuse_arg(kernel, index, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, "there are only %u",
                          info_of(kernel)->arg_count);
    return set_argument(kernel, index, size, value);
}

ze_result_t zert_kernel_set_arguments(struct zert_kernel *kernel, void *const *values) {
    for (uint32_t i = 0; i < info_of(kernel)->arg_count; i++) {
        ZERT_REQUIRE(values);
        const struct kc_arg_info *arg = &kernel->values.kernel->args[i];
        size_t size = arg->kind == KC_ARG_VALUE ? arg->size : sizeof(void *);
        if (arg->kind == KC_ARG_LOCAL) {
            ZERT_REQUIRE(values[i]);
            memcpy(&size, values[i], sizeof size);
        }
        ZERT_TRY(set_argument(kernel, i, size, values[i]));
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
    ZERT_OBJECT(kernel, handle);
    const uint32_t size[] = {x, y, z};
    const uint32_t *required = info_of(kernel)->required_local_size;
    const unsigned __int128 items = (unsigned __int128)x * y * z;
    if (!items || items > KC_MAX_GROUP_ITEMS)
        return zert_fail(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
                         "a group of %u x %u x %u does not have from 1 to %d work-items", x, y, z, KC_MAX_GROUP_ITEMS);
    if (required[0] && memcmp(size, required, sizeof size) != 0)
        return zert_fail(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, "kernel '%s' requires groups of %u x %u x %u",
                         kernel->values.kernel->name, required[0], required[1], required[2]);
    memcpy(kernel->group_size, size, sizeof size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelSuggestGroupSize(ze_kernel_handle_t handle, uint32_t global_x, uint32_t global_y,
                                        uint32_t global_z, uint32_t *x, uint32_t *y, uint32_t *z) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE(x);
    ZERT_REQUIRE(y);
    ZERT_REQUIRE(z);
    if (!global_x || !global_y || !global_z)
        return zert_fail(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "a global size is 0");
    const uint32_t *required = info_of(kernel)->required_local_size;
    uint64_t size[] = {required[0], required[1], required[2]};
    if (!required[0])
        dev_shape_choose_group((uint64_t[]){global_x, global_y, global_z}, true, size);
    *x = size[0];
    *y = size[1];
    *z = size[2];
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelSetGlobalOffsetExp(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
    ZERT_OBJECT(kernel, handle);
    memcpy(kernel->global_offset, (uint32_t[]){x, y, z}, sizeof kernel->global_offset);
    return ZE_RESULT_SUCCESS;
}

/* A kernel can reach all of the process's memory, whatever these say. */
ze_result_t zert_KernelSetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE_AT_MOST(flags, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    kernel->indirect_access = flags;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelGetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t *flags) {
    ZERT_OBJECT(kernel, handle);
    return ZERT_ANSWER(flags, kernel->indirect_access);
}

/* Only a preference, and local memory is in the same caches as all other. */
ze_result_t zert_KernelSetCacheConfig(ze_kernel_handle_t handle, ze_cache_config_flags_t flags) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE_AT_MOST(flags, ZE_CACHE_CONFIG_FLAG_LARGE_SLM | ZE_CACHE_CONFIG_FLAG_LARGE_DATA);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelGetSourceAttributes(ze_kernel_handle_t handle, uint32_t *size, char **text) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE(size);
    size_t room = *size;
    zert_copy_text(&room, text ? *text : NULL,
                   kc_info_string(kernel->values.kernel->program->info, info_of(kernel)->attributes));
    return ZERT_ANSWER(size, room);
}

ze_result_t zert_KernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE(properties);
    const struct dev_kernel *code = kernel->values.kernel;
    const struct kc_kernel_info *info = code->info;
    ZERT_DESCRIBE(properties, .numKernelArgs = info->arg_count, .requiredGroupSizeX = info->required_local_size[0],
                  .requiredGroupSizeY = info->required_local_size[1],
                  .requiredGroupSizeZ = info->required_local_size[2],
                  .requiredSubgroupSize = info->required_sub_group_size, .maxSubgroupSize = dev_sub_group_size(info),
                  .maxNumSubgroups = KC_MAX_GROUP_ITEMS / dev_sub_group_size(info), .localMemSize = info->local_bytes,
                  .privateMemSize = info->private_bytes);
    struct dev_hash identity = code->program->ir_hash;
    memcpy(properties->uuid.mid, &identity, sizeof properties->uuid.mid);
    dev_hash_add_text(&identity, code->name);
    memcpy(properties->uuid.kid, &identity, sizeof properties->uuid.kid);
    ze_kernel_preferred_group_size_properties_t *preferred =
        hk_ze_find_next(properties->pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES);
    if (preferred)
        preferred->preferredMultiple = DEV_PREFERRED_GROUP_MULTIPLE;
    struct hk_ze_max_group_size_properties *most = hk_ze_find_next(properties->pNext, HK_ZE_STRUCTURE_MAX_GROUP_SIZE);
    if (most)
        most->items = KC_MAX_GROUP_ITEMS;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelGetName(ze_kernel_handle_t handle, size_t *size, char *name) {
    ZERT_OBJECT(kernel, handle);
    ZERT_REQUIRE(size);
    zert_copy_text(size, name, kernel->values.kernel->name);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_KernelGetModuleHandle(ze_kernel_handle_t handle, ze_module_handle_t *module) {
    ZERT_OBJECT(kernel, handle);
    return ZERT_ANSWER(module, (ze_module_handle_t)kernel->base.parent);
}
