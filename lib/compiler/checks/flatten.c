/* Inlines the program's functions, and moves into registers the variables that no access can overrun. Nothing else is
 * optimised, so that every access and branch of the source is still there to be checked. */
#include "compiler/checks/checker.h"
#include "compiler/vectorizer/debug.h"

#include <llvm-c/DebugInfo.h>

#define LIBRARY_TAG "kc.library"
#define VARIABLE_TAG "kc.variable"

enum { MAX_SPLIT_BYTES = 512 };

static bool is_programs(LLVMValueRef function) {
    return kc_starts_with(kc_spir_symbol(function), KC_PROGRAM_PREFIX);
}

/* Those that access memory for the caller, and those that ignore some elements of their arguments. */
static bool must_be_seen_into(const struct kc_signature *signature) {
    static const char *const choosers[] = {"bitselect", "select", "shuffle", "shuffle2"};
    for (size_t i = 0; i < HK_COUNT(choosers); i++)
        if (strcmp(signature->name, choosers[i]) == 0)
            return true;
    if (kc_starts_with(signature->name, "async_") || kc_starts_with(signature->name, "__to_"))
        return false;
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].pointer)
            return true;
    return false;
}

static bool takes_pointer(LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (kc_is_pointer(LLVMTypeOf(LLVMGetParam(function, i))))
            return true;
    return false;
}

static void tag_as_library(const struct kc_ir *ir, LLVMValueRef alloca) {
    kc_set_metadata(ir, alloca, LIBRARY_TAG, LLVMMDNodeInContext2(ir->context, NULL, 0));
}

bool kc_is_library_memory(const struct kc_checker *checker, LLVMValueRef alloca) {
    return kc_get_metadata(checker->ir, alloca, LIBRARY_TAG);
}

static void mark_inlined(const struct kc_ir *ir, LLVMValueRef function) {
    if (kc_has_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline") ||
        kc_has_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
        return;
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    /* To LLVM, `restrict` means that not even a barrier can change the memory. */
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        kc_remove_attribute(function, i + 1, "noalias");
    if (is_programs(function))
        return;
    KC_EACH_INSTRUCTION (instr, function) {
        LLVMValueRef callee = kc_opcode(instr) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(instr)) : NULL;
        if (kc_opcode(instr) == LLVMAlloca)
            tag_as_library(ir, instr);
        else if (callee && !LLVMIsDeclaration(callee) && takes_pointer(callee))
            mark_inlined(ir, callee);
    }
}

static void inline_callees(const struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    KC_EACH_FUNCTION (function, ir->module)
        kc_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    KC_EACH_FUNCTION (function, ir->module) {
        struct kc_signature signature;
        if (function == checker->kernel || LLVMIsDeclaration(function))
            continue;
        if (is_programs(function) || (kc_starts_with(kc_spir_symbol(function), "_Z") &&
                                      kc_signature_read(function, &signature) && must_be_seen_into(&signature)))
            mark_inlined(ir, function);
    }
    kc_run_passes(ir->job, ir->module, "always-inline");
}

struct kc_object *kc_variable_of(const struct kc_checker *checker, LLVMValueRef instr) {
    LLVMValueRef tag = LLVMIsAInstruction(instr) ? kc_get_metadata(checker->ir, instr, VARIABLE_TAG) : NULL;
    if (!tag)
        return NULL;
    LLVMValueRef number;
    LLVMGetMDNodeOperands(tag, &number);
    return checker->variables.items[LLVMConstIntGetZExtValue(number)];
}

static struct kc_list allocas_of(const struct kc_checker *checker) {
    struct kc_list allocas = {};
    KC_EACH_INSTRUCTION (instr, checker->kernel)
        if (kc_opcode(instr) == LLVMAlloca && !kc_is_library_memory(checker, instr))
            kc_list_add(checker->job, &allocas, instr);
    return allocas;
}

