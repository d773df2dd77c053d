#include "smaller.h"

#include "findings/finding.h"
#include "findings/journal.h"

#include <string.h>

/* 0 if there is none. */
static uint64_t limit_of(const char *setting) {
    return json_integer_value(hk_journal_setting(setting));
}

/* The answer is `count` numbers of 64 bits. */
static void cap(void *answer, size_t count, const char *setting) {
    const uint64_t limit = limit_of(setting);
    for (unsigned char *at = answer; limit && count--; at += sizeof limit) {
        uint64_t value;
        memcpy(&value, at, sizeof value);
        memcpy(at, value < limit ? &value : &limit, sizeof value);
    }
}

cl_int smaller_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *answer, size_t *size) {
    static const struct {
        cl_device_info name;
        unsigned count;
        const char *setting;
    } capped[] = {
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, 1, "max-wgsize"},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, 3, "max-wgsize"},
        {CL_DEVICE_GLOBAL_MEM_SIZE, 1, "global-mem-size"},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1, "global-mem-size"},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1, "constant-mem-size"},
        {CL_DEVICE_LOCAL_MEM_SIZE, 1, "local-mem-size"},
    };
    const cl_int status = real_device_info(device, name, capacity, answer, size);
    if (status != CL_SUCCESS || !answer)
        return status;
    for (size_t i = 0; i < HK_COUNT(capped); i++)
        if (capped[i].name == name)
            cap(answer, capped[i].count, capped[i].setting);
    const cl_uint units = name == CL_DEVICE_MAX_COMPUTE_UNITS ? HK_MIN(limit_of("compute-units"), UINT32_MAX) : 0;
    if (units)
        memcpy(answer, &units, sizeof units);
    return status;
}

cl_int smaller_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                          void *answer, size_t *size) {
    const cl_int status = real_group_info(kernel, device, name, capacity, answer, size);
    if (status == CL_SUCCESS && answer && name == CL_KERNEL_WORK_GROUP_SIZE)
        cap(answer, 1, "max-wgsize");
    return status;
}

static void check_limit(const struct dev_kernel *kernel, const char *setting, uint64_t needed) {
    const uint64_t limit = limit_of(setting);
    struct hk_finding *finding;
    if (!limit || needed <= limit ||
        !hk_finding_begin(&finding, HK_FAULT, "device-limit", (struct hk_finding_key){{kernel, setting}}))
        return;
    hk_finding_line(finding, NULL, "a launch of kernel '%s' needs %ju, and --%s allows %ju", kernel->name,
                    (uintmax_t)needed, setting, (uintmax_t)limit);
    hk_finding_end(finding);
}

void clcheck_check_limits(const struct dev_checked_launch *launch) {
    const struct dev_kernel *kernel = launch->kernel;
    uint64_t bytes[KC_ARG_SAMPLER + 1] = {[KC_ARG_LOCAL] = kernel->info->local_bytes};
    for (unsigned i = 0; i < kernel->info->arg_count; i++)
        bytes[kernel->args[i].kind] += launch->extents[i].size == SIZE_MAX ? 0 : launch->extents[i].size;
    const uint64_t *local_size = launch->range->local_size;
    if (launch->names_local_size)
        check_limit(kernel, "max-wgsize", local_size[0] * local_size[1] * local_size[2]);
    check_limit(kernel, "global-mem-size", bytes[KC_ARG_GLOBAL] + bytes[KC_ARG_IMAGE]);
    check_limit(kernel, "constant-mem-size", bytes[KC_ARG_CONSTANT]);
    check_limit(kernel, "local-mem-size", bytes[KC_ARG_LOCAL]);
}
