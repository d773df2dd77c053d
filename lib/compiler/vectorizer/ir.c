#include "compiler/vectorizer/ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

struct kc_ir kc_ir_open(struct kc_job *job, LLVMModuleRef module, const struct kc_variant *variant) {
    LLVMContextRef context = job->context;
    return (struct kc_ir){
        .job = job,
        .variant = variant,
        .context = context,
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = job->builder,
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i16 = LLVMInt16TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .ptr = LLVMPointerTypeInContext(context, 0),
    };
}

struct kc_list kc_instructions(const struct kc_ir *ir, LLVMValueRef function) {
    struct kc_list list = {0};
    KC_EACH_INSTRUCTION (instr, function)
        kc_list_add(ir->job, &list, instr);
    return list;
}

struct kc_list kc_users(const struct kc_ir *ir, LLVMValueRef value) {
    struct kc_list list = {0};
    KC_EACH_USE (use, value)
        kc_list_add(ir->job, &list, LLVMGetUser(use));
    return list;
}

LLVMOpcode kc_opcode(LLVMValueRef value) {
    return LLVMGetInstructionOpcode(value);
}

const char *kc_callee_name(LLVMValueRef value) {
    LLVMValueRef callee = kc_opcode(value) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
    if (!callee)
        return "";
    size_t length;
    unsigned intrinsic = LLVMGetIntrinsicID(callee);
    if (intrinsic && LLVMIntrinsicIsOverloaded(intrinsic))
        return LLVMIntrinsicGetName(intrinsic, &length);
    return LLVMGetValueName2(callee, &length);
}

bool kc_calls(LLVMValueRef value, const char *name) {
    return strcmp(kc_callee_name(value), name) == 0;
}

bool kc_is_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

unsigned kc_integer_bits(LLVMTypeRef type) {
    if (kc_is_pointer(type))
        return 64;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

bool kc_constant_value(LLVMValueRef value, int64_t *out) {
    unsigned bits = kc_integer_bits(LLVMTypeOf(value));
    if (!LLVMIsAConstantInt(value) || !bits || bits > 64)
        return false;
    *out = LLVMConstIntGetSExtValue(value);
    return true;
}

uint64_t kc_size_of(const struct kc_ir *ir, LLVMTypeRef type) {
    return LLVMABISizeOfType(ir->layout, type);
}

bool kc_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, kc_spir_attribute_kind(name));
}

void kc_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value) {
    LLVMAttributeRef attribute =
        LLVMCreateEnumAttribute(LLVMGetValueContext(function), kc_spir_attribute_kind(name), value);
    if (LLVMIsAFunction(function))
        LLVMAddAttributeAtIndex(function, index, attribute);
    else
        LLVMAddCallSiteAttribute(function, index, attribute);
}

void kc_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    if (LLVMIsAFunction(function))
        LLVMRemoveEnumAttributeAtIndex(function, index, kc_spir_attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(function, index, kc_spir_attribute_kind(name));
}

unsigned kc_argument_alignment(LLVMValueRef call, unsigned argument) {
    unsigned kind = kc_spir_attribute_kind("align");
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

LLVMValueRef kc_get_metadata(const struct kc_ir *ir, LLVMValueRef instr, const char *kind) {
    return LLVMGetMetadata(instr, LLVMGetMDKindIDInContext(ir->context, kind, strlen(kind)));
}

void kc_set_metadata(const struct kc_ir *ir, LLVMValueRef instr, const char *kind, LLVMMetadataRef node) {
    LLVMSetMetadata(instr, LLVMGetMDKindIDInContext(ir->context, kind, strlen(kind)),
                    LLVMMetadataAsValue(ir->context, node));
}

LLVMValueRef kc_access_pointer(LLVMValueRef instr) {
    switch (kc_opcode(instr)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instr, 0);
    case LLVMStore:
        return LLVMGetOperand(instr, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef kc_access_type(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    return LLVMTypeOf(opcode == LLVMLoad ? instr : LLVMGetOperand(instr, opcode == LLVMStore ? 0 : 1));
}

bool kc_access_is_atomic(LLVMValueRef instr) {
    return kc_access_pointer(instr) && LLVMIsAtomic(instr);
}

struct kc_gep kc_gep_terms(const struct kc_ir *ir, LLVMValueRef gep) {
    int operands = LLVMGetNumOperands(gep);
    struct kc_gep result = {.terms = KC_NEW(ir->job, struct kc_gep_term, operands)};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    uint64_t constant = 0;
    for (int i = 1; i < operands; i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        int64_t number = 0;
        bool known = kc_constant_value(index, &number);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            constant += LLVMOffsetOfElement(ir->layout, type, number);
            type = LLVMStructGetTypeAtIndex(type, number);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (known)
            constant += number * kc_size_of(ir, type);
        else
            result.terms[result.count++] = (struct kc_gep_term){index, (int64_t)kc_size_of(ir, type)};
    }
    result.constant = (int64_t)constant;
    return result;
}

LLVMValueRef kc_add_gep_offset(const struct kc_ir *ir, LLVMValueRef offset, LLVMValueRef gep) {
    struct kc_gep terms = kc_gep_terms(ir, gep);
    offset = LLVMBuildAdd(ir->builder, offset, kc_int(ir->i32, terms.constant), "");
    for (unsigned i = 0; i < terms.count; i++) {
        LLVMValueRef index = LLVMBuildIntCast2(ir->builder, terms.terms[i].index, ir->i32, true, "");
        offset = LLVMBuildAdd(ir->builder, offset,
                              LLVMBuildMul(ir->builder, index, kc_int(ir->i32, terms.terms[i].scale), ""), "");
    }
    return offset;
}

static unsigned member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    default:
        return LLVMCountStructElementTypes(type);
    }
}

static bool has_members(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMVectorTypeKind || kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind;
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned member) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, member)
                                                       : LLVMGetElementType(type);
}

