#include "compiler/builtins/library.h"

#include "compiler/builtins/archive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

static int compare_key(const void *key, const void *member) {
    return strcmp(key, kc_archive_bytes + ((const struct kc_archive_member *)member)->key);
}

static const struct kc_archive_member *find_member(const struct kc_signature *signature) {
    char key[KC_MAX_BUILTIN_KEY];
    kc_signature_key(signature, key);
    return bsearch(key, kc_archive_members, kc_archive_member_count, sizeof *kc_archive_members, compare_key);
}

bool kc_library_defines(const struct kc_signature *signature) {
    return find_member(signature) != NULL;
}

static LLVMMemoryBufferRef open_member(const struct kc_archive_member *member) {
    return LLVMCreateMemoryBufferWithMemoryRange(kc_archive_bytes + member->bitcode, member->bitcode_size, "", false);
}

/* Reads no function's body. */
static bool declare_member(const struct kc_call *call, const struct kc_archive_member *member) {
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(call->job->context, open_member(member), &module))
        return false;
    const char *key = kc_archive_bytes + member->key;
    LLVMAddFunction(call->module, key, LLVMGlobalGetValueType(LLVMGetNamedFunction(module, key)));
    LLVMDisposeModule(module);
    return true;
}

static bool link_member(const struct kc_call *call, const struct kc_archive_member *member) {
    LLVMMemoryBufferRef bitcode = open_member(member);
    LLVMModuleRef module;
    bool failed = LLVMParseBitcodeInContext2(call->job->context, bitcode, &module);
    LLVMDisposeMemoryBuffer(bitcode);
    if (failed)
        return false;
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(call->module));
    return !LLVMLinkModules2(call->module, module);
}

static LLVMValueRef import_member(const struct kc_call *call, const struct kc_archive_member *member) {
    const char *key = kc_archive_bytes + member->key;
    if (!LLVMGetNamedFunction(call->module, key) && !(call->is_trial ? declare_member : link_member)(call, member))
        kc_fail(call->job, KC_BAD_IR, "cannot link the built-in function '%s'", call->signature.name);
    return LLVMGetNamedFunction(call->module, key);
}

/* One definition serves every address space, and every way of holding an opaque object. */
static LLVMValueRef coerce(const struct kc_call *call, LLVMValueRef value, LLVMTypeRef type) {
    if (LLVMTypeOf(value) == type)
        return value;
    LLVMTypeKind from = LLVMGetTypeKind(LLVMTypeOf(value));
    LLVMTypeKind to = LLVMGetTypeKind(type);
    if (from == LLVMPointerTypeKind && (to == LLVMPointerTypeKind || to == LLVMIntegerTypeKind))
        return LLVMBuildPointerCast(call->builder, value, type, "");
    if (from == LLVMIntegerTypeKind && to == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(call->builder, value, type, "");
    kc_call_refuse(call);
}

LLVMValueRef kc_library_call(const struct kc_call *call) {
    LLVMValueRef callee = import_member(call, find_member(&call->signature));
    LLVMValueRef args[KC_MAX_BUILTIN_PARAMS];
    for (unsigned i = 0; i < call->signature.param_count; i++)
        args[i] = coerce(call, call->args[i], LLVMTypeOf(LLVMGetParam(callee, i)));
    LLVMValueRef result =
        LLVMBuildCall2(call->builder, LLVMGlobalGetValueType(callee), callee, args, call->signature.param_count, "");
    return coerce(call, result, call->result_type);
}
