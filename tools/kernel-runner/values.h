/* The scalar types of a .sim file, and their values as text. */
#pragma once

#include "text.h"

enum sim_type_kind { SIM_SIGNED, SIM_UNSIGNED, SIM_FLOATING };

struct sim_type {
    const char *name;
    unsigned size;
    enum sim_type_kind kind;
};

/* How an argument's elements are read and printed. */
struct sim_notation {
    const struct sim_type *type;
    bool hex;
};

/* Holds any value of a 64-bit type, and any difference of two. */
typedef __int128 sim_integer;

enum { SIM_MAX_ELEMENT_SIZE = 8, SIM_MAX_VALUE_TEXT = 32 };

/* NULL if the token is no type word. */
const struct sim_type *sim_type_named(struct sim_token word);

/* The element type of an OpenCL C type such as "float4*"; NULL if it has none. */
const struct sim_type *sim_type_within(const char *declared);

/* A size or count above zero. `what` names it in an error. */
bool sim_parse_size(struct sim_token token, const char *what, size_t *out);

/* A whole number of up to 64 bits and either sign. */
bool sim_parse_integer(struct sim_token token, bool hex, sim_integer *out);

/* A whole number that the type can hold, as written: -1 is not yet wrapped, nor is 0xff sign-extended. */
bool sim_parse_element(struct sim_token token, struct sim_notation notation, sim_integer *out);

/* A number that the floating-point type can hold, before it is rounded to that type. */
bool sim_parse_real(struct sim_token token, const struct sim_type *type, double *out);

bool sim_parse_value(struct sim_token token, struct sim_notation notation, void *element);

/* What an integer type makes of the low bits of `value`. */
sim_integer sim_wrap(const struct sim_type *type, sim_integer value);

void sim_store_integer(const struct sim_type *type, sim_integer value, void *element);
void sim_store_real(const struct sim_type *type, double value, void *element);

/* Both write at most SIM_MAX_VALUE_TEXT bytes, and return the end of what they wrote. */
char *sim_print_decimal(char *out, uint64_t value);
char *sim_print_value(char *out, struct sim_notation notation, const void *element);
