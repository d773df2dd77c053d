/* Setting a kernel's arguments. A refused value leaves the argument as it was. */
#include "clrt/memory/image.h"
#include "clrt/memory/sampler.h"
#include "clrt/program/kernel.h"

#include <string.h>

#define refuse_arg(kernel, index, code, format, ...)                                                           \
    clrt_fail((kernel)->context, code, "argument %u of kernel '%s': " format, index, clrt_kernel_name(kernel), \
              ##__VA_ARGS__)

static cl_int mark_set(struct clrt_kernel *kernel, cl_uint index, struct clrt_mem *mem) {
    kernel->args[index] = (struct clrt_kernel_arg){.mem = mem, .is_set = true};
    return CL_SUCCESS;
}

static struct dev_extent extent_of(const struct clrt_mem *mem) {
    return (struct dev_extent){(uintptr_t)mem->data, mem->size, mem->flags & CL_MEM_WRITE_ONLY,
                               mem->flags & CL_MEM_READ_ONLY};
}

/* The application's variable need not be aligned. */
static void *read_handle(const void *value) {
    void *handle = NULL;
    if (value)
        memcpy((void *)&handle, value, sizeof handle);
    return handle;
}

static cl_int refuse_foreign(const struct clrt_kernel *kernel, cl_uint index, const void *handle) {
    return refuse_arg(kernel, index, CL_INVALID_CONTEXT, "%p belongs to another context", handle);
}

static cl_int set_buffer(struct clrt_kernel *kernel, cl_uint index, void *handle) {
    if (!handle) {
        dev_args_set_memory(&kernel->values, index, (const void *)&handle, (struct dev_extent){0});
        return mark_set(kernel, index, NULL);
    }
    struct clrt_mem *mem = clrt_mem_from_handle(handle);
    if (!mem || clrt_mem_is_image(mem))
        return refuse_arg(kernel, index, CL_INVALID_MEM_OBJECT, "%p is not a live buffer", handle);
    if (mem->context != kernel->context)
        return refuse_foreign(kernel, index, handle);
    dev_args_set_memory(&kernel->values, index, (const void *)&mem->data, extent_of(mem));
    return mark_set(kernel, index, mem);
}

static bool has_type(const struct clrt_mem *image, const char *type_name) {
    return clrt_device_image_type(image->type) == dev_image_type_named(type_name) &&
           (image->format.image_channel_order == CL_DEPTH || !strstr(type_name, "_depth"));
}

static cl_int set_image(struct clrt_kernel *kernel, cl_uint index, const struct kc_arg_info *arg, void *handle) {
    struct clrt_mem *mem = clrt_mem_from_handle(handle);
    const char *type_name = kc_info_string(kernel->values.kernel->program->info, arg->base_type_name);
    if (!mem || !has_type(mem, type_name))
        return refuse_arg(kernel, index, CL_INVALID_MEM_OBJECT, "%p is not a live %s", handle, type_name);
    if (mem->context != kernel->context)
        return refuse_foreign(kernel, index, handle);
    uint32_t access = arg->flags & (KC_ARG_READ_ACCESS | KC_ARG_WRITE_ACCESS);
    if (access == KC_ARG_READ_ACCESS && (mem->flags & CL_MEM_WRITE_ONLY))
        return refuse_arg(kernel, index, CL_INVALID_ARG_VALUE, "it is read_only, but the image is CL_MEM_WRITE_ONLY");
    if (access == KC_ARG_WRITE_ACCESS && (mem->flags & CL_MEM_READ_ONLY))
        return refuse_arg(kernel, index, CL_INVALID_ARG_VALUE, "it is write_only, but the image is CL_MEM_READ_ONLY");
    if (access & KC_ARG_WRITE_ACCESS && !dev_format_is_writable(clrt_device_format(mem->format)))
        return refuse_arg(kernel, index, CL_INVALID_MEM_OBJECT, "kernels cannot write an image of this format");
    dev_args_set_memory(&kernel->values, index, &mem->image, extent_of(mem));
    return mark_set(kernel, index, mem);
}

static cl_int set_sampler(struct clrt_kernel *kernel, cl_uint index, void *handle) {
    const struct clrt_sampler *sampler = clrt_sampler_from_handle(handle);
    if (!sampler)
        return refuse_arg(kernel, index, CL_INVALID_SAMPLER, "%p is not a live sampler", handle);
    if (sampler->context != kernel->context)
        return refuse_foreign(kernel, index, handle);
    dev_args_set_value(&kernel->values, index, &sampler->bits);
    return mark_set(kernel, index, NULL);
}

static cl_int set_local(struct clrt_kernel *kernel, cl_uint index, size_t size, const void *value) {
    if (value)
        return refuse_arg(kernel, index, CL_INVALID_ARG_VALUE, "it is local memory, so arg_value must be NULL");
    if (!size)
        return refuse_arg(kernel, index, CL_INVALID_ARG_SIZE, "it is local memory, so arg_size must not be 0");
    dev_args_set_local(&kernel->values, index, size);
    return mark_set(kernel, index, NULL);
}

cl_int CL_API_CALL clrt_SetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    struct clrt_kernel *kernel;
    const struct kc_arg_info *arg;
    cl_int status = clrt_kernel_find_arg(handle, index, &kernel, &arg);
    if (status != CL_SUCCESS)
        return status;
    if (arg->kind == KC_ARG_LOCAL)
        return set_local(kernel, index, size, value);
    if (!value && arg->kind == KC_ARG_VALUE)
        return refuse_arg(kernel, index, CL_INVALID_ARG_VALUE, "arg_value is NULL");
    size_t wanted_size = arg->kind == KC_ARG_VALUE ? arg->size : sizeof(cl_mem);
    if (size != wanted_size)
        return refuse_arg(kernel, index, CL_INVALID_ARG_SIZE, "arg_size is %zu, not %zu", size, wanted_size);

    switch (arg->kind) {
    case KC_ARG_VALUE:
        dev_args_set_value(&kernel->values, index, value);
        return mark_set(kernel, index, NULL);
    case KC_ARG_IMAGE:
        return set_image(kernel, index, arg, read_handle(value));
    case KC_ARG_SAMPLER:
        return set_sampler(kernel, index, read_handle(value));
    default:
        return set_buffer(kernel, index, read_handle(value));
    }
}

