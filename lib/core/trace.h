/* HK_TRACE: spans of time, written in the Trace Event Format, which Perfetto opens. Every call is thread-safe, and
 * only hk_tracing() is cheap. */
#pragma once

#include "core/env.h"

enum { HK_TRACE_LANES = 32 };

/* A timeline that is not a thread's, such as a queue's. Set `kind` and leave the rest zero. */
struct hk_trace_track {
    const char *kind;
    unsigned number;                    /* From 1, in order of first use. */
    int process;                        /* The one that has named its lanes, which a fork changes. */
    uint64_t lane_ends[HK_TRACE_LANES]; /* Spans that overlap go on separate lanes. */
};

struct hk_span {
    const char *category;
    const char *name;
    const char *detail; /* Optional. */
    uint64_t start_ns;  /* By hk_now_ns(). */
};

static inline bool hk_tracing(void) {
    return hk_env()->trace[0];
}

/* Records a span that ends now, on the calling thread's timeline and, unless it is NULL, on `track` too. */
void hk_trace_span(const struct hk_span *span, struct hk_trace_track *track);
