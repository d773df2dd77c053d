/* The math functions for double. */
#define REAL_BITS 64
#include "functions.h"
#include "large_angle.h"
