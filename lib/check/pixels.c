/* What the checks need to know of images. */
#include "check/launch.h"
#include "device/memory/format.h"

#include <string.h>

const struct kc_image *chk_image_of(const struct chk_launch *launch, uint64_t object) {
    const struct dev_kernel *kernel = launch->what.kernel;
    if (object >= kernel->info->arg_count || kernel->args[object].kind != KC_ARG_IMAGE)
        return NULL;
    return (const struct kc_image *)(launch->what.args + kernel->args[object].offset);
}

void chk_unless_pixel(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t offset,
                      uint64_t item, uint64_t red_green, uint64_t blue_alpha) {
    const struct kc_check_object *memory = &state->objects[object];
    const struct dev_format format = dev_image_format(chk_image_of(chk_worker_of(state)->launch, object));
    const size_t size = dev_format_pixel_bytes(format);
    if (memory->shadow)
        memset(memory->shadow + offset, 0, size);
    if (!(memory->flags & KC_OBJECT_WATCHED))
        return;
    const union dev_color color = {.uint = {red_green, red_green >> 32, blue_alpha, blue_alpha >> 32}};
    unsigned char pixel[DEV_MAX_PIXEL_BYTES];
    dev_format_pack(format, &color, pixel);
    chk_unless_copy(unused, state, site, object, offset, item, size, (unsigned char *)memory->start + offset, pixel);
}

uint64_t chk_block_element(struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t item, uint64_t x,
                           uint64_t y, uint64_t bits) {
    const struct chk_launch *launch = chk_worker_of(state)->launch;
    const struct kc_image *image = chk_image_of(launch, object);
    const struct kc_check_object *memory = &state->objects[object];
    const int64_t row_bytes = (int64_t)image->width * (int64_t)dev_format_pixel_bytes(dev_image_format(image));
    const int64_t start = HK_MAX((int32_t)x, 0);
    const int64_t end = HK_MIN((int32_t)x + (int64_t)launch->sites[site].size, row_bytes);
    if (y >= (uint64_t)image->height || start >= end)
        return false;
    const uint64_t offset = (y * image->row_pitch) + start;
    const uint64_t size = end - start;
    const bool writes = launch->sites[site].kind == KC_SITE_WRITE;
    if ((memory->flags & KC_OBJECT_WATCHED) && writes)
        chk_unless_store(0, state, site, object, offset, item, size, image->data + offset,
                         bits >> (8 * (start - (int32_t)x)));
    else if (memory->flags & KC_OBJECT_WATCHED)
        chk_unless_access(0, state, site, object, offset, item, size);
    if (memory->shadow && writes)
        memset(memory->shadow + offset, 0, size);
    return memory->shadow && memchr(memory->shadow + offset, KC_ORIGIN_GLOBAL, size);
}
