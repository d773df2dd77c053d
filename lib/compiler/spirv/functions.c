/* Functions. All are declared before any is translated, since a call may come before its callee. */
#include "compiler/spirv/reader.h"

#include "compiler/bounds.h"
#include "compiler/vectorizer/ir.h"

LLVMValueRef spv_add_function(struct spv_reader *r, LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(r->module, "", type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    return function;
}

LLVMValueRef spv_build_call(struct spv_reader *r, LLVMValueRef function, LLVMValueRef *args, unsigned count) {
    LLVMValueRef call = LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(function), function, args, count, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

void spv_pass_by_value(LLVMValueRef function, unsigned parameter, LLVMTypeRef type) {
    LLVMAddAttributeAtIndex(
        function, parameter + 1,
        LLVMCreateTypeAttribute(LLVMGetValueContext(function), kc_spir_attribute_kind("byval"), type));
}

void spv_qualify_pointer(struct spv_reader *r, LLVMValueRef function, unsigned index, const struct spv_id *parameter) {
    if (spv_is_restricted(parameter))
        kc_add_attribute(function, index + 1, "noalias", 0);
    if (!spv_has_attribute(parameter, SpvFunctionParameterAttributeByVal))
        return;
    LLVMTypeRef type = spv_pointee(r, parameter->type)->ir;
    if (kc_spir_size_of(r->module, type) > KC_MAX_ARG_BLOCK_BYTES)
        spv_fail(r, "more than %d bytes are passed by value", KC_MAX_ARG_BLOCK_BYTES);
    spv_pass_by_value(function, index, type);
    unsigned alignment = spv_declared_alignment(r, parameter);
    if (alignment)
        kc_add_attribute(function, index + 1, "align", alignment);
}

/* The next instruction that is neither a line nor without effect. */
static const uint32_t *skip_notes(const struct spv_reader *r, const uint32_t *at) {
    while (at && (kc_spirv_opcode(at) == SpvOpLine || kc_spirv_opcode(at) == SpvOpNoLine ||
                  kc_spirv_opcode(at) == SpvOpNop || spv_is_non_semantic(r, at)))
        at = spv_next(r, at);
    return at;
}

void spv_advance(struct spv_reader *r) {
    const uint32_t *next = skip_notes(r, spv_next(r, r->instruction));
    if (!next)
        spv_fail(r, "the module ends inside a function");
    spv_decode(r, next);
}

static void declare_parameters(struct spv_reader *r, struct spv_function *function) {
    function->parameters = KC_NEW(r->job, struct spv_id *, function->type->count);
    LLVMValueRef value = LLVMGetFirstParam(function->ir);
    for (unsigned i = 0; i < function->type->count; i++, value = LLVMGetNextParam(value)) {
        spv_advance(r);
        if (r->row->opcode != SpvOpFunctionParameter)
            spv_fail(r, "the function's type calls for another OpFunctionParameter here");
        spv_expect_type(r, spv_result_type(r, SPV_ANY), LLVMTypeOf(value), "the parameter");
        struct spv_id *parameter = function->parameters[i] = spv_define(r, SPV_VALUE);
        parameter->value = value;
        if (r->type->class == SPV_POINTER)
            spv_qualify_pointer(r, function->ir, i, parameter);
    }
}

static void declare_label(struct spv_reader *r) {
    struct spv_block *block = KC_NEW(r->job, struct spv_block, 1);
    block->label = spv_define(r, SPV_LABEL);
    block->label->block = block;
    block->start = r->instruction;
    block->first = LLVMAppendBasicBlockInContext(r->job->context, r->function->ir, "");
    kc_list_add(r->job, &r->function->labels, block);
}

/* Ends with the OpFunctionEnd as the current instruction. */
static void declare_body(struct spv_reader *r, bool is_imported) {
    spv_advance(r);
    if (r->row->opcode != (is_imported ? SpvOpFunctionEnd : SpvOpLabel))
        spv_fail(r, is_imported ? "an imported function has no body" : "a function that is not imported needs a block");
    if (!is_imported)
        r->function->prologue = LLVMAppendBasicBlockInContext(r->job->context, r->function->ir, "");
    for (; r->row->opcode != SpvOpFunctionEnd; spv_advance(r))
        if (r->row->opcode == SpvOpLabel)
            declare_label(r);
}

static void declare_function(struct spv_reader *r) {
    if (r->row->opcode != SpvOpFunction)
        spv_fail(r, "it cannot stand between functions");
    struct spv_function *function = r->function = KC_NEW(r->job, struct spv_function, 1);
    function->start = r->instruction;
    function->type = spv_operand(r, 1, SPV_TYPE)->type;
    if (function->type->opcode != SpvOpTypeFunction)
        spv_fail(r, "%%%u is not the type of a function", spv_word(r, 1));
    spv_expect_type(r, r->type->ir, function->type->element->ir, "the result");
    function->id = spv_define(r, SPV_FUNCTION);
    function->ir = spv_apply_linkage(r, spv_add_function(r, function->type->ir));
    kc_list_add(r->job, &r->functions, function);
    declare_parameters(r, function);
    declare_body(r, spv_is_imported(function->id));
}

void spv_translate_functions(struct spv_reader *r, const uint32_t *first) {
    for (const uint32_t *at = first; at; at = skip_notes(r, spv_next(r, r->instruction))) {
        spv_decode(r, at);
        declare_function(r);
    }
    for (unsigned i = 0; i < r->functions.count; i++) {
        r->function = r->functions.items[i];
        if (r->function->prologue)
            spv_translate_blocks(r);
    }
    r->function = NULL;
}

static LLVMValueRef read_call(struct spv_reader *r) {
    struct spv_function *callee = spv_operand(r, 0, SPV_FUNCTION)->function;
    unsigned count = r->count - 1;
    if (count != callee->type->count)
        spv_fail(r, "it has %u arguments for %ju parameters", count, (uintmax_t)callee->type->count);
    LLVMValueRef *args = KC_NEW(r->job, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        args[i] = spv_value_of(r, i + 1, callee->type->members[i]->ir);
    kc_list_add(r->job, &r->function->callees, callee);
    return spv_build_call(r, callee->ir, args, count);
}

/* These are read by this file alone, where they belong. */
static LLVMValueRef refuse_misplaced(struct spv_reader *r) {
    spv_fail(r, r->block ? "the block before it has no end" : "there is no function for it");
}

const struct spv_row spv_function_rows[] = {
    {SpvOpFunctionCall, read_call},
    {SpvOpFunction, refuse_misplaced, .place = SPV_ANYWHERE},
    {SpvOpFunctionParameter, refuse_misplaced, .place = SPV_ANYWHERE},
    {SpvOpLabel, refuse_misplaced, .place = SPV_ANYWHERE},
    {SpvOpFunctionEnd, refuse_misplaced, .place = SPV_ANYWHERE},
    {0},
};
