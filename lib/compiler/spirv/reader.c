/* Walks a module, and hands each instruction to its handler. */
#include "compiler/spirv/reader.h"

#include "compiler/spirv/spirv.h"

#include <llvm-c/Analysis.h>
#include <stdarg.h>

struct spv_dispatch {
    const struct spv_opcode *grammar;
    const struct spv_row *row;
};

static const struct spv_row *const tables[] = {
    spv_annotation_rows, spv_arithmetic_rows, spv_atomic_rows, spv_composite_rows,
    spv_constant_rows,   spv_conversion_rows, spv_flow_rows,   spv_function_rows,
    spv_group_rows,      spv_image_rows,      spv_kernel_rows, spv_line_rows,
    spv_memory_rows,     spv_opencl_std_rows, spv_type_rows,   spv_variable_rows,
};

static const char *instruction_name(struct spv_reader *r) {
    SpvOp opcode = kc_spirv_opcode(r->instruction);
    const struct spv_opcode *grammar = r->dispatch[opcode].grammar;
    if (!grammar)
        return kc_format(r->job, "opcode %u", opcode);
    return r->result ? kc_format(r->job, "%%%u = %s", r->result->number, grammar->name) : grammar->name;
}

void spv_fail(struct spv_reader *r, const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    spv_close_lines(r);
    kc_fail(r->job, KC_BAD_PROGRAM, "SPIR-V word %td, %s: %s", r->instruction - (uint32_t *)r->il->code.data,
            instruction_name(r), reason);
}

const char *spv_name_in(struct spv_reader *r, const struct spv_name *table, uint32_t number) {
    for (; table->name; table++)
        if (table->number == number)
            return table->name;
    return kc_format(r->job, "%u", number);
}

const uint32_t *spv_next(const struct spv_reader *r, const uint32_t *instruction) {
    const uint32_t *next = instruction + kc_spirv_length(instruction);
    return (char *)next < (char *)r->il->code.data + r->il->code.size ? next : NULL;
}

void spv_decode(struct spv_reader *r, const uint32_t *instruction) {
    const struct spv_dispatch *entry = &r->dispatch[kc_spirv_opcode(instruction)];
    r->instruction = instruction;
    r->row = entry->row;
    r->operands = instruction + 1;
    r->count = kc_spirv_length(instruction) - 1;
    r->type = NULL;
    r->result = NULL;
    if (!entry->row)
        spv_fail(r, "this instruction is not supported");
    unsigned leading = entry->grammar->has_type + entry->grammar->has_result;
    if (entry->grammar->has_result)
        r->result = spv_id(r, spv_word(r, leading - 1));
    if (entry->grammar->has_type)
        r->type = spv_operand(r, 0, SPV_TYPE)->type;
    r->operands += leading;
    r->count -= leading;
}

struct spv_id *spv_define(struct spv_reader *r, enum spv_kind kind) {
    if (r->result->kind)
        spv_fail(r, "the id is defined twice");
    r->result->kind = kind;
    r->result->type = r->type;
    r->result->function = r->function;
    r->result->block = r->block;
    return r->result;
}

