/* Variables: a function's, the program's, and the built-in ones, which stand for OpenCL C's work-item functions. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

#include <llvm-c/Target.h>

static const struct built_in {
    SpvBuiltIn number;
    const char *function;
    unsigned bits;       /* Of what the function returns. */
    unsigned components; /* The function takes a dimension if there are 3. */
} built_ins[] = {
    {SpvBuiltInGlobalInvocationId, "get_global_id", 64, 3},
    {SpvBuiltInLocalInvocationId, "get_local_id", 64, 3},
    {SpvBuiltInWorkgroupId, "get_group_id", 64, 3},
    {SpvBuiltInGlobalSize, "get_global_size", 64, 3},
    {SpvBuiltInWorkgroupSize, "get_local_size", 64, 3},
    {SpvBuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", 64, 3},
    {SpvBuiltInNumWorkgroups, "get_num_groups", 64, 3},
    {SpvBuiltInGlobalOffset, "get_global_offset", 64, 3},
    {SpvBuiltInGlobalLinearId, "get_global_linear_id", 64, 1},
    {SpvBuiltInLocalInvocationIndex, "get_local_linear_id", 64, 1},
    {SpvBuiltInWorkDim, "get_work_dim", 32, 1},
    {SpvBuiltInSubgroupSize, "get_sub_group_size", 32, 1},
    {SpvBuiltInSubgroupMaxSize, "get_max_sub_group_size", 32, 1},
    {SpvBuiltInNumSubgroups, "get_num_sub_groups", 32, 1},
    {SpvBuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", 32, 1},
    {SpvBuiltInSubgroupId, "get_sub_group_id", 32, 1},
    {SpvBuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", 32, 1},
    {SpvBuiltInSubgroupEqMask, "get_sub_group_eq_mask", 32, 4},
    {SpvBuiltInSubgroupGeMask, "get_sub_group_ge_mask", 32, 4},
    {SpvBuiltInSubgroupGtMask, "get_sub_group_gt_mask", 32, 4},
    {SpvBuiltInSubgroupLeMask, "get_sub_group_le_mask", 32, 4},
    {SpvBuiltInSubgroupLtMask, "get_sub_group_lt_mask", 32, 4},
};

static const struct built_in *find_built_in(struct spv_reader *r, const struct spv_id *variable) {
    uint32_t number = spv_decoration(variable, SPV_BuiltIn);
    for (size_t i = 0; i < HK_COUNT(built_ins); i++)
        if (built_ins[i].number == number)
            return &built_ins[i];
    spv_fail(r, "the built-in variable %s is not supported", spv_name_in(r, spv_built_in_names, number));
}

static LLVMValueRef ask_for(struct spv_reader *r, const struct built_in *built_in) {
    LLVMTypeRef scalar = LLVMIntTypeInContext(r->job->context, built_in->bits);
    LLVMTypeRef type = built_in->components == 1 ? scalar : LLVMVectorType(scalar, built_in->components);
    if (built_in->components != 3)
        return spv_call(r, built_in->function, type, NULL, 0);
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < built_in->components; i++) {
        LLVMValueRef component = SPV_CALL(r, built_in->function, scalar, spv_unsigned(spv_i32(r, i)));
        vector = LLVMBuildInsertElement(r->builder, vector, component, spv_i32(r, i), "");
    }
    return vector;
}

LLVMValueRef spv_new_variable(struct spv_reader *r, LLVMTypeRef type) {
    LLVMBasicBlockRef current = LLVMGetInsertBlock(r->builder);
    LLVMPositionBuilderAtEnd(r->builder, r->function->prologue);
    LLVMValueRef variable = LLVMBuildAlloca(r->builder, type, "");
    LLVMPositionBuilderAtEnd(r->builder, current);
    return variable;
}

/* A private copy serves every way of reaching into the variable, and SROA leaves just the calls that are needed. */
void spv_load_built_in(struct spv_reader *r, struct spv_id *variable) {
    if (!r->function)
        spv_fail(r, "the built-in variable %%%u is used outside a function", variable->number);
    if (variable->function == r->function)
        return;
    const struct built_in *built_in = find_built_in(r, variable);
    const struct spv_type *type = spv_pointee(r, variable->type);
    if (type->class != SPV_INT || kc_ir_elements(type->ir) != built_in->components)
        spv_fail(r, "the built-in variable %%%u is not %u integers", variable->number, built_in->components);
    LLVMBasicBlockRef current = LLVMGetInsertBlock(r->builder);
    LLVMPositionBuilderAtEnd(r->builder, r->function->prologue);
    LLVMValueRef copy = LLVMBuildAlloca(r->builder, type->ir, "");
    LLVMBuildStore(r->builder, LLVMBuildIntCast2(r->builder, ask_for(r, built_in), type->ir, false, ""), copy);
    variable->value = LLVMBuildPointerCast(r->builder, copy, variable->type->ir, "");
    variable->function = r->function;
    LLVMPositionBuilderAtEnd(r->builder, current);
}

/* NULL if there is none. */
static LLVMValueRef read_initializer(struct spv_reader *r, const struct spv_type *type) {
    if (r->count < 2)
        return NULL;
    LLVMValueRef value = spv_operand(r, 1, SPV_VALUE)->value;
    spv_expect_type(r, LLVMTypeOf(value), type->ir, "the initializer");
    if (!LLVMIsConstant(value))
        spv_fail(r, "the initializer is not a constant");
    return value;
}

static void align_variable(struct spv_reader *r, LLVMValueRef variable, const struct spv_type *type) {
    unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(r->module), type->ir);
    unsigned declared = spv_declared_alignment(r, r->result);
    LLVMSetAlignment(variable, HK_MAX(natural, declared));
}

/* As Clang does, since a store of a large aggregate becomes one for each scalar. */
static void copy_constant(struct spv_reader *r, LLVMValueRef variable, LLVMValueRef value) {
    unsigned alignment = LLVMGetAlignment(variable);
    LLVMValueRef constant = LLVMAddGlobalInAddressSpace(r->module, LLVMTypeOf(value), "", KC_SPIR_CONSTANT);
    LLVMSetInitializer(constant, value);
    LLVMSetGlobalConstant(constant, true);
    LLVMSetLinkage(constant, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(constant, LLVMGlobalUnnamedAddr);
    LLVMSetAlignment(constant, alignment);
    LLVMValueRef size = LLVMConstInt(r->i64, kc_spir_size_of(r->module, LLVMTypeOf(value)), false);
    LLVMBuildMemCpy(r->builder, variable, alignment, constant, alignment, size);
}

static LLVMValueRef define_private(struct spv_reader *r, const struct spv_type *type) {
    if (r->type->storage != SpvStorageClassFunction)
        spv_fail(r, "a variable in a function must have the storage class Function");
    LLVMValueRef initializer = read_initializer(r, type);
    LLVMValueRef variable = spv_new_variable(r, type->ir);
    align_variable(r, variable, type);
    if (initializer && type->class == SPV_AGGREGATE)
        copy_constant(r, variable, initializer);
    else if (initializer)
        LLVMBuildStore(r->builder, initializer, variable);
    return variable;
}

/* Local memory starts undefined, whatever the module says: some front ends give every variable an initializer. */
static LLVMValueRef define_global(struct spv_reader *r, const struct spv_type *type) {
    enum kc_spir_space space = LLVMGetPointerAddressSpace(r->type->ir);
    if (space == KC_SPIR_PRIVATE || space == KC_SPIR_GENERIC)
        spv_fail(r, "a variable of the program cannot have the storage class %s",
                 spv_name_in(r, spv_storage_class_names, r->type->storage));
    LLVMValueRef initializer = read_initializer(r, type);
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(r->module, type->ir, "", space);
    align_variable(r, variable, type);
    LLVMSetGlobalConstant(variable,
                          space == KC_SPIR_CONSTANT || (space == KC_SPIR_GLOBAL && spv_has(r->result, SPV_Constant)));
    variable = spv_apply_linkage(r, variable);
    if (spv_is_imported(r->result))
        return variable;
    if (space == KC_SPIR_LOCAL)
        initializer = LLVMGetUndef(type->ir);
    LLVMSetInitializer(variable, initializer ? initializer : LLVMConstNull(type->ir));
    return variable;
}

static LLVMValueRef read_variable(struct spv_reader *r) {
    spv_result_type(r, SPV_POINTER);
    const struct spv_type *type = spv_pointee(r, r->type);
    if (spv_word(r, 0) != r->type->storage)
        spv_fail(r, "its storage class is not that of its type");
    if (r->block)
        return define_private(r, type);
    if (!spv_has(r->result, SPV_BuiltIn))
        return define_global(r, type);
    spv_define(r, SPV_BUILT_IN);
    return NULL;
}

const struct spv_row spv_variable_rows[] = {
    {SpvOpVariable, read_variable, .place = SPV_ANYWHERE},
    {0},
};
