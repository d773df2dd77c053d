/* Calls of OpenCL C's built-in functions, by the mangled names that builtins/signature.c reads. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/call.h"

/* KC_SCALAR_OPAQUE for a type that OpenCL C lacks. */
static enum kc_scalar scalar_of(struct spv_reader *r, LLVMTypeRef type, bool is_unsigned) {
    enum kc_scalar scalar = KC_SCALAR_CHAR;
    while (scalar < KC_SCALAR_OPAQUE &&
           kc_cl_type_lower(r->job->context, (struct kc_cl_type){.scalar = scalar}) != kc_ir_element_type(type))
        scalar++;
    return scalar + (is_unsigned && kc_scalar_is_signed(scalar));
}

const char *spv_type_name(struct spv_reader *r, LLVMTypeRef type, bool is_unsigned) {
    enum kc_scalar scalar = scalar_of(r, type, is_unsigned);
    if (scalar == KC_SCALAR_OPAQUE)
        return NULL;
    unsigned count = kc_ir_elements(type);
    return count == 1 ? kc_scalar_name(scalar) : kc_format(r->job, "%s%u", kc_scalar_name(scalar), count);
}

const char *spv_rounding_suffix(struct spv_reader *r, uint32_t mode) {
    static const char *const suffixes[] = {[SpvFPRoundingModeRTE] = "_rte",
                                           [SpvFPRoundingModeRTZ] = "_rtz",
                                           [SpvFPRoundingModeRTP] = "_rtp",
                                           [SpvFPRoundingModeRTN] = "_rtn"};
    if (mode >= HK_COUNT(suffixes))
        spv_fail(r, "%u is no rounding mode", mode);
    return suffixes[mode];
}

/* A name is at most KC_MAX_BUILTIN_NAME bytes, and a parameter adds far fewer. */
struct symbol {
    char text[KC_MAX_BUILTIN_KEY];
    char *end;
};

static void mangle(struct spv_reader *r, struct symbol *symbol, const struct spv_arg *arg, LLVMTypeRef type) {
#define MANGLING(id, name, mangling, bits) mangling,
    static const char *const manglings[] = {KC_SCALARS(MANGLING)};
    if (arg->pointee) {
        symbol->end += sprintf(symbol->end, "PU3AS%u", LLVMGetPointerAddressSpace(type));
        type = arg->pointee;
    }
    if (arg->opaque) {
        symbol->end += sprintf(symbol->end, "%zuocl_%s", strlen("ocl_") + strlen(arg->opaque), arg->opaque);
        return;
    }
    enum kc_scalar scalar = type == r->none ? KC_SCALAR_VOID : scalar_of(r, type, arg->is_unsigned);
    if (scalar == KC_SCALAR_OPAQUE)
        spv_fail(r, "an operand has a type that OpenCL C's functions do not take");
    if (kc_ir_elements(type) > 1)
        symbol->end += sprintf(symbol->end, "Dv%u_", kc_ir_elements(type));
    symbol->end = stpcpy(symbol->end, manglings[scalar]);
}

LLVMValueRef spv_call_symbol(struct spv_reader *r, const char *symbol, LLVMTypeRef type, LLVMValueRef *args,
                             unsigned count) {
    LLVMValueRef function = LLVMGetNamedFunction(r->module, symbol);
    if (!function) {
        function = spv_add_function(r, type);
        spv_name_global(r, function, symbol);
        if (!LLVMIsFunctionVarArg(type) && !kc_builtin_exists(function))
            spv_fail(r, "the device has no '%s' for these operands (%s)", kc_spir_source_name(r->job, function),
                     symbol);
    }
    spv_expect_type(r, type, LLVMGlobalGetValueType(function), symbol);
    return spv_build_call(r, function, args, count);
}

LLVMValueRef spv_call(struct spv_reader *r, const char *name, LLVMTypeRef result, const struct spv_arg *args,
                      unsigned count) {
    LLVMValueRef values[KC_MAX_BUILTIN_PARAMS];
    LLVMTypeRef types[KC_MAX_BUILTIN_PARAMS];
    struct symbol symbol;
    symbol.end = symbol.text + sprintf(symbol.text, "_Z%zu%s%s", strlen(name), name, count ? "" : "v");
    for (unsigned i = 0; i < count; i++) {
        values[i] = args[i].value;
        types[i] = LLVMTypeOf(values[i]);
        mangle(r, &symbol, &args[i], types[i]);
    }
    return spv_call_symbol(r, symbol.text, LLVMFunctionType(result, types, count, false), values, count);
}

LLVMValueRef spv_intrinsic(struct spv_reader *r, const char *name, LLVMValueRef *operands, unsigned count) {
    return kc_ir_intrinsic(&(struct kc_call){.job = r->job, .module = r->module, .builder = r->builder}, name, operands,
                           count);
}
