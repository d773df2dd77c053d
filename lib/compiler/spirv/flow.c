/* Blocks, branches and phis. A block is translated once a branch to it has been, so a definition comes before the uses
 * that it dominates whatever order the module has, and what cannot be reached is left out. */
#include "compiler/spirv/reader.h"

struct phi {
    const uint32_t *instruction;
    struct spv_block *block;
};

static void reach(struct spv_reader *r, struct spv_block *block) {
    if (block->rank)
        return;
    kc_list_add(r->job, &r->function->blocks, block);
    block->rank = r->function->blocks.count;
}

/* Notes an edge from the current block. */
static LLVMBasicBlockRef read_target(struct spv_reader *r, unsigned operand) {
    struct spv_block *target = spv_operand(r, operand, SPV_LABEL)->block;
    if (target->rank == 1)
        spv_fail(r, "it branches to the function's first block");
    reach(r, target);
    kc_list_add(r->job, &target->predecessors, r->block);
    return target->first;
}

static LLVMValueRef read_branch(struct spv_reader *r) {
    return LLVMBuildBr(r->builder, read_target(r, 0));
}

static LLVMValueRef read_conditional_branch(struct spv_reader *r) {
    LLVMValueRef condition = spv_value(r, 0, SPV_BOOL | SPV_SCALAR);
    LLVMBasicBlockRef if_true = read_target(r, 1);
    return LLVMBuildCondBr(r->builder, condition, if_true, read_target(r, 2));
}

static LLVMValueRef read_switch(struct spv_reader *r) {
    LLVMValueRef selector = spv_value(r, 0, SPV_INT | SPV_SCALAR);
    LLVMTypeRef type = LLVMTypeOf(selector);
    LLVMValueRef choice = LLVMBuildSwitch(r->builder, selector, read_target(r, 1), r->count / 2);
    struct kc_map seen = {0};
    for (unsigned operand = 2; operand < r->count; operand++) {
        uint64_t literal = spv_literal(r, &operand, type);
        LLVMValueRef value = LLVMConstInt(type, literal, false);
        if (!kc_map_add(r->job, &seen, value, value))
            spv_fail(r, "it has the case %ju twice", (uintmax_t)literal);
        LLVMAddCase(choice, value, read_target(r, operand));
    }
    return choice;
}

static LLVMValueRef read_return(struct spv_reader *r) {
    LLVMTypeRef type = r->function->type->element->ir;
    if (r->row->opcode == SpvOpReturnValue)
        return LLVMBuildRet(r->builder, spv_value_of(r, 0, type));
    spv_expect_type(r, type, r->none, "the function's result");
    return LLVMBuildRetVoid(r->builder);
}

static LLVMValueRef read_unreachable(struct spv_reader *r) {
    return LLVMBuildUnreachable(r->builder);
}

static LLVMValueRef read_phi(struct spv_reader *r) {
    LLVMValueRef previous = LLVMGetLastInstruction(r->block->first);
    if (previous && !LLVMIsAPHINode(previous))
        spv_fail(r, "it is not at the start of its block");
    if (r->block->rank == 1)
        spv_fail(r, "it is in the function's first block");
    struct phi *phi = KC_NEW(r->job, struct phi, 1);
    *phi = (struct phi){r->instruction, r->block};
    kc_list_add(r->job, &r->phis, phi);
    return LLVMBuildPhi(r->builder, spv_result_type(r, SPV_ANY), "");
}

/* SPIR-V has one operand for each predecessor, and LLVM one for each edge. */
static void finish_phi(struct spv_reader *r, const struct phi *phi) {
    spv_decode(r, phi->instruction);
    LLVMValueRef node = r->result->value;
    const struct kc_list *predecessors = &phi->block->predecessors;
    if ((r->phi_operands += predecessors->count) > SPV_MAX_PHI_OPERANDS)
        spv_fail(r, "the module's phis have more than %d operands", SPV_MAX_PHI_OPERANDS);
    for (unsigned operand = 0; operand < r->count; operand += 2) {
        r->block = spv_operand(r, operand + 1, SPV_LABEL)->block;
        if (r->block->rank) {
            r->block->phi = node;
            r->block->phi_operand = spv_value_of(r, operand, r->type->ir);
        }
    }
    for (unsigned i = 0; i < predecessors->count; i++) {
        struct spv_block *from = predecessors->items[i];
        if (from->phi != node)
            spv_fail(r, "it has no value for the predecessor %%%u", from->label->number);
        LLVMAddIncoming(node, &from->phi_operand, &from->last, 1);
    }
}

/* The function has an end, which no handler lets pass. */
static void translate_block(struct spv_reader *r, struct spv_block *block) {
    r->block = block;
    LLVMPositionBuilderAtEnd(r->builder, block->first);
    spv_forget_line(r);
    for (const uint32_t *at = block->start; !LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(r->builder));)
        spv_translate(r, at = spv_next(r, at));
    block->last = LLVMGetInsertBlock(r->builder);
    spv_advance(r);
    if (r->row->opcode != SpvOpLabel && r->row->opcode != SpvOpFunctionEnd)
        spv_fail(r, "it comes after the end of its block");
}

void spv_translate_blocks(struct spv_reader *r) {
    struct spv_function *function = r->function;
    struct spv_block *first = function->labels.items[0];
    spv_begin_lines(r);
    reach(r, first);
    for (unsigned i = 0; i < function->blocks.count; i++)
        translate_block(r, function->blocks.items[i]);
    for (unsigned i = 0; i < r->phis.count; i++)
        finish_phi(r, r->phis.items[i]);
    r->phis.count = 0;
    r->block = NULL;

    LLVMPositionBuilderAtEnd(r->builder, function->prologue);
    LLVMSetCurrentDebugLocation2(r->builder, NULL);
    LLVMBuildBr(r->builder, first->first);
    for (unsigned i = 0; i < function->labels.count; i++) {
        const struct spv_block *block = function->labels.items[i];
        if (!block->rank)
            LLVMDeleteBasicBlock(block->first);
    }
}

const struct spv_row spv_flow_rows[] = {
    {SpvOpBranch, read_branch},
    {SpvOpBranchConditional, read_conditional_branch},
    {SpvOpSwitch, read_switch},
    {SpvOpReturn, read_return},
    {SpvOpReturnValue, read_return},
    {SpvOpUnreachable, read_unreachable},
    {SpvOpPhi, read_phi},
    {SpvOpLoopMerge, spv_ignore},
    {SpvOpSelectionMerge, spv_ignore},
    {SpvOpLoopControlINTEL, spv_ignore},
    {SpvOpAssumeTrueKHR, spv_ignore},
    {0},
};