cl_int CL_API_CALL clrt_SetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer) {
    struct clrt_kernel *kernel;
    const struct kc_arg_info *arg;
    cl_int status = clrt_kernel_find_arg(handle, index, &kernel, &arg);
    if (status != CL_SUCCESS)
        return status;
    if (arg->kind != KC_ARG_GLOBAL && arg->kind != KC_ARG_CONSTANT)
        return refuse_arg(kernel, index, CL_INVALID_ARG_VALUE, "it is not a global or constant pointer");

    dev_args_set_pointer(&kernel->values, index, pointer, &kernel->context->allocations);
    return mark_set(kernel, index, NULL);
}

CLRT_ALIAS(SetKernelArgMemPointerINTEL, SetKernelArgSVMPointer);

/* A kernel can reach all of the process's memory, so these promises need only be well formed. */
cl_int CL_API_CALL clrt_SetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value) {
    const struct clrt_kernel *kernel = clrt_kernel_from_handle(handle);
    if (!kernel)
        return clrt_bad_handle(NULL, &clrt_kernel_type, "kernel", handle);
    bool size_fits;
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        size_fits = size % sizeof(void *) == 0;
        break;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        size_fits = size == sizeof(cl_bool);
        break;
    default:
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "param_name %#x is unknown", name);
    }
    if (!size_fits)
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "param_value_size %zu does not suit param_name", size);
    if (size && !value)
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "param_value is NULL");
    return CL_SUCCESS;
}

/* The handle of a dead object may by now be that of another. */
static bool is_still_alive(const struct clrt_mem *mem, struct dev_extent extent) {
    return clrt_mem_from_handle(mem) && (uintptr_t)mem->data == extent.start && mem->size == extent.size;
}

cl_int clrt_kernel_check_args(const struct clrt_kernel *kernel) {
    for (cl_uint i = 0; i < kernel->arg_count; i++) {
        const struct clrt_kernel_arg *arg = &kernel->args[i];
        if (!arg->is_set)
            return refuse_arg(kernel, i, CL_INVALID_KERNEL_ARGS, "it has not been set");
        if (arg->mem && !is_still_alive(arg->mem, kernel->values.extents[i]))
            return refuse_arg(kernel, i, CL_INVALID_KERNEL_ARGS, "its memory object has been released");
    }
    return CL_SUCCESS;
}
