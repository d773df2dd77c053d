__constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void laplacian(__write_only image2d_t out, __read_only image2d_t in) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float around = read_imagef(in, sampler, (int2)(x - 1, y)).x + read_imagef(in, sampler, (int2)(x + 1, y)).x +
                   read_imagef(in, sampler, (int2)(x, y - 1)).x + read_imagef(in, sampler, (int2)(x, y + 1)).x;
    write_imagef(out, (int2)(x, y), around - 4 * read_imagef(in, sampler, (int2)(x, y)).x);
}
