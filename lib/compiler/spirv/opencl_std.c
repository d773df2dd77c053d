/* The instruction set OpenCL.std. Most of it is OpenCL C's function of the same name, less any prefix for the sign. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

/* The operands of an OpExtInst. */
enum { SET, NUMBER, FIRST };

enum { MOST_OPERANDS = 3 };

/* How a function's result follows from its operands. By default it has the first one's components, as many as any
 * operand has. */
enum result_rule { LIKE_OPERANDS, INTS, FLOATS, WIDER, ONE_COMPONENT, AS_MANY_AS_LAST };

struct function {
    enum OpenCLstd_Entrypoints number;
    const char *name; /* If it differs. */
    enum result_rule result;
    enum { NO_POINTER, POINTS_TO_RESULT, POINTS_TO_INTS } last_operand;
};

static const struct function exceptions[] = {
    {OpenCLstd_FClamp, "clamp"},
    {OpenCLstd_FMax_common, "max"},
    {OpenCLstd_FMin_common, "min"},
    {OpenCLstd_Ilogb, .result = INTS},
    {OpenCLstd_Nan, .result = FLOATS},
    {OpenCLstd_S_Upsample, .result = WIDER},
    {OpenCLstd_U_Upsample, .result = WIDER},
    {OpenCLstd_Length, .result = ONE_COMPONENT},
    {OpenCLstd_Distance, .result = ONE_COMPONENT},
    {OpenCLstd_Fast_length, .result = ONE_COMPONENT},
    {OpenCLstd_Fast_distance, .result = ONE_COMPONENT},
    {OpenCLstd_Shuffle, .result = AS_MANY_AS_LAST},
    {OpenCLstd_Shuffle2, .result = AS_MANY_AS_LAST},
    {OpenCLstd_Fract, .last_operand = POINTS_TO_RESULT},
    {OpenCLstd_Modf, .last_operand = POINTS_TO_RESULT},
    {OpenCLstd_Sincos, .last_operand = POINTS_TO_RESULT},
    {OpenCLstd_Frexp, .last_operand = POINTS_TO_INTS},
    {OpenCLstd_Lgamma_r, .last_operand = POINTS_TO_INTS},
    {OpenCLstd_Remquo, .last_operand = POINTS_TO_INTS},
};

static struct function find_function(struct spv_reader *r) {
    struct function function = {.number = spv_word(r, NUMBER)};
    for (size_t i = 0; i < HK_COUNT(exceptions); i++)
        if (exceptions[i].number == function.number)
            function = exceptions[i];
    if (!function.name)
        function.name = spv_name_in(r, spv_opencl_std_names, function.number);
    return function;
}

static LLVMTypeRef result_type(struct spv_reader *r, enum result_rule rule, const struct spv_arg *args,
                               unsigned count) {
    LLVMTypeRef first = LLVMTypeOf(args[0].value);
    LLVMTypeRef shape = first;
    for (unsigned i = 1; i < count; i++)
        if (kc_ir_elements(shape) == 1 || rule == AS_MANY_AS_LAST)
            shape = LLVMTypeOf(args[i].value);
    switch (rule) {
    case INTS:
        return kc_ir_reshape(r->i32, shape);
    case FLOATS:
        spv_expect_type(r, first, kc_ir_integers(kc_ir_bits(spv_result_type(r, SPV_FLOAT)), r->type->ir),
                        "the operand");
        return r->type->ir;
    case WIDER:
        return kc_ir_integers(2 * kc_ir_bits(first), shape);
    case ONE_COMPONENT:
        return kc_ir_element_type(first);
    default:
        return kc_ir_reshape(kc_ir_element_type(first), shape);
    }
}

