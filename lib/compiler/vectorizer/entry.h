/* The function that the device calls: loops over groups, regions and steps around the emitter's code. */
#pragma once

#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/privatise.h"
#include "compiler/vectorizer/regions.h"

/* What the passes have made of a kernel. */
struct kc_kernel {
    const struct kc_arg_info *args;
    struct kc_plan plan;
    struct kc_list accumulators;
    struct kc_private_layout private_layout;
    struct kc_regions regions;
    struct kc_debug *debug;
};

/* Defines KC_ENTRY_SYMBOL, and returns the part of kc_code_info that describes its steps and its arena. */
struct kc_code_info kc_emit_entry(const struct kc_ir *ir, const struct kc_kernel *kernel, struct kc_emit_stats *stats);

/* The rest is shared by entry.c and steps.c. */
struct kc_entry {
    struct kc_emitter emitter;
    const struct kc_regions *regions;
    const struct kc_region *region; /* The one being emitted. */
    LLVMValueRef *parameters;       /* Of the kernel. */
    LLVMValueRef extents[3];        /* The work-items of this group, along each dimension of the step loops. */
    LLVMValueRef starts[3];         /* Where those loops start: 0, except in the narrow code. */
    unsigned reach[3];              /* The most items that they cover; 0 if that is not known. */
    const struct kc_shapes *narrow; /* Of the code for steps that are ragged or have restarted, if there is such. */
    bool is_ragged;                 /* A step may reach past them. */
    LLVMValueRef frames;            /* Each step has a frame: its rows' private memory, then the slots. */
    uint64_t step_bytes;
    /* Where the group goes on. While items keep together, one variable holds the next region. Otherwise each region
     * has a flag, and each lane's next region is in the frame, at places_offset. */
    LLVMValueRef next_region;
    LLVMValueRef *wanted;
    uint64_t places_offset;
};

/* How far one step reaches along a dimension. */
unsigned kc_step_extent(const struct kc_plan *plan, unsigned dim);

/* Gives homes to the slots. Returns the size of a frame. */
uint64_t kc_lay_out_frame(struct kc_entry *entry, unsigned alignment);

/* Runs every region for the current group. */
void kc_emit_group(struct kc_entry *entry);