/* An expression shares its operands, but all that walks one visits each use anew. */
static bool fits_budget(LLVMValueRef value, int *budget) {
    if (!LLVMIsAConstantExpr(value) && !LLVMIsAConstantVector(value))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (--*budget < 0 || !fits_budget(LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

static void define_value(struct spv_reader *r, LLVMValueRef value) {
    spv_expect_type(r, LLVMTypeOf(value), r->type->ir, "what it yields");
    if (!fits_budget(value, &(int){SPV_MAX_EXPRESSION_NODES}))
        spv_fail(r, "it is computed from addresses in more than %d steps", SPV_MAX_EXPRESSION_NODES);
    spv_define(r, SPV_VALUE)->value = value;
}

void spv_translate(struct spv_reader *r, const uint32_t *instruction) {
    spv_decode(r, instruction);
    if (r->row->place == (r->block ? SPV_IN_MODULE : SPV_IN_BLOCK))
        spv_fail(r, "it cannot stand %s a function's blocks", r->block ? "inside" : "outside");
    if (r->type && r->block)
        spv_expect_in_registers(r, r->type);
    LLVMValueRef value = r->row->handler(r);
    if (value && r->type)
        define_value(r, value);
}

LLVMValueRef spv_evaluate(struct spv_reader *r, SpvOp opcode) {
    r->row = r->dispatch[opcode].row;
    return r->row->handler(r);
}

LLVMValueRef spv_ignore(struct spv_reader *r) {
    if (r->result)
        spv_define(r, SPV_NON_SEMANTIC);
    return NULL;
}

/* Only the pages of the opcodes that exist are ever touched. */
static struct spv_dispatch *index_opcodes(struct kc_job *job) {
    struct spv_dispatch *dispatch = KC_NEW(job, struct spv_dispatch, SpvOpCodeMask + 1);
    for (const struct spv_opcode *opcode = spv_opcodes; opcode->name; opcode++)
        dispatch[opcode->number].grammar = opcode;
    for (size_t i = 0; i < HK_COUNT(tables); i++)
        for (const struct spv_row *row = tables[i]; row->handler; row++)
            dispatch[row->opcode].row = row;
    return dispatch;
}

static struct spv_reader open_reader(struct kc_job *job, const struct kc_il *il, LLVMFastMathFlags math_flags) {
    const struct kc_spirv_header *header = il->code.data;
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("spirv", job->context);
    kc_spir_set_target(module);
    return (struct spv_reader){
        .job = job,
        .il = il,
        .math_flags = math_flags,
        .module = module,
        .builder = job->builder,
        .none = LLVMVoidTypeInContext(job->context),
        .i1 = LLVMInt1TypeInContext(job->context),
        .i32 = LLVMInt32TypeInContext(job->context),
        .i64 = LLVMInt64TypeInContext(job->context),
        .dispatch = index_opcodes(job),
        .bound = header->bound,
        .ids = KC_NEW(job, struct spv_id *, header->bound),
    };
}

/* Returns the first OpFunction, or NULL. The builder has a function to put what it cannot fold. */
static const uint32_t *translate_globals(struct spv_reader *r) {
    LLVMValueRef scratch = LLVMAddFunction(r->module, "", LLVMFunctionType(r->none, NULL, 0, false));
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->job->context, scratch, ""));
    const uint32_t *at = (uint32_t *)r->il->code.data + KC_SPIRV_HEADER_WORDS;
    for (; at && kc_spirv_opcode(at) != SpvOpFunction; at = spv_next(r, at))
        spv_translate(r, at);
    LLVMClearInsertionPosition(r->builder);
    LLVMDeleteFunction(scratch);
    return at;
}

/* The handlers check all but dominance, which LLVM tests anyway. Ours is computed only to say where it fails. */
static void verify(struct spv_reader *r) {
    if (!LLVMVerifyModule(r->module, LLVMReturnStatusAction, NULL))
        return;
    for (unsigned i = 0; i < r->functions.count; i++)
        spv_check_dominance(r, r->functions.items[i]);
    kc_verify(r->job, r->module, "reading SPIR-V", KC_BAD_IR);
}

LLVMModuleRef kc_spirv_read(struct kc_job *job, const struct kc_il *il, LLVMFastMathFlags math_flags) {
    struct spv_reader reader = open_reader(job, il, math_flags);
    struct spv_reader *r = &reader;
    const uint32_t *first_function = il->code.size > sizeof(struct kc_spirv_header) ? translate_globals(r) : NULL;
    if (!r->has_memory_model)
        kc_fail(job, KC_BAD_PROGRAM, "the SPIR-V module has no OpMemoryModel");
    spv_translate_functions(r, first_function);
    spv_define_kernels(r);
    spv_close_lines(r);
    verify(r);
    spv_contract(r);
    spv_part_stores(r);
    return r->module;
}
