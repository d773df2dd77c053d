/* Loops that count bytes, and loops that nearly do, against the same text compiled as C.
 * Usage: counting [FIRST_SEED LAST_SEED] */
#include "reference.h"
#include "runtime.h"
#include "unit.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ITEMS = 3, ITEM_BYTES = 48000, TABLE_WORDS = 2048, USUAL_SEEDS = 6, WRAP_REACH = 20000 };

/* A work-item has the n = ITEM_BYTES bytes at `p`, the counters at `t`, and a number `few` below 8. */
struct pattern {
    const char *name;
    enum { LEFT_ALONE, RECOGNISED } fate;
    const char *body;
};

#define IN_PRIVATE(loop) "uint a[256] = {0};" loop "for (int b = 0; b < 256; b++) t[b] = a[b];"

static const struct pattern patterns[] = {
    {"counters_exist_only_for_values_that_come", RECOGNISED,
     "for (int k = 0; k < n; k++) p[k] &= 15; for (int k = 0; k < n; k++) (t + 2032)[p[k]]++;"},
    {"signed_bytes", RECOGNISED, "for (int k = 0; k < n; k++) t[128 + (char)p[k]] -= 3;"},
    {"values_that_outlive_the_loop", RECOGNISED,
     "int k = 0; uint last; do last = t[p[k]]++; while (++k < n); t[300] = k; t[301] = last;"},
    {"rows_of_an_image", RECOGNISED,
     "for (int y = 0; y < n / 15000; y++) for (int x = 0; x < n / 5; x++) t[p[y * 16000 + x]]++;"},
    {"shared_atomic_counters", RECOGNISED, "for (int k = 0; k < n; k++) atomic_inc(out + p[k]);"},
    {"words_of_vectors", RECOGNISED,
     "for (int k = 0; k < n / 8; k++) { uint2 v = ((global uint2 *)p)[k], a = v & 255, b = v >> 8 & 255,"
     "c = v >> 16 & 255, d = v >> 24; t[a.x]++; t[a.y]++; t[b.x]++; t[b.y]++; t[c.x]++; t[c.y]++; t[d.x]++; t[d.y]++; "
     "}"},
    {"table_follows_the_bytes", RECOGNISED,
     "for (int k = 0; k < n - 1024; k++) ((global uint *)(p + n - 1024))[p[k]]++;"},

    /* In each of these, a test must fail when the kernel runs. */
    {"table_is_among_the_bytes", RECOGNISED, "for (int k = 0; k < n; k++) (p + 30000)[p[k]]++;"},
    {"one_table_is_among_the_bytes", RECOGNISED,
     "for (int k = 0; k < n; k += 2) { ((global uchar *)t)[p[k]]++; (p + 30000)[p[k + 1]]++; }"},
    {"private_table_is_among_the_bytes", RECOGNISED,
     "uchar a[20000]; for (int k = 0; k < 20000; k++) a[k] = p[k];"
     "for (int k = 0; k < 20000; k++) a[9000 + a[k]]++; for (int k = 0; k < 256; k++) t[k] = a[9000 + k];"},
    {"bytes_are_in_two_places", RECOGNISED,
     "global uchar *q = p + t[2001] % 512; for (long k = 0; k < 40000; k += 2) { t[p[k]]++; t[q[k + 1]]++; }"},
    {"limit_is_passed_at_once", RECOGNISED, IN_PRIVATE("uint k = t[2001] % 4096; do a[*p++]++; while (++k < few);")},
    {"counter_wraps_to_its_limit", RECOGNISED,
     IN_PRIVATE("uint k = few - 30000; do a[*p++]++; while ((ulong)++k != (ulong)few + n / 9);")},
    {"counter_wraps_past_its_limit", RECOGNISED,
     IN_PRIVATE(
         "uint k = few - 30000; ulong base = t[2001] % 512 - 0xffff0000UL; do a[*p++]++; while (++k + base < n * 2);")},
    {"index_wraps", RECOGNISED, "for (uint k = few - 19000; k != 19000; k++) t[far[k]]++;"},

    {"bytes_are_skipped", LEFT_ALONE, "for (int k = 0; k < n; k += 2) t[p[k]]++;"},
    {"a_byte_counts_twice", LEFT_ALONE, "for (int k = 0; k < n; k += 2) { t[p[k]]++; t[256 + p[k]]++; }"},
    {"index_has_two_bytes", LEFT_ALONE, "for (int k = 0; k < n - 1; k++) t[p[k] + p[k + 1]]++;"},
    {"table_moves", LEFT_ALONE, "for (int k = 0; k < n; k++) t[p[k] + k / 64]++;"},
    {"amount_changes", LEFT_ALONE, "for (int k = 0; k < n; k++) t[p[k]] += k;"},
    {"updates_are_lost", LEFT_ALONE,
     "for (int k = 0; k < n; k += 2) { uint a = t[p[k]], b = t[p[k + 1]]; t[p[k]] = a + 1; t[p[k + 1]] = b + 1; }"},
    {"counters_have_two_widths", LEFT_ALONE,
     "for (int k = 0; k < n; k += 2) { t[p[k]]++; ((global uchar *)t)[p[k + 1]]++; }"},
    {"counters_are_rounded", LEFT_ALONE,
     "float f[256] = {0}; for (int k = 0; k < n; k++) f[p[k]] += 0.1f; t[0] = as_uint(f[7]);"},
    {"a_sum_is_kept", LEFT_ALONE, "uint sum = 0; for (int k = 0; k < n; k++) sum += t[p[k]]++; t[300] = sum;"},
    {"a_byte_ends_the_loop", LEFT_ALONE, "p[n - 1] = 0; int k = 0; do t[p[k]]++; while (p[++k]);"},
};

