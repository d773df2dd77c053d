/* Images in kernels: every format against the host's conversion, every sampler against the specification's formulas. */
#include "memory_support.h"

#include <limits.h>
#include <math.h>

static const cl_image_format float_format = {CL_R, CL_FLOAT};

static void release_all(cl_kernel kernel, const cl_mem *objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseMemObject(objects[i]));
    if (kernel)
        assert_cl(clReleaseKernel(kernel));
}

enum { COLORS = 19 };

union color {
    cl_float real[4];
    cl_int integer[4];
};

/* Writes colours, reads them back, and writes what it read to the second row. */
static const char round_trip_source[] = "kernel void k(read_write IMAGE image, global COLOR *colors) {"
                                        "    int x = get_global_id(0);"
                                        "    WRITE(image, (int2)(x, 0), *(global PIXEL *)&colors[x]);"
                                        "    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,"
                                        "                           memory_scope_work_item);"
                                        "    colors[x] = READ(image, (int2)(x, 0));"
                                        "    WRITE(image, (int2)(x, 1), *(global PIXEL *)&colors[x]);"
                                        "}";

enum color_kind { REAL, SIGNED, UNSIGNED, DEPTH, KIND_COUNT };

static enum color_kind kind_of(cl_image_format format) {
    cl_channel_type type = format.image_channel_data_type;
    if (format.image_channel_order == CL_DEPTH)
        return DEPTH;
    if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32)
        return SIGNED;
    return type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? UNSIGNED : REAL;
}

/* The first colour is all ones, and the last two are out of most formats' range. */
static union color make_color(enum color_kind kind, int index) {
    union color color;
    for (int i = 0; i < 4; i++) {
        int value = index < COLORS - 2 ? (int)random_below(600) - 300 : (index % 2 ? INT_MAX : INT_MIN) / (i + 1);
        if (kind == SIGNED || kind == UNSIGNED)
            color.integer[i] = index ? value : 1;
        else
            color.real[i] = index ? (float)value / 256 : 1;
    }
    return color;
}

/* Ones come back exactly, and channels that the order lacks read as 0, or as 1 for alpha. */
static void assert_white(cl_image_format format, union color got) {
    cl_channel_order order = format.image_channel_order;
    bool green = order != CL_R && order != CL_A && order != CL_RA;
    const int want[] = {order != CL_A, green, green && order != CL_RG, 1};
    for (int i = 0; i < 4; i++) {
        if (kind_of(format) == SIGNED || kind_of(format) == UNSIGNED)
            assert_int_equal(got.integer[i], want[i]);
        else
            assert_true(got.real[i] == (float)want[i]);
    }
}

static void check_round_trip(const struct cl_test *cl, cl_kernel kernel, cl_image_format format) {
    cl_mem image = make_image(cl, format, image_desc(CL_MEM_OBJECT_IMAGE2D, COLORS, 3, 1), NULL);
    union color colors[COLORS];
    for (int x = 0; x < COLORS; x++) {
        colors[x] = make_color(kind_of(format), x);
        assert_cl(clEnqueueFillImage(cl->queue, image, &colors[x], XYZ(x, 2, 0), XYZ(1, 1, 1), NO_EVENTS));
    }
    const cl_mem objects[] = {image, cl_test_buffer(cl, sizeof colors, colors)};
    cl_test_run(cl, kernel, objects, 2, COLORS, 0);
    unsigned char rows[3][sizeof colors] = {0};
    assert_cl(clEnqueueReadImage(cl->queue, image, CL_TRUE, XYZ(0, 0, 0), XYZ(COLORS, 3, 1), sizeof *rows, 0, rows,
                                 NO_EVENTS));
    assert_memory_equal(rows[0], rows[2], sizeof *rows);
    cl_test_read(cl, objects[1], sizeof colors, colors);
    assert_white(format, colors[0]);
    /* The lowest signed normalized code reads as -1, which is written as the code above it. */
    if (format.image_channel_data_type != CL_SNORM_INT8 && format.image_channel_data_type != CL_SNORM_INT16)
        assert_memory_equal(rows[1], rows[2], sizeof *rows);
    for (int x = 0; format.image_channel_data_type <= CL_SNORM_INT16 && x < COLORS; x++)
        assert_true(colors[x].real[0] >= -1);
    release_all(NULL, objects, 2);
}

