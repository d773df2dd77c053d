/* printf formats. An input is a line with a byte for each argument, which chooses its type, and then the format. */
#include "device/printf.h"

#include "fuzz.h"

#include <string.h>

enum { MAX_ARGUMENTS = 16, MAX_WIDTH_DIGITS = 4 };

static struct kc_printf_arg type_of(uint8_t choice) {
    static const struct kc_printf_arg scalars[] = {
        {KC_PRINTF_INTEGER, 1, 1}, {KC_PRINTF_INTEGER, 2, 1}, {KC_PRINTF_INTEGER, 4, 1}, {KC_PRINTF_INTEGER, 8, 1},
        {KC_PRINTF_FLOAT, 2, 1},   {KC_PRINTF_FLOAT, 4, 1},   {KC_PRINTF_FLOAT, 8, 1},   {KC_PRINTF_POINTER, 8, 1},
    };
    static const unsigned lengths[] = {1, 2, 3, 4, 8, 16};
    struct kc_printf_arg type = scalars[choice % HK_COUNT(scalars)];
    if (type.kind != KC_PRINTF_POINTER)
        type.element_count = lengths[choice / HK_COUNT(scalars) % HK_COUNT(lengths)];
    return type;
}

static void write_record(struct dev_printf_stream *stream, const char *format, const uint8_t *choices, unsigned count) {
    struct kc_printf_record record = {sizeof record, count, format};
    for (unsigned i = 0; i < count; i++)
        record.size += kc_printf_arg_size(type_of(choices[i]));
    char *next = mempcpy(dev_printf_reserve(stream, record.size), &record, sizeof record);
    for (unsigned i = 0; i < count; i++) {
        const struct kc_printf_arg type = type_of(choices[i]);
        char *value = mempcpy(next, &type, sizeof type);
        if (type.kind == KC_PRINTF_POINTER)
            memcpy(value, (const void *)&format, sizeof format);
        else
            memset(value, ~choices[i], type.element_count * type.element_bytes);
        next += kc_printf_arg_size(type);
    }
}

/* As in C, such a width is obeyed, which may take gigabytes. */
static bool has_huge_number(const char *format) {
    for (; *format; format++)
        if (*format != '0' && strspn(format, "0123456789") > MAX_WIDTH_DIGITS)
            return true;
    return false;
}

static void print(const char *format, const uint8_t *choices, unsigned count) {
    struct dev_printf_stream stream;
    FUZZ_REQUIRE(dev_printf_open(&stream));
    write_record(&stream, format, choices, count);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    dev_printf_close(&stream, out);
    FUZZ_REQUIRE(fclose(out) == 0 && strncmp(text, format, strcspn(format, "%")) == 0);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\n', HK_MIN(size, MAX_ARGUMENTS + 1));
    if (!end)
        return -1;
    char *format = strndup((const char *)end + 1, data + size - end - 1);
    const bool is_tried = !has_huge_number(format);
    if (is_tried)
        print(format, data, end - data);
    free(format);
    return is_tried ? 0 : -1;
}
