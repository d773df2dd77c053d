#include "compiler/spir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>
#include <stdlib.h>

LLVMValueRef kc_spir_first_instruction(LLVMValueRef function) {
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef kc_spir_next_instruction(LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

static LLVMModuleRef expect_spir(struct kc_job *job, LLVMModuleRef module) {
    if (!module || !kc_starts_with(LLVMGetTarget(module), "spir64"))
        kc_fail(job, KC_BAD_IR, "the binary does not hold an OpenCL program");
    return module;
}

static LLVMMemoryBufferRef view_of(struct kc_blob blob) {
    return LLVMCreateMemoryBufferWithMemoryRange(blob.data, blob.size, "program", false);
}

LLVMModuleRef kc_spir_parse(struct kc_job *job, struct kc_blob ir) {
    LLVMMemoryBufferRef buffer = view_of(ir);
    LLVMModuleRef module = NULL;
    LLVMParseBitcodeInContext2(job->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

LLVMModuleRef kc_spir_read(struct kc_job *job, struct kc_blob ir) {
    return expect_spir(job, kc_spir_parse(job, ir));
}

LLVMModuleRef kc_spir_read_lazily(struct kc_job *job, struct kc_blob ir) {
    LLVMMemoryBufferRef buffer = view_of(ir);
    LLVMModuleRef module = NULL;
    if (LLVMGetBitcodeModuleInContext2(job->context, buffer, &module))
        LLVMDisposeMemoryBuffer(buffer); /* A module would have owned it. */
    return expect_spir(job, module);
}

void kc_spir_set_target(LLVMModuleRef module) {
    LLVMSetTarget(module, "spir64-unknown-unknown");
    LLVMSetDataLayout(module, "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1");
}

void kc_spir_keep_inline_definitions(LLVMModuleRef module) {
    KC_EACH_FUNCTION (function, module) {
        if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMWeakAnyLinkage);
    }
}

void kc_spir_publish(struct kc_job *job, LLVMModuleRef module) {
    kc_publish_llvm_buffer(job, &job->out->ir, LLVMWriteBitcodeToMemoryBuffer(module));
}

bool kc_spir_is_kernel(LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

const char *kc_spir_symbol(LLVMValueRef global) {
    size_t length;
    const char *name = LLVMGetValueName2(global, &length);
    return length ? name : "";
}

const char *kc_spir_source_name(struct kc_job *job, LLVMValueRef function) {
    const char *symbol = kc_spir_symbol(function);
    if (kc_starts_with(symbol, KC_KERNEL_BODY_PREFIX))
        return symbol + strlen(KC_KERNEL_BODY_PREFIX);
    if (!kc_starts_with(symbol, "_Z"))
        return symbol;
    const char *digits = symbol + (symbol[2] == 'L' ? 3 : 2); /* L marks a static function. */
    char *name;
    unsigned long length = strtoul(digits, &name, 10);
    return length && length <= strlen(name) ? kc_format(job, "%.*s", (int)length, name) : symbol;
}

enum kc_spir_space kc_spir_space_of(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

LLVMValueRef kc_spir_base_of(LLVMValueRef pointer) {
    while (LLVMIsAInstruction(pointer) || LLVMIsAConstantExpr(pointer)) {
        LLVMOpcode opcode =
            LLVMIsAInstruction(pointer) ? LLVMGetInstructionOpcode(pointer) : LLVMGetConstOpcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast)
            break;
        pointer = LLVMGetOperand(pointer, 0);
    }
    return pointer;
}

static bool only_accesses_whole(LLVMValueRef user, LLVMValueRef slot) {
    LLVMTypeRef type = LLVMGetAllocatedType(slot);
    if (LLVMIsALoadInst(user))
        return LLVMTypeOf(user) == type;
    if (LLVMIsAStoreInst(user))
        return LLVMGetOperand(user, 0) != slot && LLVMTypeOf(LLVMGetOperand(user, 0)) == type;
    return LLVMIsAIntrinsicInst(user) && kc_starts_with(kc_spir_symbol(LLVMGetCalledValue(user)), "llvm.lifetime.");
}

bool kc_spir_is_plain_slot(LLVMValueRef pointer) {
    if (!LLVMIsAAllocaInst(pointer))
        return false;
    KC_EACH_USE (use, pointer) {
        if (!only_accesses_whole(LLVMGetUser(use), pointer))
            return false;
    }
    return true;
}

LLVMValueRef *kc_spir_metadata(struct kc_job *job, LLVMValueRef function, const char *kind, unsigned *count) {
    unsigned id = LLVMGetMDKindIDInContext(job->context, kind, strlen(kind));
    size_t entry_count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &entry_count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < entry_count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == id)
            node = LLVMMetadataAsValue(job->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    *count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    if (!node)
        return NULL;
    LLVMValueRef *operands = KC_NEW(job, LLVMValueRef, *count);
    LLVMGetMDNodeOperands(node, operands);
    return operands;
}

void kc_spir_set_metadata(LLVMValueRef function, const char *kind, LLVMMetadataRef *operands, size_t count) {
    LLVMContextRef context = LLVMGetValueContext(function);
    LLVMGlobalSetMetadata(function, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                          LLVMMDNodeInContext2(context, operands, count));
}

/* Empty if the function has none. */
static const char *string_attribute(LLVMValueRef function, const char *key) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return length ? value : "";
}

#define WHOLE_GROUPS_KEY "uniform-work-group-size"

bool kc_spir_needs_whole_groups(LLVMValueRef kernel) {
    return kc_starts_with(string_attribute(kernel, WHOLE_GROUPS_KEY), "true");
}

void kc_spir_require_whole_groups(LLVMValueRef kernel) {
    LLVMAddTargetDependentFunctionAttr(kernel, WHOLE_GROUPS_KEY, "true");
}

uint64_t kc_spir_size_of(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMTypeIsSized(type) ? LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type) : 0;
}

unsigned kc_spir_attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool kc_spir_may_flush(LLVMValueRef function) {
    return kc_starts_with(string_attribute(function, "denormal-fp-math"), "dynamic");
}

void kc_spir_allow_flushing(LLVMValueRef function) {
    LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math", "dynamic,dynamic");
}

bool kc_spir_type_holds(bool (*test)(LLVMTypeRef scalar), LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
    case LLVMArrayTypeKind:
        return kc_spir_type_holds(test, LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (kc_spir_type_holds(test, LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default:
        return test(type);
    }
}
