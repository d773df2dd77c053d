/* Kernels that the generator cannot write, or would hardly ever. Each is compared with the same text compiled as C. */
#include "reference.h"
#include "runtime.h"
#include "unit.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

enum { GROUP_ITEMS = 40, GROUPS = 3, ITEMS = GROUP_ITEMS * GROUPS, ROW_WORDS = 48 };

#define TWICE(text) text text
#define TIMES_8(text) TWICE(TWICE(TWICE(text)))
#define TIMES_2048(text) TWICE(TWICE(TIMES_8(TIMES_8(TIMES_8(text)))))

/* `out` and `in` have ROW_WORDS words for each item, and `row` is the item's part of `out`. `n` is 37, and `tile` has a
 * word for each item of the group. `h` goes to row[0] at the end. */
static const struct pattern {
    const char *name;
    const char *body;
} patterns[] = {
    {"load_stays_below_a_sinking_store",
     "for (int k = 2; k < n + (int)get_group_id(0); k++) { row[k] = h; h += row[k - 2]; }"},
    {"load_stays_below_a_store_to_private_memory",
     "uint a[8] = {1, 2, 3, h}, b[8] = {5, 6, h, 8};"
     "private uint *p = (in[i] & 1 ? a : b) + (h >> 9 & 3);"
     "h = p[0]; a[in[i] >> 1 & 3] = 99; h = h * 33 + p[1] + b[in[i] >> 3 & 3];"},
    {"vectors_outlive_a_rare_call",
     "for (int k = 0; k < n; k++) { h = h * 33 + in[k * 120 + i]; if (h % 64 == 0) printf(\"%.0s\", \"unseen\"); }"},
    {"wide_integers", "unsigned _BitInt(96) v = ((unsigned _BitInt(96))h << 64 | in[i]) * (h | 1);"
                      "barrier(CLK_LOCAL_MEM_FENCE); if (h & 1) v += v >> 70; h = v >> 50;"},
    {"signed_hash_wraps", "\n#ifdef __OPENCL_C_VERSION__\n int s = i * 1103515245 + 12345;"
                          "\n#else\n int s = i * 1103515245u + 12345;\n#endif\n"
                          "row[1] = (long)s >> 32; row[2] = s % 7; row[3] = s < 0; row[4] = s >> 16;"},
    {"too_many_blocks_for_the_hot_passes",
     "for (int k = 0; k < n; k++) if (in[i + k] & 1) h = h * 33 + k;" TIMES_2048("do {} while (0);")},
    {"quotients_by_a_uniform_divisor_are_exact",
     "for (int k = 0; k < n; k++) { uint d = in[k] >> k % 32 | 1, x = in[i + k] / d * d;"
     "int e = (int)in[k] >> k % 32; e = e == 0 || e == -1 ? 49 : e; int y = (int)in[i + k] / e * e;"
     "ushort f = d >> k % 16 | 1, z = (ushort)in[i + k] / f * f;"
     "h = h * 33 + x / d + (x - 1) / d + ~lid % d + y / e + (y ^ 1) % e + z / f + (ushort)(z - 1) / f; }"},
    {"masked_index_of_an_atomic", "h += atomic_add(out + 1 + (int)((h & 30) ^ 4), n - 37);"},
    {"conditional_accesses_in_a_loop",
     "for (int k = 0; k < n; k++) { uint at = in[i + k] % 48; if (in[at] & 4) row[at] += k; }"
     "global uint *nowhere = h & 1 ? row + 3 : 0; if (in[i + 1] < 0 - (h & 1)) *nowhere = 5;"},
    {"one_branch_leads_to_both_entries_of_a_cycle",
     "int fuel = 3; if (h & 1) goto second; first: h = h * 33 + in[i]; if (fuel-- > 0) goto first;"
     "second: h = h * 33 + 28; if (n > 3 && fuel-- > 0) goto first; h += fuel;"},
    {"indices_that_pass_through_32_bits",
     "for (size_t k = i; (int)k < 900; k = (long)(int)k + 120) h += in[(int)k + 3] + in[(uint)(k + 0x100000000)];"
     "uint back = n / 9; if ((uint)i >= back) h += in[(uint)i - back]; row[1] = (long)(int)(h + 0x7fffff00ul) >> 20;"},
    {"multiples_that_pass_through_32_bits",
     "ulong id = get_global_id(0), wide = (ulong)h << 9; h += in[(long)(id * (3ul << 32) + (5ul << 32)) >> 32];"
     "row[1] = (long)(id * (0x7654321ul << 32)) >> 32 >> 20; row[2] = (long)(wide << 34) >> 30 >> 9;"
     "row[3] = (long)(wide * (3ul << 31)) >> 32; row[4] = (long)((wide << 32) + (id << 31)) >> 32;"
     "row[5] = (long)((id << 32) + (7ul << 30)) >> 31;"
     "row[6] = *(global const uint *)((global const uchar *)in + ((long)((id << 32) + (9ul << 32)) >> 30));"},
    {"an_index_may_wrap_where_it_is_not_used", "int at = (h & 1 ? 0x7ffffffeu : (uint)i) + 5u; row[1] = (long)at >> 32;"
                                               "if (at > 0) h += in[at] + in[(int)((uint)at - 3u)];"},
    {"tests_merged_in_parts",
     "int last = n + 2; if ((lid == 0 | i == 50) || (lid == last | i == 77 | h < 99)) h = in[i];"
     "else row[1] = in[i - 1];"},
    {"lanes_at_constant_distances",
     "h += in[i / 2] + in[(lid & 3) * 64 + (lid >> 2)] + in[(i ^ 5) + n] + in[(lid + 3 >> 1 | 2) + (i & ~6)];"
     "h += in[900 - (i >> 1) * 3] + in[(lid - 8 >> 2) + 9] + ((global const uchar *)in)[i / 4 + (i & 1)];"
     "tile[(lid & 32) + (lid & 24) + (lid & 1) * 4 + (lid >> 1 & 3)] = h; barrier(CLK_LOCAL_MEM_FENCE);"
     "h = h * 33 + tile[lid / 4 * 3]; out[(i & ~7) * 48 + (i & 1) * 192 + (i >> 1 & 3) * 48 + 1] = h;"},
    {"expected_and_unexpected_branches",
     "for (int k = 0; k < n; k++) { if (__builtin_expect(in[i + k] % 5 == 0, 0)) row[k] += h;"
     "h = __builtin_expect(k + get_group_id(0) != 7, 1) ? h * 33 : in[h % 99]; }"},
    {"short_loops_that_ask_to_be_unrolled",
     "\n#pragma unroll 4\n for (int k = 0; k < h % 13; k++) row[in[k] % 48]++;"
     "\n#pragma unroll\n for (int k = i % 7; k < n; k += 3) h = h * 33 + in[k];"},
    {"private_tables_meet_in_local_atomics",
     "uint own[40]; for (int k = 0; k < 40; k++) own[k] = k; for (int k = 0; k < n; k++) own[in[i * 37 + k] % 40]++;"
     "tile[lid] = 0; barrier(CLK_LOCAL_MEM_FENCE); for (int k = 0; k < 40; k++) atomic_add(tile + k, own[k]);"
     "barrier(CLK_LOCAL_MEM_FENCE); h = tile[lid];"},
    {"floats_are_added_by_exchange", /* The sums are exact in any order. */
     "\n#define ADD(p, x) { uint seen = 0, old; do old = seen; while ((seen = atomic_cmpxchg(p, old, "
     "as_uint(as_float(old) + x))) != old); }\n"
     "global uint *sum = row - lid * 48 + 1; local uint *bin = tile + 1 + h % 5; const float x = h >> 24;"
     "tile[lid] = row[1] = 0; barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
     "ADD(tile, x); ADD(bin, x); if (h & 256) { ADD(sum, x); ADD(tile + 6, x); }"
     "barrier(CLK_LOCAL_MEM_FENCE); h = tile[lid];"},
    {"every_way_stores_to_one_place",
     "switch (h % 5) { case 0: row[n] = 1; break; case 1: if (h & 8) { row[2] = h; row[n] = 2; }"
     "else row[n] = in[i + 1];"
     "break; default: row[n] = 4; h += row[n - 1]; row[n] = h; } if (lid == 7) out[get_group_id(0) * 48 + 3] = h;"},
    {"indices_are_loaded_early_but_not_past_their_stores",
     "uint own[16] = {}; for (int k = 0; k < n; k++) { own[in[k] & 15]++; own[in[own[3] + k] & 15] += 2;"
     "own[row[1] & 15] += 3; row[1] = in[i + k]; own[row[2 - (in[k] & 1)] & 15] += 5; own[in[k + 9] & 15] *= 3; }"
     "for (int k = 0; k < 16; k++) h = h * 33 + own[k];"},
    {"empty_array", "uint none[0]; uint some[5] = {h}; some[h % 5] += none != 0; h += some[in[i] % 5];"},
    {"page_aligned_array", "uint a[5] __attribute__((aligned(4096))) = {h}; a[h % 5] += 3;"
                           "volatile size_t address = (size_t)a; h = a[in[i] % 5] + address % 4096;"},
    {"flags_across_a_barrier", "_Bool odd = h & 1, low = lid < 9; barrier(CLK_LOCAL_MEM_FENCE);"
                               "if (odd) row[1] = 1; if (low) row[2] = 2; if (odd != low) row[3] = 3;"},
    {"array_of_pointers", "global uint *p[3] = {row + 1, row + 5, row + 9}; p[h % 3] += 2; *p[in[i] % 3] = 7;"},
    {"large_struct_copy", "struct big { uint w[21]; } s = *(global struct big *)(in + 7 * i);"
                          "s.w[h % 21] = 5; *(global struct big *)(row + 2) = s;"},
    {"returned_items_are_not_waited_for",
     "for (int k = 0; k < 5; k++) { if (lid >= 40 - 9 * k) return; tile[lid] = h; barrier(CLK_LOCAL_MEM_FENCE);"
     "row[k + 1] = h += tile[lid / 2]; barrier(CLK_LOCAL_MEM_FENCE); }"},
    {"items_leave_a_loop_of_barriers_apart",
     "for (int k = 0; k <= lid % 5; k++) { tile[lid] = h; barrier(CLK_LOCAL_MEM_FENCE);"
     "h = h * 33 + tile[(lid + 5) % 40]; barrier(CLK_LOCAL_MEM_FENCE); }"},
    {"index_grows_between_barriers",
     "int j = lid;" TWICE(TWICE(TIMES_8("j += in[get_group_id(0)] & 1; h += in[j]; barrier(CLK_LOCAL_MEM_FENCE);")))},
    {"huge_kernel_keeps_calls",
     "uint state[4] = {h, 1, 2, 3};" TWICE(TIMES_8("if (h & 64) h = stir(state, in, h); h += state[1] * 77;"))},
    /* Without further cuts, each barrier's region would hold a copy of all that follows it. */
    {"many_conditional_barriers",
     "uint path = in[get_group_id(0)] ^ 0x5a5a5a5a; int at = 0; if (lid == 39) return;" TWICE(TWICE(TIMES_8(
         "if (path & 1) { tile[at + lid] = h; barrier(CLK_LOCAL_MEM_FENCE); h += tile[at + 38 - lid]; at ^= 40; }"
         "path >>= 1; if (h & 4) row[h % 48] ^= h; h = h * 33 + (h >> 7);")))},
};

