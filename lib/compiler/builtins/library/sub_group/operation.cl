/* One step of a reduction or a scan. In a file of its own, so that Clang does not copy the switch into every step. */
#include "compiler/builtins/library/sub_group/lanes.h"

#define INTEGER_OPERATIONS(type, bits, ...)                           \
    BUILTIN type __kc_combine(int operation, type left, type right) { \
        switch (operation) {                                          \
        case ADD: return (bits)left + (bits)right;                    \
        case MUL: return (bits)left * (bits)right;                    \
        case MIN: return left < right ? left : right;                 \
        case MAX: return left > right ? left : right;                 \
        case AND: return left & right;                                \
        case OR: return left | right;                                 \
        default: return left ^ right;                                 \
        }                                                             \
    }
WIDE_INTEGER_TYPES(INTEGER_OPERATIONS)

#define FLOATING_OPERATIONS(type, ...)                                \
    BUILTIN type __kc_combine(int operation, type left, type right) { \
        switch (operation) {                                          \
        case ADD: return left + right;                                \
        case MUL: return left * right;                                \
        case MIN: return fmin(left, right);                           \
        default: return fmax(left, right);                            \
        }                                                             \
    }
FLOATING_TYPES(FLOATING_OPERATIONS)
