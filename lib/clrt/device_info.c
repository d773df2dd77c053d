/* clGetDeviceInfo, for the core and for the extensions that compiler/extensions.h lists. */
#include "clrt/command_buffer_api.h"
#include "clrt/queue.h"
#include "compiler/abi.h"
#include "compiler/cpu.h"
#include "compiler/extensions.h"
#include "compiler/spirv/support.h"
#include "device/host.h"
#include "device/launch.h"
#include "device/printf.h"
#include "device/uuid.h"

#define IEEE_754 (CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF)
#define EVERY_ATOMIC                                                                                    \
    (CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST | \
     CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)
#define EVERY_USM_ACCESS                                                                    \
    (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL | \
     CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL)

/* cl_khr_spirv_queries, which Debian 12's headers lack. */
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS_KHR 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES_KHR 0x12BB
#define CAPABILITY(name) SpvCapability##name,
#define NAMED_VERSION(minor) {CL_MAKE_VERSION(1, minor, 0), "SPIR-V"},
#define SPACED_VERSION(minor) " SPIR-V_1." #minor

/* cl_ext_float_atomics, which Debian 12's headers lack. */
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#define EVERY_FLOAT_ATOMIC 0x70007 /* Load and store, add, min and max: on global memory, and from bit 16 on local. */

enum { MAX_CONSTANT_BYTES = 16 << 20, MAX_GLOBAL_VARIABLE_BYTES = 16 << 20 };

/* Defines a function for CLRT_INFO_FUNC from an expression, which may use `device`. */
#define COMPUTED(function, type, ...)                                              \
    static cl_int function(const void *object, const struct clrt_answer *answer) { \
        [[maybe_unused]] const struct clrt_device *device = object;                \
        return CLRT_ANSWER(answer, type, __VA_ARGS__);                             \
    }

static cl_int il_versions(const void *object, const struct clrt_answer *answer) {
    (void)object;
    return clrt_answer_string(answer, &KC_SPIRV_VERSIONS(SPACED_VERSION)[1]);
}

static cl_uint register_bytes(void) {
    return kc_cpu_vector_bytes(kc_cpu_features());
}

/* It tells applications that fma() is fast; it is exact on any CPU. */
static cl_device_fp_config fma_in_hardware(void) {
    return kc_cpu_features() & KC_CPU_FMA ? CL_FP_FMA : 0;
}

static cl_uint max_parts(const struct clrt_device *device) {
    const cl_uint units = clrt_device_compute_units(device);
    return units > 1 ? units : 0;
}

COMPUTED(kind, cl_device_type, clrt_device_kind())
COMPUTED(platform, cl_platform_id, clrt_platform())
COMPUTED(compute_units, cl_uint, clrt_device_compute_units(device))
COMPUTED(vendor_id, cl_uint, dev_host_cpu()->vendor_id)
COMPUTED(megahertz, cl_uint, dev_host_cpu()->megahertz)
COMPUTED(cache_bytes, cl_ulong, dev_host_cache_bytes())
COMPUTED(memory_bytes, cl_ulong, dev_host_memory())
COMPUTED(allocation_bytes, cl_ulong, dev_max_allocation_bytes())
COMPUTED(sub_group_limit, cl_uint, KC_MAX_GROUP_ITEMS / (cl_uint[]){KC_SUB_GROUP_SIZES}[0])
COMPUTED(lanes_of_8_bits, cl_uint, register_bytes())
COMPUTED(lanes_of_16_bits, cl_uint, register_bytes() / 2)
COMPUTED(lanes_of_32_bits, cl_uint, register_bytes() / 4)
COMPUTED(lanes_of_64_bits, cl_uint, register_bytes() / 8)
COMPUTED(half_config, cl_device_fp_config, IEEE_754 | fma_in_hardware())
COMPUTED(single_config, cl_device_fp_config, IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | fma_in_hardware())
COMPUTED(parent, cl_device_id, (cl_device_id)device->base.parent)
COMPUTED(sub_device_limit, cl_uint, max_parts(device))
COMPUTED(domains, cl_device_affinity_domain, clrt_device_domains(device))

static cl_int device_name(const void *object, const struct clrt_answer *answer) {
    (void)object;
    return clrt_answer_string(answer, dev_host_cpu()->name);
}