/* Large enough to stay a call. */
static const char stir_function[] =
    "#define TWICE(text) text text\n#define TIMES_8(text) TWICE(TWICE(TWICE(text)))\n"
    "uint stir(private uint *state, global const uint *in, uint h) {"
    "    TWICE(TWICE(TIMES_8(TIMES_8(h = h * 33 + (state[h & 3] ^= h >> 3) + in[h & 63];)))) return h;"
    "}\n";

static struct runtime runtime;
static struct kernel_case cases[COUNT(patterns) + 3];
static void *reference;

static void describe_pattern(struct kernel_case *test, const struct pattern *pattern) {
    const struct type *word = type_named("uint");
    *test = (struct kernel_case){
        .name = pattern->name,
        .options = "",
        .has_barriers = strstr(pattern->body, "barrier"),
        .arguments = {{ARGUMENT_BUFFER, "out", word, ITEMS * ROW_WORDS},
                      {ARGUMENT_BUFFER, "in", word, ITEMS * ROW_WORDS},
                      {ARGUMENT_WORD, "n", type_named("int"), 37}},
        .argument_count = 3,
        .launch = {.dimensions = 1, .global = {ITEMS}, .local = {GROUP_ITEMS}},
    };
    test->source = case_format(test,
                               "%skernel void %s(global uint *out, global const uint *in, int n) {\n"
                               "    __local uint tile[%d];\n"
                               "    int i = get_global_id(0), lid = get_local_id(0);\n"
                               "    global uint *row = out + i * %d;\n"
                               "    uint h = in[i] * 2654435761u + i;\n    %s\n    row[0] = h;\n}\n",
                               strstr(pattern->body, "stir") ? stir_function : "", pattern->name, 2 * GROUP_ITEMS,
                               ROW_WORDS, pattern->body);
}

