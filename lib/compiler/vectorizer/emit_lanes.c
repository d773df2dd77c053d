/* The fallback that makes every operation vectorizable: a loop over the active lanes, in order. */
#include "compiler/vectorizer/emit.h"

/* A vector in memory, so that a lane can be picked at run time. Its i1 elements take a byte each. */
struct spill {
    LLVMTypeRef element, held;
    LLVMValueRef address;
};

/* How to get one lane of an operand. */
struct lane_source {
    LLVMValueRef value, base;
    struct kc_addresses addresses;
    struct spill *spills;
};

static struct spill new_spill(const struct kc_emitter *emitter, LLVMTypeRef element) {
    const struct kc_ir *ir = emitter->ir;
    bool is_integer = LLVMGetTypeKind(element) == LLVMIntegerTypeKind;
    LLVMTypeRef held = is_integer ? LLVMIntTypeInContext(ir->context, 8 * kc_size_of(ir, element)) : element;
    return (struct spill){element, held, kc_new_variable(ir, LLVMArrayType2(held, emitter->lanes))};
}

static unsigned spill_alignment(const struct kc_emitter *emitter, const struct spill *spill) {
    return LLVMABIAlignmentOfType(emitter->ir->layout, spill->held);
}

/* `lane` is NULL for the whole vector. */
static LLVMValueRef spill_address(const struct kc_emitter *emitter, const struct spill *spill, LLVMValueRef lane) {
    return lane ? LLVMBuildGEP2(emitter->builder, spill->held, spill->address, &lane, 1, "") : spill->address;
}

static void write_spill(const struct kc_emitter *emitter, const struct spill *spill, LLVMValueRef lane,
                        LLVMValueRef value) {
    value = LLVMBuildZExtOrBitCast(emitter->builder, value, kc_type_like(LLVMTypeOf(value), spill->held), "");
    kc_store(emitter->ir, value, spill_address(emitter, spill, lane), spill_alignment(emitter, spill));
}

static LLVMValueRef read_spill(const struct kc_emitter *emitter, const struct spill *spill, LLVMValueRef lane) {
    LLVMTypeRef type = lane ? spill->held : LLVMVectorType(spill->held, emitter->lanes);
    LLVMValueRef value =
        kc_load(emitter->ir, type, spill_address(emitter, spill, lane), spill_alignment(emitter, spill));
    return LLVMBuildTruncOrBitCast(emitter->builder, value, kc_type_like(type, spill->element), "");
}

static struct spill *spill_vectors(const struct kc_emitter *emitter, const LLVMValueRef *vectors, unsigned count) {
    struct spill *spills = KC_NEW(emitter->ir->job, struct spill, count + 1);
    for (unsigned i = 0; i < count; i++) {
        spills[i] = new_spill(emitter, LLVMGetElementType(LLVMTypeOf(vectors[i])));
        write_spill(emitter, &spills[i], NULL, vectors[i]);
    }
    return spills;
}

static struct lane_source open_source(struct kc_emitter *emitter, LLVMValueRef value, unsigned row, bool is_address) {
    struct lane_source source = {.value = value};
    struct kc_shape shape = kc_shape_of(emitter->shapes, value);
    if (shape.kind == KC_LINEAR && !shape.guard_depth) {
        source.base = kc_base(emitter, value, row);
    } else if (is_address) {
        source.addresses = kc_addresses_of(emitter, value, row);
        source.spills =
            spill_vectors(emitter, source.addresses.offsets ? &source.addresses.offsets : &source.addresses.base, 1);
    } else {
        source.spills = spill_vectors(emitter, kc_parts(emitter, value, row), kc_part_count(LLVMTypeOf(value)));
    }
    return source;
}