TEST(every_format_is_written_as_the_host_fills_it_and_reads_back) {
    const struct cl_test *cl = *state;
    static const char *const options[KIND_COUNT] = {
        "-cl-std=CL3.0 -DIMAGE=image2d_t -DCOLOR=float4 -DPIXEL=float4 -DREAD=read_imagef -DWRITE=write_imagef",
        "-cl-std=CL3.0 -DIMAGE=image2d_t -DCOLOR=int4 -DPIXEL=int4 -DREAD=read_imagei -DWRITE=write_imagei",
        "-cl-std=CL3.0 -DIMAGE=image2d_t -DCOLOR=uint4 -DPIXEL=uint4 -DREAD=read_imageui -DWRITE=write_imageui",
        "-cl-std=CL3.0 -DIMAGE=image2d_depth_t -DCOLOR=float4 -DPIXEL=float -DREAD=read_imagef -DWRITE=write_imagef",
    };
    cl_image_format formats[256];
    cl_uint count = 0;
    assert_cl(clGetSupportedImageFormats(cl->context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D,
                                         HK_COUNT(formats), formats, &count));
    assert_in_range(count, 30, HK_COUNT(formats));
    for (enum color_kind kind = REAL; kind < KIND_COUNT; kind++) {
        cl_kernel kernel = cl_test_kernel(cl, round_trip_source, options[kind], "k");
        for (cl_uint i = 0; i < count; i++)
            if (kind_of(formats[i]) == kind)
                check_round_trip(cl, kernel, formats[i]);
        assert_cl(clReleaseKernel(kernel));
    }
}

/* Sizes are powers of two and coordinates are multiples of 1/64, so that every step of filtering is exact. */
enum { WIDTH = 8, HEIGHT = 4, LAYERS = 2, SAMPLES = 203 };

static const int sizes[] = {WIDTH, HEIGHT, LAYERS};

struct sampling {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

struct shape {
    const char *options;
    cl_mem_object_type type;
    int axes;
    bool layered;
};

/* The pixels that one coordinate selects, and their weights. An index of -1 is the border. */
struct taps {
    int index[2];
    double weight[2];
};

static int address(cl_addressing_mode addressing, int index, int size) {
    if (addressing == CL_ADDRESS_REPEAT)
        return ((index % size) + size) % size;
    if (addressing == CL_ADDRESS_CLAMP)
        return index >= 0 && index < size ? index : -1;
    return HK_MIN(HK_MAX(index, 0), size - 1);
}

static struct taps taps_of(struct sampling sampling, double coord, int size) {
    if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT)
        coord = fabs(remainder(coord, 2));
    bool linear = sampling.filter == CL_FILTER_LINEAR;
    double position = (sampling.normalized ? coord * size : coord) - (linear ? 0.5 : 0);
    int low = (int)floor(position);
    double weight = linear ? position - low : 0;
    return (struct taps){{address(sampling.addressing, low, size), address(sampling.addressing, low + 1, size)},
                         {1 - weight, weight}};
}

static float expected_sample(const struct shape *shape, struct sampling sampling, const float *pixels,
                             const float *coord) {
    struct taps taps[3] = {{.weight = {1}}, {.weight = {1}}, {.weight = {1}}};
    for (int axis = 0; axis < shape->axes; axis++)
        taps[axis] = taps_of(sampling, coord[axis], sizes[axis]);
    if (shape->layered)
        taps[2].index[0] = address(CL_ADDRESS_CLAMP_TO_EDGE, (int)rintf(coord[shape->axes]), LAYERS);
    int height = shape->axes > 1 ? HEIGHT : 1;
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int x = taps[0].index[corner & 1];
        int y = taps[1].index[corner >> 1 & 1];
        int z = taps[2].index[corner >> 2];
        if (x >= 0 && y >= 0 && z >= 0)
            sum += pixels[x + (WIDTH * (y + (height * z)))] * taps[0].weight[corner & 1] *
                   taps[1].weight[corner >> 1 & 1] * taps[2].weight[corner >> 2];
    }
    return (float)sum;
}

