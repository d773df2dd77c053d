#include "sim/types.h"

#include "core/util.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the first bytes of a wider integer");

static const struct sim_type types[] = {
    {"char", 1, SIM_SIGNED},   {"uchar", 1, SIM_UNSIGNED}, {"short", 2, SIM_SIGNED},    {"ushort", 2, SIM_UNSIGNED},
    {"int", 4, SIM_SIGNED},    {"uint", 4, SIM_UNSIGNED},  {"long", 8, SIM_SIGNED},     {"ulong", 8, SIM_UNSIGNED},
    {"half", 2, SIM_FLOATING}, {"float", 4, SIM_FLOATING}, {"double", 8, SIM_FLOATING},
};

const struct sim_type *sim_type_named(const char *name, size_t length) {
    for (size_t i = 0; i < HK_COUNT(types); i++)
        if (length == strlen(types[i].name) && memcmp(name, types[i].name, length) == 0)
            return &types[i];
    return NULL;
}

const struct sim_type *sim_type_of(enum sim_type_kind kind, size_t size) {
    for (size_t i = 0; i < HK_COUNT(types); i++)
        if (types[i].kind == kind && types[i].size == size)
            return &types[i];
    return NULL;
}

static bool skip(const char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

const struct sim_type *sim_type_within(const char *declared) {
    if (strcmp(declared, "void*") == 0)
        declared = "uchar";
    skip(&declared, "_Atomic(");
    const bool is_unsigned = skip(&declared, "unsigned ");
    const size_t letters = strspn(declared, "abcdefghijklmnopqrstuvwxyz");
    const char *rest = declared + letters + strspn(declared + letters, "0123456789");
    if (rest[0] == ')')
        rest++;
    if (*rest && strcmp(rest, "*") != 0)
        return NULL;
    const struct sim_type *type = sim_type_named(declared, letters);
    return type && is_unsigned ? sim_type_of(SIM_UNSIGNED, type->size) : type;
}

sim_integer sim_wrap(const struct sim_type *type, sim_integer value) {
    const sim_integer span = (sim_integer)1 << (8 * type->size);
    const sim_integer bits = value & (span - 1);
    return type->kind == SIM_SIGNED && bits >= span / 2 ? bits - span : bits;
}

union element {
    uint64_t bits;
    _Float16 half;
    float single;
    double wide;
};

/* A copy of a constant size is one instruction, and these run for each of millions of values. */
static void copy_element(void *to, const void *from, unsigned size) {
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memcpy(to, from, size);
}

uint64_t sim_load_bits(const struct sim_type *type, const void *element) {
    uint64_t bits = 0;
    copy_element(&bits, element, type->size);
    return bits;
}

double sim_load_real(const struct sim_type *type, const void *element) {
    const union element loaded = {sim_load_bits(type, element)};
    if (type->size == sizeof(float))
        return loaded.single;
    return type->size == sizeof(double) ? loaded.wide : (double)loaded.half;
}

void sim_store_integer(const struct sim_type *type, sim_integer value, void *element) {
    copy_element(element, &value, type->size);
}

void sim_store_real(const struct sim_type *type, double value, void *element) {
    union element rounded = {.wide = value};
    if (type->size == sizeof(float))
        rounded.single = (float)value;
    else if (type->size != sizeof(double))
        rounded.half = (_Float16)value;
    copy_element(element, &rounded, type->size);
}

struct sim_value_text sim_exact_text(const struct sim_type *type, const void *element) {
    struct sim_value_text out;
    const uint64_t bits = sim_load_bits(type, element);
    if (type->kind == SIM_FLOATING)
        snprintf(out.text, sizeof out.text, "%.*g", type->size == sizeof(double) ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
                 sim_load_real(type, element));
    else if (type->kind == SIM_SIGNED)
        snprintf(out.text, sizeof out.text, "%" PRId64, (int64_t)sim_wrap(type, bits));
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64, bits);
    return out;
}
