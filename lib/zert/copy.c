/* The commands that copy and fill memory and images. */
#include "zert/image.h"
#include "zert/list.h"

#include <string.h>

enum { LAST_ADVICE = 9 };

/* The source or the destination. */
struct side {
    struct dev_view view;
    struct zert_image *image; /* Or NULL. */
};

struct transfer {
    struct hk_object *images[2]; /* Either may be NULL. */
    struct dev_transfer work;
};

static ze_result_t run_transfer(const void *payload) {
    dev_transfer_run(&((const struct transfer *)payload)->work, &(struct hk_workers){});
    return ZE_RESULT_SUCCESS;
}

static uint64_t transfer_cost(const void *payload) {
    return dev_transfer_cost_ns(&((const struct transfer *)payload)->work);
}

static bool keep_transfer(void *payload, [[maybe_unused]] void *extra) {
    const struct transfer *transfer = payload;
    for (size_t i = 0; i < HK_COUNT(transfer->images); i++)
        if (transfer->images[i])
            hk_object_ref(transfer->images[i]);
    return true;
}

static void release_transfer(void *payload) {
    const struct transfer *transfer = payload;
    for (size_t i = 0; i < HK_COUNT(transfer->images); i++)
        hk_object_unref(transfer->images[i]);
}

static const struct zert_work_ops copy_ops = {"copy", run_transfer, transfer_cost, keep_transfer, release_transfer};
static const struct zert_work_ops fill_ops = {.name = "fill", .run = run_transfer, .cost_ns = transfer_cost};

static ze_result_t append_copy(struct zert_list *list, struct side to, struct side from, struct dev_box extent,
                               HK_ZE_EVENTS) {
    if (memcmp(&to.view, &from.view, sizeof to.view) != 0 && dev_views_overlap(to.view, from.view, extent))
        return zert_fail(ZE_RESULT_ERROR_OVERLAPPING_REGIONS, "the source and the destination overlap");
    struct transfer transfer = {{(struct hk_object *)to.image, (struct hk_object *)from.image},
                                {.extent = extent, .to = to.view, .from = from.view}};
    return zert_list_append(list, &ZERT_WORK(copy_ops, transfer, 0), signal, wait_count, waits);
}

