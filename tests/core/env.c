#include "core/env.h"
#include "core/log.h"
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct hk_env read_with(const char *name, const char *value) {
    clearenv();
    setenv(name, value, 1);
    return hk_env_read();
}

TEST(good_values_are_read) {
    assert_int_equal(read_with("HK_THREADS", "1024").threads, 1024);
    assert_false(read_with("HK_PIN", "0").pin);
    assert_false(read_with("HK_CACHE", "0").cache);
    assert_true(read_with("HK_AS_GPU", "1").as_gpu);
    assert_int_equal(read_with("HK_CPU", "sse2").cpu, HK_CPU_SSE2);
    assert_int_equal(read_with("HK_CACHE_SIZE", "500").cache_size, 500);
    assert_int_equal(read_with("HK_CACHE_SIZE", "3k").cache_size, 3 << 10);
    assert_int_equal(read_with("HK_CACHE_SIZE", "5G").cache_size, UINT64_C(5) << 30);
    assert_int_equal(read_with("HK_DEBUG", "api, ir,").debug, (1 << HK_DEBUG_API) | (1 << HK_DEBUG_IR));
}

TEST(bad_values_leave_the_defaults) {
    static const char *const counts[] = {"", "0", "-1", "1025", "2x", "1.5", "99999999999999999999999"};
    for (size_t i = 0; i < HK_COUNT(counts); i++)
        assert_int_equal(read_with("HK_THREADS", counts[i]).threads, 0);
    static const char *const sizes[] = {"G", "-1", "1T", "1GG", "99999999999999999G"};
    for (size_t i = 0; i < HK_COUNT(sizes); i++)
        assert_int_equal(read_with("HK_CACHE_SIZE", sizes[i]).cache_size, 1 << 30);
    assert_true(read_with("HK_PIN", "no").pin);
    assert_int_equal(read_with("HK_CPU", "avx").cpu, HK_CPU_AVX512);
    assert_int_equal(read_with("HK_DEBUG", "api,i").debug, 0);
}

static void expect_documented(const char *manual, const char *help) {
    unsigned names = 0;
    for (const char *line = help; (line = strstr(line, "\n  ")); line++) {
        const char *name = line + 1 + strspn(line + 1, " ");
        if (name - line > 5)
            continue; /* The second line of an entry. */
        char cell[64];
        snprintf(cell, sizeof cell, "| `%.*s` |", (int)strcspn(name, " "), name);
        if (!strstr(manual, cell))
            fail_msg("the manual has no row %s", cell);
        names++;
    }
    assert_true(names > 10);
}

TEST(messages_help_and_the_manual_agree) {
    static char text[8192];
    static char manual[8192];
    clearenv();
    setenv("HK_DEBUG", "help,cache", 1);
    setenv("HK_CPU", "pentium", 1);
    FILE *const real_stderr = stderr;
    stderr = fmemopen(text, sizeof text - 1, "w");
    hk_debug(HK_DEBUG_CACHE, "%d hits", 3);
    hk_debug(HK_DEBUG_API, "hidden");
    fclose(stderr);
    stderr = real_stderr;
    assert_non_null(strstr(text, "hetkit: ignoring HK_CPU=pentium: expected sse2, avx2 or avx512\n"));
    assert_non_null(strstr(text, "hetkit: cache: 3 hits\n"));
    assert_null(strstr(text, "hidden"));

    const int file = open("../../docs/environment.md", O_RDONLY);
    assert_true(file >= 0 && read(file, manual, sizeof manual - 1) > 0);
    close(file);
    expect_documented(manual, text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_values_are_read),
        cmocka_unit_test(bad_values_leave_the_defaults),
        cmocka_unit_test(messages_help_and_the_manual_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
