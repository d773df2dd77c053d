/* Compares expressions of OpenCL C with references on the host, over seeded samples. */
#pragma once

#include "numbers.h"
#include "support.h"

/* One element of the expression's variables a, b and c. */
struct operands {
    const struct type *type;
    number a;
    number b;
    number c;
    /* The whole vectors. */
    unsigned elements;
    unsigned element;
    const number *all_a;
    const number *all_b;
    const number *all_c;
};

struct expectation {
    number value;
    number tolerance; /* 0: the very value, with the sign of zero. */
    bool unspecified;
};

/* An expression may use T, the type of its variables, E, their element type, and the macros FIRST(vector),
 * AS_UNSIGNED(value) and WITH_SIZE(name), which appends the vector size. A scalar result is repeated for each element.
 */
struct operation {
    const char *expression;
    struct expectation (*reference)(const struct operands *x, const struct operation *operation);
    const struct type *result; /* NULL: the type of the variables. */
    int detail;
};

/* Defines a reference from an expression in `x` and `operation`. */
#define REFERENCE(name, ...)                                                                      \
    static struct expectation name(const struct operands *x, const struct operation *operation) { \
        (void)operation;                                                                          \
        return (struct expectation){__VA_ARGS__};                                                 \
    }

/* Runs all the operations in one kernel. */
void check_operations(const struct cl_test *cl, const struct type *type, unsigned elements,
                      const struct operation *operations, size_t count);

/* Does so for scalars, and for vectors of a size that varies with the type. */
void check_scalar_and_vector(const struct cl_test *cl, const struct type *type, const struct operation *operations,
                             size_t count);