static bool is_power_of_two(LLVMValueRef value) {
    if (!LLVMIsAConstant(value))
        return false;
    unsigned count = kc_ir_elements(LLVMTypeOf(value));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef element = count > 1 ? LLVMGetAggregateElement(value, i) : value;
        if (!LLVMIsAConstantFP(element) || fabs(frexp(LLVMConstRealGetDouble(element, &(LLVMBool){}), &(int){})) != 0.5)
            return false;
    }
    return true;
}

/* LLVM's back end writes fma for every a * b + c, and for halves an exact one is costly. Scaling adds no digits,
 * though, and float has over twice as many as half, so such a sum comes to no harm by being rounded to both.
 * NULL for any other fma. */
static LLVMValueRef add_scaled_halves(struct spv_reader *r, const struct spv_arg *args) {
    LLVMTypeRef type = LLVMTypeOf(args[0].value);
    if (LLVMGetTypeKind(kc_ir_element_type(type)) != LLVMHalfTypeKind || LLVMTypeOf(args[1].value) != type ||
        LLVMTypeOf(args[2].value) != type || !(is_power_of_two(args[0].value) || is_power_of_two(args[1].value)))
        return NULL;
    LLVMValueRef wide[3];
    for (unsigned i = 0; i < HK_COUNT(wide); i++)
        wide[i] =
            LLVMBuildFPExt(r->builder, args[i].value, kc_ir_reshape(LLVMFloatTypeInContext(r->job->context), type), "");
    return LLVMBuildFPTrunc(r->builder, spv_intrinsic(r, "llvm.fmuladd", wide, HK_COUNT(wide)), type, "");
}

static LLVMValueRef read_function(struct spv_reader *r) {
    struct function function = find_function(r);
    bool has_sign = kc_starts_with(function.name, "s_") || kc_starts_with(function.name, "u_");
    bool is_unsigned = (has_sign && function.name[0] == 'u') || function.result == FLOATS;
    unsigned count = r->count - FIRST;
    if (count < 1U + (function.last_operand != NO_POINTER) || count > MOST_OPERANDS)
        spv_fail(r, "'%s' does not take %u operands", function.name, count);
    struct spv_arg args[MOST_OPERANDS];
    unsigned values = count - (function.last_operand != NO_POINTER);
    for (unsigned i = 0; i < values; i++)
        args[i] = (struct spv_arg){spv_value(r, FIRST + i, SPV_NUMBER), .is_unsigned = is_unsigned};
    LLVMValueRef sum = function.number == OpenCLstd_Fma && count == 3 ? add_scaled_halves(r, args) : NULL;
    if (sum)
        return sum;
    LLVMTypeRef type = result_type(r, function.result, args, values);
    if (function.last_operand)
        args[values] =
            (struct spv_arg){spv_value(r, FIRST + values, SPV_POINTER),
                             .pointee = function.last_operand == POINTS_TO_INTS ? kc_ir_reshape(r->i32, type) : type};
    return spv_with_math_flags(r, spv_call(r, function.name + (has_sign ? 2 : 0), type, args, count));
}

static const struct transfer {
    enum OpenCLstd_Entrypoints number;
    const char *name;
    bool rounds;
} transfers[] = {
    {OpenCLstd_Vloadn, "vload"},
    {OpenCLstd_Vload_half, "vload_half"},
    {OpenCLstd_Vload_halfn, "vload_half"},
    {OpenCLstd_Vloada_halfn, "vloada_half"},
    {OpenCLstd_Vstoren, "vstore"},
    {OpenCLstd_Vstore_half, "vstore_half"},
    {OpenCLstd_Vstore_halfn, "vstore_half"},
    {OpenCLstd_Vstorea_halfn, "vstorea_half"},
    {OpenCLstd_Vstore_half_r, "vstore_half", true},
    {OpenCLstd_Vstore_halfn_r, "vstore_half", true},
    {OpenCLstd_Vstorea_halfn_r, "vstorea_half", true},
};

