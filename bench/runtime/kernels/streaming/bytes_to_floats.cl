__kernel void bytes_to_floats(__global float *out, __global const uchar *in, float mean, float scale) {
    size_t i = get_global_id(0);
    out[i] = (in[i] / 255.0f - mean) * scale;
}
