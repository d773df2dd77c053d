/* The host's half of printf. */
#include "device/printf.h"

#include "scratch.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct argument {
    struct kc_printf_arg header;
    const void *data;
};

#define VALUES(kind, type, ...)                                                                    \
    (struct argument) {                                                                            \
        {kind, sizeof(type), sizeof((type const[]){__VA_ARGS__}) / sizeof(type)}, (type const[]) { \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define INTEGERS(type, ...) VALUES(KC_PRINTF_INTEGER, type, __VA_ARGS__)
#define FLOATS(type, ...) VALUES(KC_PRINTF_FLOAT, type, __VA_ARGS__)
#define POINTER(address) VALUES(KC_PRINTF_POINTER, char *, address)

#define assert_prints(wanted, format, ...) check(wanted, format, (struct argument[]){__VA_ARGS__, {{0}, NULL}})

static void check(const char *wanted, const char *format, const struct argument *arguments) {
    struct kc_printf_record record = {.size = sizeof record, .format = format};
    for (; arguments[record.arg_count].data; record.arg_count++)
        record.size += kc_printf_arg_size(arguments[record.arg_count].header);

    struct dev_printf_stream stream;
    assert_true(dev_printf_open(&stream));
    char *next = mempcpy(dev_printf_reserve(&stream, record.size), &record, sizeof record);
    for (const struct argument *argument = arguments; argument->data; argument++) {
        struct kc_printf_arg header = argument->header;
        memcpy(mempcpy(next, &header, sizeof header), argument->data, header.element_count * header.element_bytes);
        next += kc_printf_arg_size(header);
    }
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    dev_printf_close(&stream, out);
    fclose(out);
    assert_string_equal(text, wanted);
}

TEST(scalars_print_as_in_c) {
    assert_prints("[  -12|ff  |+007]", "[%5d|%-4x|%+.3i]", INTEGERS(int, -12), INTEGERS(int, 255), INTEGERS(int, 7));
    assert_prints("-1 255 4294967295", "%hhd %hhu %u", INTEGERS(int, 255), INTEGERS(int, -1), INTEGERS(int, -1));
    assert_prints("-9000000000", "%ld", INTEGERS(int64_t, -9000000000));
    assert_prints("1.50 2.5e-01 0x1p+1", "%.2f %.1e %a", FLOATS(float, 1.5F), FLOATS(double, 0.25), FLOATS(double, 2));
    assert_prints("-inf nan", "%f %g", FLOATS(float, -INFINITY), FLOATS(float, -NAN));
    assert_prints("x ab 100%", "%c %.2s 100%%", INTEGERS(int, 'x'), POINTER("abc"));
    assert_prints("%1", "%%%d", INTEGERS(int, 1));
}

TEST(vectors_print_element_by_element) {
    assert_prints("0xfa,0xfb,0xfc", "%#v3hhx", INTEGERS(uint8_t, 0xfa, 0xfb, 0xfc));
    assert_prints("-1,2 3", "%v2hd %d", INTEGERS(int16_t, -1, 2), INTEGERS(int, 3));
    assert_prints(" 1.0, 2.5", "%4.1v2hlf", FLOATS(float, 1, 2.5F));
    assert_prints("1,-0.5", "%v2hg", FLOATS(uint16_t, 0x3c00, 0xb800));
    assert_prints("18446744073709551615,0", "%v2lu", INTEGERS(uint64_t, UINT64_MAX, 0));
}

TEST(a_format_that_does_not_fit_does_no_harm) {
    assert_prints("1 %d %", "%d %d %", INTEGERS(int, 1));
    assert_prints("%n %*d 5", "%n %*d %d", INTEGERS(int, 5));
    assert_prints("(null) (null)", "%s %s", INTEGERS(int, 5), POINTER(NULL));
    assert_prints("%0000000000000000000000000000000001d", "%0000000000000000000000000000000001d", INTEGERS(int, 5));
}

TEST(the_rounding_mode_changes_nothing_and_is_kept) {
    fesetround(FE_UPWARD);
    assert_prints("0.1", "%.1f", FLOATS(double, 0.125));
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
}

TEST(a_full_stream_refuses_more) {
    struct dev_printf_stream stream;
    assert_true(dev_printf_open(&stream));
    size_t taken = 0;
    for (struct kc_printf_record *record; (record = dev_printf_reserve(&stream, DEV_PRINTF_BYTES)); taken++)
        *record = (struct kc_printf_record){.size = DEV_PRINTF_BYTES, .format = "."};
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    dev_printf_close(&stream, out);
    fclose(out);
    assert_true(taken >= 1);
    assert_int_equal(strlen(text), taken);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_print_as_in_c),
        cmocka_unit_test(vectors_print_element_by_element),
        cmocka_unit_test(a_format_that_does_not_fit_does_no_harm),
        cmocka_unit_test(the_rounding_mode_changes_nothing_and_is_kept),
        cmocka_unit_test(a_full_stream_refuses_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
