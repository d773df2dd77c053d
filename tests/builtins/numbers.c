#include "numbers.h"

#include "core/util.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct type types[TYPE_COUNT] = {
    [CHAR] = {"char", 8, .lowest = INT8_MIN, .highest = INT8_MAX},
    [UCHAR] = {"uchar", 8, .highest = UINT8_MAX},
    [SHORT] = {"short", 16, .lowest = INT16_MIN, .highest = INT16_MAX},
    [USHORT] = {"ushort", 16, .highest = UINT16_MAX},
    [INT] = {"int", 32, .lowest = INT32_MIN, .highest = INT32_MAX},
    [UINT] = {"uint", 32, .highest = UINT32_MAX},
    [LONG] = {"long", 64, .lowest = INT64_MIN, .highest = INT64_MAX},
    [ULONG] = {"ulong", 64, .highest = UINT64_MAX},
    [HALF] = {"half", 16, 11, -65504, 65504, 0x1p-14},
    [FLOAT] = {"float", 32, FLT_MANT_DIG, -FLT_MAX, FLT_MAX, FLT_MIN},
    [DOUBLE] = {"double", 64, DBL_MANT_DIG, -DBL_MAX, DBL_MAX, DBL_MIN},
};

const char *const rounding_suffixes[ROUNDING_COUNT] = {"_rte", "_rtz", "_rtp", "_rtn"};

union pattern {
    uint64_t bits;
    _Float16 as_half;
    float as_float;
    double as_double;
};

const struct type *integer_type(int bits, bool is_signed) {
    const struct type *type = types;
    while (type->bits != bits || (type->lowest < 0) != is_signed)
        type++;
    return type;
}

uint64_t bits_of(const struct type *type, number value) {
    union pattern pattern = {0};
    if (type == &types[HALF])
        pattern.as_half = (_Float16)value;
    else if (type == &types[FLOAT])
        pattern.as_float = (float)value;
    else if (type == &types[DOUBLE])
        pattern.as_double = (double)value;
    else
        pattern.bits = (uint64_t)(__int128)value & (UINT64_MAX >> (64 - type->bits));
    return pattern.bits;
}

number from_bits(const struct type *type, uint64_t bits) {
    union pattern pattern = {bits & (UINT64_MAX >> (64 - type->bits))};
    if (type == &types[HALF])
        return pattern.as_half;
    if (type == &types[FLOAT])
        return pattern.as_float;
    if (type == &types[DOUBLE])
        return pattern.as_double;
    number value = pattern.bits;
    return value > type->highest ? value - ldexpl(1, type->bits) : value;
}

number load_number(const struct type *type, const void *array, size_t index) {
    uint64_t bits = 0;
    size_t size = type->bits / CHAR_BIT;
    memcpy(&bits, (const char *)array + (index * size), size);
    return from_bits(type, bits);
}

void store_number(const struct type *type, void *array, size_t index, number value) {
    uint64_t bits = bits_of(type, value);
    size_t size = type->bits / CHAR_BIT;
    memcpy((char *)array + (index * size), &bits, size);
}

number round_to_integer(number value, enum rounding rounding) {
    static number (*const rounders[ROUNDING_COUNT])(number) = {rintl, truncl, ceill, floorl};
    return rounders[rounding](value);
}

number ulp(const struct type *type, number value) {
    return ldexpl(1, ilogbl(fmaxl(fabsl(value), type->smallest_normal)) - (type->precision - 1));
}

number round_to_type(const struct type *type, number value, enum rounding rounding) {
    if (!isfinite(value))
        return value;
    number rounded = round_to_integer(value / ulp(type, value), rounding) * ulp(type, value);
    if (fabsl(rounded) <= type->highest)
        return rounded;
    bool outward = rounding == TO_EVEN || rounding == (value > 0 ? UPWARD : DOWNWARD);
    return copysignl(outward ? INFINITY : type->highest, value);
}

bool same_number(number left, number right) {
    return isnan(left) ? isnan(right) : left == right && !signbit(left) == !signbit(right);
}

static uint64_t random_bits(unsigned short seed[static 3]) {
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

static number sample_limit(unsigned short seed[static 3]) {
    static const number specials[] = {0, -0.0L, 1, -1, 0.5, -2.5, INFINITY, -INFINITY, NAN};
    if (nrand48(seed) % 2)
        return specials[nrand48(seed) % HK_COUNT(specials)];
    const struct type *other = &types[nrand48(seed) % TYPE_COUNT];
    const number limits[] = {other->lowest, other->highest, other->smallest_normal};
    return limits[nrand48(seed) % HK_COUNT(limits)];
}

/* Halfway between two values of some floating type, subnormal ones too. */
static number sample_tie(unsigned short seed[static 3]) {
    const struct type *other = &types[HALF + (nrand48(seed) % 3)];
    number value = ldexpl(erand48(seed) - 0.5, (int)(nrand48(seed) % 92) - 26);
    value = round_to_type(other, value, TO_ZERO);
    return value + (ulp(other, value) / 2);
}

number sample_number(const struct type *type, unsigned short seed[static 3]) {
    number value;
    switch (nrand48(seed) % 5) {
    case 0:
        return from_bits(type, random_bits(seed));
    case 1:
        value = (number)(jrand48(seed) % 1200) / 4;
        break;
    case 2:
        value = sample_tie(seed);
        break;
    default:
        value = sample_limit(seed);
    }
    value = type->precision ? round_to_type(type, value, TO_EVEN) : fminl(fmaxl(value, type->lowest), type->highest);
    static const int nudges[] = {0, 0, 1, -1};
    return from_bits(type, bits_of(type, value) + nudges[nrand48(seed) % HK_COUNT(nudges)]);
}
