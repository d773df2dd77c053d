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
    KC_PUBLIC_QUERY_COUNT,
};

#ifdef __OPENCL_C_VERSION__
/* `what` is a constant once built-ins are inlined. */
ulong __kc_query(int what) __attribute__((const));
void __kc_barrier(void) __attribute__((convergent));
/* Local memory for the library's own use: 8 bytes for each work-item that a group can have, and 64 more. */
local void *__kc_group_scratch(void) __attribute__((const));
#endif