/* Larger than the last-level cache, and ragged, so that the two guarded ends give `out` different alignments. */
static void describe_stream(struct kernel_case *test) {
    uint32_t items = (runtime.cache_bytes / (5 * sizeof(uint32_t))) + 1001;
    *test = (struct kernel_case){
        .name = "stores_past_the_caches",
        .source = "kernel void stores_past_the_caches(global uint *words, global uint4 *vectors) {\n"
                  "    uint i = get_global_id(0);\n"
                  "    words[i] = i * i;\n"
                  "    vectors[i] = (uint4){i, ~i, i * 3, i >> 2};\n}\n",
        .options = "",
        .arguments = {{ARGUMENT_BUFFER, "words", type_named("uint"), items},
                      {ARGUMENT_BUFFER, "vectors", type_named("uint4"), items}},
        .argument_count = 2,
        .launch = {.dimensions = 1, .global = {items}},
    };
}

/* In `bent`, neighbouring rows are not always neighbouring elements. The offset spoils the pattern of `half_id`. */
static void describe_transposition(struct kernel_case *test) {
    enum { WIDTH = 43, HEIGHT = 27, CELLS = WIDTH * HEIGHT };
    *test = (struct kernel_case){
        .name = "transpositions",
        .source =
            "kernel void transpositions(global uint *out, global uint *bent, global ulong *longs, global uint *in) {\n"
            "    uint x = get_global_id(0) - 3, y = get_global_id(1) - 5, half_id = get_global_id(0) / 2;\n"
            "    out[x * 27 + y] = in[y * 43 + x] + in[x * 27 + y] + in[half_id];\n"
            "    bent[x * 27 + (y + 5) % 27] = in[x * 27 + min(y, 13u)];\n"
            "    longs[x * 27 + y] += x << y;\n}\n",
        .options = "",
        .arguments = {{ARGUMENT_BUFFER, "out", type_named("uint"), CELLS},
                      {ARGUMENT_BUFFER, "bent", type_named("uint"), CELLS},
                      {ARGUMENT_BUFFER, "longs", type_named("ulong"), CELLS},
                      {ARGUMENT_BUFFER, "in", type_named("uint"), CELLS}},
        .argument_count = 4,
        .launch = {.dimensions = 2, .global = {WIDTH, HEIGHT}, .offset = {3, 5}},
    };
}