struct trial {
    struct kernel_case test;
    bool is_recognised;
    const char *options;
};

static struct runtime runtime;
static void *reference;
static uint8_t *far; /* Has bytes at both ends of the reach of a 32-bit index. */

static void describe(struct kernel_case *test, const char *name, const char *body) {
    test->name = name;
    test->options = "";
    test->launch = (struct launch){.dimensions = 1, .global = {ITEMS}, .local = {ITEMS}};
    test->arguments[0] = (struct argument){ARGUMENT_BUFFER, "out", type_named("uint"), ITEMS * TABLE_WORDS};
    test->arguments[1] = (struct argument){ARGUMENT_BUFFER, "in", type_named("uchar"), ITEMS * ITEM_BYTES};
    test->arguments[2] = (struct argument){ARGUMENT_WORD, "n", type_named("int"), ITEM_BYTES};
    test->argument_count = 3;
    test->source = case_format(test,
                               "kernel void %s(global uint *out, global uchar *in, int n) {\n"
                               "    int i = get_global_id(0);\n"
                               "    global uchar *p = in + i * %d, *far = (global uchar *)%p;\n"
                               "    global uint *t = out + i * %d;\n"
                               "    uint few = t[2000] %% 8;\n    %s\n}\n",
                               name, ITEM_BYTES, (void *)far, TABLE_WORDS, body);
}

#define PICK(state, ...) \
    ((const char *const[]){__VA_ARGS__})[random_next(state) % HK_COUNT(((const char *const[]){__VA_ARGS__}))]

/* The increments of one round, whose bytes start at `q`. */
static const char *random_round(struct kernel_case *test, uint64_t *state, unsigned channels, unsigned bytes) {
    const unsigned loads = bytes % 4 ? 0 : random_next(state) % 3;
    const char *bin = loads == 1 ? "" : PICK(state, "", "", " >> 2", " % 10", " ^ 0x5a");
    const char *update = PICK(state, "++", "++", "--", " += 5", " += few");
    const char *text = "";
    for (unsigned at = 0; at < bytes; at++) {
        const char *forms[] = {
            case_format(test, "q[%u]", at),
            case_format(test, "((global uint *)q)[%u] >> %u & 255", at / 4, at % 4 * 8),
            case_format(test, "((global uchar4 *)q)[%u][%u]", at / 4, at % 4),
        };
        text = case_format(test, "%s table[%u + ((%s)%s)]%s;", text, at % channels * 256, forms[loads], bin, update);
    }
    return text;
}

