#include "device/imports.h"

#include "compiler/printf.h"
#include "core/util.h"
#include "device/checker.h"
#include "device/count.h"
#include "device/printf.h"

#include <string.h>

/* Code generation turns an operation that the CPU lacks into a call to the C library or the compiler's runtime. */
// clang-format off
#define BOTH_PRECISIONS(X, name) X(name) X(name##f)
#define LIBRARY_CALLS(X) \
    X(memcpy) X(memmove) X(memset) X(memcmp) X(bcmp) \
    X(__extendhfsf2) X(__extendhfdf2) X(__truncsfhf2) X(__truncdfhf2) X(__powisf2) X(__powidf2) \
    X(__divti3) X(__udivti3) X(__modti3) X(__umodti3) \
    X(__floattisf) X(__floattidf) X(__floatuntisf) X(__floatuntidf) X(__floattihf) X(__floatuntihf) \
    X(__fixsfti) X(__fixdfti) X(__fixunssfti) X(__fixunsdfti) X(__fixhfti) X(__fixunshfti) \
    BOTH_PRECISIONS(X, ceil) BOTH_PRECISIONS(X, floor) BOTH_PRECISIONS(X, trunc) BOTH_PRECISIONS(X, round) \
    BOTH_PRECISIONS(X, roundeven) BOTH_PRECISIONS(X, rint) BOTH_PRECISIONS(X, nearbyint) \
    BOTH_PRECISIONS(X, lrint) BOTH_PRECISIONS(X, llrint) BOTH_PRECISIONS(X, lround) BOTH_PRECISIONS(X, llround) \
    BOTH_PRECISIONS(X, fma) BOTH_PRECISIONS(X, fmin) BOTH_PRECISIONS(X, fmax) BOTH_PRECISIONS(X, fmod) \
    BOTH_PRECISIONS(X, ldexp) BOTH_PRECISIONS(X, frexp) BOTH_PRECISIONS(X, modf) \
    BOTH_PRECISIONS(X, sqrt) BOTH_PRECISIONS(X, cbrt) BOTH_PRECISIONS(X, pow) \
    BOTH_PRECISIONS(X, exp) BOTH_PRECISIONS(X, exp2) BOTH_PRECISIONS(X, exp10) \
    BOTH_PRECISIONS(X, log) BOTH_PRECISIONS(X, log2) BOTH_PRECISIONS(X, log10) \
    BOTH_PRECISIONS(X, sin) BOTH_PRECISIONS(X, cos) BOTH_PRECISIONS(X, tan) BOTH_PRECISIONS(X, sincos) \
    BOTH_PRECISIONS(X, asin) BOTH_PRECISIONS(X, acos) BOTH_PRECISIONS(X, atan) BOTH_PRECISIONS(X, atan2) \
    BOTH_PRECISIONS(X, sinh) BOTH_PRECISIONS(X, cosh) BOTH_PRECISIONS(X, tanh)
// clang-format on

/* Only the addresses matter, and no header declares the compiler's runtime. */
#define DECLARE(name) extern void import_##name(void) __asm__(#name) __attribute__((visibility("default")));
LIBRARY_CALLS(DECLARE)

#define ENTRY(name) {#name, (void *)import_##name},
static const struct {
    const char *name;
    void *address;
} imports[] = {{KC_PRINTF_RESERVE_SYMBOL, (void *)dev_printf_reserve},
               {KC_COUNT_BYTES_SYMBOL, (void *)dev_count_bytes},
               LIBRARY_CALLS(ENTRY)};

void *dev_import_find(const char *name) {
    for (size_t i = 0; i < HK_COUNT(imports); i++)
        if (strcmp(imports[i].name, name) == 0)
            return imports[i].address;
    return dev_checker ? dev_checker->import(name) : NULL;
}
