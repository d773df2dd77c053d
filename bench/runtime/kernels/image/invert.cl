__kernel void invert(__write_only image2d_t out, __read_only image2d_t in) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 colour = read_imagef(in, at);
    write_imagef(out, at, (float4)(1 - colour.xyz, colour.w));
}
