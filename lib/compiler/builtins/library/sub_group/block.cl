/* The block reads and writes of cl_intel_subgroups. A lane's elements lie a sub-group apart in a buffer, and a row
 * apart in an image, whose x counts bytes. */
#include "compiler/builtins/library/image/pixel.h"
#include "compiler/builtins/library/sub_group/lanes.h"

typedef const global struct ocl_image2d *image2d_ptr;

static global uchar *row_start(image_ptr image, int y) {
    return image->data + (y * image->row_pitch);
}

static int row_bytes(image_ptr image) {
    return image->width * pixel_bytes(image);
}

static bool lies_in_row(image_ptr image, int x, int size) {
    return __builtin_expect(x >= 0 && x <= row_bytes(image) - size, true);
}

/* The pixels at the ends of the row repeat beyond them. */
__attribute__((cold, noinline)) static ulong read_over_edge(const global uchar *row, int end, int pixel, int x,
                                                            int size) {
    ulong bits = 0;
    for (long at = (long)x + size - 1; at >= x; at--) {
        long within = (at % pixel + pixel) % pixel;
        bits = bits << 8 | row[at < 0 ? within : at < end ? at : end - pixel + within];
    }
    return bits;
}

__attribute__((cold, noinline)) static void write_over_edge(global uchar *row, int end, int x, int size, ulong bits) {
    for (long at = x; at < (long)x + size; at++, bits >>= 8)
        if (at >= 0 && at < end)
            row[at] = bits;
}

#define IMAGE_ELEMENTS(type)                                                                   \
    typedef type __attribute__((aligned(1))) loose_##type;                                     \
    static type read_##type(image_ptr image, int2 at) {                                        \
        int x = at.x + (int)(get_sub_group_local_id() * sizeof(type));                         \
        const global uchar *row = row_start(image, clamp(at.y, 0, image->height - 1));         \
        if (lies_in_row(image, x, sizeof(type)))                                               \
            return *(const global loose_##type *)(row + x);                                    \
        return read_over_edge(row, row_bytes(image), pixel_bytes(image), x, sizeof(type));     \
    }                                                                                          \
    static void write_##type(image_ptr image, int2 at, type value) {                           \
        int x = at.x + (int)(get_sub_group_local_id() * sizeof(type));                         \
        if (at.y < 0 || at.y >= image->height)                                                 \
            return;                                                                            \
        if (lies_in_row(image, x, sizeof(type)))                                               \
            *(global loose_##type *)(row_start(image, at.y) + x) = value;                      \
        else                                                                                   \
            write_over_edge(row_start(image, at.y), row_bytes(image), x, sizeof(type), value); \
    }
IMAGE_ELEMENTS(uchar)
IMAGE_ELEMENTS(ushort)
IMAGE_ELEMENTS(uint)
IMAGE_ELEMENTS(ulong)

#define EACH_ELEMENT(i, value) _Pragma("unroll") for (int i = 0; i < (int)vec_step(value); i++)
#define ELEMENT(type, value, i) ((private type *)&(value))[i]

#define BLOCKS_OF_WIDTH(suffix, type, width)                                                                 \
    BUILTIN type##width intel_sub_group_block_read##suffix##width(const global type *block) {                \
        type##width value;                                                                                   \
        EACH_ELEMENT(i, value)                                                                               \
            ELEMENT(type, value, i) = (block + (i * LANES))[get_sub_group_local_id()];                       \
        return value;                                                                                        \
    }                                                                                                        \
    BUILTIN void intel_sub_group_block_write##suffix##width(global type *block, type##width value) {         \
        EACH_ELEMENT(i, value)                                                                               \
            (block + (i * LANES))[get_sub_group_local_id()] = ELEMENT(type, value, i);                       \
    }                                                                                                        \
    BUILTIN type##width intel_sub_group_block_read##suffix##width(image2d_ptr image, int2 at) {              \
        type##width value;                                                                                   \
        EACH_ELEMENT(i, value)                                                                               \
            ELEMENT(type, value, i) = read_##type((image_ptr)image, at + (int2)(0, i));                      \
        return value;                                                                                        \
    }                                                                                                        \
    BUILTIN void intel_sub_group_block_write##suffix##width(image2d_ptr image, int2 at, type##width value) { \
        EACH_ELEMENT(i, value)                                                                               \
            write_##type((image_ptr)image, at + (int2)(0, i), ELEMENT(type, value, i));                      \
    }

#define BLOCKS(suffix, type)         \
    BLOCKS_OF_WIDTH(suffix, type, )  \
    BLOCKS_OF_WIDTH(suffix, type, 2) \
    BLOCKS_OF_WIDTH(suffix, type, 4) \
    BLOCKS_OF_WIDTH(suffix, type, 8) \
    BLOCKS_OF_WIDTH(suffix, type, 16)
BLOCKS(, uint)
BLOCKS(_uc, uchar)
BLOCKS(_us, ushort)
BLOCKS(_ui, uint)
BLOCKS(_ul, ulong)
