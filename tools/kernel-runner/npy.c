/* After the magic, the version and its length, a header is a Python dictionary:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
 */
#include "npy.h"

#include "core/util.h"

#include <ctype.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, MAX_HEADER_BYTES = 4096, DATA_ALIGNMENT = 64 };

static const char damaged[] = "its header is damaged";
static const char kind_letters[] = {[SIM_SIGNED] = 'i', [SIM_UNSIGNED] = 'u', [SIM_FLOATING] = 'f'};

/* The text of an entry's value, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static const char *parse_shape(const char *text, struct sim_shape *shape) {
    if (*text++ != '(')
        return damaged;
    while (isdigit((unsigned char)*(text += strspn(text, " ")))) {
        if (shape->axes == SIM_MAX_AXES - 1)
            return "it has too many axes";
        char *end;
        shape->length[shape->axes++] = strtoull(text, &end, 10);
        text = end + strspn(end, "L, "); /* Python 2 wrote the L. */
    }
    return *text == ')' ? NULL : damaged;
}

static const char *parse_type(const char *text, struct sim_array *array) {
    static const char unknown[] = "its elements are not plain numbers of up to 64 bits; save it raw, with tofile()";
    if (!text[0] || !strchr("<>|=", text[0]) || !text[1])
        return unknown;
    array->big_endian = text[0] == '>';
    size_t size = strtoul(text + 2, NULL, 10);
    char letter = text[1] == 'b' ? 'u' : text[1];
    if (letter == 'c') {
        array->shape.length[array->shape.axes++] = 2;
        letter = 'f';
        size /= 2;
    }
    const char *kind = memchr(kind_letters, letter, sizeof kind_letters);
    array->type = kind ? sim_type_of(kind - kind_letters, size) : NULL;
    return array->type ? NULL : unknown;
}

static const char *parse_header(const char *header, struct sim_array *array) {
    const char *fault = parse_shape(value_of(header, "shape"), &array->shape);
    if (fault)
        return fault;
    const char *fortran_order = value_of(header, "fortran_order");
    if (*fortran_order != 'F' && *fortran_order != 'T')
        return damaged;
    if (*fortran_order == 'T' && array->shape.axes > 1)
        return "it is in Fortran order; save numpy.ascontiguousarray() of it";
    if ((fault = parse_type(value_of(header, "descr"), array)))
        return fault;
    array->size = array->type->size;
    for (unsigned i = 0; i < array->shape.axes; i++)
        if (ckd_mul(&array->size, array->size, array->shape.length[i]))
            return damaged;
    return NULL;
}

const char *sim_npy_read_header(FILE *file, struct sim_array *array) {
    *array = (struct sim_array){};
    unsigned char start[MAGIC_BYTES + 2];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return "it is no .npy file";
    const unsigned version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return "its version is not 1, 2 or 3";
    uint32_t length = 0;
    char header[MAX_HEADER_BYTES] = "";
    if (fread(&length, version == 1 ? sizeof(uint16_t) : sizeof(uint32_t), 1, file) != 1 || length >= sizeof header ||
        fread(header, length, 1, file) != 1)
        return damaged;
    return parse_header(header, array);
}

void sim_npy_write_header(FILE *file, const struct sim_type *type, const struct sim_shape *shape) {
    static const char start[] = MAGIC "\1"; /* Its terminator is the minor version. */
    char header[MAX_HEADER_BYTES];
    int length =
        sprintf(header, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (", kind_letters[type->kind], type->size);
    for (unsigned i = 0; i < shape->axes; i++)
        length += sprintf(header + length, "%zu, ", shape->length[i]);
    length += sprintf(header + length, ")}");
    const size_t before = sizeof start + sizeof(uint16_t);
    const uint16_t padded = hk_align_up(before + length + 1, DATA_ALIGNMENT) - before;
    fwrite(start, sizeof start, 1, file);
    fwrite(&padded, sizeof padded, 1, file);
    fprintf(file, "%-*s\n", padded - 1, header);
}