static ze_result_t append_linear_copy(struct zert_list *list, void *to, struct zert_context *source_context,
                                      const void *from, size_t size, HK_ZE_EVENTS) {
    ZERT_TRY(zert_context_check_range(list->context, "dstptr", to, size));
    ZERT_TRY(zert_context_check_range(source_context, "srcptr", from, size));
    return append_copy(list, (struct side){.view.data = to}, (struct side){.view.data = (unsigned char *)from},
                       dev_linear_box(size), signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryCopy(ze_command_list_handle_t handle, void *to, const void *from, size_t size,
                                             HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    return append_linear_copy(list, to, list->context, from, size, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t handle, void *to, const void *from,
                                                           size_t size, const void *next, HK_ZE_EVENTS) {
    ZERT_REQUIRE_NO_EXTENSION(next);
    return zert_CommandListAppendMemoryCopy(handle, to, from, size, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryCopyFromContext(ze_command_list_handle_t handle, void *to,
                                                        ze_context_handle_t source_context, const void *from,
                                                        size_t size, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    ZERT_OBJECT(context, source_context);
    return append_linear_copy(list, to, context, from, size, signal, wait_count, waits);
}

/* A pattern that is too long for a fill is the one source row of a copy. */
struct long_fill {
    unsigned char *to;
    size_t size;
    unsigned char *pattern;
    size_t pattern_size;
};

static ze_result_t run_long_fill(const void *payload) {
    const struct long_fill *fill = payload;
    const struct dev_transfer rows = {.extent = {fill->pattern_size, fill->size / fill->pattern_size, 1},
                                      .to = {.data = fill->to, .row_pitch = fill->pattern_size},
                                      .from.data = fill->pattern};
    dev_transfer_run(&rows, &(struct hk_workers){});
    memcpy(fill->to + dev_box_bytes(rows.extent), fill->pattern, fill->size % fill->pattern_size);
    return ZE_RESULT_SUCCESS;
}

static bool keep_long_fill(void *payload, void *extra) {
    struct long_fill *fill = payload;
    fill->pattern = memcpy(extra, fill->pattern, fill->pattern_size);
    return true;
}

static ze_result_t append_long_fill(struct zert_list *list, struct long_fill fill, HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {.name = "fill", .run = run_long_fill, .keep = keep_long_fill};
    if (!fill.pattern_size || fill.pattern_size & (fill.pattern_size - 1))
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "pattern_size (%zu) is not a power of two", fill.pattern_size);
    ZERT_TRY(zert_context_check_range(list->context, "pattern", fill.pattern, fill.pattern_size));
    return zert_list_append(list, &ZERT_WORK(ops, fill, fill.pattern_size), signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryFill(ze_command_list_handle_t handle, void *to, const void *pattern,
                                             size_t pattern_size, size_t size, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    ZERT_REQUIRE(pattern);
    ZERT_TRY(zert_context_check_range(list->context, "ptr", to, size));
    if (!dev_is_pattern_size(pattern_size))
        return append_long_fill(list, (struct long_fill){to, size, (unsigned char *)pattern, pattern_size}, signal,
                                wait_count, waits);
    struct transfer transfer = {.work = {.extent = dev_linear_box(size), .to.data = to, .pattern_size = pattern_size}};
    memcpy(transfer.work.pattern, pattern, pattern_size);
    return zert_list_append(list, &ZERT_WORK(fill_ops, transfer, 0), signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryFillWithParameters(ze_command_list_handle_t handle, void *to,
                                                           const void *pattern, size_t pattern_size, size_t size,
                                                           const void *next, HK_ZE_EVENTS) {
    ZERT_REQUIRE_NO_EXTENSION(next);
    return zert_CommandListAppendMemoryFill(handle, to, pattern, pattern_size, size, signal, wait_count, waits);
}

/* The application's memory, as rows and slices. A pitch of 0 stands for that of the box. */
struct array {
    const char *name;
    const void *pointer;
    size_t row_pitch;
    size_t slice_pitch;
    size_t origin[3];
};

static ze_result_t array_side(struct zert_context *context, struct array array, struct dev_box extent,
                              struct side *side) {
    const size_t row_pitch = array.row_pitch ?: extent.row_bytes;
    const size_t slice_pitch = array.slice_pitch ?: row_pitch * extent.rows;
    const unsigned __int128 start = array.origin[0] + ((unsigned __int128)array.origin[1] * row_pitch) +
                                    ((unsigned __int128)array.origin[2] * slice_pitch);
    unsigned __int128 end = 0;
    if (extent.row_bytes && extent.rows)
        end = start + extent.row_bytes + ((unsigned __int128)(extent.rows - 1) * row_pitch) +
              ((unsigned __int128)(extent.slices - 1) * slice_pitch);
    ZERT_TRY(zert_context_check_range(context, array.name, array.pointer, HK_MIN(end, SIZE_MAX)));
    *side = (struct side){.view = {(unsigned char *)array.pointer + (size_t)start, row_pitch, slice_pitch}};
    return ZE_RESULT_SUCCESS;
}

static struct dev_box box_of(const ze_copy_region_t *region) {
    return (struct dev_box){region->width, region->height, HK_MAX(region->depth, 1U)};
}

static struct array array_of(const char *name, const void *pointer, const ze_copy_region_t *region, uint32_t row_pitch,
                             uint32_t slice_pitch) {
    return (struct array){
        name, pointer, row_pitch, slice_pitch, {region->originX, region->originY, region->depth ? region->originZ : 0}};
}

static ze_result_t check_same_size(struct dev_box to, struct dev_box from) {
    if (memcmp(&to, &from, sizeof to) != 0)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE,
                         "the source is %zu x %zu x %zu bytes, and the destination %zu x %zu x %zu", from.row_bytes,
                         from.rows, from.slices, to.row_bytes, to.rows, to.slices);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListAppendMemoryCopyRegion(ze_command_list_handle_t handle, void *to,
                                                   const ze_copy_region_t *to_region, uint32_t to_pitch,
                                                   uint32_t to_slice_pitch, const void *from,
                                                   const ze_copy_region_t *from_region, uint32_t from_pitch,
                                                   uint32_t from_slice_pitch, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    ZERT_REQUIRE(to_region);
    ZERT_REQUIRE(from_region);
    const struct dev_box extent = box_of(from_region);
    struct side target;
    struct side source;
    ZERT_TRY(check_same_size(box_of(to_region), extent));
    ZERT_TRY(array_side(list->context, array_of("dstptr", to, to_region, to_pitch, to_slice_pitch), extent, &target));
    ZERT_TRY(array_side(list->context, array_of("srcptr", from, from_region, from_pitch, from_slice_pitch), extent,
                        &source));
    return append_copy(list, target, source, extent, signal, wait_count, waits);
}

/* What a region says of an axis that the image lacks does not count. */
static void read_region(const ze_image_region_t *region, enum dev_image_type type, size_t origin[3], size_t sizes[3]) {
    const uint32_t starts[] = {region->originX, region->originY, region->originZ};
    const uint32_t lengths[] = {region->width, region->height, region->depth};
    const size_t *limits = dev_image_limits(type);
    for (int axis = 0; axis < 1 + (limits[1] > 0) + (limits[2] > 0); axis++) {
        origin[axis] = starts[axis];
        sizes[axis] = lengths[axis];
    }
}

/* A NULL region is the whole image. An empty one makes a command that only waits and signals. */
static ze_result_t image_side(ze_image_handle_t handle, const ze_image_region_t *region, struct side *side,
                              struct dev_box *extent) {
    ZERT_OBJECT(image, handle);
    const struct dev_pixels pixels = dev_image_pixels(&image->layout, image->type, image->pixel_bytes);
    size_t origin[3] = {};
    size_t sizes[] = {pixels.sizes[0], pixels.sizes[1], pixels.sizes[2]};
    if (region)
        read_region(region, image->type, origin, sizes);
    *side = (struct side){pixels.view, image};
    *extent = dev_linear_box(0);
    if (!sizes[0] || !sizes[1] || !sizes[2])
        return ZE_RESULT_SUCCESS;
    const int axis = dev_pixels_find_bad_axis(&pixels, origin, sizes);
    if (axis >= 0)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "on axis %d, %zu pixels from %zu are outside the image's %zu",
                         axis, sizes[axis], origin[axis], pixels.sizes[axis]);
    dev_pixels_select(&pixels, origin, sizes, &side->view, extent);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListAppendImageCopyRegion(ze_command_list_handle_t handle, ze_image_handle_t to,
                                                  ze_image_handle_t from, const ze_image_region_t *to_region,
                                                  const ze_image_region_t *from_region, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    struct side target;
    struct side source;
    struct dev_box room;
    struct dev_box extent;
    ZERT_TRY(image_side(to, to_region, &target, &room));
    ZERT_TRY(image_side(from, from_region, &source, &extent));
    ZERT_TRY(check_same_size(room, extent));
    return append_copy(list, target, source, extent, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendImageCopy(ze_command_list_handle_t handle, ze_image_handle_t to,
                                            ze_image_handle_t from, HK_ZE_EVENTS) {
    return zert_CommandListAppendImageCopyRegion(handle, to, from, NULL, NULL, signal, wait_count, waits);
}

static ze_result_t copy_pixels(ze_command_list_handle_t handle, ze_image_handle_t image,
                               const ze_image_region_t *region, struct array array, bool to_image, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    struct side pixels;
    struct side memory;
    struct dev_box extent;
    ZERT_TRY(image_side(image, region, &pixels, &extent));
    if (pixels.image->type == DEV_IMAGE_1D_ARRAY && array.slice_pitch) /* Each of its images is a row of the box. */
        array.row_pitch = array.slice_pitch;
    ZERT_TRY(array_side(list->context, array, extent, &memory));
    return append_copy(list, to_image ? pixels : memory, to_image ? memory : pixels, extent, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendImageCopyToMemoryExt(ze_command_list_handle_t handle, void *to,
                                                       ze_image_handle_t from, const ze_image_region_t *region,
                                                       uint32_t row_pitch, uint32_t slice_pitch, HK_ZE_EVENTS) {
    const struct array array = {"dstptr", to, row_pitch, slice_pitch, {}};
    return copy_pixels(handle, from, region, array, false, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendImageCopyFromMemoryExt(ze_command_list_handle_t handle, ze_image_handle_t to,
                                                         const void *from, const ze_image_region_t *region,
                                                         uint32_t row_pitch, uint32_t slice_pitch, HK_ZE_EVENTS) {
    const struct array array = {"srcptr", from, row_pitch, slice_pitch, {}};
    return copy_pixels(handle, to, region, array, true, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendImageCopyToMemory(ze_command_list_handle_t handle, void *to, ze_image_handle_t from,
                                                    const ze_image_region_t *region, HK_ZE_EVENTS) {
    return zert_CommandListAppendImageCopyToMemoryExt(handle, to, from, region, 0, 0, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendImageCopyFromMemory(ze_command_list_handle_t handle, ze_image_handle_t to,
                                                      const void *from, const ze_image_region_t *region, HK_ZE_EVENTS) {
    return zert_CommandListAppendImageCopyFromMemoryExt(handle, to, from, region, 0, 0, signal, wait_count, waits);
}

/* Memory never has to move, so these two need only be well formed. */
ze_result_t zert_CommandListAppendMemoryPrefetch(ze_command_list_handle_t handle, const void *pointer, size_t size) {
    ZERT_OBJECT(list, handle);
    return zert_context_check_range(list->context, "ptr", pointer, size);
}

ze_result_t zert_CommandListAppendMemAdvise(ze_command_list_handle_t handle, ze_device_handle_t device,
                                            const void *pointer, size_t size, ze_memory_advice_t advice) {
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE_AT_MOST(advice, LAST_ADVICE);
    return zert_CommandListAppendMemoryPrefetch(handle, pointer, size);
}
