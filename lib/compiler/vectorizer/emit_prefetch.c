/* A CPU's own prefetchers follow only a few streams, and lose one that passes through several copies of the code. A
 * kernel that was written for a GPU often has a stream for each field or column. So each access whose lanes lie close
 * together asks for what it will touch some steps later. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/cost.h"
#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/pattern.h"
#include "compiler/vectorizer/sum.h"

#include <stdlib.h>

enum {
    AHEAD_BYTES = 512,
    AHEAD_LINES = 2,  /* Of work-items. */
    MAX_ROUNDS = 256, /* After more of these, what was asked for may have left the cache again. */
    LOOK_BACK = 64,   /* Instructions. */
};

enum locality { PAST_OUTER_CACHES = 0, INTO_SECOND_LEVEL = 2 };

/* In a loop, an access is a bundle of streams if it moves far in each round. Rows that share it will find it cached. */
static bool suits_its_loops(const struct kc_emitter *emitter, LLVMValueRef instr, struct kc_shape shape) {
    const struct kc_flow *flow = &emitter->shapes->flow;
    int loop = flow->nodes[kc_node_of(flow, LLVMGetInstructionParent(instr))].loop;
    if (loop == KC_NO_LOOP)
        return true;
    int32_t advance = kc_advance_of(emitter->ir, flow, kc_access_pointer(instr), loop);
    double rounds = 1;
    for (; loop != KC_NO_LOOP; loop = flow->nodes[flow->nodes[loop].parent].loop)
        rounds *= kc_expected_rounds(emitter->shapes, loop);
    return llabs(advance) > AHEAD_BYTES && rounds <= MAX_ROUNDS && shape.row_bits == emitter->rows - 1;
}

/* In the order of the nodes, passing over any loop that has just ended. NULL at the start of the function. */
static LLVMValueRef instruction_before(const struct kc_flow *flow, LLVMValueRef instr) {
    if (LLVMGetPreviousInstruction(instr))
        return LLVMGetPreviousInstruction(instr);
    int node = kc_node_of(flow, LLVMGetInstructionParent(instr));
    if (!node)
        return NULL;
    return LLVMGetLastInstruction(flow->nodes[node - 1].block ?: flow->nodes[flow->nodes[node].parent].block);
}

static bool follows_neighbour(const struct kc_shapes *shapes, LLVMValueRef instr) {
    struct kc_sum own = kc_usual_sum_of(shapes->ir, kc_access_pointer(instr));
    LLVMValueRef other = instr;
    for (unsigned seen = 0; seen < LOOK_BACK && (other = instruction_before(&shapes->flow, other)); seen++) {
        if (!kc_access_pointer(other))
            continue;
        struct kc_sum sum = kc_usual_sum_of(shapes->ir, kc_access_pointer(other));
        if (kc_have_same_terms(&own, &sum) && llabs((int32_t)(own.constant - sum.constant)) < HK_CACHE_LINE)
            return true;
    }
    return false;
}

/* Whether the launch, which exceeds the caches, needs each element of the buffer for this one load alone. */
static bool is_read_once(const struct kc_emitter *emitter, LLVMValueRef load) {
    if (kc_opcode(load) != LLVMLoad || emitter->in_loop || !(emitter->ir->variant->flags & KC_EXCEEDS_CACHE))
        return false;
    const uint32_t *extents = emitter->ir->variant->extent_hint;
    LLVMValueRef pointer = kc_access_pointer(load);
    LLVMValueRef buffer = kc_spir_base_of(pointer);
    return extents[1] * extents[2] == 1 && LLVMIsAArgument(buffer) && kc_has_one_use(buffer) &&
           kc_has_one_use(pointer) && kc_opcode(pointer) == LLVMGetElementPtr && LLVMGetOperand(pointer, 0) == buffer &&
           !kc_shape_of(emitter->shapes, pointer).guard_depth;
}

static void prefetch(const struct kc_ir *ir, LLVMValueRef pointer, int64_t bytes, enum locality locality) {
    enum { FOR_READING = 0, AS_DATA = 1 };
    LLVMValueRef args[] = {kc_offset_pointer(ir, pointer, kc_int(ir->i64, bytes)), kc_int(ir->i32, FOR_READING),
                           kc_int(ir->i32, locality), kc_int(ir->i32, AS_DATA)};
    kc_call_intrinsic(ir, "llvm.prefetch", args, HK_COUNT(args));
}

void kc_prefetch_after(const struct kc_ir *ir, LLVMValueRef pointer, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += HK_CACHE_LINE)
        prefetch(ir, pointer, AHEAD_BYTES + done, INTO_SECOND_LEVEL);
}

/* 0 if nothing is to be fetched. */
static int64_t bytes_ahead(const struct kc_emitter *emitter, LLVMValueRef pointer, int64_t step_bytes) {
    if (!kc_map_get(&emitter->streamed, kc_spir_base_of(pointer)))
        return step_bytes < 0 ? HK_MIN(step_bytes, -AHEAD_BYTES) : HK_MAX(step_bytes, AHEAD_BYTES);
    /* Output bypasses the caches, except at the edges, and the next of those are in the lines below. */
    return emitter->is_narrow ? AHEAD_LINES * kc_stride_across(emitter->shapes, pointer) : 0;
}

void kc_emit_prefetch(struct kc_emitter *emitter, LLVMValueRef instr) {
    const struct kc_ir *ir = emitter->ir;
    LLVMValueRef pointer = kc_access_pointer(instr);
    if (!(ir->variant->flags & KC_LARGE_BUFFERS) || emitter->lanes == 1 || !pointer ||
        kc_spir_space_of(kc_spir_base_of(pointer)) != KC_SPIR_GLOBAL)
        return;
    struct kc_shape shape = kc_shape_of(emitter->shapes, pointer);
    if (shape.kind != KC_LINEAR || !shape.stride || llabs(shape.stride) > HK_CACHE_LINE ||
        !suits_its_loops(emitter, instr, shape) || follows_neighbour(emitter->shapes, instr))
        return;
    int64_t ahead = bytes_ahead(emitter, pointer, shape.stride * emitter->lanes * emitter->plan->repeats);
    if (!ahead)
        return;
    bool streams = (ir->job->cpu_features & KC_CPU_STREAMS_READS) && is_read_once(emitter, instr);
    int64_t row_bytes = llabs(shape.stride) * emitter->lanes;
    KC_EACH_ROW (row, emitter, shape.row_bits) {
        bool starts_line = row % emitter->plan->repeats * row_bytes % HK_CACHE_LINE < row_bytes;
        for (int64_t done = 0; starts_line && done < row_bytes; done += HK_CACHE_LINE)
            prefetch(ir, kc_base(emitter, pointer, row), ahead + (shape.stride < 0 ? -done : done),
                     streams ? PAST_OUTER_CACHES : INTO_SECOND_LEVEL);
    }
    emitter->stats.prefetched++;
}
