/* Holds every math function to its error limit, on special and random arguments, with the CPU features that HK_CPU
 * allows. For a longer search: accuracy COUNT [PATTERN], which also prints each function's worst error. */
#include "core/util.h"
#include "functions.h"
#include "support.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct format {
    const char *name, *word;
    int digits, min_exponent, max_exponent; /* As in float.h. */
} formats[PRECISION_COUNT] = {
    [HALF] = {"half", "ushort", 11, -13, 16},
    [FLOAT] = {"float", "uint", FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP},
    [DOUBLE] = {"double", "ulong", DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP},
};

struct arguments {
    double x, y;
};

struct trial {
    const struct function *function;
    enum precision precision;
    char name[96];
};

static struct cl_test *cl;
static size_t random_count = 3000;
static bool prints_errors;

static long double ulp_of(const struct format *format, long double x) {
    int exponent = x == 0 ? INT_MIN : ilogbl(x) + 1;
    return ldexpl(1, (exponent < format->min_exponent ? format->min_exponent : exponent) - format->digits);
}

static double narrow_by(long double (*rounding)(long double), const struct format *format, long double x) {
    if (!isfinite(x))
        return x;
    long double ulp = ulp_of(format, x), rounded = rounding(x / ulp) * ulp;
    return fabsl(rounded) < ldexpl(1, format->max_exponent) ? rounded : x * INFINITY;
}

static double narrow(const struct format *format, long double x) {
    return narrow_by(rintl, format, x);
}

static double largest(const struct format *format) {
    return ldexpl(1 - ldexpl(1, -format->digits), format->max_exponent);
}

enum { SPECIAL_COUNT = 48 };

static double special_value(const struct format *format, size_t index) {
    const double epsilon = ldexp(1, 1 - format->digits), normal = ldexp(1, format->min_exponent - 1);
    const double max = largest(format), coarse = 1 / epsilon;
    const double magnitudes[SPECIAL_COUNT / 2] = {
        0,
        INFINITY,
        NAN,
        normal * epsilon,
        normal * (1 - epsilon),
        normal,
        epsilon / 8,
        0.25,
        0.5,
        1,
        1 + epsilon,
        1 - epsilon / 2,
        0.5 - epsilon / 4,
        1.5,
        2,
        3,
        M_PI_2,
        M_PI,
        coarse - 0.5,
        coarse + 1,
        2 * coarse,
        log(max),
        max / 1.5,
        max,
    };
    return narrow(format, index % 2 ? -magnitudes[index / 2] : magnitudes[index / 2]);
}

static const int special_ints[] = {0, 1, -1, 2, -2, 3, -3, 150, -150, 2097, -2098, 0x1000001, INT_MAX, INT_MIN};

static double uniform(double low, double high) {
    return low + (high - low) * (drand48() + ldexp(drand48(), -48));
}

/* Anywhere in the format, with every exponent equally likely. */
static double anywhere(const struct format *format) {
    int exponent = (int)floor(uniform(format->min_exponent - format->digits, format->max_exponent));
    return ldexp(uniform(1, 2), exponent) * (lrand48() % 2 ? -1 : 1);
}

static double random_value(const struct function *function, const struct format *format) {
    double in_range = uniform(function->low, function->high);
    switch (function->traits & ONLY_IN_RANGE ? 0 : lrand48() % 8) {
    case 0:
    case 1:
        return in_range;
    case 2:
    case 3:
        return ldexp(in_range, -(int)(lrand48() % 24));
    case 4:
        return 1 + ldexp(uniform(-1, 1), -(int)(lrand48() % format->digits));
    case 5: /* Where reducing an angle cancels most. */
        return M_PI_2l * rint(exp2(uniform(0, format->digits - 2)));
    default:
        return anywhere(format);
    }
}

static struct arguments random_arguments(const struct function *function, const struct format *format) {
    double x = narrow(format, random_value(function, format)), y = random_value(function, format);
    double any_exponent = uniform(format->min_exponent - format->digits, format->max_exponent);
    /* Powers are hardest where the result is about to leave the format. */
    if (!(function->traits & ONLY_IN_RANGE) && lrand48() % 3 == 0)
        y = any_exponent / log2(fabs(x));
    if (!(function->traits & TAKES_N))
        return (struct arguments){x, narrow(format, y)};
    return (struct arguments){x, rint(fabs(y) < INT_MAX ? y : 2 * any_exponent) + 0.0};
}

static size_t count_special_arguments(const struct function *function) {
    if (function->traits & ONLY_IN_RANGE)
        return 0;
    return SPECIAL_COUNT * (function->traits & TAKES_Y ? SPECIAL_COUNT : HK_COUNT(special_ints));
}

static struct arguments special_arguments(const struct function *function, const struct format *format, size_t index) {
    size_t second = index / SPECIAL_COUNT;
    return (struct arguments){special_value(format, index % SPECIAL_COUNT),
                              function->traits & TAKES_Y ? special_value(format, second) : special_ints[second]};
}

