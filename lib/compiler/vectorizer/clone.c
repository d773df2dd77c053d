/* Copies the blocks of one region into a function of their own. A value that is live at the region's start and also
 * defined in it, as in a loop around a barrier, goes through a variable, from which mem2reg rebuilds SSA. */
#include "compiler/vectorizer/regions.h"

struct cloner {
    const struct kc_ir *ir;
    const struct kc_map *cuts;
    struct kc_regions *regions;
    struct kc_region *region;
    struct kc_map members;
    struct kc_map copies; /* Of values and of blocks. */
    struct kc_map variables;
    struct kc_list phis;
    LLVMBasicBlockRef *exits; /* For each region, the block that suspends to it. */
};

struct kc_map kc_region_blocks(const struct kc_ir *ir, const struct kc_map *cuts, LLVMBasicBlockRef start,
                               unsigned *instruction_count) {
    struct kc_map members = {0};
    struct kc_list work = {0};
    kc_map_put(ir->job, &members, start, start);
    kc_list_add(ir->job, &work, start);
    while (work.count) {
        LLVMBasicBlockRef block = work.items[--work.count];
        KC_EACH_INSTR (instr, block)
            ++*instruction_count;
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, i);
            if (kc_map_get(cuts, next) || kc_map_get(&members, next))
                continue;
            kc_map_put(ir->job, &members, next, next);
            kc_list_add(ir->job, &work, next);
        }
    }
    return members;
}

static LLVMValueRef current_copy(const struct cloner *cloner, LLVMValueRef value) {
    LLVMValueRef variable = kc_map_get(&cloner->variables, value);
    if (variable)
        return LLVMBuildLoad2(cloner->ir->builder, LLVMTypeOf(value), variable, "");
    LLVMValueRef copy = kc_map_get(&cloner->copies, value);
    return copy ? copy : value;
}

static void define(struct cloner *cloner, LLVMValueRef value, LLVMValueRef copy) {
    kc_map_put(cloner->ir->job, &cloner->copies, value, copy);
    LLVMValueRef variable = kc_map_get(&cloner->variables, value);
    if (variable)
        LLVMBuildStore(cloner->ir->builder, copy, variable);
}

static void define_at_start(struct cloner *cloner, LLVMValueRef value, LLVMValueRef copy) {
    if (kc_map_get(&cloner->members, LLVMGetInstructionParent(value)))
        kc_map_put(cloner->ir->job, &cloner->variables, value, kc_new_variable(cloner->ir, LLVMTypeOf(value)));
    define(cloner, value, copy);
}

static LLVMBasicBlockRef edge_target(struct cloner *cloner, LLVMBasicBlockRef block) {
    const struct kc_cut *cut = kc_map_get(cloner->cuts, block);
    if (!cut)
        return kc_map_get(&cloner->copies, block);
    if (!cloner->exits[cut->index])
        cloner->exits[cut->index] = kc_new_block(cloner->ir, "suspend");
    return cloner->exits[cut->index];
}

static LLVMValueRef clone_instruction(struct cloner *cloner, LLVMValueRef instr) {
    LLVMValueRef copy = LLVMInstructionClone(instr);
    for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
        LLVMValueRef operand = LLVMGetOperand(instr, i);
        LLVMSetOperand(copy, i,
                       LLVMValueIsBasicBlock(operand)
                           ? LLVMBasicBlockAsValue(edge_target(cloner, LLVMValueAsBasicBlock(operand)))
                           : current_copy(cloner, operand));
    }
    LLVMInsertIntoBuilder(cloner->ir->builder, copy);
    return copy;
}

static void clone_block(struct cloner *cloner, LLVMBasicBlockRef block) {
    const struct kc_ir *ir = cloner->ir;
    LLVMPositionBuilderAtEnd(ir->builder, kc_map_get(&cloner->copies, block));
    KC_EACH_PHI (phi, block) {
        kc_map_put(ir->job, &cloner->copies, phi, LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), ""));
        kc_list_add(ir->job, &cloner->phis, phi);
    }
    LLVMValueRef marker = kc_map_get(cloner->cuts, block) ? LLVMGetFirstInstruction(block) : NULL;
    KC_EACH_INSTR (instr, block) {
        if (LLVMIsAPHINode(instr))
            define(cloner, instr, kc_map_get(&cloner->copies, instr));
        else if (instr != marker)
            define(cloner, instr, clone_instruction(cloner, instr));
    }
    cloner->region->returns |= LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) == 0;
}

