/* Each kernel runs as 2 groups of 16. `a` holds 0 to 31, `b` is 32 ints that nothing has set, and n is 32.
 * A comment names the findings that cite its line. A kernel must give those and no others. */
#define CASE(name) kernel void name(global int *a, global int *b, local int *tile, int n)
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

typedef struct {
    char tag;
    float3 position;
    int few[2];
    int last;
} body;

constant int primes[] = {2, 3, 5, 7};

CASE(before_the_start) {
    b[I] = a[I - 1]; /* invalid-read uninitialized */
}

CASE(into_the_other_buffer) {
    a[(b - a) + I] = 1; /* invalid-write */
}

CASE(index_that_overflows) {
    b[I] = a[I * 0x40000000 + I]; /* invalid-read uninitialized */
}

static int fetch(global const int *from, int index) {
    return from[index]; /* invalid-read */
}

CASE(in_a_callee) {
    b[I] = fetch(a, I + n); /* invalid-read uninitialized */
}

CASE(walking_pointer) {
    int sum = 0;
    for (global int *p = a + I; p <= a + n; p++)
        sum += *p; /* invalid-read */
    b[I] = sum; /* uninitialized */
}

CASE(either_buffer) {
    global int *p = I % 2 ? a : b;
    p[I + 1] = 0; /* invalid-write */
}

CASE(stray_pointer_through_memory) {
    global int *pointers[2] = {a + n, b};
    *pointers[a[I] > 30 ? 0 : 1] = 1; /* invalid-write */
}

CASE(pointer_through_an_integer) {
    b[I] = *(global int *)((ulong)a + 4 * (I + 1)); /* invalid-read uninitialized */
}

CASE(wild_pointer) {
    *(global int *)(ulong)(a[I] * 4096) = 1; /* invalid-write */
}

CASE(each_address_space) {
    local int shared[8];
    int own[4] = {0};
    shared[L] = 1; /* invalid-write */
    tile[L + 1] = 1; /* invalid-write */
    own[a[I]] = 1; /* invalid-write */
    b[I] = primes[I % 5]; /* invalid-read uninitialized */
}

CASE(array_in_a_structure) {
    body one = {0};
    one.few[I % 3] = 1; /* invalid-write */
    b[I] = one.last;
}

CASE(subscripts_of_vectors) {
    int4 own = 1;
    own[I % 5] = 2; /* invalid-write */
    b[I] = own[I - 1]; /* invalid-read */
    b[I] = ((global int2 *)a)[0][I % 3]; /* invalid-read */
}

CASE(wild_string) {
    printf("%.0s%%%p%s", "fine", a + 1000, (constant char *)"" + (a[I] << 30)); /* invalid-read */
}

constant char unended[4] = "abcd";

CASE(strings_that_only_the_run_knows) {
    printf("%.0s%.4s", unended, n ? (constant char *)"" : unended);
    printf("%s", unended); /* invalid-read */
    printf(n ? "%.0s" : "", (constant char *)(ulong)n); /* invalid-read */
}

global int counts[4];
global int *global counts_start = counts;
constant int *constant tables[] = {primes, primes + 2};

CASE(pointers_from_initializers) {
    counts_start[I] = 1; /* invalid-write */
    if (I == 0)
        *(global int *)(ulong)tables[a[0]] = 1; /* invalid-write */
}

CASE(exchange_loop_out_of_bounds) {
    for (int i = 0; i < 2; i++)
        if (atomic_cmpxchg(a + n, 0, 1) != 0) /* invalid-read invalid-write uninitialized */
            a[-1] = 1;
}

CASE(traps_and_broken_promises) {
    __builtin_assume(I < 31); /* trap */
    if (I == 1)
        __builtin_debugtrap(); /* trap */
    if (I == 2)
        __builtin_trap(); /* trap */
    if (I == 3)
        __builtin_unreachable(); /* trap */
    b[I == 2 || I == 3 ? -1 : I] = 1;
    a[I + 1] = 1; /* invalid-write */
}

CASE(indices_that_llvm_calls_poison) {
    b[I + (int)1e20f] = 1; /* invalid-write */
    a[(int)(1e20f * n)] = 1; /* invalid-write */
}

CASE(structure_copy) {
    body one = ((global body *)a)[I]; /* invalid-read */
    b[I] = one.last;
}

CASE(through_built_ins) {
    b[I] = vload4(I, a).x; /* invalid-read uninitialized */
    atomic_inc(a + n); /* invalid-read invalid-write uninitialized */
    fract(1.5f, (global float *)b + n); /* invalid-write */
    vstore_half(1.0f, 2 * n, (global half *)a); /* invalid-write */
}

