#include "data.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CLASS_ADDRESS(name) &name##_class,
const struct row_class *const row_classes[] = {ROW_CLASSES(CLASS_ADDRESS)};
const int row_class_count = HK_COUNT(row_classes);

/* The type, its member of `union value`, and its default tolerance. */
// clang-format off
#define ELEMENTS(X) \
    X(U8, u8, 0) X(I16, i16, 0) X(I32, i32, 0) X(U32, u32, 0) X(U64, u64, 0) \
    X(F16, f16, 4e-3) X(F32, f32, 1e-4) X(F64, f64, 1e-11)
// clang-format on

#define DEFINE_ACCESSORS(type, member, tolerance)                         \
    static long double get_##member(union value array, size_t i) {        \
        return array.member[i];                                           \
    }                                                                     \
    static void set_##member(union value array, size_t i, double value) { \
        array.member[i] = (typeof(*array.member))value;                   \
    }
ELEMENTS(DEFINE_ACCESSORS)

#define DESCRIBE_ELEMENT(type, member, tolerance) \
    [type] = {sizeof *(union value){0}.member, tolerance, get_##member, set_##member},
static const struct {
    size_t bytes;
    double tolerance;
    long double (*get)(union value array, size_t i);
    void (*set)(union value array, size_t i, double value);
} elements[] = {ELEMENTS(DESCRIBE_ELEMENT)};

size_t arg_bytes(const struct arg *arg) {
    return arg->count * elements[arg->type].bytes;
}

static size_t padded_bytes(const struct arg *arg) {
    return hk_align_up(arg_bytes(arg), HK_CACHE_LINE);
}

static size_t file_bytes(const struct row *row) {
    size_t bytes = 0;
    for (int i = 0; i < MAX_ARGS; i++)
        bytes += padded_bytes(&row->args[i]) * (row->args[i].role == ARG_OUTPUT ? 2 : 1);
    return bytes;
}

void data_map(struct data *data, const struct row *row, int file) {
    *data = (struct data){.row = row, .mapped_bytes = file_bytes(row)};
    data->mapping = mmap(NULL, data->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (data->mapping == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map the data of %s", row->name);
    char *next = data->mapping;
    for (int i = 0; i < MAX_ARGS; i++) {
        const struct arg *arg = &row->args[i];
        if (arg->role == ARG_INT)
            data->initial[i].i = (int)arg->low;
        else if (arg->role == ARG_FLOAT)
            data->initial[i].f = (float)arg->low;
        else
            data->initial[i].bytes = next;
        next += padded_bytes(arg);
        data->expected[i] = data->initial[i];
        if (arg->role == ARG_OUTPUT) {
            data->expected[i].bytes = next;
            next += padded_bytes(arg);
        }
    }
}

void data_unmap(struct data *data) {
    munmap(data->mapping, data->mapped_bytes);
}

static void fill_randomly(const struct arg *arg, union value array, uint64_t *state) {
    for (size_t i = 0; i < arg->count; i++) {
        *state = (*state * 6364136223846793005U) + 1442695040888963407U; /* Knuth's MMIX generator. */
        elements[arg->type].set(array, i, arg->low + ((arg->high - arg->low) * (double)(*state >> 11) * 0x1p-53));
    }
}

void data_compute(const struct row *row, int file) {
    if (ftruncate(file, (off_t)file_bytes(row)) != 0)
        err(EXIT_FAILURE, "cannot hold the data of %s", row->name);
    struct data data;
    data_map(&data, row, file);
    uint64_t state = 1;
    for (int i = 0; i < MAX_ARGS; i++)
        fill_randomly(&row->args[i], data.initial[i], &state);
    if (row->shape_input)
        row->shape_input(data.initial);
    for (int i = 0; i < MAX_ARGS; i++)
        if (row->args[i].role == ARG_OUTPUT)
            memcpy(data.expected[i].bytes, data.initial[i].bytes, arg_bytes(&row->args[i]));
    row->reference(data.expected);
    data_unmap(&data);
}

bool data_matches(const struct data *data, int arg_number, union value actual) {
    const struct row *row = data->row;
    const struct arg *arg = &row->args[arg_number];
    union value expected = data->expected[arg_number];
    if (memcmp(actual.bytes, expected.bytes, arg_bytes(arg)) == 0)
        return true;
    bool is_real = elements[arg->type].tolerance > 0;
    double tolerance = row->tolerance > 0 ? row->tolerance : elements[arg->type].tolerance;
    size_t outliers_left = (size_t)(row->outliers * (double)arg->count);
    for (size_t i = 0; i < arg->count; i++) {
        long double got = elements[arg->type].get(actual, i);
        long double want = elements[arg->type].get(expected, i);
        long double scale = is_real ? HK_MAX(fabsl(want), 1) : 1;
        if (fabsl(got - want) <= tolerance * scale || outliers_left-- > 0)
            continue;
        fprintf(stderr, "%s: element %zu of argument %d is %.12Lg, not %.12Lg\n", row->name, i, arg_number, got, want);
        return false;
    }
    return true;
}
