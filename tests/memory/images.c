/* The host's calls on images and samplers. */
#include "memory_support.h"

#include <fenv.h>
#include <math.h>

static const cl_image_format byte_format = {CL_R, CL_UNSIGNED_INT8};
static const cl_image_format rgba_format = {CL_RGBA, CL_UNORM_INT8};

static void assert_pixels(const struct cl_test *cl, cl_mem image, const size_t *region, const char *text) {
    char got[64] = {0};
    assert_cl(clEnqueueReadImage(cl->queue, image, CL_TRUE, XYZ(0, 0, 0), region, 0, 0, got, NO_EVENTS));
    assert_string_equal(got, text);
}

TEST(queries_give_zero_for_axes_that_a_type_lacks) {
    const struct cl_test *cl = *state;
    static const cl_image_info names[] = {CL_IMAGE_WIDTH,       CL_IMAGE_HEIGHT,    CL_IMAGE_DEPTH,
                                          CL_IMAGE_ARRAY_SIZE,  CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH,
                                          CL_IMAGE_ELEMENT_SIZE};
    static const struct {
        cl_mem_object_type type;
        size_t answers[HK_COUNT(names)];
    } cases[] = {
        {CL_MEM_OBJECT_IMAGE1D, {5, 0, 0, 0, 20, 0, 4}},  {CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 0, 0, 2, 20, 20, 4}},
        {CL_MEM_OBJECT_IMAGE2D, {5, 3, 0, 0, 20, 0, 4}},  {CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 3, 0, 2, 20, 60, 4}},
        {CL_MEM_OBJECT_IMAGE3D, {5, 3, 2, 0, 20, 60, 4}},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        cl_mem image = make_image(cl, rgba_format, image_desc(cases[i].type, 5, 3, 2), NULL);
        for (size_t j = 0; j < HK_COUNT(names); j++)
            assert_int_equal(CL_INFO(size_t, clGetImageInfo, image, names[j]), cases[i].answers[j]);
        assert_int_equal(CL_INFO(cl_mem_object_type, clGetMemObjectInfo, image, CL_MEM_TYPE), cases[i].type);
        assert_cl(clReleaseMemObject(image));
    }
}

TEST(bad_formats_and_descriptors_are_refused) {
    const struct cl_test *cl = *state;
    static const struct {
        cl_image_format format;
        cl_mem_object_type type;
        size_t width;
        size_t row_pitch;
        cl_int error;
    } cases[] = {
        {{CL_RGBA, 0}, CL_MEM_OBJECT_IMAGE2D, 2, 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR},
        {{CL_RGBA, CL_UNORM_SHORT_565}, CL_MEM_OBJECT_IMAGE2D, 2, 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR},
        {{CL_Rx, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 2, 0, CL_IMAGE_FORMAT_NOT_SUPPORTED},
        {{CL_DEPTH, CL_FLOAT}, CL_MEM_OBJECT_IMAGE3D, 2, 0, CL_IMAGE_FORMAT_NOT_SUPPORTED},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_BUFFER, 2, 0, CL_INVALID_IMAGE_DESCRIPTOR},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE1D_BUFFER, 2, 0, CL_INVALID_IMAGE_DESCRIPTOR},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 0, 0, CL_INVALID_IMAGE_DESCRIPTOR},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 1 << 30, 0, CL_INVALID_IMAGE_SIZE},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 2, 4, CL_INVALID_IMAGE_DESCRIPTOR},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 2, 10, CL_INVALID_IMAGE_DESCRIPTOR},
        {{CL_R, CL_FLOAT}, CL_MEM_OBJECT_IMAGE3D, 2, SIZE_MAX - 3, CL_INVALID_IMAGE_DESCRIPTOR},
    };
    float host[16];
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        cl_image_desc desc = image_desc(cases[i].type, cases[i].width, 2, 2);
        desc.image_row_pitch = cases[i].row_pitch;
        assert_cl_refused(cases[i].error, clCreateImage, cl->context, CL_MEM_USE_HOST_PTR, &cases[i].format, &desc,
                          host);
    }
    assert_cl_refused(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, cl->context, 0, &byte_format, NULL, NULL);
    assert_cl_refused(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage2D, cl->context, 0, NULL, 2, 2, 0, NULL);
    assert_cl_refused(CL_INVALID_IMAGE_SIZE, clCreateImage2D, cl->context, 0, &byte_format, 2, 2, 8, NULL);
    assert_cl_refused(CL_INVALID_IMAGE_SIZE, clCreateImage3D, cl->context, 0, &byte_format, 2, 0, 2, 0, 0, NULL);
}

