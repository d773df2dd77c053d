/* The code loader. The argument is loader_sample.c's object file. */
#include "device/loader.h"

#include "device/file.h"
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct kc_blob sample;

static struct dev_object *load(struct kc_blob elf) {
    struct dev_object *object = NULL;
    char *reason = NULL;
    enum dev_status status = dev_object_load(elf, NULL, &object, &reason);
    assert_int_equal(status == DEV_OK, object != NULL);
    assert_int_equal(status == DEV_OK, reason == NULL);
    free(reason);
    return object;
}

TEST(code_reaches_data_constants_and_imports) {
    struct dev_object *first = load(sample);
    struct dev_object *second = load(sample);
    int (*step)(int, float) = dev_object_find(first, "step");
    assert_int_equal(step(4, 100.5F), 41 + 11 + 100);
    assert_int_equal(*(int *)dev_object_find(first, "counter"), 41);
    assert_int_equal(*(int *)dev_object_find(second, "counter"), 40);
    assert_int_equal((uintptr_t)dev_object_find(first, "zeros") % 16384, 0);
    assert_null(dev_object_find(first, "primes"));
    dev_object_destroy(first);
    dev_object_destroy(second);
}

static void assert_protection(const void *address, const char *wanted) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    const char *found = "none";
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        if (start <= (uintptr_t)address && (uintptr_t)address < strtoul(rest + 1, &rest, 16)) {
            found = rest + 1;
            break;
        }
    }
    if (maps)
        fclose(maps);
    assert_memory_equal(found, wanted, 3);
}

TEST(no_page_is_both_writable_and_executable) {
    struct dev_object *object = load(sample);
    assert_protection(dev_object_find(object, "step"), "r-x");
    assert_protection(dev_object_find(object, "counter"), "rw-");
    dev_object_destroy(object);
}

TEST(an_unknown_import_is_named) {
    char *name = memmem(sample.data, sample.size, "floorf", 6);
    name[0] = 'g';
    struct dev_object *object;
    char *reason = NULL;
    assert_int_equal(dev_object_load(sample, NULL, &object, &reason), DEV_BAD_BINARY);
    assert_non_null(strstr(reason, "'gloorf'"));
    free(reason);
    name[0] = 'f';
}

TEST(a_file_that_is_cut_short_is_refused) {
    for (size_t size = 1; size < sample.size; size += 7) {
        struct kc_blob part = {malloc(size), size};
        memcpy(part.data, sample.data, size);
        assert_null(load(part));
        free(part.data);
    }
}

int main(int argc, char **argv) {
    if (argc != 2 || dev_file_read(argv[1], SIZE_MAX, &sample))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_reaches_data_constants_and_imports),
        cmocka_unit_test(no_page_is_both_writable_and_executable),
        cmocka_unit_test(an_unknown_import_is_named),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