static void open_prologue(struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    struct kc_list instrs = kc_instructions(ir, checker->kernel);
    LLVMPositionBuilderBefore(ir->builder, instrs.items[0]);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    /* No pass removes a call that it knows nothing of. */
    checker->prologue =
        kc_call(ir, kc_declare(ir, "__kc_prologue", LLVMFunctionType(ir->none, NULL, 0, false)), NULL, 0);
    LLVMPositionBuilderBefore(ir->builder, checker->prologue);
    for (unsigned i = 0; i < instrs.count; i++) {
        if (kc_opcode(instrs.items[i]) != LLVMAlloca)
            continue;
        LLVMInstructionRemoveFromParent(instrs.items[i]);
        LLVMInsertIntoBuilder(ir->builder, instrs.items[i]);
    }
}

static void list_variables(struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    struct kc_list allocas = allocas_of(checker);
    for (unsigned i = 0; i < allocas.count; i++) {
        if (kc_variable_of(checker, allocas.items[i]))
            continue;
        LLVMMetadataRef number = LLVMValueAsMetadata(kc_int(ir->i32, checker->variables.count));
        kc_set_metadata(ir, allocas.items[i], VARIABLE_TAG, LLVMMDNodeInContext2(ir->context, &number, 1));
        struct kc_object *variable = KC_NEW(checker->job, struct kc_object, 1);
        variable->size = kc_size_of(ir, LLVMGetAllocatedType(allocas.items[i])) *
                         LLVMConstIntGetZExtValue(LLVMGetOperand(allocas.items[i], 0));
        kc_list_add(checker->job, &checker->variables, variable);
    }
}

static void name_variables(const struct kc_checker *checker) {
    KC_EACH_INSTRUCTION (instr, checker->kernel) {
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instr); record; record = LLVMGetNextDbgRecord(record)) {
            LLVMValueRef address =
                LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare ? LLVMDbgVariableRecordGetValue(record, 0) : NULL;
            struct kc_object *variable = address ? kc_variable_of(checker, kc_spir_base_of(address)) : NULL;
            if (!variable)
                continue;
            variable->name = kc_debug_variable_name(checker, LLVMDbgVariableRecordGetVariable(record));
            variable->declaration = LLVMDbgRecordGetDebugLoc(record);
        }
    }
}

/* Stores zeros that are known to stand for no value. To LLVM, a branch on an undefined one could not be reached. */
static void store_unset(const struct kc_checker *checker, LLVMValueRef pointer, LLVMTypeRef type, LLVMValueRef tag) {
    const struct kc_ir *ir = checker->ir;
    if (!kc_is_aggregate(type)) {
        LLVMValueRef unset = LLVMBuildFreeze(ir->builder, LLVMConstNull(type), "");
        kc_set_metadata(ir, unset, VARIABLE_TAG, LLVMValueAsMetadata(tag));
        kc_store(ir, unset, pointer, 1);
        return;
    }
    bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    for (unsigned i = 0; i < (is_array ? LLVMGetArrayLength2(type) : LLVMCountStructElementTypes(type)); i++) {
        LLVMValueRef indices[] = {kc_int(ir->i32, 0), kc_int(ir->i32, i)};
        store_unset(checker, LLVMBuildGEP2(ir->builder, type, pointer, indices, 2, ""),
                    is_array ? LLVMGetElementType(type) : LLVMStructGetTypeAtIndex(type, i), tag);
    }
}

static void start_unset(const struct kc_checker *checker, LLVMValueRef alloca) {
    struct kc_list starts = kc_users(checker->ir, alloca);
    kc_list_add(checker->job, &starts, checker->prologue);
    for (unsigned i = 0; i < starts.count; i++) {
        if (starts.items[i] != checker->prologue && !kc_calls(starts.items[i], "llvm.lifetime.start"))
            continue;
        LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(starts.items[i]));
        store_unset(checker, alloca, LLVMGetAllocatedType(alloca), kc_get_metadata(checker->ir, alloca, VARIABLE_TAG));
    }
}

/* A debugger reads variables from memory, so each keeps its place as a copy that is only written. */
static LLVMValueRef leave_copy_for_debugger(const struct kc_checker *checker, LLVMValueRef alloca) {
    const struct kc_ir *ir = checker->ir;
    LLVMPositionBuilderBefore(ir->builder, alloca);
    LLVMValueRef live = LLVMInstructionClone(alloca);
    LLVMInsertIntoBuilder(ir->builder, live);
    struct kc_list users = kc_users(ir, alloca);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMValueRef user = users.items[i];
        bool is_store = kc_opcode(user) == LLVMStore;
        LLVMPositionBuilderBefore(ir->builder, user);
        if (is_store)
            LLVMSetVolatile(kc_store(ir, LLVMGetOperand(user, 0), alloca, LLVMGetAlignment(user)), true);
        LLVMSetOperand(user, is_store, live);
    }
    tag_as_library(ir, alloca);
    return live;
}

