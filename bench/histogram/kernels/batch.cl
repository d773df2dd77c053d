#if SIMD == 1
typedef uchar load_t;
#elif SIMD == 4
typedef uint load_t;
#elif SIMD == 8
typedef ulong load_t;
#elif SIMD == 16
typedef uint4 load_t;
#elif SIMD == 64
typedef ulong8 load_t;
#endif

/* What a work-item loads before it counts any of it. */
#define BATCH_BYTES (SIMD * LOADS_IN_FLIGHT)
typedef union {
    load_t loads[LOADS_IN_FLIGHT];
    uchar bytes[BATCH_BYTES];
    ushort pairs[(BATCH_BYTES + 1) / 2];
    ulong longs[(BATCH_BYTES + 7) / 8];
} batch_t;

/* A tally is the counters of a method. SHARERS work-items share one, and this is number SHARER of them. */
#ifdef METHOD_ATOMIC
#define TALLY_SPACE local
#define SHARERS NUM_WORK_ITEMS
#define SHARER ((uint)get_local_id(0))
#define WAIT_FOR_SHARERS() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TALLY_SPACE private
#define SHARERS 1
#define SHARER 0
#define WAIT_FOR_SHARERS()
#endif