CASE(misaligned_vector) {
    b[I] = ((global int4 *)(a + 1))->x; /* misaligned */
}

CASE(barrier_in_a_loop) {
    for (int i = 0; i < 2 + L / 8; i++)
        barrier(CLK_LOCAL_MEM_FENCE); /* barrier-divergence */
}

CASE(two_barriers) {
    if (L == 3)
        barrier(CLK_LOCAL_MEM_FENCE); /* barrier-divergence */
    else
        barrier(CLK_LOCAL_MEM_FENCE); /* barrier-divergence */
}

CASE(barrier_with_different_flags) {
    barrier(L ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); /* barrier-divergence */
}

CASE(sub_group_function_in_a_branch) {
    if (L % 2)
        b[I] = sub_group_reduce_add(1); /* barrier-divergence */
}

CASE(group_function_in_a_branch) {
    if (L < 8)
        b[I] = work_group_reduce_add(1); /* barrier-divergence */
}

CASE(copy_that_differs) {
    event_t event = async_work_group_copy(tile, a, L == 3 ? 1 : 16, 0); /* async-copy */
    wait_group_events(1, &event);
}

CASE(copy_by_one_work_item) {
    event_t event = async_work_group_copy(tile, a, 8, 0);
    if (L == 0)
        async_work_group_copy(tile + 8, a, 1, event); /* async-copy */
    wait_group_events(1, &event);
}

CASE(copy_past_the_end) {
    event_t event = async_work_group_strided_copy(tile, a, 16, 3, 0); /* invalid-read */
    wait_group_events(1, &event); /* invalid-read */
}

CASE(copies_that_would_never_end) {
    event_t event = async_work_group_strided_copy(tile, a, 1L << 50, 0, 0); /* invalid-write */
    async_work_group_strided_copy(b + I - L, tile, 2, 1L << 62, event); /* invalid-write */
    wait_group_events(1, &event); /* invalid-write */
}

CASE(misaligned_copy) {
    event_t event = async_work_group_copy((local int4 *)tile, (global int4 *)(a + 1), 2, 0); /* misaligned */
    wait_group_events(1, &event);
}

CASE(event_awaited_twice) {
    event_t event = async_work_group_copy(tile, a, 16, 0);
    wait_group_events(1, &event);
    wait_group_events(1, &event); /* async-copy */
    wait_group_events(-1, &event); /* invalid-read */
}

CASE(waits_for_different_events) {
    event_t events[2] = {async_work_group_copy(tile, a, 1, 0)};
    events[1] = async_work_group_copy(tile + 1, a, 1, 0); /* async-copy */
    wait_group_events(1, events + L % 2); /* barrier-divergence */
} /* async-copy */

CASE(copy_used_before_its_wait) {
    event_t event = async_work_group_copy(tile, a, 16, 0); /* data-race */
    barrier(CLK_LOCAL_MEM_FENCE);
    b[I] = tile[L]; /* data-race uninitialized */
    wait_group_events(1, &event);
}

CASE(race_that_lockstep_hides) {
    tile[L] = I; /* data-race */
    b[I] = tile[L ^ 1]; /* data-race */
}

CASE(barrier_for_the_wrong_memory) {
    a[I] = 1; /* data-race */
    barrier(CLK_LOCAL_MEM_FENCE);
    b[I] = a[I ^ 1]; /* data-race */
}

CASE(race_between_groups) {
    b[I] = a[0]; /* data-race */
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (I == 31)
        a[0] = 1; /* data-race */
}

CASE(race_on_a_byte) {
    ((global char *)b)[I / 2] = I; /* data-race */
}

CASE(race_with_a_value_that_does_not_last) {
    for (int value = I ? 2 : 1; I % 16 == 0 && value < 3; value++)
        b[0] = value; /* data-race */
}

CASE(unset_in_another_work_item) {
    int own;
    if (L > 0)
        own = 1;
    int sum = work_group_reduce_add(own);
    float first = sub_group_broadcast((float)own, 0);
    if (L == 1) {
        a[I] = sum; /* uninitialized */
        b[I] = first; /* uninitialized */
    }
}

CASE(unset_branch) {
    int x;
    if (I > 3)
        x = 1;
    if (x) /* uninitialized */
        b[I] = 1;
}

CASE(unset_in_each_round) {
    for (int i = 0; i < 2; i++) {
        int own[2];
        if (i == 0)
            own[I & 1] = 1;
        b[I] = own[I & 1]; /* uninitialized */
    }
}