static LLVMValueRef read_source(struct kc_emitter *emitter, const struct lane_source *source, LLVMValueRef lane) {
    if (!source->spills)
        return kc_at_lane(emitter, source->base, kc_shape_of(emitter->shapes, source->value).stride, lane);
    if (source->addresses.offsets)
        return kc_apply_offsets(emitter, &source->addresses, read_spill(emitter, source->spills, lane));
    LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(source->value));
    for (unsigned part = 0; part < kc_part_count(LLVMTypeOf(whole)); part++)
        whole = kc_insert_part(emitter->ir, whole, part, read_spill(emitter, &source->spills[part], lane));
    return whole;
}

struct lane_job {
    LLVMValueRef instr;
    struct lane_source *sources;
    struct spill *results;
    unsigned result_count;
};

static void run_lane(struct kc_emitter *emitter, const struct lane_job *job, LLVMValueRef lane) {
    unsigned count = kc_operand_count(job->instr);
    LLVMValueRef *operands = KC_NEW(emitter->ir->job, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        operands[i] = read_source(emitter, &job->sources[i], lane);
    LLVMValueRef result = kc_copy_operation(emitter, job->instr, operands, false);
    for (unsigned part = 0; part < job->result_count; part++)
        write_spill(emitter, &job->results[part], lane, kc_extract_part(emitter->ir, result, part));
}

static void run_active_lanes(struct kc_emitter *emitter, const struct lane_job *job, LLVMValueRef mask) {
    const struct kc_ir *ir = emitter->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef mask_bits = LLVMIntTypeInContext(ir->context, emitter->lanes);
    LLVMValueRef all = LLVMBuildZExt(
        builder, mask ? LLVMBuildBitCast(builder, mask, mask_bits, "") : kc_int(mask_bits, -1), ir->i64, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef body = kc_new_block(ir, "lane");
    LLVMBasicBlockRef after = kc_new_block(ir, "lanes.done");
    LLVMValueRef zero = kc_int(ir->i64, 0);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, all, zero, ""), body, after);

    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef left = kc_phi_of(ir, all, before, NULL, NULL);
    run_lane(emitter, job, kc_call_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){left, kc_int(ir->i1, 1)}, 2));
    LLVMValueRef rest = LLVMBuildAnd(builder, left, LLVMBuildAdd(builder, left, kc_int(ir->i64, -1), ""), "");
    LLVMAddIncoming(left, &rest, &body, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, rest, zero, ""), body, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

LLVMValueRef *kc_emit_each_lane(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMTypeRef type = LLVMTypeOf(instr);
    unsigned count = kc_operand_count(instr);
    struct lane_job job = {instr, KC_NEW(emitter->ir->job, struct lane_source, count + 1),
                           KC_NEW(emitter->ir->job, struct spill, kc_part_count(type) + 1),
                           LLVMGetFirstUse(instr) ? kc_part_count(type) : 0};
    for (unsigned i = 0; i < count; i++) {
        bool is_settled = i == 0 && kc_is_conditional_call(instr); /* By the mask. */
        LLVMValueRef operand = is_settled ? kc_int(emitter->ir->i1, 0) : LLVMGetOperand(instr, i);
        job.sources[i] = open_source(emitter, operand, row, operand == kc_access_pointer(instr));
    }
    for (unsigned part = 0; part < job.result_count; part++)
        job.results[part] = new_spill(emitter, kc_part_type(type, part));

    emitter->stats.per_lane++;
    LLVMValueRef mask = kc_row_mask(emitter, &emitter->mask, kc_shape_of(emitter->shapes, instr).row_bits, row);
    bool unroll = !mask && kc_opcode(instr) == LLVMAtomicRMW && (emitter->ir->variant->flags & KC_HOT);
    for (unsigned lane = 0; unroll && lane < emitter->lanes; lane++)
        run_lane(emitter, &job, kc_int(emitter->ir->i64, lane));
    if (!unroll)
        run_active_lanes(emitter, &job, mask);

    LLVMValueRef *parts = kc_new_parts(emitter, type);
    for (unsigned part = 0; part < kc_part_count(type); part++)
        parts[part] = job.result_count ? read_spill(emitter, &job.results[part], NULL)
                                       : LLVMGetPoison(LLVMVectorType(kc_part_type(type, part), emitter->lanes));
    return parts;
}
