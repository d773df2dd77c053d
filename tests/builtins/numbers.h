/* OpenCL C's scalar types on the host. A long double holds any value of any of them exactly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef long double number;

enum type_id { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE, TYPE_COUNT };
enum rounding { TO_EVEN, TO_ZERO, UPWARD, DOWNWARD, ROUNDING_COUNT };

struct type {
    const char *name;
    int bits;
    int precision; /* 0 for an integer. */
    number lowest;
    number highest;
    number smallest_normal;
};

extern const struct type types[TYPE_COUNT];
extern const char *const rounding_suffixes[ROUNDING_COUNT];

const struct type *integer_type(int bits, bool is_signed);

number load_number(const struct type *type, const void *array, size_t index);

/* `value` must be one of the type's. */
void store_number(const struct type *type, void *array, size_t index, number value);

uint64_t bits_of(const struct type *type, number value);

/* Takes as many low bits as the type has. */
number from_bits(const struct type *type, uint64_t bits);

number round_to_integer(number value, enum rounding rounding);
number round_to_type(const struct type *type, number value, enum rounding rounding);

/* The distance between the floating values around `value`. */
number ulp(const struct type *type, number value);

/* Tells zeros apart by sign, and takes all NaNs as one. */
bool same_number(number left, number right);

/* Edge cases, values next to the limits of other types, rounding ties and plain noise. Steps `seed`. */
number sample_number(const struct type *type, unsigned short seed[static 3]);
