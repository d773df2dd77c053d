#include "image.h"

#include "sim/terms.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

/* The first whose name is within a parameter's type applies, which also covers depth images. */
static const struct image_type {
    const char *name;
    cl_mem_object_type type;
    unsigned dimensions;
    const char *pattern;
} image_types[] = {
    {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, "WIDTH"},
    {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, "WIDTHxLAYERS"},
    {"image1d", CL_MEM_OBJECT_IMAGE1D, 1, "WIDTH"},
    {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, "WIDTHxHEIGHTxLAYERS"},
    {"image2d", CL_MEM_OBJECT_IMAGE2D, 2, "WIDTHxHEIGHT"},
    {"image3d", CL_MEM_OBJECT_IMAGE3D, 3, "WIDTHxHEIGHTxDEPTH"},
};

/* The first of the terms if the word is absent. */
static const struct sim_term *find_term(struct sim_token word, const struct sim_term *terms) {
    for (const struct sim_term *term = terms; term->name; term++)
        if (!word.text || (word.length == strlen(term->name) && !strncasecmp(word.text, term->name, word.length)))
            return term;
    char *list = NULL;
    size_t length;
    FILE *stream = hk_allocated(open_memstream(&list, &length));
    for (const struct sim_term *term = terms; term->name; term++)
        fprintf(stream, " %s", term->name);
    fclose(stream);
    sim_print_error(word.place, "'%.*s' is not one of:%s", SIM_QUOTE(word), list);
    free(list);
    return NULL;
}

static const struct image_type *type_of(const struct sim_argument *argument) {
    for (size_t i = 0; i < HK_COUNT(image_types); i++)
        if (strstr(argument->declared_type, image_types[i].name))
            return &image_types[i];
    sim_print_error(argument->header->place, "argument '%s' has the type %s, which a .sim file cannot describe",
                    argument->name, argument->declared_type);
    return NULL;
}

static bool parse_extent(const struct sim_argument *argument, const struct image_type *type, size_t extent[3]) {
    struct sim_token rest = argument->header->words[SIM_IMAGE_SIZE];
    unsigned count = 0;
    for (; rest.text && count < type->dimensions; count++)
        if (!sim_parse_size(sim_token_split(&rest, 'x'), "an image's size", &extent[count]))
            return false;
    return (count == type->dimensions && !rest.text) ||
           SIM_FAIL(rest.place, "argument '%s' is an %s, which takes image=%s", argument->name, argument->declared_type,
                    type->pattern);
}

bool sim_image_describe(struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    const struct image_type *type = type_of(argument);
    const struct sim_term *order = type ? find_term(header->words[SIM_ORDER], sim_orders) : NULL;
    const struct sim_term *channel = order ? find_term(header->words[SIM_CHANNEL], sim_channel_types) : NULL;
    size_t extent[3] = {1, 1, 1};
    if (!channel || !parse_extent(argument, type, extent))
        return false;
    argument->format = (cl_image_format){order->value, channel->value};
    argument->image = (cl_image_desc){type->type, extent[0], extent[1], extent[2],
                                      .image_array_size = extent[type->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};

    struct sim_array *array = &argument->array;
    const unsigned elements = channel->elements ? channel->elements : order->elements;
    array->type = sim_type_named(channel->element, strlen(channel->element));
    array->size = (size_t)elements * array->type->size;
    for (unsigned i = type->dimensions; i--;) {
        array->shape.length[array->shape.axes++] = extent[i];
        if (ckd_mul(&array->size, array->size, extent[i]))
            return SIM_FAIL(header->place, "the image's size in bytes does not fit in 64 bits");
    }
    if (elements > 1)
        array->shape.length[array->shape.axes++] = elements;
    return true;
}

bool sim_sampler_create(struct sim_session *session, struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    const struct sim_term *addressing = find_term(header->words[SIM_ADDRESS], sim_addressing_modes);
    const struct sim_term *filter = addressing ? find_term(header->words[SIM_FILTER], sim_filter_modes) : NULL;
    if (!filter)
        return false;
    cl_int status;
    argument->sampler = session->cl->clCreateSampler(session->context, sim_header_has(header, SIM_NORMALIZED),
                                                     addressing->value, filter->value, &status);
    return sim_session_check(session, status, header->place, "create the sampler");
}