static void check_sampling(const struct cl_test *cl, cl_kernel kernel, const struct shape *shape,
                           struct sampling sampling) {
    float pixels[WIDTH * HEIGHT * LAYERS];
    for (size_t i = 0; i < HK_COUNT(pixels); i++)
        pixels[i] = (float)(1 + random_below(32));
    float coords[SAMPLES][4];
    for (int i = 0; i < SAMPLES * 4; i++)
        coords[i / 4][i % 4] = ((float)random_below(224) - 80) / (sampling.normalized ? 64.0F : 8.0F);
    float got[SAMPLES];
    const cl_mem objects[] = {make_image(cl, float_format, image_desc(shape->type, WIDTH, HEIGHT, LAYERS), pixels),
                              cl_test_buffer(cl, sizeof coords, coords), cl_test_buffer(cl, sizeof got, NULL)};
    cl_sampler sampler =
        CL_CREATE(clCreateSampler, cl->context, sampling.normalized, sampling.addressing, sampling.filter);
    assert_cl(clSetKernelArg(kernel, 3, sizeof(cl_sampler), (void *)&sampler));
    cl_test_run(cl, kernel, objects, 3, SAMPLES, 0);
    cl_test_read(cl, objects[2], sizeof got, got);
    for (int i = 0; i < SAMPLES; i++)
        if (got[i] != expected_sample(shape, sampling, pixels, coords[i]))
            fail_msg("%s, addressing %#x, filter %#x: (%g, %g, %g) gave %g", shape->options, sampling.addressing,
                     sampling.filter, coords[i][0], coords[i][1], coords[i][2], got[i]);
    assert_cl(clReleaseSampler(sampler));
    release_all(NULL, objects, 3);
}

TEST(every_sampler_follows_the_specification_on_every_type) {
    const struct cl_test *cl = *state;
    static const char source[] = "kernel void k(IMAGE image, global float4 *coords, global float *out, sampler_t s) {"
                                 "    size_t i = get_global_id(0);"
                                 "    out[i] = read_imagef(image, s, coords[i].COORD).x;"
                                 "}";
    static const struct shape shapes[] = {
        {"-DIMAGE=image1d_t -DCOORD=x", CL_MEM_OBJECT_IMAGE1D, 1, false},
        {"-DIMAGE=image1d_array_t -DCOORD=xy", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true},
        {"-DIMAGE=image2d_t -DCOORD=xy", CL_MEM_OBJECT_IMAGE2D, 2, false},
        {"-DIMAGE=image2d_array_t -DCOORD=xyzw", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true},
        {"-DIMAGE=image3d_t -DCOORD=xyzw", CL_MEM_OBJECT_IMAGE3D, 3, false},
    };
    static const struct sampling samplings[] = {
        {CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST},
        {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR},
        {CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
        {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR},
        {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST},
        {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR},
        {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST},
        {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR},
    };
    for (size_t i = 0; i < HK_COUNT(shapes); i++) {
        cl_kernel kernel = cl_test_kernel(cl, source, shapes[i].options, "k");
        for (size_t j = 0; j < HK_COUNT(samplings); j++)
            check_sampling(cl, kernel, &shapes[i], samplings[j]);
        assert_cl(clReleaseKernel(kernel));
    }
}

TEST(wild_coordinates_stay_inside_the_image) {
    const struct cl_test *cl = *state;
    enum { SIDE = 32, BYTES = SIDE * SIDE * sizeof(float) };
    cl_kernel kernel = cl_test_kernel(
        cl,
        "constant sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;"
        "constant sampler_t repeat = CLK_ADDRESS_REPEAT | CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST;"
        "kernel void k(image2d_t in, write_only image2d_t out, global float *wild) {"
        "    float c = wild[get_global_id(0)];"
        "    int i = convert_int_sat(c);"
        "    float4 sum = read_imagef(in, none, (float2)c) + read_imagef(in, repeat, (float2)c) + read_imagef(in, "
        "(int2)i);"
        "    write_imagef(out, (int2)(i, 5), 1 + sum);"
        "    write_imagef(out, (int2)(5, i), 1 + sum);"
        "}",
        NULL, "k");
    const float wild[] = {NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 1e6F, -1, SIDE};
    const cl_image_desc desc = image_desc(CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE, 1);
    unsigned char *pages[] = {map_guarded(BYTES), map_guarded(BYTES)};
    cl_mem objects[3] = {[2] = cl_test_buffer(cl, sizeof wild, wild)};
    for (int i = 0; i < 2; i++)
        objects[i] = CL_CREATE(clCreateImage, cl->context, CL_MEM_USE_HOST_PTR, &float_format, &desc, pages[i]);
    cl_test_run(cl, kernel, objects, 3, HK_COUNT(wild), 0);
    /* Only the NaN converts to an index inside, which is 0. */
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_true(((const float *)pages[1])[i] == (i == 5 || i == 5 * SIDE ? 1.0F : 0.0F));
    release_all(kernel, objects, 3);
    for (int i = 0; i < 2; i++)
        unmap_guarded(pages[i], BYTES);
}

TEST(pixels_beyond_two_gigabytes_are_reached) {
    const struct cl_test *cl = *state;
    cl_image_desc desc = image_desc(CL_MEM_OBJECT_IMAGE2D, 1, 33, 1);
    desc.image_row_pitch = (size_t)1 << 26;
    size_t size = desc.image_row_pitch * desc.image_height;
    if (CL_INFO(cl_ulong, clGetDeviceInfo, cl->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < size)
        skip();
    unsigned char *pages = map_guarded(size);
    float *last = (float *)(pages + size - desc.image_row_pitch);
    *last = 21;
    cl_kernel kernel = cl_test_kernel(cl,
                                      "kernel void k(read_write image2d_t image) {"
                                      "    write_imagef(image, (int2)(0, 32), 2 * read_imagef(image, (int2)(0, 32)));"
                                      "}",
                                      "-cl-std=CL3.0", "k");
    cl_mem image = CL_CREATE(clCreateImage, cl->context, CL_MEM_USE_HOST_PTR, &float_format, &desc, pages);
    cl_test_run(cl, kernel, &image, 1, 1, 0);
    assert_true(*last == 42);
    release_all(kernel, &image, 1);
    unmap_guarded(pages, size);
}

TEST(srgb_reads_are_linear_and_the_border_is_transparent) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl,
                                      "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
                                      "kernel void k(image1d_t image, global float4 *out) {"
                                      "    int x = get_global_id(0);"
                                      "    out[x] = read_imagef(image, border, x);"
                                      "}",
                                      NULL, "k");
    unsigned char pixels[256][4];
    for (int i = 0; i < 256; i++)
        memset(pixels[i], i, 4);
    float got[257][4];
    const cl_mem objects[] = {make_image(cl, (cl_image_format){CL_sRGBA, CL_UNORM_INT8},
                                         image_desc(CL_MEM_OBJECT_IMAGE1D, 256, 1, 1), pixels),
                              cl_test_buffer(cl, sizeof got, NULL)};
    cl_test_run(cl, kernel, objects, 2, HK_COUNT(got), 0);
    cl_test_read(cl, objects[1], sizeof got, got);
    for (int i = 0; i < 257; i++) {
        double code = i % 256 / 255.0;
        double want = code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4);
        assert_true(fabs(got[i][1] - want) <= 5e-6 * want);
        assert_true(fabs(got[i][3] - code) <= 1e-7);
    }
    assert_true(got[255][0] == 1);
    release_all(kernel, objects, 2);
}

