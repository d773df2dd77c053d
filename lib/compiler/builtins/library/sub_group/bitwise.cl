/* Bitwise and logical operations over a sub-group. */
#include "compiler/builtins/library/sub_group/lanes.h"

#define BITWISE(type, bits, wide, ...)                     \
    NON_UNIFORM_FUNCTIONS(and, type, wide, AND, -1, value) \
    NON_UNIFORM_FUNCTIONS(or, type, wide, OR, 0, value)    \
    NON_UNIFORM_FUNCTIONS(xor, type, wide, XOR, 0, value)
INTEGER_TYPES(BITWISE)

NON_UNIFORM_FUNCTIONS(logical_and, int, int, AND, 1, value != 0)
NON_UNIFORM_FUNCTIONS(logical_or, int, int, OR, 0, value != 0)
NON_UNIFORM_FUNCTIONS(logical_xor, int, int, XOR, 0, value != 0)
