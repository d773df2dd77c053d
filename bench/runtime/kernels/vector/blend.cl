__kernel void blend(__global uchar4 *out, __global const uchar4 *over, __global const uchar4 *under) {
    int i = get_global_id(0);
    float4 top = convert_float4(over[i]);
    out[i] = convert_uchar4_sat_rte(mix(convert_float4(under[i]), top, top.w / 255));
}
