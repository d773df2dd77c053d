#include "case.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct string {
    struct string *next;
    char text[];
};

/* Vectors are never signed, since their arithmetic could overflow. */
const struct type types[] = {
    {"char", "char", 1, 1, SIGNED},        {"uchar", "uchar", 1, 1, UNSIGNED},  {"short", "short", 2, 1, SIGNED},
    {"ushort", "ushort", 2, 1, UNSIGNED},  {"int", "int", 4, 1, SIGNED},        {"uint", "uint", 4, 1, UNSIGNED},
    {"long", "long", 8, 1, SIGNED},        {"ulong", "ulong", 8, 1, UNSIGNED},  {"float", "float", 4, 1, FLOATING},
    {"double", "double", 8, 1, FLOATING},  {"uchar4", "uchar", 1, 4, UNSIGNED}, {"ushort2", "ushort", 2, 2, UNSIGNED},
    {"ushort8", "ushort", 2, 8, UNSIGNED}, {"uint2", "uint", 4, 2, UNSIGNED},   {"uint3", "uint", 4, 3, UNSIGNED},
    {"uint4", "uint", 4, 4, UNSIGNED},     {"ulong2", "ulong", 8, 2, UNSIGNED}, {"float2", "float", 4, 2, FLOATING},
    {"float3", "float", 4, 3, FLOATING},   {"float4", "float", 4, 4, FLOATING},
};
const int type_count = COUNT(types);

const struct type *type_named(const char *name) {
    for (int i = 0; i < type_count; i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    errx(EXIT_FAILURE, "no type is named %s", name);
}

size_t argument_bytes(const struct argument *argument) {
    return (size_t)argument->value * type_bytes(argument->type);
}

/* SplitMix64 */
uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

const char *case_format(struct kernel_case *test, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    struct string *string = malloc(sizeof *string + size);
    if (!string)
        err(EXIT_FAILURE, "malloc");
    va_start(values, format);
    vsnprintf(string->text, size, format, values);
    va_end(values);
    string->next = test->strings;
    test->strings = string;
    return string->text;
}

static void print_sizes(const char *label, const size_t sizes[3], unsigned dimensions, FILE *out) {
    fprintf(out, "// %s:", label);
    for (unsigned dim = 0; dim < dimensions; dim++)
        fprintf(out, " %zu", sizes[dim]);
    fputc('\n', out);
}

void case_print(const struct kernel_case *test, FILE *out) {
    const struct launch *launch = &test->launch;
    fprintf(out, "// build options: %s\n", test->options);
    print_sizes("global size", launch->global, launch->dimensions, out);
    print_sizes("global offset", launch->offset, launch->dimensions, out);
    if (launch->local[0])
        print_sizes("local size", launch->local, launch->dimensions, out);
    if (launch->is_padded)
        fputs("// padded along dimension 2\n", out);
    for (int i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        if (argument->kind == ARGUMENT_WORD)
            fprintf(out, "// %s = %u\n", argument->name, argument->value);
        else if (argument->kind == ARGUMENT_ALIAS)
            fprintf(out, "// %s = %s + %u\n", argument->name, test->arguments[owner_of(test, i)].name, argument->value);
        else if (argument->kind == ARGUMENT_VALUE)
            fprintf(out, "// %s: %zu bytes\n", argument->name, argument_bytes(argument));
        else
            fprintf(out, "// %s: %s[%u]\n", argument->name, argument->type->name, argument->value);
    }
    fputs(test->source, out);
}

void case_free(struct kernel_case *test) {
    while (test->strings) {
        struct string *string = test->strings;
        test->strings = string->next;
        free(string);
    }
}
