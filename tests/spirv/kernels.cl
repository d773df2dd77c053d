/* Each kernel folds the results of one family of built-in functions into its work-item's output. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define KERNEL(name, ...) kernel void name(global uint *out, global const int *in, ##__VA_ARGS__)
#define START                    \
    size_t id = get_global_id(0); \
    int x = in[id], y = in[id + 1]; \
    float f = x / 1e9f, g = y / 3e8f; \
    uint hash = 0;
#define ADD(value) hash = hash * 31 + (uint)(value)
#define ADD_REAL(value) ADD(as_uint((float)(value)))

KERNEL(integers) {
    START
    ADD(abs(x)), ADD(abs_diff((uint)x, (uint)y)), ADD(add_sat(x, y)), ADD(sub_sat((uint)x, (uint)y)), ADD(hadd(x, y));
    ADD(clamp(x, -9, 1 << 20)), ADD(min((uint)x, (uint)y)), ADD(mul_hi(x, y)), ADD(mad_sat(x, y, x)), ADD(clz(x));
    ADD(rotate(x, y)), ADD(popcount(x)), ADD(upsample((short)x, (ushort)y)), ADD(x / (y | 1)), ADD(x % (y | 1));
    ADD(select(x, y, x & 1)), ADD(bitselect(x, y, 0xF0F0)), ADD(convert_uchar_sat(x >> 22)), ADD(any((int2)(x, y)));
    ADD(shuffle((int4)(x, y, 3, 4), (uint2)(x, y)).y);
    out[id] = hash;
}

KERNEL(reals) {
    START
    float whole;
    int exponent;
    ADD_REAL(sin(f)), ADD_REAL(pow(fabs(f), g)), ADD_REAL(fma(f, g, f)), ADD_REAL(ldexp(f, y & 7)), ADD(ilogb(g));
    ADD_REAL(modf(g, &whole)), ADD_REAL(whole), ADD_REAL(frexp(g, &exponent)), ADD(exponent), ADD_REAL(fmod(g, f));
    ADD_REAL(clamp(f, -1.f, 1.f)), ADD_REAL(step(f, g)), ADD_REAL(length((float2)(f, g))), ADD_REAL(exp((double)f));
    ADD_REAL(dot((float2)(f, g), (float2)(g, f))), ADD(isnan(sqrt(f))), ADD(signbit(f)), ADD(isless(f, g));
    ADD(convert_int_rtp(g)), ADD_REAL(convert_float_rtz(x)), ADD_REAL(fmax((half)f, (half)g));
    out[id] = hash;
}

typedef struct {
    char tag;
    float4 numbers;
} record;

constant short table[] = {2, 3, 5, 7};
constant record fixed = {1, (float4)(2, 3, 4, 5)};
constant short *constant entries[] = {table + 1, table + 3, (constant short *)&fixed.numbers + 1};

KERNEL(memory, record given) {
    START
    local int shared[16];
    int own[9] = {0};
    ushort halves[2];
    shared[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    own[x & 7] = shared[15 - get_local_id(0)];
    vstore_half2_rtz((float2)(f, g), 0, (private half *)halves);
    ADD(own[y & 7]), ADD(table[x & 3]), ADD(given.tag), ADD_REAL(given.numbers.z), ADD(halves[1]);
    ADD(*entries[(uint)y % 3]);
    ADD(vload3(0, in + id / 2).z), ADD(get_num_groups(0)), ADD(get_work_dim()), ADD(get_global_size(1));
    atomic_add(out, hash), atomic_max(out + 1, hash), atomic_inc(out + 2), atomic_xor(out + 3, hash);
}

__attribute__((intel_reqd_sub_group_size(8))) KERNEL(groups) {
    START
    ADD(work_group_reduce_max(x)), ADD(work_group_scan_exclusive_add(x & 255)), ADD(work_group_broadcast(x, 3));
    ADD(work_group_any(x > 0) != 0), ADD(sub_group_scan_inclusive_min((uint)x)), ADD(sub_group_broadcast(x, 2));
    ADD(get_sub_group_local_id()), ADD(get_sub_group_id()), ADD(sub_group_shuffle_xor(x, 1));
    if (x & 4)
        ADD(sub_group_non_uniform_reduce_xor(y)), ADD(sub_group_elect() != 0), ADD(sub_group_ballot(y > 0).x);
    ADD(sub_group_clustered_reduce_add(x & 255, 4));
    out[id] = hash;
}

KERNEL(images, read_only image2d_t bytes, read_only image2d_t signed_bytes, sampler_t given) {
    START
    const sampler_t own = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    ADD(read_imageui(bytes, given, (float2)(f, g)).y), ADD(read_imagei(signed_bytes, own, (int2)(x % 6, y & 3)).z);
    ADD(read_imageui(bytes, (int2)(x & 3, y & 1)).w), ADD(get_image_width(bytes)), ADD(get_image_height(bytes));
    out[id] = hash;
}

__attribute__((intel_reqd_sub_group_size(8))) KERNEL(lanes) {
    START
    uint4 ballot = sub_group_ballot(x > 0);
    ADD(sub_group_ballot_bit_count(ballot)), ADD(sub_group_ballot_exclusive_scan(ballot));
    ADD(sub_group_ballot_bit_extract(ballot, y & 7) != 0), ADD(sub_group_inverse_ballot(ballot) != 0);
    ADD(sub_group_ballot_find_msb(ballot | 1)), ADD(get_sub_group_lt_mask().x), ADD(sub_group_broadcast_first(x));
    ADD(sub_group_non_uniform_all_equal(x > INT_MIN / 2) != 0), ADD(sub_group_non_uniform_reduce_logical_xor(x & 1));
    ADD(sub_group_shuffle(x, y & 7)), ADD(sub_group_rotate(x, 3)), ADD(sub_group_clustered_rotate(x, 1, 4));
    ADD_REAL(sub_group_non_uniform_scan_inclusive_max(f));
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = hash;
}

static int is_local(const int *pointer) {
    return to_local(pointer) != NULL;
}

KERNEL(sharing) {
    START
    local int copied[16];
    local atomic_int flag;
    event_t event = async_work_group_strided_copy(copied, in, 16, 3, 0);
    atomic_store_explicit(&flag, 5, memory_order_release, memory_scope_work_group);
    wait_group_events(1, &event);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    ADD(copied[x & 15]), ADD(atomic_load(&flag)), ADD(is_local(x & 1 ? (int *)copied : (int *)&y));
    out[id] = hash;
}
