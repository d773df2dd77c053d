/* Makes the device pass for a smaller one. The linker sends two of clrt's queries through here. */
#pragma once

#include "clrt/api.h"
#include "device/checker.h"

typeof(clrt_GetDeviceInfo) real_device_info __asm__("__real_clrt_GetDeviceInfo");
typeof(clrt_GetDeviceInfo) smaller_device_info __asm__("__wrap_clrt_GetDeviceInfo");
typeof(clrt_GetKernelWorkGroupInfo) real_group_info __asm__("__real_clrt_GetKernelWorkGroupInfo");
typeof(clrt_GetKernelWorkGroupInfo) smaller_group_info __asm__("__wrap_clrt_GetKernelWorkGroupInfo");

/* Reports a launch that the smaller device would have refused. */
void clcheck_check_limits(const struct dev_checked_launch *launch);
