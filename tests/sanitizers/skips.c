/* The cases that cannot run under a sanitizer. The linker puts this between each test program and cmocka. */
#include "core/util.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *reason;
} skips[] = {
    {"llvm_is_neither_exported_nor_shared", "the sanitizer brings the shared libstdc++"},
    {"too_little_stack_is_an_error_and_enough_fits_any_kernel", "instrumented frames are larger"},
    {"workers_inherit_nothing_and_the_caller_keeps_everything", "the sanitizer sets a new thread's signal mask"},
#ifdef __SANITIZE_ADDRESS__
    {"a_fatal_error_in_llvm_fails_only_its_job", "LLVM cannot be unwound, so its objects leak"},
    {"exhaustion_in_llvm_fails_only_its_job", "LLVM cannot be unwound, so its objects leak"},
#endif
};

TEST(skip_with_reason) {
    print_message("%s\n", (const char *)*state);
    skip();
}

static struct CMUnitTest kept_or_skipped(struct CMUnitTest test) {
    for (size_t i = 0; i < HK_COUNT(skips); i++)
        if (strcmp(test.name, skips[i].name) == 0)
            return (struct CMUnitTest){test.name, skip_with_reason, .initial_state = (void *)skips[i].reason};
    return test;
}

// NOLINTNEXTLINE(misc-use-internal-linkage)
typeof(_cmocka_run_group_tests) __real__cmocka_run_group_tests, __wrap__cmocka_run_group_tests;

int __wrap__cmocka_run_group_tests(const char *group, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction setup, CMFixtureFunction teardown) {
    struct CMUnitTest *chosen = calloc(count, sizeof *chosen);
    if (!chosen)
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++)
        chosen[i] = kept_or_skipped(tests[i]);
    const int failures = __real__cmocka_run_group_tests(group, chosen, count, setup, teardown);
    free(chosen);
    return failures;
}
