#include "layout.h"

#include "datafile.h"
#include "image.h"

/* Axes of length 1 make no difference, and a flat array fits any shape. */
static bool shapes_agree(const struct sim_shape *first, const struct sim_shape *second) {
    if (first->axes <= 1)
        return true;
    for (unsigned i = 0, j = 0;; i++, j++) {
        while (i < first->axes && first->length[i] == 1)
            i++;
        while (j < second->axes && second->length[j] == 1)
            j++;
        if (i == first->axes || j == second->axes)
            return i == first->axes && j == second->axes;
        if (first->length[i] != second->length[j])
            return false;
    }
}

/* Oclgrind has buffers of no bytes. OpenCL has none, so the kernel gets a null pointer. */
static bool check_empty(const struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    const bool has_data = header->value_count || sim_header_has(header, SIM_RANGE) ||
                          sim_header_has(header, SIM_FILE) || sim_header_has(header, SIM_SAVE);
    return ((argument->kind == SIM_GLOBAL || argument->kind == SIM_CONSTANT) && !has_data) ||
           SIM_FAIL(header->place, "the size of '%s' must be above zero", argument->name);
}

static bool choose_size(struct sim_argument *argument, const struct sim_array *stored) {
    const struct sim_header *header = argument->header;
    struct sim_array *array = &argument->array;
    const bool is_sized = sim_header_has(header, SIM_SIZE);
    if (argument->kind != SIM_IMAGE) {
        array->size = is_sized ? header->size : stored->size;
        array->shape = stored->shape;
        return array->size ||
               (is_sized ? check_empty(argument) : SIM_FAIL(header->place, "the argument's header lacks size=BYTES"));
    }
    if (!sim_image_describe(argument))
        return false;
    if (is_sized && header->size != array->size)
        return SIM_FAIL(header->place, "size=%zu, but the image has %zu bytes", header->size, array->size);
    return shapes_agree(&stored->shape, &array->shape) ||
           SIM_FAIL(header->place, "the array's shape is not the image's, which is (depth, height, width, channels)");
}

static const struct sim_type *choose_type(const struct sim_argument *argument, const struct sim_array *stored) {
    const struct sim_token word = argument->header->words[SIM_TYPE];
    if (word.text)
        return sim_type_named(word.text, word.length);
    if (argument->kind == SIM_IMAGE)
        return argument->array.type;
    const struct sim_type *declared = sim_type_within(argument->declared_type);
    if (declared || !stored->size)
        return declared;
    return stored->type ? stored->type : sim_type_of(SIM_UNSIGNED, 1); /* A file's bytes need no reading as values. */
}

bool sim_check_notation(struct sim_notation notation, struct sim_place place) {
    const struct sim_type *type = notation.type;
    return !notation.hex || type->kind != SIM_FLOATING ||
           SIM_FAIL(place, "'hex' does not apply to %s; for bit patterns, add the type word %s", type->name,
                    sim_type_of(SIM_UNSIGNED, type->size)->name);
}

bool sim_lay_out(struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    struct sim_array *array = &argument->array;
    struct sim_array stored = {};
    if ((sim_header_has(header, SIM_FILE) && !sim_data_describe(header->words[SIM_FILE], &stored)) ||
        !choose_size(argument, &stored))
        return false;
    if (argument->kind == SIM_LOCAL)
        return true;
    const struct sim_type *type = choose_type(argument, &stored);
    if (!type)
        return SIM_FAIL(header->place,
                        "argument '%s' has the type %s, so its header needs a type word such as int or uchar",
                        argument->name, argument->declared_type);
    if (array->size % type->size)
        return SIM_FAIL(header->place, "size=%zu is not a multiple of %u, the size in bytes of %s", array->size,
                        type->size, type->name);
    if (!array->shape.axes || (array->type && array->type->size != type->size))
        array->shape = (struct sim_shape){1, {array->size / type->size}};
    array->type = type;
    return sim_check_notation(sim_notation_of(argument), header->place);
}
