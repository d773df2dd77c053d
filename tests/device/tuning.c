/* The -hk-* build options. */
#include "device/tuning.h"

#include "scratch.h"

#include <stdlib.h>
#include <string.h>

TEST(they_are_taken_out_and_the_rest_is_untouched) {
    struct dev_tuning tuning = {0};
    char *rest;
    char *log = NULL;
    const char *options = "-DA=1\t-hk-hot  -D\"B=x  -hk-quick\" -hk-lanes=16 -Ia\\ -hk-b -hk-rows=2";
    assert_int_equal(dev_tuning_extract(options, &tuning, &rest, &log), DEV_OK);
    assert_string_equal(rest, "-DA=1  -D\"B=x  -hk-quick\" -Ia\\ -hk-b");
    assert_int_equal(tuning.tier, DEV_TIER_HOT);
    assert_int_equal(tuning.lanes, 16);
    assert_int_equal(tuning.rows, 2);
    free(rest);
}

TEST(a_bad_one_is_named) {
    static const char *const options[] = {"-hk-warm",      "-hk-hotter",  "-hk-lanes=",  "-hk-lanes=3",
                                          "-hk-lanes=128", "-hk-rows=2x", "-hk-rows=-1", NULL};
    for (const char *const *option = options; *option; option++) {
        char *rest;
        char *log = NULL;
        assert_int_equal(dev_tuning_extract(*option, &(struct dev_tuning){0}, &rest, &log), DEV_BAD_OPTIONS);
        assert_non_null(strstr(log, *option));
        free(rest);
        free(log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_taken_out_and_the_rest_is_untouched),
        cmocka_unit_test(a_bad_one_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