CASE(unset_index) {
    a[I] = primes[b[I] & 3]; /* uninitialized */
}

CASE(unset_local_memory_through_math) {
    if (get_group_id(0) == 0)
        tile[L] = 1;
    b[I] = sqrt((float)tile[L]); /* uninitialized */
}

CASE(unset_member) {
    body one;
    one.tag = 1;
    if (I == 0)
        *(global body *)b = one; /* uninitialized */
}

CASE(unset_member_through_a_generic_pointer) {
    body one, own;
    one.tag = 1;
    body *to = I == 0 ? (body *)b : (body *)&own;
    *to = one; /* uninitialized */
}

CASE(unset_histogram) {
    atomic_inc(b + I); /* uninitialized */
}

/* These are all correct. */

CASE(pointer_that_strays_and_returns) {
    global int *pointers[2] = {a - 1000, a + 1000};
    int side = a[I] & 1;
    b[I] = pointers[side][I + (side ? -1000 : 1000)];
}

CASE(private_pointers_through_memory) {
    int x[2] = {1, 2};
    int y[3] = {3, 4, 5};
    int *ends[2] = {x + 2, y + 3};
    b[I] = ends[I & 1][-1];
}

CASE(generic_pointer) {
    int own = 0;
    int *p = I % 3 == 0 ? (int *)&own : I % 3 == 1 ? (int *)&tile[L] : (int *)&b[I];
    *p = 1;
    a[I] = *p + (to_global(p) ? *to_global(p) : 0);
}

CASE(padding_through_a_generic_pointer) {
    struct padded {
        char tag;
        int value;
    } one, own;
    one.tag = one.value = 1;
    *(I == 0 ? (struct padded *)a : (struct padded *)&own) = one;
    b[I] = I == 0 ? a[0] : own.value;
}

CASE(flattened_rows) {
    local int rows[4][4];
    local int *flat = &rows[0][0];
    flat[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    b[I] = rows[L / 4][L % 4];
}

CASE(components_of_one_vector) {
    global int2 *pairs = (global int2 *)b;
    if (I % 2)
        pairs[I / 2].y = 1;
    else
        pairs[I / 2].x = 2;
}

CASE(swizzles_and_subscripts) {
    global int4 *quads = (global int4 *)a;
    if (I % 4 < 2)
        quads[I / 4][I % 4] += quads[I / 4].zw.x + max(quads[I / 4].wz, 0).x + quads[I / 4][2 + I % 2];
}

CASE(neighbouring_pieces_of_each_size) {
    ((global short *)a)[I] = I;
    if (L < 8)
        ((local long *)tile)[L] = I;
}

CASE(same_value_and_neighbouring_bytes) {
    a[0] = 7;
    ((global char *)b)[I] = I;
}

CASE(unset_but_unused) {
    int4 partial;
    int unset;
    partial.xy = I;
    if (L == 0)
        unset = 1;
    b[I] = (partial * 2).y + select(partial.z, 1, n) + work_group_broadcast(unset, 0) + (partial.w & 0);
}

CASE(unset_only_in_later_work_items) {
    int own;
    if (L < 3)
        own = 1;
    int sums = work_group_scan_exclusive_add(own) + sub_group_scan_exclusive_add(own) + bitselect(own, 1, -1);
    if (L <= 3)
        b[I] = sums + sub_group_non_uniform_reduce_add(1);
}

CASE(sub_group_barrier_orders_its_own) {
    tile[L] = I;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    b[I] = tile[L ^ 1];
}

CASE(last_group_reads_all) {
    b[I] = I;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (L == 0)
        tile[0] = atomic_inc(a);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile[0] == 1)
        a[1 + L] = b[L] + b[16 + L];
}

CASE(copy_that_outlasts_others) {
    event_t first = async_work_group_copy(tile, a, 8, 0);
    for (int i = 0; i < 3; i++) {
        event_t event = async_work_group_copy(tile + 8, a + 8 * i, 8, 0);
        wait_group_events(1, &event);
    }
    wait_group_events(1, &first);
    b[I] = tile[L];
}

CASE(double_buffered_copies) {
    event_t event = async_work_group_copy(tile, a, 8, 0);
    int sum = 0;
    for (int i = 0; i < 4; i++) {
        wait_group_events(1, &event);
        if (i < 3)
            event = async_work_group_copy(tile + 8 * (~i & 1), a + 8 * (i + 1), 8, 0);
        sum += tile[8 * (i & 1) + L % 8];
    }
    b[I] = sum;
}
