/* Included ahead of every program: what Clang leaves for the implementation to declare. */
#pragma clang system_header

#define __OPENCL_VERSION__ 300
#include "extensions.h"
#include "opencl-c-base.h"
#include "intel_sub_groups.h" /* Empty, unless the program needs it. */

#if __OPENCL_C_VERSION__ < CL_VERSION_1_2
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...) __attribute__((format(printf, 1, 2)));
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
