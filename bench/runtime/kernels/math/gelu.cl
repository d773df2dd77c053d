__kernel void gelu(__global float *out, __global const float *in) {
    float x = in[get_global_id(0)];
    out[get_global_id(0)] = 0.5f * x * (1 + tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
}
