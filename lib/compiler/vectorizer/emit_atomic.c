/* Atomics that need no lock, or that need only one for all lanes. */
#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/privatise.h"

static const struct update {
    LLVMAtomicRMWBinOp operation;
    LLVMOpcode opcode; /* Or else the intrinsic. */
    const char *intrinsic;
    const char *reduction; /* Of the operands of several updates, if their order does not matter. */
} updates[] = {
    {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, "llvm.vector.reduce.add"},
    {LLVMAtomicRMWBinOpSub, LLVMSub, NULL, "llvm.vector.reduce.add"},
    {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, "llvm.vector.reduce.and"},
    {LLVMAtomicRMWBinOpOr, LLVMOr, NULL, "llvm.vector.reduce.or"},
    {LLVMAtomicRMWBinOpXor, LLVMXor, NULL, "llvm.vector.reduce.xor"},
    {LLVMAtomicRMWBinOpMax, 0, "llvm.smax", "llvm.vector.reduce.smax"},
    {LLVMAtomicRMWBinOpMin, 0, "llvm.smin", "llvm.vector.reduce.smin"},
    {LLVMAtomicRMWBinOpUMax, 0, "llvm.umax", "llvm.vector.reduce.umax"},
    {LLVMAtomicRMWBinOpUMin, 0, "llvm.umin", "llvm.vector.reduce.umin"},
    {LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL, NULL},
    {LLVMAtomicRMWBinOpFSub, LLVMFSub, NULL, NULL},
    {LLVMAtomicRMWBinOpFMax, 0, "llvm.maxnum", NULL},
    {LLVMAtomicRMWBinOpFMin, 0, "llvm.minnum", NULL},
    {LLVMAtomicRMWBinOpXchg, 0, NULL, NULL},
};

static const struct update *find_update(LLVMValueRef instr) {
    for (size_t i = 0; kc_opcode(instr) == LLVMAtomicRMW && i < HK_COUNT(updates); i++)
        if (updates[i].operation == LLVMGetAtomicRMWBinOp(instr))
            return &updates[i];
    return NULL;
}

static bool is_integer_sum(const struct update *update) {
    return update->opcode == LLVMAdd || update->opcode == LLVMSub;
}

static LLVMValueRef apply_update(const struct kc_ir *ir, const struct update *update, LLVMValueRef old,
                                 LLVMValueRef operand) {
    if (update->intrinsic)
        return kc_call_intrinsic(ir, update->intrinsic, (LLVMValueRef[]){old, operand}, 2);
    return update->opcode ? LLVMBuildBinOp(ir->builder, update->opcode, old, operand, "") : operand;
}

LLVMValueRef kc_emit_plain_atomic(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *operands) {
    const struct kc_ir *ir = emitter->ir;
    const struct update *update = find_update(instr);
    if ((!update && kc_opcode(instr) != LLVMAtomicCmpXchg) || kc_spir_space_of(operands[0]) != KC_SPIR_LOCAL)
        return NULL;
    unsigned alignment = LLVMGetAlignment(instr);
    LLVMValueRef old = kc_load(ir, LLVMTypeOf(operands[1]), operands[0], alignment);
    if (update) {
        kc_store(ir, apply_update(ir, update, old, operands[1]), operands[0], alignment);
        return old;
    }
    LLVMValueRef matches = LLVMBuildICmp(ir->builder, LLVMIntEQ, old, operands[1], "");
    kc_store(ir, LLVMBuildSelect(ir->builder, matches, operands[2], old, ""), operands[0], alignment);
    return kc_insert_part(ir, kc_insert_part(ir, LLVMGetPoison(LLVMTypeOf(instr)), 0, old), 1, matches);
}

static LLVMValueRef active_operands(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMValueRef operands = kc_parts(emitter, LLVMGetOperand(instr, 1), row)[0];
    if (!emitter->mask.rows[row])
        return operands;
    return LLVMBuildSelect(
        emitter->builder, emitter->mask.rows[row], operands,
        kc_int(LLVMTypeOf(operands), kc_neutral_operand(LLVMGetAtomicRMWBinOp(instr), LLVMTypeOf(instr))), "");
}

static LLVMValueRef sums_of_lower_lanes(const struct kc_emitter *emitter, LLVMValueRef values) {
    LLVMValueRef sums = values;
    for (unsigned distance = 1; distance < emitter->lanes; distance *= 2) {
        int picks[KC_MAX_LANES];
        for (unsigned lane = 0; lane < emitter->lanes; lane++)
            picks[lane] = (int)(lane < distance ? emitter->lanes : lane - distance);
        LLVMValueRef lower = kc_shuffle(emitter, sums, LLVMConstNull(LLVMTypeOf(sums)), picks, emitter->lanes);
        sums = LLVMBuildAdd(emitter->builder, sums, lower, "");
    }
    return LLVMBuildSub(emitter->builder, sums, values, "");
}