/* Against the guard page after it, the buffer starts one byte before an aligned word. */
static void describe_odd_counters(struct kernel_case *test) {
    *test = (struct kernel_case){
        .name = "counters_in_a_misaligned_buffer",
        .source = "kernel void counters_in_a_misaligned_buffer(global uchar *bytes) {\n"
                  "    atomic_add((global uint *)(bytes + 1) + get_global_id(0) % 8, 0x12345678);\n}\n",
        .options = "",
        .arguments = {{ARGUMENT_BUFFER, "bytes", type_named("uchar"), 1 + (8 * sizeof(uint32_t))}},
        .argument_count = 1,
        .launch = {.dimensions = 1, .global = {ITEMS}},
    };
}

static void check_builds(const struct kernel_case *test, const char *const *builds, int count) {
    (void)signal(SIGSEGV, SIG_DFL); /* If cmocka jumped out of a kernel, the next launch would hang. */
    struct memory expected;
    assert_true(reference_run(reference, test, &expected));
    for (int build = 0; build < count; build++) {
        cl_kernel kernel = runtime_build(&runtime, test, builds[build]);
        assert_non_null(kernel);
        if (!runtime_agrees(&runtime, kernel, &expected))
            fail_msg("with %s", builds[build]);
        clReleaseKernel(kernel);
    }
    memory_destroy(&expected);
}