unsigned kc_part_count(LLVMTypeRef type) {
    if (!has_members(type))
        return LLVMGetTypeKind(type) != LLVMVoidTypeKind;
    unsigned count = 0;
    for (unsigned i = 0; i < member_count(type); i++)
        count += kc_part_count(member_type(type, i));
    return count;
}

/* Which member holds *part, which becomes the number within that member. */
static unsigned member_with_part(LLVMTypeRef type, unsigned *part) {
    unsigned member = 0;
    while (*part >= kc_part_count(member_type(type, member)))
        *part -= kc_part_count(member_type(type, member++));
    return member;
}

LLVMTypeRef kc_part_type(LLVMTypeRef type, unsigned part) {
    while (has_members(type))
        type = member_type(type, member_with_part(type, &part));
    return type;
}

unsigned kc_first_part(LLVMTypeRef type, const unsigned *indices, unsigned count) {
    unsigned part = 0;
    for (unsigned level = 0; level < count; level++) {
        for (unsigned member = 0; member < indices[level]; member++)
            part += kc_part_count(member_type(type, member));
        type = member_type(type, indices[level]);
    }
    return part;
}

LLVMValueRef kc_extract_part(const struct kc_ir *ir, LLVMValueRef whole, unsigned part) {
    LLVMTypeRef type = LLVMTypeOf(whole);
    if (!has_members(type))
        return whole;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return LLVMBuildExtractElement(ir->builder, whole, kc_int(ir->i32, part), "");
    LLVMValueRef member = LLVMBuildExtractValue(ir->builder, whole, member_with_part(type, &part), "");
    return kc_extract_part(ir, member, part);
}

LLVMValueRef kc_insert_part(const struct kc_ir *ir, LLVMValueRef whole, unsigned part, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(whole);
    if (!has_members(type))
        return value;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return LLVMBuildInsertElement(ir->builder, whole, value, kc_int(ir->i32, part), "");
    unsigned index = member_with_part(type, &part);
    LLVMValueRef member = kc_insert_part(ir, LLVMBuildExtractValue(ir->builder, whole, index, ""), part, value);
    return LLVMBuildInsertValue(ir->builder, whole, member, index, "");
}

LLVMValueRef kc_int(LLVMTypeRef type, int64_t number) {
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        LLVMTypeRef index = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
        LLVMValueRef first =
            LLVMConstInsertElement(LLVMGetPoison(type), kc_int(LLVMGetElementType(type), number), LLVMConstNull(index));
        return LLVMConstShuffleVector(first, first, LLVMConstNull(kc_type_like(type, index)));
    }
    unsigned bits = LLVMGetIntTypeWidth(type);
    uint64_t value = bits < 64 ? (uint64_t)number & ((UINT64_C(1) << bits) - 1) : (uint64_t)number;
    return LLVMConstInt(type, value, bits >= 64);
}

LLVMTypeRef kc_type_like(LLVMTypeRef like, LLVMTypeRef element) {
    return LLVMGetTypeKind(like) == LLVMVectorTypeKind ? LLVMVectorType(element, LLVMGetVectorSize(like)) : element;
}

LLVMValueRef kc_offset_pointer(const struct kc_ir *ir, LLVMValueRef pointer, LLVMValueRef bytes) {
    return LLVMBuildGEP2(ir->builder, ir->i8, pointer, &bytes, 1, "");
}

