/* Sums, products, minima and maxima over a sub-group. */
#include "compiler/builtins/library/sub_group/lanes.h"

#define UNIFORM_FUNCTIONS(prefix, type, wide, lowest, highest)     \
    REDUCE_AND_SCANS(prefix, add, type, wide, ADD, 0, value)       \
    REDUCE_AND_SCANS(prefix, min, type, wide, MIN, highest, value) \
    REDUCE_AND_SCANS(prefix, max, type, wide, MAX, lowest, value)

#define ARITHMETIC(type, bits, wide, lowest, highest)           \
    UNIFORM_FUNCTIONS(sub_group_, type, wide, lowest, highest)  \
    NON_UNIFORM_FUNCTIONS(add, type, wide, ADD, 0, value)       \
    NON_UNIFORM_FUNCTIONS(mul, type, wide, MUL, 1, value)       \
    NON_UNIFORM_FUNCTIONS(min, type, wide, MIN, highest, value) \
    NON_UNIFORM_FUNCTIONS(max, type, wide, MAX, lowest, value)
INTEGER_TYPES(ARITHMETIC)
FLOATING_TYPES(ARITHMETIC)

#define INTEL_ARITHMETIC(type, bits, wide, lowest, highest) \
    UNIFORM_FUNCTIONS(intel_sub_group_, type, wide, lowest, highest)
NARROW_INTEGER_TYPES(INTEL_ARITHMETIC)
