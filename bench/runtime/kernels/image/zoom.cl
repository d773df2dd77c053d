__constant sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void zoom(__write_only image2d_t out, __read_only image2d_t in, float scale) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 from = (convert_float2(at) + 0.5f) * scale / convert_float2(get_image_dim(out));
    write_imagef(out, at, read_imagef(in, sampler, from));
}
