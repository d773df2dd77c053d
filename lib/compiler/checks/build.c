/* The pieces of IR that checks are made of. */
#include "compiler/checks/checker.h"
#include "compiler/vectorizer/query.h"

#define REPORTER_NAME KC_CHECK_UNLESS_PREFIX "sound"

enum { MAX_CALL_ARGS = 16, MAX_FILL_PIECES = 64 };
/* The value of LLVM's "memory" attribute for a function that touches only memory that the module cannot reach. */
enum { INACCESSIBLE_MEMORY_ONLY = 3 << 2 };

LLVMValueRef kc_word(const struct kc_checker *checker, uint64_t number) {
    return kc_int(checker->ir->i64, (int64_t)number);
}

LLVMValueRef kc_as_word(const struct kc_checker *checker, LLVMValueRef value) {
    return kc_is_pointer(LLVMTypeOf(value)) ? LLVMBuildPtrToInt(checker->builder, value, checker->ir->i64, "")
                                            : LLVMBuildZExtOrBitCast(checker->builder, value, checker->ir->i64, "");
}

bool kc_is_true(LLVMValueRef condition) {
    return LLVMIsAConstantInt(condition) && !LLVMIsNull(condition);
}

LLVMValueRef kc_and(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b) {
    if (kc_is_true(a) || LLVMIsNull(b))
        return b;
    return kc_is_true(b) || LLVMIsNull(a) ? a : LLVMBuildAnd(checker->builder, a, b, "");
}

LLVMValueRef kc_or_not(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b) {
    if (kc_is_true(a) || kc_is_true(b))
        return a;
    LLVMValueRef not_b = LLVMBuildNot(checker->builder, b, "");
    return LLVMIsNull(a) || LLVMIsNull(b) ? not_b : LLVMBuildOr(checker->builder, a, not_b, "");
}

LLVMValueRef kc_pick(const struct kc_checker *checker, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    if (a == b || kc_is_true(condition))
        return a;
    return LLVMIsNull(condition) ? b : LLVMBuildSelect(checker->builder, condition, a, b, "");
}

LLVMValueRef kc_has_bits(const struct kc_checker *checker, LLVMValueRef value, uint64_t bits) {
    LLVMValueRef mask = kc_int(LLVMTypeOf(value), (int64_t)bits);
    return LLVMBuildIsNotNull(checker->builder, LLVMBuildAnd(checker->builder, value, mask, ""), "");
}

/* As local memory, it needs no lock. */
LLVMValueRef kc_state_address(const struct kc_checker *checker, LLVMValueRef offset) {
    LLVMTypeRef local = LLVMPointerTypeInContext(checker->ir->context, KC_SPIR_LOCAL);
    return kc_offset_pointer(checker->ir, LLVMBuildIntToPtr(checker->builder, checker->state, local, ""), offset);
}

LLVMValueRef kc_load_member(const struct kc_checker *checker, LLVMValueRef address, size_t offset, LLVMTypeRef type) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef structure = LLVMBuildIntToPtr(ir->builder, address, ir->ptr, "");
    LLVMValueRef load = kc_load(ir, type, kc_offset_pointer(ir, structure, kc_word(checker, offset)), sizeof(uint64_t));
    if (address == checker->state)
        kc_set_metadata(ir, load, "invariant.load", LLVMMDNodeInContext2(ir->context, NULL, 0));
    return load;
}

LLVMValueRef kc_local_item(const struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef item = kc_build_query(ir, KC_LOCAL_ID + 2);
    for (int dim = 1; dim >= 0; dim--) {
        item = LLVMBuildMul(ir->builder, item, kc_build_query(ir, KC_LOCAL_SIZE + dim), "");
        item = LLVMBuildAdd(ir->builder, item, kc_build_query(ir, KC_LOCAL_ID + dim), "");
    }
    return item;
}

LLVMValueRef kc_sub_group_query(const struct kc_checker *checker, enum kc_query what) {
    const struct kc_ir *ir = checker->ir;
    LLVMTypeRef parameter = ir->i32;
    LLVMValueRef query = kc_declare(ir, KC_PUBLIC_QUERY, LLVMFunctionType(ir->i64, &parameter, 1, false));
    return kc_call(ir, query, (LLVMValueRef[]){kc_int(ir->i32, what)}, 1);
}

