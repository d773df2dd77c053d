#include "datafile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_npy(struct sim_token name) {
    static const char suffix[] = ".npy";
    return name.length >= strlen(suffix) &&
           strncasecmp(name.text + name.length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static bool refuse(struct sim_token name, const char *verb, const char *cause) {
    return SIM_FAIL(name.place, "cannot %s '%.*s': %s", verb, (int)name.length, name.text, cause);
}

/* Returns NULL, or what is wrong. */
static const char *open_at_data(const char *path, bool has_header, FILE **file, struct sim_array *array) {
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (!(*file = fopen(path, "rbe")))
        return strerror(errno);
    *array = (struct sim_array){.size = status.st_size};
    const char *fault = has_header ? sim_npy_read_header(*file, array) : NULL;
    if (fault)
        return fault;
    if (array->size != (size_t)(status.st_size - ftello(*file)))
        return "its length is not what its header says";
    return array->size ? NULL : "it holds no data";
}

static FILE *open_data(struct sim_token name, struct sim_array *array) {
    char *text = sim_token_text(name);
    char *path = sim_find_file(text, name.place);
    FILE *file = NULL;
    const char *fault = path ? open_at_data(path, is_npy(name), &file, array) : NULL;
    free(path);
    free(text);
    if (!fault)
        return file;
    if (file)
        fclose(file);
    refuse(name, "read", fault);
    return NULL;
}

bool sim_data_describe(struct sim_token name, struct sim_array *array) {
    FILE *file = open_data(name, array);
    if (file)
        fclose(file);
    return file != NULL;
}

static bool check_fit(struct sim_token name, const struct sim_array *array, const struct sim_type *type, size_t size) {
    if (array->type && array->type != type)
        return SIM_FAIL(name.place,
                        "'%.*s' holds %s, but the argument's elements are %s; convert it with astype(), or give the "
                        "argument the type word %s to pass the bytes as they are",
                        SIM_QUOTE(name), array->type->name, type->name, array->type->name);
    return array->size == size || SIM_FAIL(name.place, "'%.*s' holds %zu bytes of data, but the argument has %zu",
                                           SIM_QUOTE(name), array->size, size);
}

static void swap_bytes(const struct sim_type *type, size_t size, char *data) {
    for (char *element = data; element < data + size; element += type->size)
        sim_store_integer(type, __builtin_bswap64(sim_load_bits(type, element)) >> (64 - (8 * type->size)), element);
}

bool sim_data_read(struct sim_token name, const struct sim_type *type, size_t size, char *data) {
    struct sim_array array;
    FILE *file = open_data(name, &array);
    if (!file)
        return false;
    const bool is_read =
        check_fit(name, &array, type, size) &&
        (fread(data, size, 1, file) == 1 || refuse(name, "read", ferror(file) ? strerror(errno) : "it became shorter"));
    fclose(file);
    if (is_read && array.big_endian)
        swap_bytes(type, size, data);
    return is_read;
}

bool sim_data_save(struct sim_token name, const struct sim_array *array, const void *data) {
    char *path = sim_token_text(name);
    FILE *file = fopen(path, "wbe");
    free(path);
    if (!file)
        return refuse(name, "write", strerror(errno));
    if (is_npy(name))
        sim_npy_write_header(file, array->type, &array->shape);
    const bool written = fwrite(data, array->size, 1, file) == 1;
    return (fclose(file) == 0 && written) || refuse(name, "write", strerror(errno));
}
