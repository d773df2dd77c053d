/* Each kernel runs as 2 groups of 16, on images of 32 x 2 pixels with one half-precision channel. Only the first row
 * of `in` has been set, and `in_place` is the same image. Comments are as in faults.cl. */
#define CASE(name) \
    kernel void name(read_only image2d_t in, write_only image2d_t in_place, read_write image2d_t work, global float *out)
#define I ((int)get_global_id(0))

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

CASE(one_pixel_for_two) {
    write_imagef(work, (int2)(I / 2, 1), I); /* data-race */
}

CASE(filter_in_place) {
    float4 next = read_imagef(in, smooth, (float2)((I + 1.5f) / 32, 0.25f)); /* data-race */
    write_imagef(in_place, (int2)(I, 0), next);                              /* data-race */
}

CASE(barrier_for_buffers_only) {
    write_imagef(work, (int2)(I, 0), I); /* data-race */
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[I] = read_imagef(work, (int2)(I ^ 1, 0)).x; /* data-race */
}

CASE(unset_row) {
    out[I] = read_imagef(in, smooth, (float2)(0.5f, 0.75f)).x; /* uninitialized */
}

CASE(partly_written) {
    if (I % 2)
        write_imagef(work, (int2)(I, 1), 1);
    barrier(CLK_IMAGE_MEM_FENCE);
    out[I] = read_imagef(work, (int2)(I, 1)).x; /* uninitialized */
}

CASE(blocks_that_overlap) {
    intel_sub_group_block_write_us2(work, (int2)(0, 0), (ushort2)I); /* data-race */
}

CASE(block_with_an_unset_row) {
    ushort2 column = intel_sub_group_block_read_us2(in, (int2)(0, 0));
    out[I] = column.x;
    out[I] = column.y; /* uninitialized */
}

/* These are all correct. */

CASE(blocks_side_by_side_and_over_the_edge) {
    int x = 2 * (I - get_sub_group_local_id());
    intel_sub_group_block_write_us4(work, (int2)(x, -1), (ushort4)I);
    out[I] = read_imagef(work, (int2)(I, 1)).x + intel_sub_group_block_read_us(work, (int2)(x, 0));
}

CASE(barrier_for_images) {
    write_imageh(work, (int2)(I, 1), (half4)I);
    barrier(CLK_IMAGE_MEM_FENCE);
    out[I] = read_imagef(work, (int2)(I ^ 1, 1)).x;
}

CASE(same_value_in_the_stored_channel) {
    write_imagef(work, (int2)(0, 0), (float4)(0.1f, I, I, I));
}

CASE(border_and_set_row) {
    out[I] = read_imagef(in, smooth, (float2)(I / 16.0f - 0.5f, I % 2 ? 0.25f : 7)).x;
}
