/* The scalar types of a .sim file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum sim_type_kind { SIM_SIGNED, SIM_UNSIGNED, SIM_FLOATING };

struct sim_type {
    const char *name;
    unsigned size;
    enum sim_type_kind kind;
};

/* Holds any value of a 64-bit type, and any difference of two. */
typedef __int128 sim_integer;

enum { SIM_MAX_ELEMENT_SIZE = 8, SIM_MAX_VALUE_TEXT = 32 };

/* These three return NULL if there is no such type. */
const struct sim_type *sim_type_named(const char *name, size_t length);
const struct sim_type *sim_type_of(enum sim_type_kind kind, size_t size);

/* The element type of an OpenCL C type such as "float4*". */
const struct sim_type *sim_type_within(const char *declared);

/* What an integer type makes of the low bits of `value`. */
sim_integer sim_wrap(const struct sim_type *type, sim_integer value);

/* An element may have any alignment. That of a floating-point type loads as an integer too, giving its bits. */
uint64_t sim_load_bits(const struct sim_type *type, const void *element);
double sim_load_real(const struct sim_type *type, const void *element);
void sim_store_integer(const struct sim_type *type, sim_integer value, void *element);
void sim_store_real(const struct sim_type *type, double value, void *element);

struct sim_value_text {
    char text[SIM_MAX_VALUE_TEXT];
};

/* With enough digits to be read back as the same value. */
struct sim_value_text sim_exact_text(const struct sim_type *type, const void *element);
