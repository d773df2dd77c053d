/* Queries that only hetkit's own tools use. No extension advertises them, and their values are in no vendor's range. */
#pragma once

/* For clGetKernelArgInfo: as CL_KERNEL_ARG_TYPE_NAME, with typedefs resolved. */
#define CL_KERNEL_ARG_BASE_TYPE_NAME_HK 0x484B0001

/* For clGetExtensionFunctionAddress: installs the hooks of device/checker.h. Call it before any other function. */
#define CLRT_SET_CHECKER "clSetCheckerHK"
struct dev_checker;
typedef void clrt_set_checker_fn(const struct dev_checker *checker);
