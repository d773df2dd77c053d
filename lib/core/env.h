/* The HK_* environment variables. They are read once, on first use; a bad value is reported and ignored. */
#pragma once

#include <limits.h>
#include <stdint.h>

#define HK_DEBUG_FLAGS(X)                                                                 \
    X(API, "api", "the reason for each failing API call")                                 \
    X(CACHE, "cache", "hits, misses and evictions of the kernel cache")                   \
    X(IR, "ir", "LLVM IR after each stage of the compiler")                               \
    X(SPIR, "spir", "save each source with its IR, as text and bitcode, under $TMPDIR")   \
    X(ASM, "asm", "the assembly of each compiled kernel")                                 \
    X(VERIFY, "verify", "verify the IR after each stage of the compiler")                 \
    X(VECTORIZE, "vectorize", "each kernel's vector width, its kinds of access, and why") \
    X(PERF, "perf", "name kernels for perf, in /tmp/perf-PID.map")                        \
    X(POOL, "pool", "where worker threads are placed, and when a spare one starts")

enum hk_debug_flag {
#define X(id, name, help) HK_DEBUG_##id,
    HK_DEBUG_FLAGS(X)
#undef X
};

/* In rising order, so that a feature is allowed if its level is at most the cap. */
enum hk_cpu_cap { HK_CPU_SSE2, HK_CPU_AVX2, HK_CPU_AVX512 };

struct hk_env {
    uint64_t cache_size; /* Bytes. */
    unsigned threads;    /* 0: not set. Ask hk_pool_size() instead. */
    unsigned debug;      /* A bit for each hk_debug_flag. */
    enum hk_cpu_cap cpu; /* The highest level if not set. */
    bool pin;
    bool cache;
    bool as_gpu;
    char build_options[1024];
    char trace[PATH_MAX]; /* Empty if not set. */
};

const struct hk_env *hk_env(void);

/* Reads the variables afresh, without a word about bad values. */
struct hk_env hk_env_read(void);

/* For a module with its own copy of this code to call first, so that help and complaints are not printed twice. */
void hk_env_silence(void);

const char *hk_debug_name(enum hk_debug_flag flag);

static inline bool hk_debug_enabled(enum hk_debug_flag flag) {
    return (hk_env()->debug >> flag) & 1U;
}