static bool is_listed(const struct cl_test *cl, cl_mem_flags flags, cl_image_format format) {
    cl_image_format formats[256];
    cl_uint count = 0;
    assert_cl(
        clGetSupportedImageFormats(cl->context, flags, CL_MEM_OBJECT_IMAGE2D, HK_COUNT(formats), formats, &count));
    return memmem(formats, count * sizeof format, &format, sizeof format) != NULL;
}

TEST(srgb_is_for_reading_only) {
    const struct cl_test *cl = *state;
    const cl_image_format srgb = {CL_sRGBA, CL_UNORM_INT8};
    assert_true(is_listed(cl, CL_MEM_READ_ONLY, srgb));
    assert_false(is_listed(cl, CL_MEM_WRITE_ONLY, srgb));
    assert_true(is_listed(cl, CL_MEM_KERNEL_READ_AND_WRITE, rgba_format));
    assert_cl_refused(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage2D, cl->context, CL_MEM_WRITE_ONLY, &srgb, 2, 2, 0,
                      NULL);
}

TEST(boxes_move_between_host_images_and_buffers) {
    const struct cl_test *cl = *state;
    cl_image_desc padded = image_desc(CL_MEM_OBJECT_IMAGE3D, 2, 2, 2);
    padded.image_row_pitch = 3;
    padded.image_slice_pitch = 9;
    cl_mem cube = make_image(cl, byte_format, padded, "ab-cd----ef-gh");
    cl_mem plane = make_image(cl, byte_format, image_desc(CL_MEM_OBJECT_IMAGE2D, 4, 2, 1), "........");
    cl_mem buffer = cl_test_buffer(cl, 8, "01234567");
    assert_pixels(cl, cube, XYZ(2, 2, 2), "abcdefgh");
    assert_int_equal(CL_INFO(size_t, clGetImageInfo, cube, CL_IMAGE_ROW_PITCH), padded.image_row_pitch);
    assert_int_equal(CL_INFO(size_t, clGetImageInfo, cube, CL_IMAGE_SLICE_PITCH), padded.image_slice_pitch);
    assert_cl(clEnqueueCopyImage(cl->queue, cube, plane, XYZ(0, 0, 1), XYZ(1, 0, 0), XYZ(2, 2, 1), NO_EVENTS));
    assert_pixels(cl, plane, XYZ(4, 2, 1), ".ef..gh.");
    assert_cl(clEnqueueCopyImageToBuffer(cl->queue, cube, buffer, XYZ(1, 0, 0), XYZ(1, 2, 2), 3, NO_EVENTS));
    assert_cl(clEnqueueCopyBufferToImage(cl->queue, buffer, plane, 2, XYZ(1, 0, 0), XYZ(3, 2, 1), NO_EVENTS));
    assert_pixels(cl, plane, XYZ(4, 2, 1), ".2bd.fh7");
    assert_cl(clEnqueueFillImage(cl->queue, cube, (cl_uint[4]){'*'}, XYZ(0, 1, 0), XYZ(1, 1, 2), NO_EVENTS));
    assert_pixels(cl, cube, XYZ(2, 2, 2), "ab*def*h");
    assert_cl(clReleaseMemObject(cube));
    assert_cl(clReleaseMemObject(plane));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(layers_of_a_1d_array_are_a_slice_pitch_apart) {
    const struct cl_test *cl = *state;
    char host[] = "ab--cd--ef--";
    cl_image_desc desc = image_desc(CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 3);
    desc.image_slice_pitch = 4;
    cl_mem image = CL_CREATE(clCreateImage, cl->context, CL_MEM_USE_HOST_PTR, &byte_format, &desc, host);
    assert_cl(clEnqueueWriteImage(cl->queue, image, CL_TRUE, XYZ(1, 1, 0), XYZ(1, 2, 1), 1, 3, "x..y", NO_EVENTS));
    assert_string_equal(host, "ab--cx--ey--");
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
    assert_cl_refused(CL_INVALID_VALUE, clEnqueueMapImage, cl->queue, image, CL_TRUE, CL_MAP_READ, XYZ(0, 0, 0),
                      XYZ(1, 1, 1), &row_pitch, NULL, NO_EVENTS);
    void *map = CL_CREATE(clEnqueueMapImage, cl->queue, image, CL_TRUE, CL_MAP_READ, XYZ(1, 2, 0), XYZ(1, 1, 1),
                          &row_pitch, &slice_pitch, NO_EVENTS);
    assert_ptr_equal(map, host + 9);
    assert_int_equal(row_pitch, 2);
    assert_int_equal(slice_pitch, 4);
    assert_cl(clEnqueueUnmapMemObject(cl->queue, image, map, NO_EVENTS));
    assert_cl(clReleaseMemObject(image));
}

TEST(bad_image_commands_are_refused) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl->queue;
    cl_mem bytes = make_image(cl, byte_format, image_desc(CL_MEM_OBJECT_IMAGE2D, 4, 4, 1), NULL);
    cl_mem colors = make_image(cl, rgba_format, image_desc(CL_MEM_OBJECT_IMAGE2D, 4, 4, 1), NULL);
    cl_mem buffer = cl_test_buffer(cl, 15, NULL);
    const size_t *start = XYZ(0, 0, 0);
    const size_t *square = XYZ(2, 2, 1);
    char host[16];
    const size_t outside[][2][3] = {
        {{3, 0, 0}, {2, 1, 1}}, {{0, 0, 1}, {1, 1, 1}}, {{0, 0, 0}, {1, 1, 0}}, {{0, 2, 0}, {1, SIZE_MAX, 1}}};
    for (size_t i = 0; i < HK_COUNT(outside); i++)
        assert_cl_error(clEnqueueReadImage(queue, bytes, CL_TRUE, outside[i][0], outside[i][1], 0, 0, host, NO_EVENTS),
                        CL_INVALID_VALUE);
    assert_cl_error(clEnqueueReadImage(queue, bytes, CL_TRUE, start, square, 1, 0, host, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueReadBuffer(queue, bytes, CL_TRUE, 0, 1, host, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clEnqueueFillImage(queue, buffer, host, start, square, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clEnqueueCopyImage(queue, bytes, colors, start, start, square, NO_EVENTS),
                    CL_IMAGE_FORMAT_MISMATCH);
    assert_cl_error(clEnqueueCopyImage(queue, bytes, bytes, start, XYZ(1, 1, 0), square, NO_EVENTS),
                    CL_MEM_COPY_OVERLAP);
    assert_cl_error(clEnqueueCopyImageToBuffer(queue, colors, buffer, start, square, 0, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl(clReleaseMemObject(bytes));
    assert_cl(clReleaseMemObject(colors));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(images_share_the_bytes_of_their_source) {
    const struct cl_test *cl = *state;
    cl_image_desc desc = image_desc(CL_MEM_OBJECT_IMAGE2D, 1, 3, 1);
    desc.image_row_pitch = 8;
    cl_mem buffer = desc.mem_object = cl_test_buffer(cl, 16, "abcd----efgh----");
    assert_cl_refused(CL_INVALID_IMAGE_SIZE, clCreateImage, cl->context, 0, &rgba_format, &desc, NULL);
    desc.image_height = 2;
    cl_mem image = desc.mem_object = make_image(cl, rgba_format, desc, NULL);
    assert_ptr_equal(CL_INFO(cl_mem, clGetImageInfo, image, CL_IMAGE_BUFFER), buffer);
    assert_cl_refused(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, cl->context, 0, &byte_format, &desc, NULL);
    cl_mem srgb = make_image(cl, (cl_image_format){CL_sRGBA, CL_UNORM_INT8}, desc, NULL);
    assert_cl(clEnqueueWriteBuffer(cl->queue, buffer, CL_TRUE, 9, 1, "*", NO_EVENTS));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseMemObject(image));
    assert_pixels(cl, srgb, XYZ(1, 2, 1), "abcde*gh");
    assert_cl(clReleaseMemObject(srgb));
}

TEST(fills_convert_colors_whatever_the_rounding_mode) {
    const struct cl_test *cl = *state;
    static const struct {
        cl_image_format format;
        union {
            cl_float real[4];
            cl_int integer[4];
        } color;
        uint64_t pixel;
    } cases[] = {
        {{CL_RGBA, CL_UNORM_INT8}, {{0.5F, 2, -1, NAN}}, 0x0000ff80},
        {{CL_BGRA, CL_UNORM_INT8}, {{1, 0.2F, 0, 0.4F}}, 0x66ff3300},
        {{CL_ARGB, CL_UNORM_INT8}, {{1, 0.2F, 0, 0.4F}}, 0x0033ff66},
        {{CL_ABGR, CL_UNORM_INT8}, {{1, 0.2F, 0, 0.4F}}, 0xff330066},
        {{CL_sRGBA, CL_UNORM_INT8}, {{0.5F, 1, 0.001F, 0.5F}}, 0x8003ffbc},
        {{CL_RA, CL_SNORM_INT16}, {{-1, 0, 0, 1}}, 0x7fff8001},
        {{CL_INTENSITY, CL_UNORM_INT16}, {{0.2F, 1, 1, 1}}, 0x3333},
        {{CL_RGB, CL_UNORM_SHORT_565}, {{1, 0.5F, 0.1F, 1}}, 0xfc03},
        {{CL_RGB, CL_UNORM_SHORT_555}, {{1, 0.5F, 0.1F, 1}}, 0x7e03},
        {{CL_RGB, CL_UNORM_INT_101010}, {{1, 0, 0.5F, 1}}, 0x3ff00200},
        {{CL_RGBA, CL_HALF_FLOAT}, {{1.9999F, -0x1p-24F, 65520, 0}}, 0x00007c0080014000},
        {{CL_DEPTH, CL_FLOAT}, {{0.5F}}, 0x3f000000},
        {{CL_RGBA, CL_SIGNED_INT8}, {.integer = {-200, 200, -1, 5}}, 0x05ff7f80},
        {{CL_RG, CL_UNSIGNED_INT16}, {.integer = {70000, 7}}, 0x0007ffff},
    };
    assert_int_equal(fesetround(FE_DOWNWARD), 0);
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        cl_mem image = make_image(cl, cases[i].format, image_desc(CL_MEM_OBJECT_IMAGE2D, 3, 2, 1), NULL);
        uint64_t pixel = 0;
        assert_cl(clEnqueueFillImage(cl->queue, image, &cases[i].color, XYZ(0, 0, 0), XYZ(3, 2, 1), NO_EVENTS));
        assert_cl(clEnqueueReadImage(cl->queue, image, CL_TRUE, XYZ(2, 1, 0), XYZ(1, 1, 1), 0, 0, &pixel, NO_EVENTS));
        assert_int_equal(pixel, cases[i].pixel);
        assert_cl(clReleaseMemObject(image));
    }
    assert_int_equal(fegetround(), FE_DOWNWARD);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
}

TEST(samplers_have_defaults_and_refuse_unknown_modes) {
    const struct cl_test *cl = *state;
    const cl_sampler_properties linear[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = CL_CREATE(clCreateSamplerWithProperties, cl->context, linear);
    assert_true(CL_INFO(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS));
    assert_int_equal(CL_INFO(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
                     CL_ADDRESS_CLAMP);
    assert_int_equal(CL_INFO(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
    cl_sampler_properties echo[HK_COUNT(linear)];
    assert_cl(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, sizeof echo, echo, NULL));
    assert_memory_equal(echo, linear, sizeof linear);
    assert_cl(clReleaseSampler(sampler));
    assert_cl_error(clRetainSampler(sampler), CL_INVALID_SAMPLER);
    assert_cl_refused(CL_INVALID_VALUE, clCreateSampler, cl->context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR);
    assert_cl_refused(CL_INVALID_VALUE, clCreateSampler, cl->context, CL_TRUE, CL_ADDRESS_NONE, CL_ADDRESS_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_give_zero_for_axes_that_a_type_lacks),
        cmocka_unit_test(bad_formats_and_descriptors_are_refused),
        cmocka_unit_test(srgb_is_for_reading_only),
        cmocka_unit_test(boxes_move_between_host_images_and_buffers),
        cmocka_unit_test(layers_of_a_1d_array_are_a_slice_pitch_apart),
        cmocka_unit_test(bad_image_commands_are_refused),
        cmocka_unit_test(images_share_the_bytes_of_their_source),
        cmocka_unit_test(fills_convert_colors_whatever_the_rounding_mode),
        cmocka_unit_test(samplers_have_defaults_and_refuse_unknown_modes),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
