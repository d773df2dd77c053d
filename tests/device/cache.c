/* The disk cache, and the container that it shares with program binaries. Run with HK_CACHE_SIZE=1M. */
#include "device/cache.h"

#include "core/env.h"
#include "device/bundle.h"
#include "scratch.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENTRY_BYTES = 7000 };

static struct dev_hash key_of(unsigned number) {
    return dev_hash_bytes(&number, sizeof number);
}

static void write_entry(unsigned number, size_t size) {
    char *bytes = malloc(size);
    memset(bytes, (int)number, size);
    dev_cache_write(key_of(number), &(struct dev_cache_entry){.sections = {{"abc", 3}, {NULL, 0}, {bytes, size}}});
    free(bytes);
}

/* A hit must hold what write_entry() wrote. */
static bool hits(unsigned number) {
    struct dev_cache_entry entry;
    if (!dev_cache_read(key_of(number), &entry))
        return false;
    assert_memory_equal(entry.sections[0].data, "abc", 3);
    assert_int_equal(entry.sections[1].size, 0);
    assert_int_equal(entry.sections[2].size, ENTRY_BYTES);
    for (size_t i = 0; i < ENTRY_BYTES; i++)
        assert_int_equal(((unsigned char *)entry.sections[2].data)[i], number & 0xff);
    free(entry.memory);
    return true;
}

TEST(every_flipped_bit_and_truncation_of_a_bundle_is_refused) {
    const struct dev_bundle_format format = {"TEST", 7, 2};
    const struct kc_blob sections[] = {{"hello", 5}, {"0123456789abcdef", 16}};
    unsigned char bytes[128] = {0};
    size_t size = dev_bundle_size(&format, sections);
    dev_bundle_pack(&format, sections, bytes);

    struct kc_blob found[2];
    for (size_t bit = 0; bit < size * 8; bit++) {
        bytes[bit / 8] ^= 1U << (bit % 8);
        assert_non_null(dev_bundle_unpack(&format, (struct kc_blob){bytes, size}, found));
        bytes[bit / 8] ^= 1U << (bit % 8);
    }
    for (size_t length = 0; length < sizeof bytes; length++)
        assert_int_equal(!dev_bundle_unpack(&format, (struct kc_blob){bytes, length}, found), length == size);
    assert_int_equal(found[1].size, 16);
    assert_memory_equal(found[1].data, sections[1].data, 16);
}

TEST(an_entry_is_found_under_its_key_alone) {
    assert_false(hits(1));
    write_entry(1, ENTRY_BYTES);
    assert_true(hits(1));
    assert_false(hits(2));
}

static void halve(const char *path, size_t size) {
    assert_int_equal(truncate(path, (off_t)size / 2), 0);
}

static void replace_with_fifo(const char *path, size_t size) {
    (void)size;
    assert_int_equal(unlink(path), 0);
    assert_int_equal(mkfifo(path, S_IRWXU), 0);
}

TEST(a_damaged_entry_is_a_miss_until_it_is_rewritten) {
    void (*const damages[])(const char *, size_t) = {scratch_flip_last_byte, halve, replace_with_fifo};
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        write_entry(1, ENTRY_BYTES);
        assert_true(hits(1));
        scratch_visit_cache(damages[i]);
        assert_false(hits(1));
    }
}

static void swap_with_previous(const char *path, size_t size) {
    (void)size;
    static char previous[PATH_MAX];
    if (previous[0])
        assert_false(rename(path, "held") || rename(previous, path) || rename("held", previous));
    snprintf(previous, sizeof previous, "%s", path);
}

TEST(an_entry_under_another_name_is_a_miss) {
    write_entry(1, ENTRY_BYTES);
    write_entry(2, ENTRY_BYTES);
    scratch_visit_cache(swap_with_previous);
    assert_false(hits(1));
    assert_false(hits(2));
}

TEST(the_cache_keeps_to_its_bound_and_keeps_the_newest) {
    write_entry(0, hk_env()->cache_size);
    assert_int_equal(scratch_visit_cache(NULL), 0);

    assert_false(mkdir("hetkit", S_IRWXU) || mkdir("hetkit/0", S_IRWXU));
    scratch_write("hetkit/0/notes.txt", "", 0);
    for (unsigned number = 0; number < 600; number++) {
        write_entry(number, ENTRY_BYTES);
        assert_true(hits(number));
    }
    assert_in_range(scratch_visit_cache(NULL), hk_env()->cache_size / 2, hk_env()->cache_size);
    assert_false(hits(0));
    assert_int_equal(access("hetkit/0/notes.txt", F_OK), 0);
}

TEST(a_cache_that_cannot_be_written_only_misses) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    write_entry(1, ENTRY_BYTES);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(scratch_visit_cache(NULL), 0);

    scratch_write("hetkit", "", 0);
    write_entry(1, ENTRY_BYTES);
    assert_false(hits(1));
}

TEST(writers_that_are_killed_never_spoil_an_entry) {
    enum { WRITERS = 8, KEYS = 4 };
    for (unsigned number = 0; number < KEYS; number++)
        write_entry(number, ENTRY_BYTES);
    pid_t writers[WRITERS];
    for (unsigned i = 0; i < WRITERS; i++) {
        writers[i] = fork();
        for (unsigned round = 0; !writers[i]; round++) {
            write_entry(round % KEYS, ENTRY_BYTES);
            if (round == 1000)
                _exit(0);
        }
        assert_true(writers[i] > 0);
    }
    unsigned hit_count = 0;
    for (unsigned i = 0; i < WRITERS; i++) {
        for (unsigned round = 0; round < 20; round++)
            hit_count += hits(round % KEYS);
        kill(writers[i], SIGKILL);
        waitpid(writers[i], NULL, 0);
    }
    assert_true(hit_count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flipped_bit_and_truncation_of_a_bundle_is_refused),
        IN_SCRATCH(an_entry_is_found_under_its_key_alone),
        IN_SCRATCH(a_damaged_entry_is_a_miss_until_it_is_rewritten),
        IN_SCRATCH(an_entry_under_another_name_is_a_miss),
        IN_SCRATCH(the_cache_keeps_to_its_bound_and_keeps_the_newest),
        IN_SCRATCH(a_cache_that_cannot_be_written_only_misses),
        IN_SCRATCH(writers_that_are_killed_never_spoil_an_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
