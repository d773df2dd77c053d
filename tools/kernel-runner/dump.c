#include "dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { BYTES_PER_ROW = 4, BUFFER_NUMBER_SHIFT = 48 };

/* Buffers are numbered from 1. */
typedef void printer(const struct sim_argument *argument, uint64_t buffer_number, const unsigned char *data);

static void print_elements(const struct sim_argument *argument, uint64_t buffer_number, const unsigned char *data) {
    (void)buffer_number;
    const size_t element_size = argument->notation.type->size;
    const size_t name_length = strlen(argument->name);
    printf("\nArgument '%s': %zu bytes\n", argument->name, argument->header->size);
    for (size_t i = 0; i < argument->header->size / element_size; i++) {
        char text[(2 * SIM_MAX_VALUE_TEXT) + sizeof "[] = \n"] = "[";
        char *end = stpcpy(sim_print_decimal(text + 1, i), "] = ");
        end = sim_print_value(end, argument->notation, data + (i * element_size));
        *end++ = '\n';
        fputs_unlocked("  ", stdout);
        fwrite_unlocked(argument->name, 1, name_length, stdout);
        fwrite_unlocked(text, 1, end - text, stdout);
    }
    putchar('\n');
}

static void print_bytes(const struct sim_argument *argument, uint64_t buffer_number, const unsigned char *data) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t offset = 0; offset < argument->header->size; offset++) {
        if (offset % BYTES_PER_ROW == 0)
            printf("\n%16" PRIX64 ":", (buffer_number << BUFFER_NUMBER_SHIFT) | offset);
        const char text[] = {' ', digits[data[offset] >> 4], digits[data[offset] & 15]};
        fwrite_unlocked(text, 1, sizeof text, stdout);
    }
}

static bool print_buffers(struct sim_session *session, const struct sim_arguments *arguments, bool all,
                          printer *print) {
    uint64_t buffer_number = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct sim_argument *argument = &arguments->items[i];
        const struct sim_header *header = argument->header;
        buffer_number += argument->buffer != NULL;
        if (!argument->buffer || (!all && !sim_header_has(header, SIM_DUMP)))
            continue;
        unsigned char *data = sim_session_map(session, argument->buffer, header->size, CL_MAP_READ, header->place);
        if (!data)
            return false;
        print(argument, buffer_number, data);
        if (!sim_session_unmap(session, argument->buffer, data, header->place))
            return false;
    }
    return true;
}

bool sim_dump_arguments(struct sim_session *session, const struct sim_arguments *arguments) {
    return print_buffers(session, arguments, false, print_elements);
}

bool sim_dump_global_memory(struct sim_session *session, const struct sim_arguments *arguments) {
    fputs("\nGlobal Memory:\n", stdout);
    const bool printed = print_buffers(session, arguments, true, print_bytes);
    putchar('\n');
    return printed;
}
