/* Quick conversions between numbers and decimal text, for files and dumps of millions of values. */
#pragma once

#include "sim/types.h"

/* Reads digits with a sign and a point. Returns false for any other text, and unless the result is what strtod gives
 * and rounds to the float that strtof gives. */
bool sim_scan_plain_real(const char *text, size_t length, double *out);

/* Both write at most SIM_MAX_VALUE_TEXT bytes, and return the end of what they wrote. */
char *sim_print_decimal(char *out, uint64_t value);

/* As %g does. */
char *sim_print_real(char *out, double value);