static void fill_phi(const struct cloner *cloner, LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = kc_map_get(&cloner->copies, LLVMGetIncomingBlock(phi, i));
        if (!from)
            continue;
        LLVMPositionBuilderBefore(cloner->ir->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = current_copy(cloner, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(kc_map_get(&cloner->copies, phi), &value, &from, 1);
    }
}

static void fill_exit(const struct cloner *cloner, unsigned target) {
    const struct kc_ir *ir = cloner->ir;
    const struct kc_list *slots = &cloner->regions->all[target].slots;
    LLVMPositionBuilderAtEnd(ir->builder, cloner->exits[target]);
    LLVMValueRef *args = KC_NEW(ir->job, LLVMValueRef, slots->count + 1);
    args[0] = kc_int(ir->i32, target);
    for (unsigned i = 0; i < slots->count; i++)
        args[i + 1] = current_copy(cloner, ((struct kc_slot *)slots->items[i])->value);
    LLVMTypeRef index = ir->i32;
    LLVMValueRef suspend = kc_declare(ir, KC_SUSPEND, LLVMFunctionType(ir->none, &index, 1, true));
    kc_list_add(ir->job, &cloner->region->suspends, kc_call(ir, suspend, args, slots->count + 1));
    LLVMBuildRetVoid(ir->builder);
}

static void open_function(struct cloner *cloner, LLVMValueRef kernel, const struct kc_cut *start) {
    const struct kc_ir *ir = cloner->ir;
    const struct kc_list *slots = &cloner->region->slots;
    unsigned own = LLVMCountParams(kernel);
    LLVMTypeRef *types = KC_NEW(ir->job, LLVMTypeRef, own + slots->count + 1);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel), types);
    for (unsigned i = 0; i < slots->count; i++)
        types[own + i] = LLVMTypeOf(((struct kc_slot *)slots->items[i])->value);
    LLVMValueRef function =
        LLVMAddFunction(ir->module, "region", LLVMFunctionType(ir->none, types, own + slots->count, false));
    cloner->region->function = function;
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    for (unsigned i = 0; i < own; i++)
        define(cloner, LLVMGetParam(kernel, i), LLVMGetParam(function, i));
    for (unsigned i = 0; i < slots->count; i++)
        define_at_start(cloner, ((struct kc_slot *)slots->items[i])->value, LLVMGetParam(function, own + i));
    for (unsigned i = start->recomputed.count; i-- > 0;)
        define_at_start(cloner, start->recomputed.items[i], clone_instruction(cloner, start->recomputed.items[i]));
}

void kc_clone_region(const struct kc_ir *ir, const struct kc_flow *flow, const struct kc_map *cuts,
                     const struct kc_cut *start, struct kc_regions *regions) {
    unsigned size = 0;
    struct cloner cloner = {ir,
                            cuts,
                            regions,
                            &regions->all[start->index],
                            kc_region_blocks(ir, cuts, start->block, &size),
                            .exits = KC_NEW(ir->job, LLVMBasicBlockRef, regions->count)};
    open_function(&cloner, flow->function, start);
    struct kc_list blocks = {0};
    for (int node = 0; node < flow->end_node; node++) {
        LLVMBasicBlockRef block = flow->nodes[node].block;
        if (!block || !kc_map_get(&cloner.members, block))
            continue;
        kc_list_add(ir->job, &blocks, block);
        kc_map_put(ir->job, &cloner.copies, block, kc_new_block(ir, ""));
    }
    LLVMBuildBr(ir->builder, kc_map_get(&cloner.copies, start->block));
    for (unsigned i = 0; i < blocks.count; i++)
        clone_block(&cloner, blocks.items[i]);
    for (unsigned i = 0; i < cloner.phis.count; i++)
        fill_phi(&cloner, cloner.phis.items[i]);
    for (unsigned target = 0; target < regions->count; target++)
        if (cloner.exits[target])
            fill_exit(&cloner, target);
}
