/* Cuts a kernel at its barriers into functions that have none. */
#pragma once

#include "compiler/vectorizer/query.h"
#include "compiler/vectorizer/shape.h"

/* void (i32 region, ...): the work-item goes on in that region, with these values for its slots. A return follows. */
#define KC_SUSPEND "__kc_suspend"
/* What a work-item waits for before it goes on, in the order in which regions are numbered. */
enum kc_cut_kind {
    KC_NO_CUT,
    KC_YIELD_CUT,   /* Its next turn. */
    KC_JOIN_CUT,    /* The lanes of its step that are behind it. */
    KC_BARRIER_CUT, /* The whole group. */
};

/* A call marks each cut. */
enum kc_cut_kind kc_cut_kind_of(LLVMValueRef instr);
void kc_build_cut(const struct kc_ir *ir, enum kc_cut_kind kind);

/* A value that lives across a cut. */
struct kc_slot {
    LLVMValueRef value; /* In the uncut kernel; NULL if another slot has taken over. */
    struct kc_shape shape;
    struct kc_home *home; /* The last two belong to the entry function. */
    uint64_t *frame_offsets;
};

struct kc_region {
    LLVMValueRef function; /* Takes the kernel's parameters, then one for each slot. */
    struct kc_shapes *shapes;
    struct kc_list slots;
    struct kc_list suspends;
    enum kc_cut_kind cut; /* At its start. */
    bool returns;
};

struct kc_regions {
    struct kc_region *all; /* By kind of cut, then in the order of the program. */
    unsigned count;
    struct kc_list slots;
    /* Work-items may leave one region in different ways, so each must remember where it is. */
    bool items_part;
};

/* Needs: the simple form. */
struct kc_regions kc_cut_regions(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef kernel);

/* -1 if the slot is not live at the region's start. */
int kc_slot_index(const struct kc_region *region, const struct kc_slot *slot);

static inline LLVMValueRef kc_slot_parameter(const struct kc_region *region, unsigned index) {
    return LLVMGetParam(region->function, LLVMCountParams(region->function) - region->slots.count + index);
}

static inline unsigned kc_suspend_target(LLVMValueRef suspend) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(suspend, 0));
}

/* regions.c tells clone.c what to make. A cut is a block that starts with a marker. */
struct kc_cut {
    LLVMBasicBlockRef block;
    unsigned index;
    struct kc_list recomputed; /* Live values that are cheaper to compute again than to keep, last first. */
};

/* The blocks that run from `start` up to the next cuts, as a set. `cuts` maps a block to its struct kc_cut. */
struct kc_map kc_region_blocks(const struct kc_ir *ir, const struct kc_map *cuts, LLVMBasicBlockRef start,
                               unsigned *instruction_count);
void kc_clone_region(const struct kc_ir *ir, const struct kc_flow *flow, const struct kc_map *cuts,
                     const struct kc_cut *start, struct kc_regions *regions);