static LLVMValueRef read_transfer(struct spv_reader *r, const struct transfer *transfer) {
    bool stores = kc_starts_with(transfer->name, "vstore");
    bool of_halves = strstr(transfer->name, "half");
    struct spv_arg args[3];
    unsigned count = 0;
    if (stores)
        args[count++] = spv_signed(spv_value(r, FIRST, SPV_NUMBER));
    LLVMTypeRef type = stores ? LLVMTypeOf(args[0].value) : spv_result_type(r, SPV_NUMBER);
    LLVMTypeRef element = of_halves ? LLVMHalfTypeInContext(r->job->context) : kc_ir_element_type(type);
    if (of_halves && !stores)
        type = kc_ir_reshape(LLVMFloatTypeInContext(r->job->context), type);
    args[count] = spv_unsigned(spv_integer(r, FIRST + count, r->i64));
    args[count + 1] = (struct spv_arg){spv_value(r, FIRST + count + 1, SPV_POINTER), .pointee = element};
    const char *width = kc_ir_elements(type) > 1 ? kc_format(r->job, "%u", kc_ir_elements(type)) : "";
    const char *rounding = transfer->rounds ? spv_rounding_suffix(r, spv_word(r, FIRST + count + 2)) : "";
    return spv_call(r, kc_format(r->job, "%s%s%s", transfer->name, width, rounding), stores ? r->none : type, args,
                    count + 2);
}

/* The format may be in any memory, as SPV_EXT_relaxed_printf_string_address_space allows. */
static LLVMValueRef read_printf(struct spv_reader *r) {
    LLVMTypeRef format = LLVMPointerTypeInContext(r->job->context, KC_SPIR_CONSTANT);
    LLVMValueRef *args = KC_NEW(r->job, LLVMValueRef, r->count);
    args[0] = LLVMBuildPointerCast(r->builder, spv_value(r, FIRST, SPV_POINTER), format, "");
    for (unsigned i = 1; i < r->count - FIRST; i++) {
        args[i] = spv_value(r, FIRST + i, SPV_BOOL | SPV_NUMBER | SPV_POINTER);
        LLVMTypeRef type = LLVMTypeOf(args[i]);
        if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && kc_ir_bits(type) < 32)
            args[i] = LLVMBuildZExt(r->builder, args[i], r->i32, "");
        else if (LLVMGetTypeKind(type) != LLVMPointerTypeKind && !spv_type_name(r, type, false))
            spv_fail(r, "%%%u cannot be printed", spv_word(r, FIRST + i));
    }
    return spv_call_symbol(r, "printf", LLVMFunctionType(r->i32, &format, 1, true), args, r->count - FIRST);
}

bool spv_is_non_semantic(const struct spv_reader *r, const uint32_t *instruction) {
    enum { SET_WORD = 3 };
    if (kc_spirv_opcode(instruction) != SpvOpExtInst || kc_spirv_length(instruction) <= SET_WORD)
        return false;
    const struct spv_id *set = instruction[SET_WORD] < r->bound ? r->ids[instruction[SET_WORD]] : NULL;
    return set && set->kind == SPV_NON_SEMANTIC;
}

static LLVMValueRef read_extended(struct spv_reader *r) {
    if (spv_is_non_semantic(r, r->instruction))
        return spv_ignore(r);
    spv_operand(r, SET, SPV_OPENCL_STD);
    if (!r->block)
        spv_fail(r, "it cannot stand outside a function's blocks");
    uint32_t number = spv_word(r, NUMBER);
    for (size_t i = 0; i < HK_COUNT(transfers); i++)
        if (transfers[i].number == number)
            return read_transfer(r, &transfers[i]);
    if (number == OpenCLstd_Prefetch)
        return spv_ignore(r);
    return number == OpenCLstd_Printf ? read_printf(r) : read_function(r);
}

const struct spv_row spv_opencl_std_rows[] = {
    {SpvOpExtInst, read_extended, .place = SPV_ANYWHERE},
    {0},
};