LLVMValueRef kc_load(const struct kc_ir *ir, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment) {
    LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef kc_store(const struct kc_ir *ir, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment) {
    LLVMValueRef store = LLVMBuildStore(ir->builder, value, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef kc_call(const struct kc_ir *ir, LLVMValueRef callee, LLVMValueRef *args, unsigned count) {
    LLVMValueRef call = LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(callee), callee, args, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    return call;
}

LLVMValueRef kc_intrinsic(const struct kc_ir *ir, const char *name, LLVMTypeRef *overloads, unsigned overload_count) {
    return LLVMGetIntrinsicDeclaration(ir->module, LLVMLookupIntrinsicID(name, strlen(name)), overloads,
                                       overload_count);
}

LLVMValueRef kc_call_intrinsic(const struct kc_ir *ir, const char *name, LLVMValueRef *args, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    return kc_call(ir, kc_intrinsic(ir, name, &type, 1), args, count);
}

LLVMValueRef kc_declare(const struct kc_ir *ir, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    return function ? function : LLVMAddFunction(ir->module, name, type);
}

LLVMValueRef kc_declare_pure(const struct kc_ir *ir, const char *name, LLVMTypeRef type) {
    static const char *const pure[] = {"memory", "nounwind", "willreturn", "speculatable"};
    LLVMValueRef function = kc_declare(ir, name, type);
    for (size_t i = 0; i < HK_COUNT(pure) && !LLVMGetFirstUse(function); i++)
        kc_add_attribute(function, LLVMAttributeFunctionIndex, pure[i], 0);
    return function;
}

LLVMValueRef kc_phi_of(const struct kc_ir *ir, LLVMValueRef first, LLVMBasicBlockRef first_block, LLVMValueRef second,
                       LLVMBasicBlockRef second_block) {
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(phi, &first, &first_block, 1);
    if (second)
        LLVMAddIncoming(phi, &second, &second_block, 1);
    return phi;
}

LLVMValueRef kc_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef from) {
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

void kc_position_after_phis(const struct kc_ir *ir, LLVMBasicBlockRef block) {
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(ir->builder, first);
}

LLVMBasicBlockRef kc_new_block(const struct kc_ir *ir, const char *name) {
    return LLVMAppendBasicBlockInContext(ir->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)), name);
}

LLVMValueRef kc_new_variable(const struct kc_ir *ir, LLVMTypeRef type) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)));
    LLVMBuilderRef top = LLVMCreateBuilderInContext(ir->context);
    LLVMPositionBuilder(top, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(top, type, "");
    LLVMDisposeBuilder(top);
    return variable;
}

LLVMValueRef kc_add_local_variable(const struct kc_ir *ir, const char *name, uint64_t bytes) {
    LLVMTypeRef type = LLVMArrayType2(ir->i8, bytes);
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(ir->module, type, name, KC_SPIR_LOCAL);
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetAlignment(variable, HK_CACHE_LINE);
    return variable;
}

void kc_define_data(const struct kc_ir *ir, const char *symbol, const void *bytes, size_t size) {
    LLVMValueRef contents = LLVMConstStringInContext2(ir->context, bytes, size, true);
    LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(contents), symbol);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, alignof(uint64_t));
}

void kc_replace(LLVMValueRef instr, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(instr, replacement);
    LLVMInstructionEraseFromParent(instr);
}

void kc_drop_poison_flags(LLVMValueRef instr) {
    switch (kc_opcode(instr)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(instr, false);
        LLVMSetNUW(instr, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        LLVMSetExact(instr, false);
        break;
    case LLVMOr:
        LLVMSetIsDisjoint(instr, false);
        break;
    case LLVMZExt:
    case LLVMUIToFP:
        LLVMSetNNeg(instr, false);
        break;
    case LLVMICmp:
        LLVMSetICmpSameSign(instr, false);
        break;
    case LLVMGetElementPtr:
        LLVMGEPSetNoWrapFlags(instr, 0);
        break;
    default:
        break;
    }
}

LLVMBasicBlockRef kc_split_before(const struct kc_ir *ir, LLVMValueRef instr) {
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instr);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir->context, tail, "");
    struct kc_list branches = kc_users(ir, LLVMBasicBlockAsValue(tail));
    for (unsigned i = 0; i < branches.count; i++)
        for (unsigned edge = 0; edge < LLVMGetNumSuccessors(branches.items[i]); edge++)
            if (LLVMGetSuccessor(branches.items[i], edge) == tail)
                LLVMSetSuccessor(branches.items[i], edge, head);
    LLVMPositionBuilderAtEnd(ir->builder, head);
    for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instr;) {
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(ir->builder, moved);
    }
    return head;
}

void kc_optimise_function(const struct kc_ir *ir, LLVMValueRef function, const char *pipeline) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPassesOnFunction(function, pipeline, ir->job->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error)
        return;
    char reason[256];
    char *message = LLVMGetErrorMessage(error);
    (void)snprintf(reason, sizeof reason, "%s", message);
    LLVMDisposeErrorMessage(message);
    kc_fail(ir->job, KC_BAD_IR, "cannot run passes: %s", reason);
}
