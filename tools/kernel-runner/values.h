/* Reads the numbers of a .sim file. */
#pragma once

#include "sim/types.h"
#include "text.h"

/* How an argument's elements are read and printed. */
struct sim_notation {
    const struct sim_type *type;
    bool hex;
};

/* A size or count above zero. `what` names it in an error. */
bool sim_parse_size(struct sim_token token, const char *what, size_t *out);

/* The same, but it may be zero. */
bool sim_parse_index(struct sim_token token, const char *what, size_t *out);

/* A whole number of up to 64 bits and either sign. */
bool sim_parse_integer(struct sim_token token, bool hex, sim_integer *out);

/* A whole number that the type can hold, as written: -1 is not yet wrapped, nor is 0xff sign-extended. */
bool sim_parse_element(struct sim_token token, struct sim_notation notation, sim_integer *out);

/* A number that the floating-point type can hold, before it is rounded to that type. */
bool sim_parse_real(struct sim_token token, const struct sim_type *type, double *out);

bool sim_parse_value(struct sim_token token, struct sim_notation notation, void *element);
