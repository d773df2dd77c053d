/* LLVM upgrades old bitcode as it reads it. What is left to do is what was Clang's convention and not LLVM's. */
#include "compiler/bitcode.h"

#include "compiler/builtins/call.h"
#include "compiler/vectorizer/ir.h"

/* SPIR 1.2 spells image types otherwise, does not count them among the types that a name can refer back to, and puts
 * qualifiers before the address space. */
static const struct {
    const char *old, *current;
} spellings[] = {
    {"16ocl_image1darray", "17ocl_image1d_array"},
    {"17ocl_image1dbuffer", "18ocl_image1d_buffer"},
    {"16ocl_image2darray", "17ocl_image2d_array"},
    {"16ocl_image2ddepth", "17ocl_image2d_depth"},
    {"21ocl_image2darraydepth", "23ocl_image2d_array_depth"},
    {"ocl_image2d_arrayDv4_iS_", "ocl_image2d_arrayDv4_iS0_"},
    {"ocl_image3dDv4_iS_", "ocl_image3dDv4_iS0_"},
    {"PKU3AS1", "PU3AS1K"},
    {"PKU3AS2", "PU3AS2K"},
    {"PKU3AS3", "PU3AS3K"},
    {"PVU3AS1", "PU3AS1V"},
    {"PVU3AS3", "PU3AS3V"},
};

static void respell(struct kc_job *job, LLVMValueRef function) {
    const char *symbol = kc_spir_symbol(function);
    const char *spelled = symbol;
    for (size_t i = 0; i < HK_COUNT(spellings) && kc_starts_with(symbol, "_Z"); i++) {
        const char *at = strstr(spelled, spellings[i].old);
        if (at)
            spelled = kc_format(job, "%.*s%s%s", (int)(at - spelled), spelled, spellings[i].current,
                                at + strlen(spellings[i].old));
    }
    if (spelled != symbol)
        LLVMSetValueName2(function, spelled, strlen(spelled));
}

[[noreturn]] static void refuse_kernel_list(struct kc_job *job) {
    kc_fail(job, KC_BAD_PROGRAM, "the bitcode's list of kernels, !opencl.kernels, is malformed");
}

static LLVMValueRef *operands_of(struct kc_job *job, LLVMValueRef node, unsigned *count) {
    if (!LLVMIsAMDNode(node) || !(*count = LLVMGetMDNodeNumOperands(node)))
        refuse_kernel_list(job);
    LLVMValueRef *operands = KC_NEW(job, LLVMValueRef, *count);
    LLVMGetMDNodeOperands(node, operands);
    return operands;
}

/* Such as !{!"reqd_work_group_size", i32 8, i32 1, i32 1}. */
static void attach_trait(struct kc_job *job, LLVMValueRef kernel, LLVMValueRef trait) {
    unsigned count;
    LLVMValueRef *operands = operands_of(job, trait, &count);
    unsigned length = 0;
    const char *kind = operands[0] ? LLVMGetMDString(operands[0], &length) : NULL;
    LLVMMetadataRef *values = KC_NEW(job, LLVMMetadataRef, count);
    for (unsigned i = 0; i < count; i++) {
        if (!kind || !operands[i])
            refuse_kernel_list(job);
        values[i] = LLVMValueAsMetadata(operands[i]);
    }
    kc_spir_set_metadata(kernel, kc_format(job, "%.*s", (int)length, kind), values + 1, count - 1);
}

/* SPIR 1.2 describes its kernels in one list, where Clang now gives each its own metadata. Returns whether
 * there is such a list. */
static bool read_kernel_list(struct kc_job *job, LLVMModuleRef module) {
    static const char name[] = "opencl.kernels";
    unsigned kernel_count = LLVMGetNamedMetadataNumOperands(module, name);
    LLVMValueRef *kernels = KC_NEW(job, LLVMValueRef, kernel_count);
    LLVMGetNamedMetadataOperands(module, name, kernels);
    for (unsigned i = 0; i < kernel_count; i++) {
        unsigned count;
        LLVMValueRef *traits = operands_of(job, kernels[i], &count);
        LLVMValueRef kernel = traits[0];
        if (!LLVMIsAFunction(kernel))
            refuse_kernel_list(job);
        LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
        kc_spir_require_whole_groups(kernel);
        for (unsigned trait = 1; trait < count; trait++)
            attach_trait(job, kernel, traits[trait]);
    }
    return LLVMGetNamedMetadata(module, name, strlen(name));
}

/* The compiler that made SPIR 1.2 left OpenCL C's rule, that a count wraps at the width, to the hardware. */
static void wrap_shift_counts(struct kc_job *job, LLVMValueRef function) {
    KC_EACH_INSTRUCTION (shift, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(shift);
        if (opcode != LLVMShl && opcode != LLVMLShr && opcode != LLVMAShr)
            continue;
        LLVMTypeRef type = LLVMTypeOf(shift);
        LLVMPositionBuilderBefore(job->builder, shift);
        LLVMSetOperand(shift, 1,
                       LLVMBuildURem(job->builder, LLVMGetOperand(shift, 1), kc_int(type, kc_ir_bits(type)), ""));
    }
}

/* Later stages trust these, and may run in the application's process. */
static void check_attributes(struct kc_job *job, LLVMValueRef kernel) {
    static const char *const kinds[] = {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size",
                                        "vec_type_hint"};
    for (size_t i = 0; i < HK_COUNT(kinds); i++) {
        unsigned count;
        LLVMValueRef *operands = kc_spir_metadata(job, kernel, kinds[i], &count);
        for (unsigned operand = 0; operand < count; operand++) {
            bool is_type = i == HK_COUNT(kinds) - 1 && operand == 0;
            if (!(is_type ? LLVMIsAConstant : LLVMIsAConstantInt)(operands[operand]))
                kc_fail(job, KC_BAD_PROGRAM, "the %s of kernel '%s' is malformed", kinds[i], kc_spir_symbol(kernel));
        }
    }
}

LLVMModuleRef kc_bitcode_read(struct kc_job *job, struct kc_blob bitcode) {
    LLVMModuleRef module = kc_spir_parse(job, bitcode);
    if (!module)
        kc_fail(job, KC_BAD_PROGRAM, "the bitcode cannot be read");
    if (!kc_starts_with(LLVMGetTarget(module), "spir64"))
        kc_fail(job, KC_BAD_PROGRAM, "the bitcode is for '%s': compile for spir64", LLVMGetTarget(module));
    kc_spir_set_target(module);
    kc_verify(job, module, "reading SPIR", KC_BAD_PROGRAM);
    bool is_spir_1_2 = read_kernel_list(job, module);
    kc_spir_keep_inline_definitions(module);
    KC_EACH_FUNCTION (function, module) {
        respell(job, function);
        check_attributes(job, function);
        if (is_spir_1_2)
            wrap_shift_counts(job, function);
    }
    kc_verify(job, module, "finding the kernels", KC_BAD_PROGRAM);
    return module;
}
