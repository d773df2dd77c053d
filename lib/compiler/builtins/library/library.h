/* Included first by every file of the library.
 *
 * A function that is not static is found by its name and parameter types, without address spaces and qualifiers.
 * Overloads for vectors and for half need no definition: they are derived from those for scalars and for float.
 * A pointer to a structure named as Clang names an opaque type, such as ocl_image2d, stands for that type. */
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#include "compiler/primitives.h"

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable))
