/* Queries on kernels. */
#include "clrt/info.h"
#include "clrt/private_queries.h"
#include "clrt/program/kernel.h"
#include "device/launch.h"

static const char *info_string(const struct clrt_kernel *kernel, uint32_t offset) {
    return kc_info_string(kernel->values.kernel->program->info, offset);
}

static cl_int answer_name(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_string(answer, clrt_kernel_name(object));
}

static cl_int answer_attributes(const void *object, const struct clrt_answer *answer) {
    const struct clrt_kernel *kernel = object;
    return clrt_answer_string(answer, info_string(kernel, kernel->values.kernel->info->attributes));
}

static const struct clrt_info kernel_info[] = {
    CLRT_INFO_FUNC(CL_KERNEL_FUNCTION_NAME, answer_name),
    CLRT_INFO_FIELD(CL_KERNEL_NUM_ARGS, cl_uint, struct clrt_kernel, arg_count),
    CLRT_INFO_FUNC(CL_KERNEL_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_HANDLE(CL_KERNEL_CONTEXT, struct clrt_kernel, context),
    CLRT_INFO_HANDLE(CL_KERNEL_PROGRAM, struct clrt_kernel, program),
    CLRT_INFO_FUNC(CL_KERNEL_ATTRIBUTES, answer_attributes),
};

cl_int CL_API_CALL clrt_GetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void *value,
                                      size_t *size_ret) {
    const struct clrt_kernel *kernel = clrt_kernel_from_handle(handle);
    if (!kernel)
        return clrt_bad_handle(NULL, &clrt_kernel_type, "kernel", handle);
    return CLRT_INFO_ANSWER(kernel_info, kernel, name, kernel->context, capacity, value, size_ret);
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct kc_arg_info *arg) {
    static const cl_kernel_arg_address_qualifier qualifiers[] = {
        [KC_ARG_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,     [KC_ARG_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [KC_ARG_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT, [KC_ARG_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [KC_ARG_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,      [KC_ARG_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    return qualifiers[arg->kind];
}

static cl_kernel_arg_access_qualifier access_qualifier(const struct kc_arg_info *arg) {
    if (arg->kind != KC_ARG_IMAGE)
        return CL_KERNEL_ARG_ACCESS_NONE;
    if (!(arg->flags & KC_ARG_WRITE_ACCESS))
        return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return arg->flags & KC_ARG_READ_ACCESS ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

static cl_kernel_arg_type_qualifier type_qualifier(const struct kc_arg_info *arg) {
    return (arg->flags & KC_ARG_CONST ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (arg->flags & KC_ARG_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (arg->flags & KC_ARG_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int CL_API_CALL clrt_GetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                                         void *value, size_t *size_ret) {
    struct clrt_kernel *kernel;
    const struct kc_arg_info *arg;
    cl_int status = clrt_kernel_find_arg(handle, index, &kernel, &arg);
    if (status != CL_SUCCESS)
        return status;
    const struct clrt_answer answer = {kernel->context, capacity, value, size_ret};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return CLRT_ANSWER(&answer, cl_kernel_arg_address_qualifier, address_qualifier(arg));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return CLRT_ANSWER(&answer, cl_kernel_arg_access_qualifier, access_qualifier(arg));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return CLRT_ANSWER(&answer, cl_kernel_arg_type_qualifier, type_qualifier(arg));
    case CL_KERNEL_ARG_TYPE_NAME:
        return clrt_answer_string(&answer, info_string(kernel, arg->type_name));
    case CL_KERNEL_ARG_BASE_TYPE_NAME_HK:
        return clrt_answer_string(&answer, info_string(kernel, arg->base_type_name));
    case CL_KERNEL_ARG_NAME:
        return clrt_answer_string(&answer, info_string(kernel, arg->name));
    default:
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "param_name %#x is not a query on an argument", name);
    }
}

/* The kernel's values, as built for the device of a query, which may be NULL if there is only one. */
static cl_int find_for_query(cl_kernel handle, cl_device_id device, struct clrt_kernel **kernel,
                             struct dev_args *values) {
    *kernel = clrt_kernel_from_handle(handle);
    if (!*kernel)
        return clrt_bad_handle(NULL, &clrt_kernel_type, "kernel", handle);
    *values = (*kernel)->values;
    if (device || (*kernel)->program->build_count > 1)
        values->kernel = clrt_kernel_for_device(*kernel, device);
    if (!values->kernel)
        return clrt_fail((*kernel)->context, CL_INVALID_DEVICE, "device is not one that the kernel was built for");
    return CL_SUCCESS;
}

static size_t max_group_items(const struct kc_kernel_info *kernel) {
    const uint32_t *required = kernel->required_local_size;
    size_t items = (size_t)required[0] * required[1] * required[2];
    return items && items < KC_MAX_GROUP_ITEMS ? items : KC_MAX_GROUP_ITEMS;
}

static cl_int answer_group_size(const void *object, const struct clrt_answer *answer) {
    return CLRT_ANSWER(answer, size_t, max_group_items(((const struct dev_args *)object)->kernel->info));
}

static cl_int answer_required_size(const void *object, const struct clrt_answer *answer) {
    const uint32_t *required = ((const struct dev_args *)object)->kernel->info->required_local_size;
    return CLRT_ANSWER(answer, size_t, required[0], required[1], required[2]);
}

static cl_int answer_local_bytes(const void *object, const struct clrt_answer *answer) {
    return CLRT_ANSWER(answer, cl_ulong, dev_args_local_bytes(object));
}

static cl_int answer_private_bytes(const void *object, const struct clrt_answer *answer) {
    return CLRT_ANSWER(answer, cl_ulong, ((const struct dev_args *)object)->kernel->info->private_bytes);
}

static const struct clrt_info work_group_info[] = {
    CLRT_INFO_FUNC(CL_KERNEL_WORK_GROUP_SIZE, answer_group_size),
    CLRT_INFO_FUNC(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, answer_required_size),
    CLRT_INFO_FUNC(CL_KERNEL_LOCAL_MEM_SIZE, answer_local_bytes),
    CLRT_INFO_FUNC(CL_KERNEL_PRIVATE_MEM_SIZE, answer_private_bytes),
    CLRT_INFO_CONST(CL_KERNEL_SPILL_MEM_SIZE_INTEL, cl_ulong, 0), /* Registers spill to the thread's stack. */
    CLRT_INFO_CONST(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, DEV_PREFERRED_GROUP_MULTIPLE),
};

cl_int CL_API_CALL clrt_GetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                               size_t capacity, void *value, size_t *size_ret) {
    struct clrt_kernel *kernel;
    struct dev_args values;
    cl_int status = find_for_query(handle, device, &kernel, &values);
    if (status != CL_SUCCESS)
        return status;
    return CLRT_INFO_ANSWER(work_group_info, &values, name, kernel->context, capacity, value, size_ret);
}

struct sub_group_query {
    const struct kc_kernel_info *kernel;
    size_t size; /* Of a whole sub-group. */
    const size_t *input;
    size_t input_size;
};

static bool holds_dimensions(size_t bytes) {
    return bytes && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0;
}

static cl_int answer_for_local_size(const struct sub_group_query *query, bool wants_count,
                                    const struct clrt_answer *answer) {
    if (!query->input || !holds_dimensions(query->input_size))
        return clrt_fail(answer->context, CL_INVALID_VALUE, "input_value must be a local size of 1 to 3 dimensions");
    size_t items = 1;
    for (size_t dim = 0; dim < query->input_size / sizeof(size_t); dim++)
        items *= query->input[dim];
    return CLRT_ANSWER(answer, size_t, wants_count ? hk_div_up(items, query->size) : query->size);
}

/* All zero if no local size that the kernel accepts has that many whole sub-groups. */
static cl_int answer_for_count(const struct sub_group_query *query, const struct clrt_answer *answer) {
    if (!query->input || query->input_size != sizeof(size_t))
        return clrt_fail(answer->context, CL_INVALID_VALUE, "input_value must be one size_t, a count of sub-groups");
    size_t bytes = answer->value ? answer->capacity : 3 * sizeof(size_t);
    if (!holds_dimensions(bytes))
        return clrt_fail(answer->context, CL_INVALID_VALUE, "param_value_size %zu is not that of 1 to 3 size_t", bytes);
    size_t count = *query->input;
    size_t local[3] = {count * query->size, 1, 1};
    bool exists = count && count <= max_group_items(query->kernel) / query->size;
    const uint32_t *required = query->kernel->required_local_size;
    for (size_t dim = 0; required[0] && dim < 3; dim++) {
        local[dim] = required[dim];
        exists &= count * query->size == max_group_items(query->kernel);
        exists &= dim < bytes / sizeof(size_t) || required[dim] == 1;
    }
    return clrt_answer_bytes(answer, exists ? local : (size_t[3]){0}, bytes);
}

cl_int CL_API_CALL clrt_GetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                                              size_t input_size, const void *input, size_t capacity, void *value,
                                              size_t *size_ret) {
    struct clrt_kernel *kernel;
    struct dev_args values;
    cl_int status = find_for_query(handle, device, &kernel, &values);
    if (status != CL_SUCCESS)
        return status;
    const struct kc_kernel_info *info = values.kernel->info;
    size_t size = dev_sub_group_size(info);
    const struct sub_group_query query = {info, size, input, input_size};
    const struct clrt_answer answer = {kernel->context, capacity, value, size_ret};
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_local_size(&query, name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, &answer);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_for_count(&query, &answer);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return CLRT_ANSWER(&answer, size_t, hk_div_up(max_group_items(info), size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: /* OpenCL C has no attribute for it. */
        return CLRT_ANSWER(&answer, size_t, 0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return CLRT_ANSWER(&answer, size_t, info->required_sub_group_size);
    default:
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "param_name %#x is not a query on sub-groups", name);
    }
}

CLRT_ALIAS(GetKernelSubGroupInfoKHR, GetKernelSubGroupInfo);