static void describe_random(struct trial *trial, uint64_t seed) {
    struct kernel_case *test = &trial->test;
    uint64_t state = test->seed = seed;
    const unsigned channels = 1 + (random_next(&state) % 4);
    const unsigned bytes = channels << random_next(&state) % 3;
    const char *counter = PICK(&state, "uchar", "ushort", "uint", "uint", "ulong");
    const char *table = PICK(&state, "global T *table = (global T *)t;", "T table[1024] = {0};",
                             "__local T all[3 * 1024]; local T *table = all + i * 1024;"
                             "for (int k = 0; k < 1024; k++) table[k] = k;");
    /* Each loop ends with the item's bytes, where a guard page may follow. */
    const unsigned skipped = random_next(&state) % 2 * random_next(&state) % (ITEM_BYTES / bytes);
    const char *index = PICK(&state, "int", "uint", "ulong");
    const char *loop = PICK(&state, "for (I k = first * B; k < n; k += B) { global uchar *q = p + k;",
                            "for (I k = first; k <= n / B - 1; k++) { global uchar *q = p + k * B;",
                            "for (I k = i * n + first * B; k != i * n + n; k += B) { global uchar *q = in + k;",
                            "for (global uchar *q = p + first * B; q < p + n; q += B) {",
                            "global uchar *q = p + first * B; for (I k = n / B - first; k--; q += B) {");
    describe(test, case_format(test, "seed_%lu", seed),
             case_format(test,
                         "typedef %s T; typedef %s I; enum { B = %u }; I first = %u + few; %s\n    %s %s }\n"
                         "    for (int k = 0; k < 1024; k++) ((global T *)t)[k] = table[k];",
                         counter, index, bytes, skipped / 2, table, loop, random_round(test, &state, channels, bytes)));
    trial->is_recognised = true;
    trial->options = PICK(&state, "-hk-hot", "-hk-hot", "-hk-hot -hk-lanes=4", "-hk-hot -hk-lanes=1 -hk-rows=2");
}

static void trial_agrees(void **state) {
    const struct trial *trial = *state;
    (void)signal(SIGSEGV, SIG_DFL);
    struct memory expected;
    assert_true(reference_run(reference, &trial->test, &expected));
    cl_kernel kernel = runtime_build(&runtime, &trial->test, trial->options);
    assert_non_null(kernel);

    static char said[1 << 16];
    const int log = memfd_create("log", 0);
    const int terminal = dup(STDERR_FILENO);
    if (terminal < 0 || log < 0 || dup2(log, STDERR_FILENO) < 0)
        abort();
    const bool agrees = runtime_agrees(&runtime, kernel, &expected);
    assert_int_equal(dup2(terminal, STDERR_FILENO), STDERR_FILENO);
    const ssize_t length = pread(log, said, sizeof said - 1, 0);
    said[HK_MAX(length, 0)] = '\0';
    if (!agrees || (strstr(said, "counts bytes") != NULL) != trial->is_recognised)
        fail_msg("%s with %s:\n%s%s", agrees ? "unexpected fate" : "wrong", trial->options, trial->test.source, said);
    close(terminal);
    close(log);
    clReleaseKernel(kernel);
    memory_destroy(&expected);
}

static bool map_far_bytes(void) {
    const size_t reach = (size_t)UINT32_MAX + 1;
    far = mmap(NULL, reach + WRAP_REACH, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (far == MAP_FAILED)
        return false;
    memset(far, 1, WRAP_REACH);
    memset(far + reach - WRAP_REACH, 2, WRAP_REACH);
    return true;
}

int main(int argc, char **argv) {
    const uint64_t first_seed = argc > 2 ? strtoull(argv[1], NULL, 10) : 1;
    const int directed = argc > 2 ? 0 : COUNT(patterns);
    const int count = directed + (argc > 2 ? (int)(strtoull(argv[2], NULL, 10) - first_seed + 1) : USUAL_SEEDS);
    if (setenv("HK_DEBUG", "vectorize", true) || !map_far_bytes() || !runtime_open(&runtime))
        return 1;
    struct trial *trials = calloc(count, sizeof *trials);
    struct kernel_case *cases = calloc(count, sizeof *cases);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (int i = 0; i < count; i++) {
        if (i < directed) {
            trials[i] = (struct trial){.is_recognised = patterns[i].fate == RECOGNISED, .options = "-hk-hot"};
            describe(&trials[i].test, patterns[i].name, patterns[i].body);
        } else {
            describe_random(&trials[i], first_seed + i - directed);
        }
        cases[i] = trials[i].test;
        tests[i] = (struct CMUnitTest){cases[i].name, trial_agrees, .initial_state = &trials[i]};
    }
    reference = reference_compile(cases, count);
    const int failures = _cmocka_run_group_tests("counting", tests, count, NULL, NULL);
    runtime_close(&runtime);
    dlclose(reference);
    for (int i = 0; i < count; i++)
        case_free(&cases[i]);
    free(tests);
    free(cases);
    free(trials);
    return failures;
}