static void evaluate(const struct trial *trial, const struct arguments *in, double *out, size_t count) {
    const struct format *format = &formats[trial->precision];
    char source[1024];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
             "#define as_word as_%s\n"
             "kernel void evaluate(global const double *in, global double *out) {\n"
             "    size_t i = get_global_id(0);\n"
             "    %s x = in[2 * i], y = in[2 * i + 1], whole;\n"
             "    int n = in[2 * i + 1], part;\n"
             "    out[i] = (%s);\n"
             "}\n",
             format->word, format->name, trial->function->expression);
    const char *options = trial->function->traits & RELAXED ? "-cl-fast-relaxed-math" : NULL;
    cl_kernel kernel = cl_test_kernel(cl, source, options, "evaluate");
    cl_mem buffers[] = {cl_test_buffer(cl, count * sizeof *in, in), cl_test_buffer(cl, count * sizeof *out, NULL)};
    cl_test_run(cl, kernel, buffers, HK_COUNT(buffers), count, 0);
    cl_test_read(cl, buffers[1], count * sizeof *out, out);
    for (size_t i = 0; i < HK_COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
}

static long double reference(const struct function *function, const struct format *format, struct arguments in) {
    long double value = function->unary ? function->unary(in.x) : function->binary(in.x, in.y);
    if (function->traits & BELOW_ONE && narrow(format, value) == 1)
        return 1 - ldexp(1, -format->digits);
    if (function->traits & NEXT_NUMBER && isinf(in.x) && isfinite(value))
        return copysign(largest(format), in.x);
    if (function->traits & NEXT_NUMBER)
        return narrow_by(in.y > in.x ? ceill : floorl, format, value);
    return value;
}

static bool is_special(long double x) {
    return x == 0 || !isfinite(x);
}

static bool same_number(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double error_in_ulps(const struct trial *trial, struct arguments in, double got, long double want) {
    const struct function *function = trial->function;
    const struct format *format = &formats[trial->precision];
    bool special = is_special(want) || is_special(in.x) || (function->binary && is_special(in.y));
    if (got == want ? same_number(got, want) : same_number(got, narrow(format, want)))
        return 0;
    if ((special && !(function->traits & FLOAT_ONLY)) || isnan(got) || !isfinite(want))
        return INFINITY;
    /* Infinity counts as the number after the largest. */
    long double top = ldexpl(1, format->max_exponent);
    long double distance = fabsl(fmaxl(-top, fminl(got, top)) - fmaxl(-top, fminl(want, top)));
    long double size = fminl(fmaxl(fabsl(want), function->traits & ABSOLUTE ? 1 : 0), largest(format));
    return distance / ulp_of(format, size);
}

static void stays_within_its_limit(void **state) {
    const struct trial *trial = *state;
    const struct function *function = trial->function;
    const struct format *format = &formats[trial->precision];
    size_t special_count = count_special_arguments(function), count = special_count + random_count;
    struct arguments *in = test_malloc(count * sizeof *in);
    double *got = test_malloc(count * sizeof *got);
    srand48(1);
    for (size_t i = 0; i < count; i++)
        in[i] = i < special_count ? special_arguments(function, format, i) : random_arguments(function, format);
    evaluate(trial, in, got, count);

    double worst = -1;
    char report[256] = "";
    for (size_t i = 0; i < count; i++) {
        long double want = reference(function, format, in[i]);
        double error = error_in_ulps(trial, in[i], got[i], want);
        if (error <= worst)
            continue;
        worst = error;
        snprintf(report, sizeof report, "%s: %.2f ulp of %g at x = %a, y = %a: %a, not %a", trial->name, error,
                 function->ulps[trial->precision], in[i].x, in[i].y, got[i], (double)want);
    }
    test_free(in);
    test_free(got);
    if (worst > function->ulps[trial->precision])
        fail_msg("%s", report);
    if (prints_errors)
        print_message("%s\n", report);
}

static int open_device(void **state) {
    (void)state; /* A group's state would replace that of each test. */
    return cl_test_setup((void **)&cl);
}

static int close_device(void **state) {
    (void)state;
    return cl_test_teardown((void **)&cl);
}

int main(int argc, char **argv) {
    prints_errors = argc > 1;
    if (argc > 1)
        random_count = strtoul(argv[1], NULL, 10);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    struct trial *trials = calloc(function_count * PRECISION_COUNT, sizeof *trials);
    struct CMUnitTest *tests = calloc(function_count * PRECISION_COUNT, sizeof *tests);
    size_t count = 0;
    for (size_t i = 0; trials && tests && i < function_count; i++) {
        for (enum precision precision = 0; precision < PRECISION_COUNT; precision++) {
            if (functions[i].traits & FLOAT_ONLY && precision != FLOAT)
                continue;
            struct trial *trial = &trials[count];
            *trial = (struct trial){.function = &functions[i], .precision = precision};
            snprintf(trial->name, sizeof trial->name, "%s %s%s", formats[precision].name, functions[i].expression,
                     functions[i].traits & RELAXED ? ", relaxed" : "");
            tests[count++] = (struct CMUnitTest){trial->name, stays_within_its_limit, .initial_state = trial};
        }
    }
    int failures = count ? _cmocka_run_group_tests("math", tests, count, open_device, close_device) : 1;
    free(tests);
    free(trials);
    return failures != 0;
}
