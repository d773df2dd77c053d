/* Shorthand for the tests of memory objects. */
#pragma once

#include "core/util.h"
#include "data.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define XYZ(x, y, z) ((const size_t[]){x, y, z})
#define NO_EVENTS 0, NULL, NULL

/* `depth` is also the size of an array. Axes that the type lacks are ignored. */
cl_image_desc image_desc(cl_mem_object_type type, size_t width, size_t height, size_t depth);

/* Starts as a copy of `pixels`, unless that is NULL. */
cl_mem make_image(const struct cl_test *cl, cl_image_format format, cl_image_desc desc, const void *pixels);

/* `size` bytes that end right before an inaccessible page and, if they fill their pages, start right after one. */
unsigned char *map_guarded(size_t size);
void unmap_guarded(unsigned char *bytes, size_t size);

/* Makes later commands of the test's queue wait until the result goes to open_gate(). */
cl_event close_gate(const struct cl_test *cl);

/* Also waits for the queue. */
void open_gate(const struct cl_test *cl, cl_event gate);
