/* Skips the cases that meson.build lists. The linker puts this between each test program and cmocka. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

TEST(skip_with_reason) {
    print_message("%s\n", (const char *)*state);
    skip();
}

static struct CMUnitTest kept_or_skipped(struct CMUnitTest test) {
    char variable[256];
    (void)snprintf(variable, sizeof variable, "SKIP_%s", test.name);
    char *reason = getenv(variable);
    return reason ? (struct CMUnitTest){test.name, skip_with_reason, .initial_state = reason} : test;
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
