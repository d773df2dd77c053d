/* The ELF objects in cache entries. They are loaded, but never run. */
#include "device/loader.h"

#include "fuzz.h"

/* The name is from seeds/program.cl. Reading faults if the variable is not all in memory. */
static void read_variable(const struct dev_object *object) {
    size_t size = 0;
    const char *variable = dev_object_find_variable(object, "total", &size);
    if (variable && size)
        fprintf(fuzz_sink(), "%d %d", variable[0], variable[size - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct dev_object *object = NULL;
    char *reason = NULL;
    const enum dev_status status = dev_object_load((struct kc_blob){(void *)data, size}, NULL, &object, &reason);
    FUZZ_REQUIRE(status ? reason && !object : object && !reason);
    if (object)
        read_variable(object);
    dev_object_destroy(object);
    free(reason);
    return 0;
}