static void promote_scalars(const struct kc_checker *checker) {
    struct kc_list allocas = allocas_of(checker);
    for (unsigned i = 0; i < allocas.count; i++) {
        LLVMValueRef alloca = allocas.items[i];
        if (kc_is_aggregate(LLVMGetAllocatedType(alloca)))
            continue;
        if (kc_is_debugged(checker->ir) && kc_spir_is_plain_slot(alloca))
            alloca = leave_copy_for_debugger(checker, alloca);
        start_unset(checker, alloca);
    }
    kc_optimise_function(checker->ir, checker->kernel, "mem2reg");
}

static bool holds_pointer(LLVMTypeRef type) {
    for (unsigned part = 0, count = kc_part_count(type); part < count; part++)
        if (kc_is_pointer(kc_part_type(type, part)))
            return true;
    return false;
}

/* Whether every use of a pointer is an access that lies in the `room` bytes from it on. */
static bool stays_within(const struct kc_ir *ir, LLVMValueRef pointer, int64_t room) {
    KC_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = kc_opcode(user);
        int64_t length = 0;
        if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast) {
            struct kc_gep gep = opcode == LLVMGetElementPtr ? kc_gep_terms(ir, user) : (struct kc_gep){};
            if (gep.count || gep.constant < 0 || gep.constant > room || !stays_within(ir, user, room - gep.constant))
                return false;
        } else if (kc_access_pointer(user) == pointer && (opcode != LLVMStore || LLVMGetOperand(user, 0) != pointer)) {
            length = (int64_t)LLVMStoreSizeOfType(ir->layout, kc_access_type(user));
        } else if (kc_is_copy(user) || kc_calls(user, "llvm.memset")) {
            if (!kc_constant_value(LLVMGetOperand(user, 2), &length))
                return false;
        } else if (!kc_starts_with(kc_callee_name(user), "llvm.lifetime")) {
            return false;
        }
        if (length < 0 || length > room)
            return false;
    }
    return true;
}

static bool is_worth_splitting(const struct kc_ir *ir, LLVMValueRef alloca) {
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    uint64_t size = kc_size_of(ir, type);
    return size <= MAX_SPLIT_BYTES && holds_pointer(type) && stays_within(ir, alloca, (int64_t)size);
}

/* A pointer that stays in memory has to be looked up each time that it is loaded. SROA would delete the bad accesses
 * to other variables, so a call makes those escape meanwhile. */
static void split_structures_of_pointers(const struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    struct kc_list allocas = allocas_of(checker);
    struct kc_list kept = {};
    for (unsigned i = 0; i < allocas.count; i++) {
        if (is_worth_splitting(ir, allocas.items[i]))
            start_unset(checker, allocas.items[i]);
        else
            kc_list_add(checker->job, &kept, allocas.items[i]);
    }
    if (kept.count == allocas.count)
        return;
    LLVMPositionBuilderBefore(ir->builder, checker->prologue);
    LLVMValueRef keep = kc_declare(ir, "__kc_keep", LLVMFunctionType(ir->none, NULL, 0, true));
    LLVMValueRef escape = kc_call(ir, keep, (LLVMValueRef *)kept.items, kept.count);
    kc_optimise_function(ir, checker->kernel, "sroa<preserve-cfg>");
    LLVMInstructionEraseFromParent(escape);
}

void kc_flatten(struct kc_checker *checker) {
    inline_callees(checker);
    /* Code that cannot be reached may define a value in terms of itself. */
    kc_optimise_function(checker->ir, checker->kernel, "unreachableblockelim");
    open_prologue(checker);
    list_variables(checker);
    name_variables(checker);
    kc_return_at_traps(checker);
    kc_narrow_component_accesses(checker);
    promote_scalars(checker);
    if (!kc_is_debugged(checker->ir))
        split_structures_of_pointers(checker);
    list_variables(checker);
    kc_drop_promises(checker);
}
