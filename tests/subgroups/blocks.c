/* The block reads and writes of cl_intel_subgroups. */
#include "core/util.h"
#include "launch.h"

#define EIGHT_LANES "__attribute__((intel_reqd_sub_group_size(8))) "
enum { LANES = 8 };

TEST(a_lanes_elements_lie_a_sub_group_apart) {
    enum { BLOCK = 4 * LANES };
    cl_uint data[2 * BLOCK];
    for (size_t i = 0; i < HK_COUNT(data); i++)
        data[i] = i;
    launch_on(*state,
              EIGHT_LANES "kernel void run(global uint *data) {\n"
                          "    data += 32 * get_sub_group_id();\n"
                          "    uint4 value = intel_sub_group_block_read4(data);\n"
                          "    intel_sub_group_block_write_ui4(data, value.wzyx + 100 * get_sub_group_local_id());\n"
                          "}",
              "", (struct range){1, .global = {16}, .local = {16}}, data, sizeof data);
    for (size_t i = 0; i < HK_COUNT(data); i++)
        assert_int_equal(data[i], (i ^ (BLOCK - LANES)) + (100 * (i % LANES)));
}

/* A name that the source does not spell out. */
TEST(a_pasted_name_is_declared_too) {
    cl_uchar data[2 * LANES] = {[LANES + 3] = 7};
    launch_on(*state,
              "#define INTEL(name) intel_##name\n" EIGHT_LANES "kernel void run(global uchar *data) {\n"
              "    data[get_global_id(0)] = INTEL(sub_group_reduce_max)(INTEL(sub_group_block_read_uc2)(data).y);\n"
              "}",
              "", (struct range){1, .global = {LANES}, .local = {LANES}}, data, sizeof data);
    for (size_t i = 0; i < LANES; i++)
        assert_int_equal(data[i], 7);
}

enum { WIDTH = 5, HEIGHT = 3, PIXEL = 4, ROW = WIDTH * PIXEL, BLOCK_ROW = LANES * sizeof(cl_ushort) };

static cl_mem image_of(const struct cl_test *cl, cl_uchar pixels[HEIGHT][ROW]) {
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    return CL_CREATE(clCreateImage, cl->context, CL_MEM_COPY_HOST_PTR, &format, &desc, pixels);
}

static int clamp(int value, int count) {
    return HK_MIN(HK_MAX(value, 0), count - 1);
}

static void check_image_copy(const struct cl_test *cl, cl_kernel kernel, cl_int4 move) {
    cl_uchar from[HEIGHT][ROW];
    cl_uchar to[HEIGHT][ROW] = {0};
    for (int i = 0; i < HEIGHT * ROW; i++)
        from[i / ROW][i % ROW] = i + 1;
    const cl_mem images[] = {image_of(cl, from), image_of(cl, to)};
    assert_cl(clSetKernelArg(kernel, 2, sizeof move, &move));
    cl_test_run(cl, kernel, images, 2, LANES, LANES);
    assert_cl(clEnqueueReadImage(cl->queue, images[1], CL_TRUE, (size_t[3]){0}, (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, to,
                                 0, NULL, NULL));
    for (int i = 0; i < HEIGHT * ROW; i++) {
        int x = (i % ROW) - move.s[2];
        int y = (i / ROW) - move.s[3];
        bool is_written = x >= 0 && x < BLOCK_ROW && y >= 0 && y < 2;
        x += move.s[0];
        int byte = (clamp(x >> 2, WIDTH) * PIXEL) + (x & (PIXEL - 1));
        assert_int_equal(to[i / ROW][i % ROW], is_written ? from[clamp(y + move.s[1], HEIGHT)][byte] : 0);
    }
    assert_cl(clReleaseMemObject(images[0]));
    assert_cl(clReleaseMemObject(images[1]));
}

TEST(image_blocks_count_bytes_and_stop_at_edges) {
    static const char *const tiers[] = {"-hk-quick", "-hk-hot"};
    static const cl_int4 moves[] = {
        {{1, 0, 4, 1}}, {{-5, -1, 0, 0}}, {{11, 2, -4, 1}}, {{2, 1, 12, 2}}, {{0, 0, 0, -1}}};
    for (size_t tier = 0; tier < HK_COUNT(tiers); tier++) {
        cl_kernel kernel = cl_test_kernel(
            *state,
            EIGHT_LANES
            "kernel void run(read_only image2d_t from, write_only image2d_t to, int4 move) {\n"
            "    intel_sub_group_block_write_us2(to, move.zw, intel_sub_group_block_read_us2(from, move.xy));\n"
            "}",
            tiers[tier], "run");
        for (size_t i = 0; i < HK_COUNT(moves); i++)
            check_image_copy(*state, kernel, moves[i]);
        assert_cl(clReleaseKernel(kernel));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lanes_elements_lie_a_sub_group_apart),
        cmocka_unit_test(a_pasted_name_is_declared_too),
        cmocka_unit_test(image_blocks_count_bytes_and_stop_at_edges),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