static LLVMValueRef declare(const struct kc_ir *ir, const char *name, const LLVMValueRef *args, unsigned count) {
    LLVMTypeRef types[MAX_CALL_ARGS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    LLVMValueRef function = kc_declare(ir, name, LLVMFunctionType(ir->i64, types, count, false));
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
    return function;
}

LLVMValueRef kc_call_checker(const struct kc_checker *checker, const char *name, LLVMValueRef skip,
                             const LLVMValueRef *args, unsigned count) {
    LLVMValueRef all[MAX_CALL_ARGS] = {skip};
    unsigned total = skip != NULL;
    all[total++] = checker->state;
    for (unsigned i = 0; i < count; i++)
        all[total++] = kc_as_word(checker, args[i]);
    const char *symbol = kc_format(checker->job, KC_CHECK_PREFIX "%s", name);
    return kc_call(checker->ir, declare(checker->ir, symbol, all, total), all, total);
}

/* Faults are reported through a cold function, which the vectorizer makes spare the caller's registers. */
static void define_reporter(const struct kc_ir *ir, LLVMValueRef reporter) {
    LLVMValueRef params[MAX_CALL_ARGS];
    LLVMGetParams(reporter, params);
    unsigned count = LLVMCountParams(reporter) - 1;
    LLVMValueRef fault = declare(ir, KC_CHECK_PREFIX "fault", params + 1, count);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(ir->context, reporter, ""));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(fault), fault, params + 1, count, "");
    LLVMBuildRet(builder, LLVMGetPoison(ir->i64));
    LLVMDisposeBuilder(builder);
    LLVMSetLinkage(reporter, LLVMInternalLinkage);
    kc_add_attribute(reporter, LLVMAttributeFunctionIndex, "cold", 0);
    kc_add_attribute(reporter, LLVMAttributeFunctionIndex, "noinline", 0);
    kc_add_attribute(reporter, LLVMAttributeFunctionIndex, "memory", INACCESSIBLE_MEMORY_ONLY);
}

void kc_require(struct kc_checker *checker, LLVMValueRef condition, LLVMValueRef instr, struct kc_check_site site,
                struct kc_evidence evidence) {
    if (kc_is_true(condition))
        return;
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef zero = kc_word(checker, 0);
    LLVMValueRef args[] = {
        condition,
        checker->state,
        kc_word(checker, kc_table_site(checker, instr, site)),
        evidence.object ? evidence.object : kc_word(checker, KC_NO_OBJECT),
        evidence.value ? kc_as_word(checker, evidence.value) : zero,
        evidence.limit ? kc_as_word(checker, evidence.limit) : zero,
        kc_build_query(ir, KC_GLOBAL_ID),
        kc_build_query(ir, KC_GLOBAL_ID + 1),
        kc_build_query(ir, KC_GLOBAL_ID + 2),
    };
    LLVMValueRef reporter = declare(ir, REPORTER_NAME, args, HK_COUNT(args));
    if (LLVMIsDeclaration(reporter))
        define_reporter(ir, reporter);
    kc_call(ir, reporter, args, HK_COUNT(args));
}

void kc_fill(const struct kc_checker *checker, LLVMValueRef pointer, LLVMTypeRef type, uint64_t size, uint8_t byte) {
    const struct kc_ir *ir = checker->ir;
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind || LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    uint64_t sizes = size | LLVMABIAlignmentOfType(ir->layout, type) | sizeof(uint64_t);
    unsigned unit = sizes & -sizes;
    if (size / unit > MAX_FILL_PIECES) {
        LLVMBuildMemSet(ir->builder, pointer, kc_int(ir->i8, byte), kc_word(checker, size), unit);
        return;
    }
    LLVMValueRef piece = kc_int(LLVMIntTypeInContext(ir->context, unit * 8), (int64_t)(byte * (UINT64_MAX / 0xff)));
    for (uint64_t offset = 0; offset < size; offset += unit)
        kc_store(ir, piece, kc_offset_pointer(ir, pointer, kc_word(checker, offset)), unit);
}

bool kc_called_builtin(LLVMValueRef instr, struct kc_signature *signature) {
    return kc_starts_with(kc_callee_name(instr), "_Z") && kc_signature_read(LLVMGetCalledValue(instr), signature);
}

bool kc_is_aggregate(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

bool kc_is_copy(LLVMValueRef instr) {
    return kc_starts_with(kc_callee_name(instr), "llvm.memcpy") || kc_calls(instr, "llvm.memmove");
}

bool kc_is_update(LLVMValueRef instr) {
    return kc_opcode(instr) == LLVMAtomicRMW || kc_opcode(instr) == LLVMAtomicCmpXchg;
}
