#include "dump.h"

#include "decimal.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_ROW = 4, BUFFER_NUMBER_SHIFT = 48, ADDRESS_DIGITS = 16, BATCH_BYTES = 1 << 16 };

static char *print_hex(char *out, uint64_t bits, unsigned count, const char *digits) {
    while (count--)
        *out++ = digits[(bits >> (4 * count)) & 15];
    return out;
}

static char *print_value(char *out, struct sim_notation notation, const void *element) {
    const struct sim_type *type = notation.type;
    if (type->kind == SIM_FLOATING)
        return sim_print_real(out, sim_load_real(type, element));
    const uint64_t bits = sim_load_bits(type, element);
    if (notation.hex)
        return print_hex(stpcpy(out, "0x"), bits, 2 * type->size, "0123456789abcdef");
    const sim_integer value = sim_wrap(type, bits);
    if (value < 0)
        *out++ = '-';
    return sim_print_decimal(out, (uint64_t)(value < 0 ? -value : value));
}

void sim_dump_elements(const struct sim_argument *argument, const unsigned char *data) {
    const struct sim_notation notation = sim_notation_of(argument);
    const size_t count = argument->array.size / notation.type->size;
    const size_t name_length = strlen(argument->name);
    char *batch = hk_allocated(malloc(BATCH_BYTES + name_length + (2 * SIM_MAX_VALUE_TEXT) + sizeof "  [] = \n"));
    char *end = batch;
    printf("\nArgument '%s': %zu bytes\n", argument->name, argument->array.size);
    for (size_t i = 0; i < count && !ferror_unlocked(stdout); i++) {
        end = stpcpy(mempcpy(stpcpy(end, "  "), argument->name, name_length), "[");
        end = print_value(stpcpy(sim_print_decimal(end, i), "] = "), notation, data + (i * notation.type->size));
        *end++ = '\n';
        if (end - batch >= BATCH_BYTES || i + 1 == count) {
            fwrite_unlocked(batch, 1, end - batch, stdout);
            end = batch;
        }
    }
    putchar('\n');
    free(batch);
}

void sim_dump_bytes(const struct sim_argument *argument, uint64_t buffer_number, const unsigned char *data) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t start = 0; start < argument->array.size; start += BYTES_PER_ROW) {
        char row[sizeof "\n:" + ADDRESS_DIGITS + (3 * BYTES_PER_ROW)] = "\n";
        char *end =
            stpcpy(print_hex(row + 1, (buffer_number << BUFFER_NUMBER_SHIFT) | start, ADDRESS_DIGITS, digits), ":");
        memset(row + 1, ' ', strspn(row + 1, "0"));
        for (size_t offset = start; offset < HK_MIN(start + BYTES_PER_ROW, argument->array.size); offset++)
            end = print_hex(stpcpy(end, " "), data[offset], 2, digits);
        fwrite_unlocked(row, 1, end - row, stdout);
    }
}
