/* .npy files. What is read, saved and read again must be the same. */
#include "datafile.h"
#include "fuzz.h"

#include <string.h>

static struct sim_token place_file(const char *name, const void *data, size_t size) {
    const char *path = fuzz_file(name, data, size);
    return (struct sim_token){path, strlen(path), {.path = path}};
}

static char *read_data(struct sim_token name, const struct sim_array *array) {
    size_t size = array->type->size;
    for (unsigned i = 0; i < array->shape.axes; i++)
        size *= array->shape.length[i];
    char *data = malloc(size);
    FUZZ_REQUIRE(size == array->size && sim_data_read(name, array->type, size, data));
    return data;
}

static void require_round_trip(const struct sim_array *array, const char *data) {
    const struct sim_token name = place_file("saved.npy", "", 0);
    struct sim_array saved;
    FUZZ_REQUIRE(sim_data_save(name, array, data) && sim_data_describe(name, &saved));
    FUZZ_REQUIRE(saved.type == array->type && saved.size == array->size && saved.shape.axes == array->shape.axes);
    char *again = read_data(name, &saved);
    FUZZ_REQUIRE(memcmp(again, data, array->size) == 0);
    free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct sim_token name = place_file("input.npy", data, size);
    struct sim_array array;
    if (sim_data_describe(name, &array)) {
        char *elements = read_data(name, &array);
        require_round_trip(&array, elements);
        free(elements);
    }
    return 0;
}
