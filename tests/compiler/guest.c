/* The compiler neither disturbs the process that calls it nor depends on its state. */
#include "compiler/cpu.h"
#include "core/util.h"
#include "module.h"

#include <dlfcn.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static const char program[] = "float deep(float x) { return ((((((((((((((((((((((((x + 0.1f)))))))))))))))))))))))); }"
                              "kernel void k(global float *p, int n) {"
                              "    for (int i = 0; i < n; i++) p[get_global_id(0)] += deep(p[i]) * __builtin_sin(0.3);"
                              "    event_t unused = 0;"
                              "}";

/* 0 after any failure; this runs on threads that cmocka does not know. */
static uint64_t hash_of_object(uint64_t cpu_features, uint32_t flags) {
    struct result built = build(program, NULL);
    struct kc_codegen request = {
        built.out.ir, "k", {.flags = flags, .extent_hint = {KC_MAX_LANES, 1, 1}}, cpu_features};
    struct result code;
    code.status = compiler()->codegen(&request, &code.out);
    uint64_t hash = code.status == KC_OK ? XXH3_64bits(code.out.object.data, code.out.object.size) : 0;
    discard(built);
    discard(code);
    return hash;
}

TEST(no_signal_handler_is_installed) {
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    assert_int_not_equal(hash_of_object(0, 0), 0);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        assert_ptr_equal(after.sa_handler, before[number].sa_handler);
    }
}

TEST(llvm_is_neither_exported_nor_shared) {
    void *module = dlopen(MODULE_PATH, RTLD_NOW);
    assert_non_null(dlsym(module, KC_MODULE_SYMBOL));
    assert_null(dlsym(module, "LLVMContextCreate"));
    assert_null(dlsym(module, "_ZSt17__throw_bad_allocv"));
}

TEST(floating_point_state_is_kept_and_ignored) {
    uint64_t want = hash_of_object(0, 0);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_OVERFLOW);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    uint64_t got = hash_of_object(0, 0);
    assert_int_equal(fedisableexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), flags);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_int_equal(got, want);
}

static void *build_twice(void *hashes) {
    for (unsigned hot = 0; hot < 2; hot++)
        ((uint64_t *)hashes)[hot] = hash_of_object(0, hot ? KC_HOT : 0);
    return NULL;
}

TEST(threads_with_small_stacks_get_the_same_code) {
    enum { THREADS = 8 };
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, 32 << 10), 0);
    pthread_t threads[THREADS];
    uint64_t got[THREADS][2];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], &small, build_twice, got[i]), 0);
    uint64_t want[2];
    build_twice(want);
    assert_true(want[0] && want[1]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_memory_equal(got[i], want, sizeof want);
    }
    pthread_attr_destroy(&small);
}

TEST(code_is_made_for_cpus_that_this_is_not) {
    const uint64_t avx = KC_CPU_SSE4 | KC_CPU_AVX;
    const uint64_t avx2 = avx | KC_CPU_F16C | KC_CPU_FMA | KC_CPU_BMI | KC_CPU_AVX2;
    const uint64_t levels[] = {0, avx, avx2,
                               avx2 | KC_CPU_AVX512 | KC_CPU_AVX512_VBMI | KC_CPU_AVX512_VNNI | KC_CPU_AVX512_POPCOUNT};
    uint64_t previous = 0;
    for (size_t i = 0; i < HK_COUNT(levels); i++) {
        uint64_t hash = hash_of_object(levels[i], KC_HOT);
        assert_true(hash && hash != previous);
        previous = hash;
    }
}

static size_t bytes_in_use_after(int rounds) {
    for (int i = 0; i < rounds; i++) {
        assert_int_not_equal(hash_of_object(0, i % 2 ? KC_HOT : 0), 0);
        expect_refusal("kernel void k(void) { syntax }", NULL, KC_BAD_PROGRAM, "syntax");
        expect_refusal("kernel void k(void) { k(); }", NULL, KC_BAD_PROGRAM, "recursive");
    }
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(builds_leave_no_memory_behind) {
    size_t settled = bytes_in_use_after(4);
    assert_in_range(bytes_in_use_after(20), 0, settled + 256); /* The allocator may round a block up. */
}

/* LLVM's own response is to end the process. */
TEST(a_fatal_error_in_llvm_fails_only_its_job) {
    static char bitcode[1 << 14];
    FILE *file = fopen(UNSELECTABLE_PATH, "re");
    const size_t size = file ? fread(bitcode, 1, sizeof bitcode, file) : 0;
    assert_true(file && fclose(file) == 0);
    const struct kc_codegen request = {.ir = {bitcode, size}, .kernel = "k", .variant.extent_hint = {1, 1, 1}};
    struct result code;
    code.status = compiler()->codegen(&request, &code.out);
    expect_status(code, KC_BAD_PROGRAM);
    expect_in_log(code, "Cannot select");
    discard(code);
    assert_int_not_equal(hash_of_object(0, 0), 0);
}

/* Linked in place of the C library's. */
void *__libc_malloc(size_t size);

/* Most calls come from a few places, so a sample of all calls would miss the rare ones. */
enum { MAX_SITES = 256 };
static thread_local volatile struct site {
    const void *address;
    long calls, usual_calls, doomed_call;
} sites[MAX_SITES];

[[gnu::visibility("default")]] void *malloc(size_t size) {
    volatile struct site *site = sites;
    while (site < &sites[MAX_SITES - 1] && site->address && site->address != __builtin_return_address(0))
        site++;
    site->address = __builtin_return_address(0);
    return ++site->calls == site->doomed_call ? NULL : __libc_malloc(size);
}

TEST(exhaustion_in_llvm_fails_only_its_job) {
    enum { SAMPLES = 8 };
    for (int i = 0; i < MAX_SITES; i++)
        sites[i].calls = 0;
    const uint64_t want = hash_of_object(0, 0);
    for (int i = 0; i < MAX_SITES; i++)
        sites[i].usual_calls = sites[i].calls;
    int failures = 0;
    for (volatile struct site *site = sites; site < &sites[MAX_SITES]; site++) {
        for (long sample = 0; sample < SAMPLES && sample < site->usual_calls; sample++) {
            site->doomed_call = site->calls + 1 + ((site->usual_calls - 1) * sample / (SAMPLES - 1));
            const uint64_t got = hash_of_object(0, 0);
            site->doomed_call = 0;
            assert_true(got == 0 || got == want);
            failures += got == 0;
        }
    }
    assert_true(failures >= SAMPLES);
    assert_int_equal(hash_of_object(0, 0), want);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_signal_handler_is_installed),
        cmocka_unit_test(llvm_is_neither_exported_nor_shared),
        cmocka_unit_test(floating_point_state_is_kept_and_ignored),
        cmocka_unit_test(threads_with_small_stacks_get_the_same_code),
        cmocka_unit_test(code_is_made_for_cpus_that_this_is_not),
        cmocka_unit_test(builds_leave_no_memory_behind),
        cmocka_unit_test(a_fatal_error_in_llvm_fails_only_its_job),
        cmocka_unit_test(exhaustion_in_llvm_fails_only_its_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
