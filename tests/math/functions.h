/* Each math function, with its reference and the error that the specification allows. */
#pragma once

#include <stddef.h>

enum precision { HALF, FLOAT, DOUBLE, PRECISION_COUNT };

enum traits {
    TAKES_Y = 1,       /* The expression uses `y`. */
    TAKES_N = 2,       /* The expression uses the int `n`, which the reference gets as its second argument. */
    FLOAT_ONLY = 4,    /* Also, special arguments need not give correctly rounded results. */
    ONLY_IN_RANGE = 8, /* Nothing is promised outside [low, high]. */
    ABSOLUTE = 16,     /* Results below 1 are measured in ulps of 1. */
    BELOW_ONE = 32,    /* A result may not round up to 1. */
    NEXT_NUMBER = 64,  /* The reference rounds away from `x`. */
    RELAXED = 128,     /* Built with -cl-fast-relaxed-math. */
};

struct function {
    const char *expression; /* OpenCL C in `x`, `y` and `n`. It may write to `whole` and to the int `part`. */
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    double ulps[PRECISION_COUNT]; /* 0 means correctly rounded. */
    double low, high;             /* Where half of the arguments are drawn from. */
    unsigned traits;
};

extern const struct function functions[];
extern const size_t function_count;
