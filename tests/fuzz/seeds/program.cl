/* Has a dependency, variables that need relocations, a call to the host, and every kind of argument. */
#include "empty.h"

global int total = 5;
global int *global where = &total;

kernel void say(global float *out, int count) {
    printf("%s %d\n", "count", count);
    *out = 1.5f * count;
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void take(constant int *a, local int *b, long4 c, image2d_t d,
                                                               sampler_t e) {
}