/* In the order of the lanes, which rounds as their own atomics would if nobody came between them. */
static LLVMValueRef add_lanes_to(const struct kc_emitter *emitter, LLVMValueRef total, const LLVMValueRef *amounts) {
    LLVMTypeRef type = LLVMTypeOf(amounts[0]);
    LLVMValueRef reduce = kc_intrinsic(emitter->ir, "llvm.vector.reduce.fadd", &type, 1);
    for (unsigned row = 0; row < emitter->rows; row++)
        total = kc_call(emitter->ir, reduce, (LLVMValueRef[]){total, amounts[row]}, 2);
    return total;
}

static void combine_float_sums(struct kc_emitter *emitter, LLVMValueRef instr) {
    const struct kc_ir *ir = emitter->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(instr);
    LLVMValueRef amounts[KC_MAX_ROWS] = {};
    for (unsigned row = 0; row < emitter->rows; row++) {
        amounts[row] = kc_parts(emitter, LLVMGetOperand(instr, 1), row)[0];
        if (emitter->mask.rows[row])
            amounts[row] = LLVMBuildSelect(builder, emitter->mask.rows[row], amounts[row],
                                           kc_splat(emitter, LLVMConstReal(type, -0.0)), "");
    }
    LLVMValueRef pointer = kc_base(emitter, LLVMGetOperand(instr, 0), 0);
    unsigned alignment = LLVMGetAlignment(instr);
    if (kc_spir_space_of(pointer) == KC_SPIR_LOCAL) {
        kc_store(ir, add_lanes_to(emitter, kc_load(ir, type, pointer, alignment), amounts), pointer, alignment);
        return;
    }
    LLVMBasicBlockRef again = kc_new_block(ir, "retry");
    LLVMBasicBlockRef done = kc_new_block(ir, "added");
    LLVMBuildBr(builder, again);
    LLVMPositionBuilderAtEnd(builder, again);
    LLVMTypeRef word = LLVMIntTypeInContext(ir->context, 8 * kc_size_of(ir, type));
    LLVMValueRef old = kc_load(ir, word, pointer, alignment);
    LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
    LLVMValueRef total = add_lanes_to(emitter, LLVMBuildBitCast(builder, old, type, ""), amounts);
    LLVMValueRef exchange = LLVMBuildAtomicCmpXchg(builder, pointer, old, LLVMBuildBitCast(builder, total, word, ""),
                                                   LLVMGetOrdering(instr), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, exchange, 1, ""), done, again);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void combine_integer_updates(struct kc_emitter *emitter, LLVMValueRef instr, const struct update *update) {
    const struct kc_ir *ir = emitter->ir;

    LLVMValueRef operands[KC_MAX_ROWS] = {0};
    LLVMValueRef before[KC_MAX_ROWS] = {0}; /* The total of the rows before each. */
    LLVMValueRef total = kc_int(LLVMTypeOf(instr), kc_neutral_operand(LLVMGetAtomicRMWBinOp(instr), LLVMTypeOf(instr)));
    for (unsigned row = 0; row < emitter->rows; row++) {
        operands[row] = active_operands(emitter, instr, row);
        before[row] = total;
        total = apply_update(ir, is_integer_sum(update) ? &updates[0] : update, total,
                             kc_call_intrinsic(ir, update->reduction, &operands[row], 1));
    }
    LLVMValueRef old = kc_copy_operation(emitter, instr,
                                         (LLVMValueRef[]){kc_base(emitter, LLVMGetOperand(instr, 0), 0), total}, false);
    struct kc_row *results = kc_define(emitter, instr);
    for (unsigned row = 0; LLVMGetFirstUse(instr) && row < emitter->rows; row++) {
        results[row].parts = kc_splat_parts(emitter, apply_update(ir, update, old, before[row]));
        results[row].parts[0] =
            apply_update(ir, update, results[row].parts[0], sums_of_lower_lanes(emitter, operands[row]));
    }
}

bool kc_emit_combined_atomic(struct kc_emitter *emitter, LLVMValueRef instr) {
    const struct update *update = find_update(instr);
    if (!update || emitter->lanes == 1)
        return false;
    struct kc_shape address = kc_shape_of(emitter->shapes, LLVMGetOperand(instr, 0));
    if (!kc_is_uniform(address) || address.row_bits || (LLVMGetFirstUse(instr) && !is_integer_sum(update)))
        return false;
    if (update->reduction)
        combine_integer_updates(emitter, instr, update);
    else if (update->opcode == LLVMFAdd)
        combine_float_sums(emitter, instr);
    else
        return false;
    return true;
}
