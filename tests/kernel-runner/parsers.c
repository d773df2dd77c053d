/* The quick number conversions against the C library's, and the .npy reader on damaged headers. */
#include "../core/support.h"
#include "decimal.h"
#include "npy.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 100000 };

static void assert_prints_as_g(double value) {
    char wanted[SIM_MAX_VALUE_TEXT];
    char got[SIM_MAX_VALUE_TEXT];
    snprintf(wanted, sizeof wanted, "%g", value);
    *sim_print_real(got, value) = '\0';
    assert_string_equal(got, wanted);
}

TEST(reals_print_as_printf_does) {
    static const double edges[] = {0, 1, 0.9999995, 1.000005, 9.999995, 1.5, INFINITY, NAN};
    for (size_t i = 0; i < HK_COUNT(edges); i++) {
        for (int exponent = -30; exponent <= 30; exponent++) {
            const double value = edges[i] * pow(10, exponent);
            assert_prints_as_g(-value);
            assert_prints_as_g(nextafter(value, 0));
            assert_prints_as_g(nextafter(value, INFINITY));
        }
    }
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        assert_prints_as_g(ldexp(random_below(&seed, 1 << 24), (int)random_below(&seed, 160) - 90));
        assert_prints_as_g(random_below(&seed, 20000000) * pow(10, (int)random_below(&seed, 30) - 20));
    }
}

static bool scans_as_libc_does(const char *text) {
    double value;
    if (!sim_scan_plain_real(text, strlen(text), &value))
        return false;
    assert_memory_equal(&value, &(double){strtod(text, NULL)}, sizeof value);
    assert_true((float)value == strtof(text, NULL));
    return true;
}

TEST(reals_near_the_middle_of_two_floats_scan_as_strtof_does) {
    static const char *const others[] = {"", "-", ".", "-.", "1.2.3", "1e5", "--1", "9007199254740993"};
    for (size_t i = 0; i < HK_COUNT(others); i++)
        assert_false(scans_as_libc_does(others[i]));
    uint64_t seed = 2;
    unsigned scanned = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double middle = ldexp((1 << 23) + random_below(&seed, 1 << 23) + 0.5, -(int)random_below(&seed, 30));
        char text[64];
        snprintf(text, sizeof text, "%.*f", (int)random_below(&seed, 18), round % 2 ? middle : -middle);
        scanned += scans_as_libc_does(text);
    }
    assert_true(scanned > ROUNDS / 2);
}

TEST(a_damaged_npy_header_is_refused_or_adds_up) {
    char original[128 + 1] = ""; /* The header is padded to 128 bytes. */
    FILE *file = fmemopen(original, sizeof original, "w");
    sim_npy_write_header(file, sim_type_of(SIM_FLOATING, 4), &(struct sim_shape){3, {2, 30, 400}});
    const size_t length = sizeof original - 1;
    assert_int_equal(ftell(file), length);
    fclose(file);
    uint64_t seed = 3;
    unsigned accepted = 0;
    for (int round = 0; round < ROUNDS / 5; round++) {
        static const char pieces[] = "\0\3\xff'(), 09cbTL>";
        char damaged[sizeof original];
        memcpy(damaged, original, sizeof damaged);
        for (unsigned changes = 1 + random_below(&seed, 3); changes--;)
            damaged[random_below(&seed, length)] = pieces[random_below(&seed, sizeof pieces)];
        file = fmemopen(damaged, length - (round % 8 == 0 ? random_below(&seed, length) : 0), "r");
        struct sim_array array;
        if (!sim_npy_read_header(file, &array)) {
            size_t size = array.type->size;
            for (unsigned i = 0; i < array.shape.axes; i++)
                size *= array.shape.length[i];
            assert_int_equal(array.size, size);
            accepted++;
        }
        fclose(file);
    }
    assert_in_range(accepted, 1, ROUNDS / 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_print_as_printf_does),
        cmocka_unit_test(reals_near_the_middle_of_two_floats_scan_as_strtof_does),
        cmocka_unit_test(a_damaged_npy_header_is_refused_or_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
