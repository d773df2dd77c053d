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
    uint words[(BATCH_BYTES + 3) / 4];
    ulong longs[(BATCH_BYTES + 7) / 8];
} batch_t;

/* Bytes are shifted out of words: NVIDIA's compiler makes slow code of a vector that is read as an array of bytes. */
static size_t byte_of(const batch_t *batch, uint i) {
    return SIMD == 1 ? batch->bytes[i] : batch->words[i / 4] >> i % 4 * 8 & 255;
}

static size_t pair_of(const batch_t *batch, uint i) {
    return SIMD == 1 ? batch->bytes[2 * i] | batch->bytes[2 * i + 1] << 8 : batch->words[i / 2] >> i % 2 * 16 & 65535;
}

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