TEST(queries_half_colors_and_3d_writes_work) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(
        cl,
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(image1d_buffer_t line, image2d_array_t array, write_only image3d_t cube, global int8 *out) {"
        "    *out = (int8)(get_image_width(line), get_image_dim(array), get_image_array_size(array),"
        "                  get_image_dim(cube).z, get_image_height(cube), get_image_channel_order(cube),"
        "                  get_image_channel_data_type(cube));"
        "    write_imageh(cube, (int4)(1, 2, 3, 0), 2 * read_imageh(line, 1));"
        "}",
        "-cl-std=CL3.0", "k");
    const cl_image_format half_format = {CL_R, CL_HALF_FLOAT};
    cl_image_desc line = image_desc(CL_MEM_OBJECT_IMAGE1D_BUFFER, 2, 1, 1);
    line.mem_object = cl_test_buffer(cl, 4, (const cl_half[]){0, 0x3e00});
    const cl_int want[] = {2, 5, 6, 7, 4, 3, CL_R, CL_HALF_FLOAT};
    const cl_mem objects[] = {
        make_image(cl, half_format, line, NULL),
        make_image(cl, half_format, image_desc(CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 6, 7), NULL),
        make_image(cl, half_format, image_desc(CL_MEM_OBJECT_IMAGE3D, 2, 3, 4), NULL),
        cl_test_buffer(cl, sizeof want, NULL),
        line.mem_object,
    };
    cl_test_run(cl, kernel, objects, 4, 1, 0);
    cl_int got[HK_COUNT(want)];
    cl_test_read(cl, objects[3], sizeof got, got);
    assert_memory_equal(got, want, sizeof want);
    cl_half pixel = 0;
    assert_cl(clEnqueueReadImage(cl->queue, objects[2], CL_TRUE, XYZ(1, 2, 3), XYZ(1, 1, 1), 0, 0, &pixel, NO_EVENTS));
    assert_int_equal(pixel, 0x4200);
    release_all(kernel, objects, HK_COUNT(objects));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_written_as_the_host_fills_it_and_reads_back),
        cmocka_unit_test(every_sampler_follows_the_specification_on_every_type),
        cmocka_unit_test(wild_coordinates_stay_inside_the_image),
        cmocka_unit_test(pixels_beyond_two_gigabytes_are_reached),
        cmocka_unit_test(srgb_reads_are_linear_and_the_border_is_transparent),
        cmocka_unit_test(queries_half_colors_and_3d_writes_work),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
