/* The one driver and its one device. Neither is ever destroyed, so their handles are constants. */
#pragma once

#include "zert/object.h"

/* The groups of queues. Both run on the same threads; the second is for applications that look for a copy engine. */
enum { ZERT_COMPUTE_GROUP, ZERT_COPY_GROUP, ZERT_GROUP_COUNT };

ze_device_handle_t zert_device(void);

/* The clock of all timestamps, in nanoseconds. The specification wants one that the system does not adjust. */
uint64_t zert_timestamp(void);

ze_result_t zert_check_driver(ze_driver_handle_t handle);
ze_result_t zert_check_device(ze_device_handle_t handle);
ze_result_t zert_check_devices(uint32_t count, const ze_device_handle_t *devices);
ze_result_t zert_check_ordinal(uint32_t ordinal);

/* The driver reports no later version of the API than its loader can pass on. */
void zert_driver_limit_version(ze_api_version_t version);
