/* The routine that counts bytes for kernels, against the plain loop. */
#include "device/count.h"

#include "core/util.h"
#include "scratch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LONG_BYTES = 300000, SHORT_BYTES = 400 };

/* Stretches of noise, of low bytes, and of a pattern that repeats, now and then with one byte out of place. */
static void fill(uint8_t *bytes, size_t length, unsigned *seed) {
    for (size_t at = 0; at < length;) {
        const size_t stretch = rand_r(seed) % 1000;
        const size_t period = rand_r(seed) % 2 ? 1 + (rand_r(seed) % 5) : INT32_MAX;
        const unsigned mask = rand_r(seed) % 2 ? 127 : 255;
        for (size_t done = 0; done < stretch && at < length; done++, at++)
            bytes[at] = done >= period ? bytes[at - period] : rand_r(seed) & mask;
        if (at)
            bytes[at - 1 - (rand_r(seed) % HK_MIN(at, 200))] ^= 0x80;
    }
}

/* The bytes are allocated alone, so that a sanitizer sees their ends. */
static void check(size_t length, unsigned channels, unsigned *seed) {
    uint8_t *bytes = malloc(HK_MAX(length, 1));
    fill(bytes, length, seed);
    uint64_t expected[KC_MAX_CHANNELS][KC_BYTE_VALUES] = {};
    uint64_t counts[KC_MAX_CHANNELS][KC_BYTE_VALUES];
    memset(counts, 0xa5, sizeof counts);
    for (size_t at = 0; at < length; at++)
        expected[at % channels][bytes[at]]++;
    dev_count_bytes(bytes, length, channels, counts);
    assert_memory_equal(counts, expected, channels * sizeof *counts);
    free(bytes);
}

TEST(every_length_and_kind_of_data_is_exact) {
    unsigned seed = 1;
    for (unsigned channels = 1; channels <= KC_MAX_CHANNELS; channels++) {
        for (size_t length = 0; length < SHORT_BYTES; length++)
            check(length, channels, &seed);
        check(LONG_BYTES + channels, channels, &seed);
    }
}

/* Memory that is only read is one page of zeros. */
TEST(counts_pass_32_bits) {
    const size_t length = (size_t)UINT32_MAX + 1000;
    uint8_t *bytes = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(bytes, MAP_FAILED);
    madvise(bytes, length, MADV_HUGEPAGE);
    bytes[length - 1] = 7;
    uint64_t counts[1][KC_BYTE_VALUES];
    dev_count_bytes(bytes, length, 1, counts);
    assert_int_equal(counts[0][0], length - 1);
    assert_int_equal(counts[0][7], 1);
    munmap(bytes, length);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_and_kind_of_data_is_exact),
        cmocka_unit_test(counts_pass_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
