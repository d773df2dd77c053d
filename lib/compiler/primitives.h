/* What the vectorizer implements for the built-in library. Both C and OpenCL C include this file. */
#pragma once

/* The first eight take a dimension: add 0, 1 or 2. */
enum kc_query {
    KC_GLOBAL_ID = 0,
    KC_LOCAL_ID = 3,
    KC_GROUP_ID = 6,
    KC_LOCAL_SIZE = 9,
    KC_GLOBAL_SIZE = 12,
    KC_GLOBAL_OFFSET = 15,
    KC_ENQUEUED_LOCAL_SIZE = 18,
    KC_GROUP_COUNT = 21,
    KC_WORK_DIM = 24,
    KC_PRINTF_STREAM, /* kc_launch.printf_stream, as an integer. */
    KC_HAS_FMA,       /* 1 if the CPU has fused multiply-add; a constant by the time code is made. */
    /* Addresses: local memory reaches from the first to the second, and private memory from there to the third. */
    KC_LOCAL_START,
    KC_PRIVATE_START,
    KC_PRIVATE_END,
    /* Asking for one of these makes each sub-group one vector, of consecutive local linear ids. */
    KC_SUB_GROUP_SIZE, /* The largest; a constant by the time code is made. */
    KC_SUB_GROUP_LANE,
    KC_SUB_GROUP_START, /* The local linear id of lane 0. */
    KC_PUBLIC_QUERY_COUNT,
};

#ifdef __OPENCL_C_VERSION__
/* `what` is a constant once built-ins are inlined. */
ulong __kc_query(int what) __attribute__((const));
void __kc_barrier(void) __attribute__((convergent));
/* Local memory for the library's own use: 8 bytes for each work-item that a group can have, and 64 more. */
local void *__kc_group_scratch(void) __attribute__((const));

/* Across the lanes of a sub-group. Straight-line arithmetic on the result of a fill or a shuffle is done in the
 * inactive lanes too, so a reduction can fill them with its identity and then shuffle through them. */
void __kc_lanes_barrier(void) __attribute__((convergent));
/* Unlike KC_SUB_GROUP_LANE it is right in inactive lanes too, since the optimiser cannot infer it from a branch. */
uint __kc_lanes_id(void) __attribute__((convergent));
/* A bit for each active lane that votes true. */
ulong __kc_lanes_ballot(bool vote) __attribute__((convergent));
uint __kc_lanes_fill_uint(uint value, uint if_inactive) __attribute__((convergent));
ulong __kc_lanes_fill_ulong(ulong value, ulong if_inactive) __attribute__((convergent));
/* The lane counts modulo the size. */
uint __kc_lanes_shuffle_uint(uint value, uint lane) __attribute__((convergent));
ulong __kc_lanes_shuffle_ulong(ulong value, uint lane) __attribute__((convergent));
#endif
