/* Constants. Those for specialisation have their final values by now, so they are no different. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"
#include "compiler/image.h"

/* The value that the application gave the current result, or else `bits`. */
static uint64_t specialise(struct spv_reader *r, uint64_t bits) {
    if (r->row->opcode < SpvOpSpecConstantTrue || !spv_has(r->result, SPV_SpecId))
        return bits;
    const struct kc_constant *given =
        kc_constant_find(r->il->constants, r->il->constant_count, spv_decoration(r->result, SPV_SpecId));
    return given && given->is_set ? given->bits : bits;
}

static LLVMValueRef read_bool(struct spv_reader *r) {
    return LLVMConstInt(r->i1, specialise(r, r->row->detail) != 0, false);
}

static LLVMValueRef read_number(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_NUMBER | SPV_SCALAR);
    uint64_t bits = specialise(r, spv_literal(r, &(unsigned){0}, type));
    return LLVMConstBitCast(kc_ir_int(kc_ir_integers(kc_ir_bits(type), type), (int64_t)bits), type);
}

static LLVMValueRef read_composite(struct spv_reader *r) {
    spv_join_continuations(r, r->row->detail);
    if (r->type->class != SPV_AGGREGATE)
        spv_result_type(r, SPV_BOOL | SPV_NUMBER | SPV_VECTOR);
    if (r->count != r->type->count)
        spv_fail(r, "it has %u constituents for %ju members", r->count, (uintmax_t)r->type->count);
    LLVMValueRef *members = KC_NEW(r->job, LLVMValueRef, r->count);
    for (unsigned i = 0; i < r->count; i++) {
        members[i] = spv_operand(r, i, SPV_VALUE)->value;
        spv_expect_type(r, LLVMTypeOf(members[i]), spv_member(r, r->type, i)->ir, "a constituent");
    }
    if (r->type->opcode == SpvOpTypeVector)
        return LLVMConstVector(members, r->count);
    if (r->type->opcode == SpvOpTypeStruct)
        return LLVMConstNamedStruct(r->type->ir, members, r->count);
    return LLVMConstArray2(r->type->element->ir, members, r->count);
}

static LLVMValueRef read_null(struct spv_reader *r) {
    return LLVMConstNull(spv_result_type(r, SPV_ANY));
}

static LLVMValueRef read_undefined(struct spv_reader *r) {
    return LLVMGetUndef(spv_result_type(r, SPV_ANY));
}

static LLVMValueRef read_sampler(struct spv_reader *r) {
    static const uint32_t addressing[] = {
        [SpvSamplerAddressingModeNone] = KC_SAMPLER_ADDRESS_NONE,
        [SpvSamplerAddressingModeClampToEdge] = KC_SAMPLER_CLAMP_TO_EDGE,
        [SpvSamplerAddressingModeClamp] = KC_SAMPLER_CLAMP,
        [SpvSamplerAddressingModeRepeat] = KC_SAMPLER_REPEAT,
        [SpvSamplerAddressingModeRepeatMirrored] = KC_SAMPLER_MIRRORED_REPEAT,
    };
    spv_result_type(r, SPV_SAMPLER);
    if (spv_word(r, 0) >= HK_COUNT(addressing) || spv_word(r, 2) > SpvSamplerFilterModeLinear)
        spv_fail(r, "there is no such addressing mode or filter");
    return spv_i32(r, addressing[spv_word(r, 0)] | (spv_word(r, 1) ? KC_SAMPLER_NORMALIZED : 0) |
                          (spv_word(r, 2) == SpvSamplerFilterModeLinear ? KC_SAMPLER_LINEAR : KC_SAMPLER_NEAREST));
}

static bool may_be_constant(uint32_t opcode) {
    static const struct {
        SpvOp first, last;
    } ranges[] = {
        {SpvOpAccessChain, SpvOpPtrAccessChain},
        {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsPtrAccessChain},
        {SpvOpVectorShuffle, SpvOpCompositeInsert},
        {SpvOpConvertFToU, SpvOpFConvert},
        {SpvOpConvertPtrToU, SpvOpConvertPtrToU},
        {SpvOpConvertUToPtr, SpvOpGenericCastToPtr},
        {SpvOpBitcast, SpvOpBitcast},
        {SpvOpSNegate, SpvOpFMod},
        {SpvOpLogicalEqual, SpvOpFUnordGreaterThanEqual},
        {SpvOpShiftRightLogical, SpvOpNot},
    };
    for (size_t i = 0; i < HK_COUNT(ranges); i++)
        if (opcode >= ranges[i].first && opcode <= ranges[i].last)
            return true;
    return false;
}

/* The builder folds what the operation's own handler asks of it. */
static LLVMValueRef read_operation(struct spv_reader *r) {
    uint32_t opcode = spv_word(r, 0);
    if (!may_be_constant(opcode))
        spv_fail(r, "opcode %u cannot make a constant", opcode);
    spv_expect_in_registers(r, r->type);
    r->operands++;
    r->count--;
    LLVMValueRef value = spv_evaluate(r, opcode);
    if (!LLVMIsConstant(value))
        spv_fail(r, "its value is not known until the program runs");
    return value;
}

static LLVMValueRef read_size(struct spv_reader *r) {
    uint64_t size = kc_spir_size_of(r->module, spv_pointee(r, spv_typed_value(r, 0, SPV_POINTER)->type)->ir);
    return kc_ir_int(spv_result_type(r, SPV_INT | SPV_SCALAR), (int64_t)size);
}

const struct spv_row spv_constant_rows[] = {
    {SpvOpConstantTrue, read_bool, .detail = true, .place = SPV_IN_MODULE},
    {SpvOpConstantFalse, read_bool, .detail = false, .place = SPV_IN_MODULE},
    {SpvOpConstant, read_number, .place = SPV_IN_MODULE},
    {SpvOpConstantComposite, read_composite, .detail = SpvOpConstantCompositeContinuedINTEL, .place = SPV_IN_MODULE},
    {SpvOpConstantCompositeContinuedINTEL, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpConstantNull, read_null, .place = SPV_IN_MODULE},
    {SpvOpConstantSampler, read_sampler, .place = SPV_IN_MODULE},
    {SpvOpSpecConstantTrue, read_bool, .detail = true, .place = SPV_IN_MODULE},
    {SpvOpSpecConstantFalse, read_bool, .detail = false, .place = SPV_IN_MODULE},
    {SpvOpSpecConstant, read_number, .place = SPV_IN_MODULE},
    {SpvOpSpecConstantComposite, read_composite, .detail = SpvOpSpecConstantCompositeContinuedINTEL,
     .place = SPV_IN_MODULE},
    {SpvOpSpecConstantCompositeContinuedINTEL, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpSpecConstantOp, read_operation, .place = SPV_IN_MODULE},
    {SpvOpUndef, read_undefined, .place = SPV_ANYWHERE},
    {SpvOpSizeOf, read_size, .place = SPV_ANYWHERE},
    {0},
};
