#include "conditions.h"

#include "cli/json.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { FORMAT_VERSION = 1 };

/* A name need not be UTF-8, least of all once it is cut short. It is kept as it will be read back. */
static void set_text(char *to, size_t size, const char *text) {
    char *cut = hk_format("%.*s", (int)size - 1, text);
    json_t *string = hk_json_text(cut);
    snprintf(to, size, "%s", json_string_value(string));
    json_decref(string);
    free(cut);
}

static void set_names(struct hist_conditions *conditions, const char *platform, const char *name, const char *driver,
                      const char *input_name) {
    set_text(conditions->device.platform, HIST_NAME_BYTES, platform);
    set_text(conditions->device.name, HIST_NAME_BYTES, name);
    set_text(conditions->device.driver, HIST_NAME_BYTES, driver);
    set_text(conditions->input_name, sizeof conditions->input_name, input_name);
}

struct hist_conditions hist_conditions_of(const struct hist_space *space, const struct hist_device *device,
                                          const struct hist_input *input) {
    struct hist_conditions conditions = {.space = space, .device = *device, .input_size = input->size};
    const XXH128_hash_t hash = XXH3_128bits(input->bytes, input->size);
    snprintf(conditions.input_hash, sizeof conditions.input_hash, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    set_names(&conditions, device->platform, device->name, device->driver, input->description);
    return conditions;
}

json_t *hist_conditions_to_json(const struct hist_conditions *conditions) {
    const struct hist_device *device = &conditions->device;
    return hk_allocated(json_pack(
        "{si ss s{ss ss ss sI si sb} s{ss ss sI} sI}", "version", FORMAT_VERSION, "space", conditions->space->name,
        "device", "platform", device->platform, "name", device->name, "driver", device->driver, "type",
        (json_int_t)device->type, "compute_units", (int)device->units, "can_partition", device->can_partition, "input",
        "name", conditions->input_name, "xxh128", conditions->input_hash, "bytes", (json_int_t)conditions->input_size,
        "reading_ns", (json_int_t)conditions->reading_ns));
}

static bool from_json(struct hist_conditions *conditions, json_t *root, const char *path) {
    if (json_integer_value(json_object_get(root, "version")) > FORMAT_VERSION)
        return hk_tool_say("%s is from a later release of hetkit", path);
    const char *space, *platform, *name, *driver, *input_name, *input_hash;
    json_int_t type, size, reading_ns;
    int units, can_partition;
    json_error_t error;
    if (json_unpack_ex(root, &error, 0, "{ss s{ss ss ss sI si sb} s{ss ss sI} sI}", "space", &space, "device",
                       "platform", &platform, "name", &name, "driver", &driver, "type", &type, "compute_units", &units,
                       "can_partition", &can_partition, "input", "name", &input_name, "xxh128", &input_hash, "bytes",
                       &size, "reading_ns", &reading_ns) != 0)
        return hk_tool_say("%s: %s", path, error.text);
    if (units < 1 || size < 0 || reading_ns < 0)
        return hk_tool_say("%s: compute_units, bytes or reading_ns is out of range", path);
    *conditions = (struct hist_conditions){
        .space = hist_space_open(space),
        .device = {.type = type, .units = units, .can_partition = can_partition},
        .input_size = size,
        .reading_ns = reading_ns,
    };
    set_names(conditions, platform, name, driver, input_name);
    set_text(conditions->input_hash, sizeof conditions->input_hash, input_hash);
    return conditions->space || hk_tool_say("%s: unknown space '%s'", path, space);
}

bool hist_conditions_load(struct hist_conditions *conditions, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return hk_tool_say("cannot read %s, which says what the results beside it were measured on: %s", path,
                           strerror(errno));
    for (int letter; (letter = fgetc(file)) != EOF;) { /* Past any byte order mark. */
        if (isascii(letter)) {
            ungetc(letter, file);
            break;
        }
    }
    json_error_t error;
    json_t *root = json_loadf(file, 0, &error);
    fclose(file);
    const bool is_loaded =
        root ? from_json(conditions, root, path) : hk_tool_say("%s:%d: %s", path, error.line, error.text);
    json_decref(root);
    return is_loaded;
}

bool hist_conditions_match(const struct hist_conditions *ours, const struct hist_conditions *theirs, const char *path) {
    const struct hist_device *device = &theirs->device;
    if (ours->space != theirs->space)
        return hk_tool_say("%s is of another space: %s", path, theirs->space->name);
    if (!hist_device_equal(&ours->device, device))
        return hk_tool_say("%s is of another device: %s on %s %s, with %u compute unit%s", path, device->name,
                           device->platform, device->driver, device->units, hk_plural(device->units));
    return strcmp(ours->input_hash, theirs->input_hash) == 0 ||
           hk_tool_say("%s is of another input: %s, %" PRIu64 " bytes", path, theirs->input_name, theirs->input_size);
}