static cl_int partition_schemes(const void *object, const struct clrt_answer *answer) {
    if (!max_parts(object))
        return CLRT_ANSWER(answer, cl_device_partition_property, 0);
    static const cl_device_partition_property schemes[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                                           CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
    return clrt_answer_bytes(answer, schemes, sizeof schemes - (clrt_device_domains(object) ? 0 : sizeof schemes[0]));
}

static cl_int partition_type(const void *object, const struct clrt_answer *answer) {
    const struct clrt_device *device = object;
    if (!device->partition)
        return CLRT_ANSWER(answer, cl_device_partition_property, 0);
    return clrt_answer_bytes(answer, device->partition, device->partition_count * sizeof *device->partition);
}

static cl_int language_features(const void *object, const struct clrt_answer *answer) {
#define VERSIONED(name) {CLRT_VERSION, #name},
    static const cl_name_version features[] = {KC_LANGUAGE_FEATURES(VERSIONED)};
    (void)object;
    return clrt_answer_bytes(answer, features, sizeof features);
}

static cl_int device_uuid(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_bytes(answer, dev_device_uuid(((const struct clrt_device *)object)->workers).bytes,
                             CL_UUID_SIZE_KHR);
}

static cl_int driver_uuid(const void *object, const struct clrt_answer *answer) {
    (void)object;
    return clrt_answer_bytes(answer, dev_uuid_named(CLRT_VERSION_TEXT).bytes, CL_UUID_SIZE_KHR);
}

#define UINT(query, value) CLRT_INFO_CONST(query, cl_uint, value)
#define BOOL(query, value) CLRT_INFO_CONST(query, cl_bool, value)
#define SIZE(query, value) CLRT_INFO_CONST(query, size_t, value)
#define BITS(query, value) CLRT_INFO_CONST(query, cl_bitfield, value)

static const struct clrt_info device_info[] = {
    /* Identity. The vendor is not the CPU's, or applications would take this for that vendor's GPU driver. */
    CLRT_INFO_FUNC(CL_DEVICE_TYPE, kind),
    CLRT_INFO_FUNC(CL_DEVICE_PLATFORM, platform),
    CLRT_INFO_FUNC(CL_DEVICE_NAME, device_name),
    CLRT_INFO_STRING(CL_DEVICE_VENDOR, CLRT_NAME),
    CLRT_INFO_FUNC(CL_DEVICE_VENDOR_ID, vendor_id),
    CLRT_INFO_STRING(CL_DEVICE_PROFILE, CLRT_PROFILE),
    CLRT_INFO_STRING(CL_DEVICE_VERSION, CLRT_VERSION_TEXT),
    CLRT_INFO_CONST(CL_DEVICE_NUMERIC_VERSION, cl_version, CLRT_VERSION),
    CLRT_INFO_STRING(CL_DRIVER_VERSION, HK_VERSION),
    CLRT_INFO_STRING(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"), /* None was ever submitted. */
    CLRT_INFO_FUNC(CL_DEVICE_EXTENSIONS, clrt_info_extensions),
    CLRT_INFO_FUNC(CL_DEVICE_EXTENSIONS_WITH_VERSION, clrt_info_extension_versions),
    CLRT_INFO_FUNC(CL_DEVICE_REFERENCE_COUNT, clrt_info_references),
    BOOL(CL_DEVICE_AVAILABLE, CL_TRUE),

    /* Language. */
    BOOL(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
    BOOL(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
    CLRT_INFO_STRING(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 " CLRT_NAME),
    CLRT_INFO_CONST(CL_DEVICE_OPENCL_C_ALL_VERSIONS, cl_name_version, {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                    {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                    {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}),
    CLRT_INFO_CONST(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, cl_version, CL_MAKE_VERSION(1, 2, 0)),
    CLRT_INFO_FUNC(CL_DEVICE_OPENCL_C_FEATURES, language_features),
    CLRT_INFO_FUNC(CL_DEVICE_SINGLE_FP_CONFIG, single_config),
    BITS(CL_DEVICE_DOUBLE_FP_CONFIG, IEEE_754 | CL_FP_FMA), /* Whatever the CPU: `double` requires it. */
    BITS(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, EVERY_ATOMIC),
    BITS(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, EVERY_ATOMIC | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    BOOL(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE),
    BOOL(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE),
    BOOL(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE),
    SIZE(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, MAX_GLOBAL_VARIABLE_BYTES),
    SIZE(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, MAX_GLOBAL_VARIABLE_BYTES),
    SIZE(CL_DEVICE_PRINTF_BUFFER_SIZE, DEV_PRINTF_BYTES),

    /* Execution. */
    CLRT_INFO_FUNC(CL_DEVICE_MAX_COMPUTE_UNITS, compute_units),
    CLRT_INFO_FUNC(CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz),
    UINT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
    CLRT_INFO_CONST(CL_DEVICE_MAX_WORK_ITEM_SIZES, size_t, KC_MAX_GROUP_ITEMS, KC_MAX_GROUP_ITEMS, KC_MAX_GROUP_ITEMS),
    SIZE(CL_DEVICE_MAX_WORK_GROUP_SIZE, KC_MAX_GROUP_ITEMS),
    SIZE(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, DEV_PREFERRED_GROUP_MULTIPLE),
    SIZE(CL_DEVICE_MAX_PARAMETER_SIZE, DEV_MAX_PARAMETER_BYTES),
    BITS(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
    BITS(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CLRT_QUEUE_FLAGS),
    SIZE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, CLRT_TIMER_RESOLUTION_NS),
    BOOL(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),

    /* Scalar code is preferred, since vectors are made across work-items. */
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 1),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, lanes_of_8_bits),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, lanes_of_16_bits),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, lanes_of_32_bits),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, lanes_of_64_bits),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, lanes_of_32_bits),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, lanes_of_64_bits),

    /* Memory. */
    UINT(CL_DEVICE_ADDRESS_BITS, 64),
    BOOL(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
    BOOL(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE),
    BOOL(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE),
    CLRT_INFO_FUNC(CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes),
    CLRT_INFO_FUNC(CL_DEVICE_MAX_MEM_ALLOC_SIZE, allocation_bytes),
    UINT(CL_DEVICE_MEM_BASE_ADDR_ALIGN, CLRT_MEM_ALIGNMENT * 8),
    UINT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, CLRT_MEM_ALIGNMENT),
    CLRT_INFO_CONST(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
    UINT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, HK_CACHE_LINE),
    CLRT_INFO_FUNC(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cache_bytes),
    CLRT_INFO_CONST(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, MAX_CONSTANT_BYTES),
    UINT(CL_DEVICE_MAX_CONSTANT_ARGS, DEV_MAX_POINTER_ARGS),
    CLRT_INFO_CONST(CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type, CL_GLOBAL),
    CLRT_INFO_CONST(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, DEV_LOCAL_BYTES),
    BITS(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                         CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS),
    UINT(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, HK_CACHE_LINE),
    UINT(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, HK_CACHE_LINE),
    UINT(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),

    /* Sub-groups. */
    CLRT_INFO_FUNC(CL_DEVICE_MAX_NUM_SUB_GROUPS, sub_group_limit),
    BOOL(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE),
    CLRT_INFO_CONST(CL_DEVICE_SUB_GROUP_SIZES_INTEL, size_t, KC_SUB_GROUP_SIZES),

    /* Intermediate languages. */
    CLRT_INFO_FUNC(CL_DEVICE_IL_VERSION, il_versions),
    CLRT_INFO_CONST(CL_DEVICE_ILS_WITH_VERSION, cl_name_version, KC_SPIRV_VERSIONS(NAMED_VERSION)),
    CLRT_INFO_CONST(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, char *, KC_SPIRV_INSTRUCTION_SETS),
    CLRT_INFO_CONST(CL_DEVICE_SPIRV_EXTENSIONS_KHR, char *, KC_SPIRV_EXTENSIONS),
    CLRT_INFO_CONST(CL_DEVICE_SPIRV_CAPABILITIES_KHR, cl_uint, KC_SPIRV_CAPABILITIES(CAPABILITY)),
    CLRT_INFO_STRING(CL_DEVICE_SPIR_VERSIONS, "1.2"),

    /* Sub-devices. */
    CLRT_INFO_FUNC(CL_DEVICE_PARENT_DEVICE, parent),
    CLRT_INFO_FUNC(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sub_device_limit),
    CLRT_INFO_FUNC(CL_DEVICE_PARTITION_PROPERTIES, partition_schemes),
    CLRT_INFO_FUNC(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, domains),
    CLRT_INFO_FUNC(CL_DEVICE_PARTITION_TYPE, partition_type),

    /* What a device without the feature says. */
    CLRT_INFO_STRING(CL_DEVICE_BUILT_IN_KERNELS, ""),
    CLRT_INFO_EMPTY(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION),
    BITS(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 0),
    BITS(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 0),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 0),
    UINT(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 0),
    UINT(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 0),
    BOOL(CL_DEVICE_PIPE_SUPPORT, CL_FALSE),
    UINT(CL_DEVICE_MAX_PIPE_ARGS, 0),
    UINT(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 0),
    UINT(CL_DEVICE_PIPE_MAX_PACKET_SIZE, 0),

    /* Images. */
    BOOL(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
    UINT(CL_DEVICE_MAX_READ_IMAGE_ARGS, DEV_MAX_POINTER_ARGS),
    UINT(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, DEV_MAX_POINTER_ARGS),
    UINT(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, DEV_MAX_POINTER_ARGS),
    UINT(CL_DEVICE_MAX_SAMPLERS, DEV_MAX_POINTER_ARGS),
    SIZE(CL_DEVICE_IMAGE2D_MAX_WIDTH, DEV_IMAGE2D_MAX_EXTENT),
    SIZE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, DEV_IMAGE2D_MAX_EXTENT),
    SIZE(CL_DEVICE_IMAGE3D_MAX_WIDTH, DEV_IMAGE3D_MAX_EXTENT),
    SIZE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, DEV_IMAGE3D_MAX_EXTENT),
    SIZE(CL_DEVICE_IMAGE3D_MAX_DEPTH, DEV_IMAGE3D_MAX_EXTENT),
    SIZE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, DEV_IMAGE_MAX_BUFFER_PIXELS),
    SIZE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, DEV_IMAGE_MAX_ARRAY_SIZE),
    UINT(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CLRT_IMAGE_PITCH_ALIGNMENT),
    UINT(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, CLRT_IMAGE_PITCH_ALIGNMENT),

    /* cl_khr_fp16. */
    CLRT_INFO_FUNC(CL_DEVICE_HALF_FP_CONFIG, half_config),
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 1),
    CLRT_INFO_FUNC(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, lanes_of_32_bits),

    /* cl_khr_device_uuid. */
    CLRT_INFO_FUNC(CL_DEVICE_UUID_KHR, device_uuid),
    CLRT_INFO_FUNC(CL_DRIVER_UUID_KHR, driver_uuid),
    BOOL(CL_DEVICE_LUID_VALID_KHR, CL_FALSE),
    CLRT_INFO_CONST(CL_DEVICE_LUID_KHR, cl_uchar, [CL_LUID_SIZE_KHR - 1] = 0),
    UINT(CL_DEVICE_NODE_MASK_KHR, 0),

    /* cl_khr_command_buffer. */
    BITS(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
         CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR),
    BITS(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, CLRT_QUEUE_FLAGS),
    BITS(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0),

    /* cl_khr_integer_dot_product. */
    BITS(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR),
    CLRT_INFO_CONST(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR,
                    cl_device_integer_dot_product_acceleration_properties_khr, {0}),
    CLRT_INFO_CONST(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR,
                    cl_device_integer_dot_product_acceleration_properties_khr, {0}),

    /* cl_ext_float_atomics. */
    BITS(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, EVERY_FLOAT_ATOMIC),
    BITS(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, EVERY_FLOAT_ATOMIC),
    BITS(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, EVERY_FLOAT_ATOMIC),

    /* cl_intel_unified_shared_memory. */
    BITS(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, EVERY_USM_ACCESS),
    BITS(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, EVERY_USM_ACCESS),
    BITS(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, EVERY_USM_ACCESS),
    BITS(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, EVERY_USM_ACCESS),
    BITS(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, EVERY_USM_ACCESS),
};

cl_int clrt_GetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_device *device = clrt_device_from_handle(handle);
    if (!device)
        return clrt_bad_handle(NULL, &clrt_device_type, "device", handle);
    return CLRT_INFO_ANSWER(device_info, device, name, NULL, capacity, value, size_ret);
}
