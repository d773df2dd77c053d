__kernel void nbody_tiled(__global float4 *pull, __global const float4 *bodies, __local float4 *tile) {
    int size = get_local_size(0);
    float3 position = bodies[get_global_id(0)].xyz;
    float3 sum = 0;
    for (int start = 0; start < get_global_size(0); start += size) {
        tile[get_local_id(0)] = bodies[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float3 apart = tile[j].xyz - position;
            float inverse = rsqrt(dot(apart, apart) + 0.1f);
            sum += apart * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pull[get_global_id(0)] = (float4)(sum, 0);
}
