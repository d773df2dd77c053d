/* The tracker's CSV file. docs/formats.md describes it. */
#pragma once

/* The types of object, as X(id, noun, its part of a function's name, column), in the order of the columns. */
#define ZEV_TYPES(X)                                           \
    X(CONTEXT, "context", "Context", "Contexts")               \
    X(QUEUE, "command queue", "CommandQueue", "CommandQueues") \
    X(MODULE, "module", "Module", "Modules")                   \
    X(KERNEL, "kernel", "Kernel", "Kernels")                   \
    X(POOL, "event pool", "EventPool", "EventPools")           \
    X(LIST, "command list", "CommandList", "CommandLists")     \
    X(EVENT, "event", "Event", "Events")                       \
    X(FENCE, "fence", "Fence", "Fences")                       \
    X(IMAGE, "image", "Image", "Images")                       \
    X(SAMPLER, "sampler", "Sampler", "Samplers")               \
    X(MEMORY, "allocation", "Mem", "TotalMemory_Bytes")

enum zev_type {
#define X(id, ...) ZEV_##id,
    ZEV_TYPES(X)
#undef X
};
enum { ZEV_TYPE_COUNT = ZEV_MEMORY + 1 };

enum zev_column {
    ZEV_COLUMN_NUMBER,
    ZEV_COLUMN_TIME,
    ZEV_COLUMN_CALL,
    ZEV_COLUMN_SIZE,
    ZEV_COLUMN_RSS,
    ZEV_COLUMN_DATA,
    ZEV_COLUMN_PEAK,
    ZEV_COLUMN_THREADS,
    ZEV_COLUMN_DELTA_SIZE,
    ZEV_COLUMN_DELTA_RSS,
    ZEV_COLUMN_DELTA_DATA,
    ZEV_COLUMN_LIVE, /* The first of one for each type: a count, but bytes for memory. */
    ZEV_COLUMN_BYTES = ZEV_COLUMN_LIVE + ZEV_MEMORY,
    ZEV_COLUMN_COUNT,
};

static inline const char *zev_column_name(int column) {
#define X(id, noun, stem, name) name,
    static const char *const names[ZEV_COLUMN_COUNT] = {
        "CallNumber", "TimeMs",  "APICall",         "VmSize_KB",      "VmRSS_KB",        "VmData_KB",
        "VmPeak_KB",  "Threads", "Delta_VmSize_KB", "Delta_VmRSS_KB", "Delta_VmData_KB", ZEV_TYPES(X)};
#undef X
    return names[column];
}
