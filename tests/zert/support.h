/* Helpers for tests that use the driver as an application does, through the system's loader.
 * They fail the running cmocka test on any error. ZE_ENABLE_ALT_DRIVERS names the driver. */
#pragma once

#include "core/util.h"
#include "unit.h"
#include "ze/api.h"

#define assert_ze(call) assert_int_equal((call), ZE_RESULT_SUCCESS)
#define assert_ze_error(call, code) assert_int_equal((call), ZE_RESULT_ERROR_##code)
#define assert_not_ready(call) assert_int_equal((call), ZE_RESULT_NOT_READY)

#define FOREVER UINT64_MAX

/* Calls a function whose last argument receives its result, without that argument, and yields the result. */
#define ZE_GET(type, function, ...)                  \
    ({                                               \
        type received = {};                          \
        assert_ze(function(__VA_ARGS__, &received)); \
        received;                                    \
    })

/* A function of a later API than the system's loader has, taken from the driver's own table. */
#define LATER(name) ((hk_##name##_fn *)driver_function((enum hk_ze_table)HK_TABLE_OF_##name, HK_SLOT_##name))

extern ze_driver_handle_t driver;
extern ze_device_handle_t device;
extern ze_context_handle_t context;

/* For cmocka_run_group_tests. */
int open_context(void **state);
int close_context(void **state);

ze_result_t get_table(enum hk_ze_table table, ze_api_version_t version, hk_ze_function **slots);
hk_ze_function *driver_function(enum hk_ze_table table, unsigned slot);

/* What these give is destroyed with the context. */
ze_command_queue_handle_t new_queue(void);
ze_command_list_handle_t new_list(void);
ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode);
ze_event_handle_t new_event(void);
ze_event_handle_t new_counter_based_event(void);
ze_fence_handle_t new_fence(ze_command_queue_handle_t queue);
ze_module_handle_t new_module(const char *opencl_c);
ze_kernel_handle_t new_kernel(ze_module_handle_t module, const char *name);
void *new_memory(size_t size); /* Shared, and zeroed. */

ze_result_t try_module(const char *opencl_c, ze_module_handle_t *module, ze_module_build_log_handle_t *log);
void set_pointer(ze_kernel_handle_t kernel, uint32_t index, const void *pointer);
void close_and_execute(ze_command_queue_handle_t queue, ze_command_list_handle_t list, ze_fence_handle_t fence);

/* Returns when the groups have run. */
void launch(ze_kernel_handle_t kernel, uint32_t groups);

void assert_last_reason_has(const char *text);

/* Each file of tests runs its own group, and gives the number that failed. */
int test_driver(void);
int test_queues(void);
int test_memory(void);
int test_kernels(void);
