/* Every extension and optional OpenCL C feature of the device. The device's queries, the macros that kernels see and
 * the built-ins that Clang declares all derive from these lists, which need no LLVM. */
#pragma once

/* X(name, major, minor, patch) */
#define KC_EXTENSIONS(X)                                \
    X(cl_khr_byte_addressable_store, 1, 0, 0)           \
    X(cl_khr_global_int32_base_atomics, 1, 0, 0)        \
    X(cl_khr_global_int32_extended_atomics, 1, 0, 0)    \
    X(cl_khr_local_int32_base_atomics, 1, 0, 0)         \
    X(cl_khr_local_int32_extended_atomics, 1, 0, 0)     \
    X(cl_khr_int64_base_atomics, 1, 0, 0)               \
    X(cl_khr_int64_extended_atomics, 1, 0, 0)           \
    X(cl_khr_fp64, 1, 0, 0)                             \
    X(cl_khr_fp16, 1, 0, 0)                             \
    X(cl_ext_float_atomics, 1, 0, 0)                    \
    X(cl_khr_extended_bit_ops, 1, 0, 0)                 \
    X(cl_khr_integer_dot_product, 2, 0, 0)              \
    X(cl_khr_suggested_local_work_size, 1, 0, 0)        \
    X(cl_khr_3d_image_writes, 1, 0, 0)                  \
    X(cl_khr_depth_images, 1, 0, 0)                     \
    X(cl_khr_image2d_from_buffer, 1, 0, 0)              \
    X(cl_intel_unified_shared_memory, 1, 0, 0)          \
    X(cl_khr_subgroups, 1, 0, 0)                        \
    X(cl_khr_subgroup_extended_types, 1, 0, 0)          \
    X(cl_khr_subgroup_non_uniform_vote, 1, 0, 0)        \
    X(cl_khr_subgroup_ballot, 1, 0, 0)                  \
    X(cl_khr_subgroup_non_uniform_arithmetic, 1, 0, 0)  \
    X(cl_khr_subgroup_shuffle, 1, 0, 0)                 \
    X(cl_khr_subgroup_shuffle_relative, 1, 0, 0)        \
    X(cl_khr_subgroup_clustered_reduce, 1, 0, 0)        \
    X(cl_khr_subgroup_rotate, 1, 0, 0)                  \
    X(cl_intel_subgroups, 1, 0, 0)                      \
    X(cl_intel_subgroups_char, 1, 0, 0)                 \
    X(cl_intel_subgroups_short, 1, 0, 0)                \
    X(cl_intel_subgroups_long, 1, 0, 0)                 \
    X(cl_intel_required_subgroup_size, 1, 0, 0)         \
    X(cl_khr_expect_assume, 1, 0, 0)                    \
    X(cl_khr_il_program, 1, 0, 0)                       \
    X(cl_khr_spir, 1, 0, 0)                             \
    X(cl_khr_spirv_queries, 1, 0, 0)                    \
    X(cl_khr_spirv_linkonce_odr, 1, 0, 0)               \
    X(cl_khr_spirv_no_integer_wrap_decoration, 1, 0, 0) \
    X(cl_intel_spirv_subgroups, 1, 0, 0)                \
    X(cl_khr_icd, 1, 0, 0)                              \
    X(cl_khr_command_buffer, 0, 9, 8)                   \
    X(cl_khr_create_command_queue, 1, 0, 0)             \
    X(cl_khr_device_uuid, 1, 0, 0)                      \
    X(cl_khr_extended_versioning, 1, 0, 0)              \
    X(cl_intel_thread_local_exec, 1, 0, 0)              \
    X(cl_intel_exec_by_local_thread, 1, 0, 0)

/* X(name); all have the version 3.0.0. */
#define KC_LANGUAGE_FEATURES(X)                           \
    X(__opencl_c_int64)                                   \
    X(__opencl_c_fp64)                                    \
    X(__opencl_c_atomic_order_acq_rel)                    \
    X(__opencl_c_atomic_order_seq_cst)                    \
    X(__opencl_c_atomic_scope_device)                     \
    X(__opencl_c_atomic_scope_all_devices)                \
    X(__opencl_c_integer_dot_product_input_4x8bit)        \
    X(__opencl_c_integer_dot_product_input_4x8bit_packed) \
    X(__opencl_c_ext_fp16_global_atomic_load_store)       \
    X(__opencl_c_ext_fp16_global_atomic_add)              \
    X(__opencl_c_ext_fp16_global_atomic_min_max)          \
    X(__opencl_c_ext_fp16_local_atomic_load_store)        \
    X(__opencl_c_ext_fp16_local_atomic_add)               \
    X(__opencl_c_ext_fp16_local_atomic_min_max)           \
    X(__opencl_c_ext_fp32_global_atomic_add)              \
    X(__opencl_c_ext_fp32_global_atomic_min_max)          \
    X(__opencl_c_ext_fp32_local_atomic_add)               \
    X(__opencl_c_ext_fp32_local_atomic_min_max)           \
    X(__opencl_c_ext_fp64_global_atomic_add)              \
    X(__opencl_c_ext_fp64_global_atomic_min_max)          \
    X(__opencl_c_ext_fp64_local_atomic_add)               \
    X(__opencl_c_ext_fp64_local_atomic_min_max)           \
    X(__opencl_c_images)                                  \
    X(__opencl_c_read_write_images)                       \
    X(__opencl_c_3d_image_writes)                         \
    X(__opencl_c_generic_address_space)                   \
    X(__opencl_c_program_scope_global_variables)          \
    X(__opencl_c_subgroups)                               \
    X(__opencl_c_work_group_collective_functions)

#define KC_SPACE_AND_NAME(name, ...) " " #name
#define KC_COMMA_PLUS_NAME(name, ...) ",+" #name

/* The names with a space before each: skip the first character. */
#define KC_SPACED_EXTENSIONS KC_EXTENSIONS(KC_SPACE_AND_NAME)

#define KC_CLANG_EXTENSION_OPTION \
    "-cl-ext=-all" KC_EXTENSIONS(KC_COMMA_PLUS_NAME) KC_LANGUAGE_FEATURES(KC_COMMA_PLUS_NAME)