static void pattern_agrees(void **state) {
    static const char *const builds[] = {"-hk-quick",
                                         "-g",
                                         "-hk-hot -hk-lanes=8",
                                         "-hk-hot -hk-lanes=4 -hk-rows=2",
                                         "-hk-hot -hk-lanes=2 -hk-rows=1",
                                         "-hk-hot -hk-lanes=1",
                                         "-hk-hot"};
    check_builds(*state, builds, COUNT(builds));
}

static void stream_agrees(void **state) {
    check_builds(*state, (const char *const[]){"-hk-hot -hk-lanes=16"}, 1);
}

static void transposition_agrees(void **state) {
    check_builds(*state,
                 (const char *const[]){"-hk-hot -hk-lanes=8 -hk-rows=16", "-hk-hot -hk-lanes=4 -hk-rows=4", "-hk-hot"},
                 3);
}

static void odd_counters_agree(void **state) {
    (void)signal(SIGSEGV, SIG_DFL);
    struct memory expected;
    struct memory actual;
    assert_true(reference_run(reference, *state, &expected));
    memory_create(&actual, *state, GUARD_AFTER);
    cl_kernel kernel = runtime_build(&runtime, *state, "-hk-hot");
    assert_non_null(kernel);
    assert_true(runtime_launch(&runtime, kernel, &actual) && memory_matches(&actual, &expected));
    clReleaseKernel(kernel);
    memory_destroy(&actual);
    memory_destroy(&expected);
}

int main(void) {
    if (!runtime_open(&runtime))
        return 1;
    struct CMUnitTest tests[COUNT(cases)];
    enum { STREAM = COUNT(patterns), TRANSPOSITION, ODD_COUNTERS };
    describe_stream(&cases[STREAM]);
    describe_transposition(&cases[TRANSPOSITION]);
    describe_odd_counters(&cases[ODD_COUNTERS]);
    for (int i = 0; i < COUNT(cases); i++) {
        if (i < COUNT(patterns))
            describe_pattern(&cases[i], &patterns[i]);
        tests[i] = (struct CMUnitTest){cases[i].name, pattern_agrees, .initial_state = &cases[i]};
    }
    tests[STREAM].test_func = stream_agrees;
    tests[TRANSPOSITION].test_func = transposition_agrees;
    tests[ODD_COUNTERS].test_func = odd_counters_agree;
    reference = reference_compile(cases, COUNT(cases));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    runtime_close(&runtime);
    dlclose(reference);
    for (int i = 0; i < COUNT(cases); i++)
        case_free(&cases[i]);
    return failures;
}
