#include "elementwise.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 48 * 61, VARIABLES = 3 };

/* Room for the samples of any type. */
typedef uint64_t column[SAMPLES];

static const struct type *result_type(const struct type *type, const struct operation *operation) {
    return operation->result ? operation->result : type;
}

static char *kernel_source(const struct type *type, unsigned elements, const struct operation *operations,
                           size_t count) {
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    assert_non_null(out);
    fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", out);
    if (elements == 1) {
        fputs("#define WITH_SIZE(name) name\n#define FIRST(x) (x)\n", out);
        fputs("#define LOAD(p) (p)[i]\n#define STORE(x, p) (p)[i] = (x)\n", out);
    } else {
        fprintf(out, "#define WITH_SIZE(name) name##%u\n#define FIRST(x) (x).s0\n", elements);
        fputs("#define LOAD(p) WITH_SIZE(vload)(i, p)\n#define STORE(x, p) WITH_SIZE(vstore)(x, i, p)\n", out);
    }
    fprintf(out, "typedef %s E;\ntypedef WITH_SIZE(%s) T;\n", type->name, type->name);
    fprintf(out, "#define AS_UNSIGNED(x) WITH_SIZE(as_%s)(x)\n", integer_type(type->bits, false)->name);
    fputs("kernel void run(global ulong *in, global ulong *out) {\nsize_t i = get_global_id(0);\n", out);
    for (int variable = 0; variable < VARIABLES; variable++)
        fprintf(out, "T %c = LOAD((global %s *)(in + %d));\n", 'a' + variable, type->name, variable * SAMPLES);
    for (size_t i = 0; i < count; i++) {
        const char *result = result_type(type, &operations[i])->name;
        fprintf(out, "STORE((WITH_SIZE(%s))(%s), (global %s *)(out + %zu));\n", result, operations[i].expression,
                result, i * SAMPLES);
    }
    fputs("}\n", out);
    assert_int_equal(fclose(out), 0);
    return source;
}

static bool meets(number got, struct expectation want) {
    if (want.tolerance > 0 && isfinite(want.value))
        return fabsl(got - want.value) <= want.tolerance;
    return same_number(got, want.value);
}

static void check_results(const struct type *type, unsigned elements, const struct operation *operation,
                          number samples[VARIABLES][SAMPLES], const column results) {
    const struct type *result = result_type(type, operation);
    size_t checked = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t first = i - (i % elements);
        struct operands x = {
            .type = type,
            .a = samples[0][i],
            .b = samples[1][i],
            .c = samples[2][i],
            .elements = elements,
            .element = i % elements,
            .all_a = &samples[0][first],
            .all_b = &samples[1][first],
            .all_c = &samples[2][first],
        };
        struct expectation want = operation->reference(&x, operation);
        if (want.unspecified)
            continue;
        if (!result->precision)
            want.value = want.value == 0 ? 0 : want.value;
        number got = load_number(result, results, i);
        if (!meets(got, want))
            fail_msg("%s for %u x %s, with a = %.21Lg, b = %.21Lg, c = %.21Lg: %.21Lg, not %.21Lg",
                     operation->expression, elements, type->name, x.a, x.b, x.c, got, want.value);
        checked++;
    }
    if (checked < SAMPLES / 100)
        fail_msg("%s for %s is specified for only %zu samples", operation->expression, type->name, checked);
}

void check_operations(const struct cl_test *cl, const struct type *type, unsigned elements,
                      const struct operation *operations, size_t count) {
    static number samples[VARIABLES][SAMPLES];
    static column inputs[VARIABLES];
    unsigned short seed[3] = {type->bits, type->precision, elements};
    for (int variable = 0; variable < VARIABLES; variable++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            samples[variable][i] = sample_number(type, seed);
            store_number(type, inputs[variable], i, samples[variable][i]);
        }
    }
    char *source = kernel_source(type, elements, operations, count);
    cl_kernel kernel = cl_test_kernel(cl, source, "-cl-std=CL3.0", "run");
    cl_mem buffers[] = {cl_test_buffer(cl, sizeof inputs, inputs), cl_test_buffer(cl, count * sizeof(column), NULL)};
    cl_test_run(cl, kernel, buffers, 2, SAMPLES / elements, 0);
    column *results = calloc(count, sizeof(column));
    assert_non_null(results);
    cl_test_read(cl, buffers[1], count * sizeof(column), results);
    for (size_t i = 0; i < count; i++)
        check_results(type, elements, &operations[i], samples, results[i]);

    free(results);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseKernel(kernel));
    free(source);
}

void check_scalar_and_vector(const struct cl_test *cl, const struct type *type, const struct operation *operations,
                             size_t count) {
    static const unsigned sizes[TYPE_COUNT] = {16, 4, 8, 3, 4, 2, 3, 2, 3, 4, 2};
    check_operations(cl, type, 1, operations, count);
    check_operations(cl, type, sizes[type - types], operations, count);
}
