/* Atomics, barriers and fences. Scopes and semantics are nearly always constants, which the builder folds. */
#include "compiler/spirv/reader.h"

/* As in OpenCL C. */
enum { RELAXED = 0, ACQUIRE = 2, RELEASE = 3, ACQUIRE_RELEASE = 4, SEQUENTIAL = 5 };
enum { WORK_ITEM = 0, WORK_GROUP = 1, DEVICE = 2, ALL_DEVICES = 3, SUB_GROUP = 4 };
enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2, IMAGE_FENCE = 4 };

/* The operands that every atomic starts with. */
enum { POINTER, SCOPE, SEMANTICS, VALUE };

struct translation {
    uint32_t from, to;
};

static LLVMValueRef has_bits(struct spv_reader *r, LLVMValueRef word, uint32_t bits) {
    LLVMValueRef mask = spv_i32(r, bits);
    return LLVMBuildICmp(r->builder, LLVMIntEQ, LLVMBuildAnd(r->builder, word, mask, ""), mask, "");
}

static LLVMValueRef read_order(struct spv_reader *r, unsigned operand) {
    static const struct translation orders[] = {
        {SpvMemorySemanticsAcquireMask, ACQUIRE},
        {SpvMemorySemanticsReleaseMask, RELEASE},
        {SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask, ACQUIRE_RELEASE},
        {SpvMemorySemanticsAcquireReleaseMask, ACQUIRE_RELEASE},
        {SpvMemorySemanticsSequentiallyConsistentMask, SEQUENTIAL},
    };
    LLVMValueRef semantics = spv_integer(r, operand, r->i32);
    LLVMValueRef order = spv_i32(r, RELAXED);
    for (size_t i = 0; i < HK_COUNT(orders); i++)
        order =
            LLVMBuildSelect(r->builder, has_bits(r, semantics, orders[i].from), spv_i32(r, orders[i].to), order, "");
    return order;
}

static LLVMValueRef read_fence_flags(struct spv_reader *r, unsigned operand) {
    static const struct translation memories[] = {
        {SpvMemorySemanticsWorkgroupMemoryMask, LOCAL_FENCE},
        {SpvMemorySemanticsCrossWorkgroupMemoryMask, GLOBAL_FENCE},
        {SpvMemorySemanticsImageMemoryMask, IMAGE_FENCE},
    };
    LLVMValueRef semantics = spv_integer(r, operand, r->i32);
    LLVMValueRef flags = spv_i32(r, 0);
    for (size_t i = 0; i < HK_COUNT(memories); i++) {
        LLVMValueRef with = LLVMBuildOr(r->builder, flags, spv_i32(r, memories[i].to), "");
        flags = LLVMBuildSelect(r->builder, has_bits(r, semantics, memories[i].from), with, flags, "");
    }
    return flags;
}

static LLVMValueRef read_scope(struct spv_reader *r, unsigned operand) {
    static const struct translation scopes[] = {
        {SpvScopeDevice, DEVICE},
        {SpvScopeWorkgroup, WORK_GROUP},
        {SpvScopeSubgroup, SUB_GROUP},
        {SpvScopeInvocation, WORK_ITEM},
    };
    LLVMValueRef given = spv_integer(r, operand, r->i32);
    LLVMValueRef scope = spv_i32(r, ALL_DEVICES);
    for (size_t i = 0; i < HK_COUNT(scopes); i++) {
        LLVMValueRef matches = LLVMBuildICmp(r->builder, LLVMIntEQ, given, spv_i32(r, scopes[i].from), "");
        scope = LLVMBuildSelect(r->builder, matches, spv_i32(r, scopes[i].to), scope, "");
    }
    return scope;
}

/* Calls the row's function on an object of `type`, with `operand` unless that is NULL. The detail tells whether the
 * type is unsigned. */
static LLVMValueRef call_atomic(struct spv_reader *r, LLVMTypeRef result, LLVMTypeRef type, LLVMValueRef operand) {
    struct spv_arg args[4] = {{spv_value(r, POINTER, SPV_POINTER), r->row->detail, .pointee = type}};
    unsigned count = 1;
    if (operand)
        args[count++] = (struct spv_arg){operand, .is_unsigned = r->row->detail};
    args[count++] = spv_signed(read_order(r, SEMANTICS));
    args[count++] = spv_signed(read_scope(r, SCOPE));
    return spv_call(r, kc_format(r->job, "atomic_%s_explicit", r->row->name), result, args, count);
}

static LLVMValueRef read_load(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_NUMBER | SPV_SCALAR);
    return call_atomic(r, type, type, NULL);
}

static LLVMValueRef read_store(struct spv_reader *r) {
    LLVMValueRef value = spv_value(r, VALUE, SPV_NUMBER | SPV_SCALAR);
    return call_atomic(r, r->none, LLVMTypeOf(value), value);
}

static LLVMValueRef read_update(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, r->row->class | SPV_SCALAR);
    return call_atomic(r, type, type, spv_value_of(r, VALUE, type));
}

static LLVMValueRef read_step(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    return call_atomic(r, type, type, LLVMConstInt(type, 1, false));
}

static LLVMValueRef read_test_and_set(struct spv_reader *r) {
    return LLVMBuildIsNotNull(r->builder, call_atomic(r, r->i32, r->i32, spv_i32(r, 1)), "");
}

static LLVMValueRef read_clear(struct spv_reader *r) {
    return call_atomic(r, r->none, r->i32, spv_i32(r, 0));
}

/* Both forms yield what the object held. The relaxed one is OpenCL 1.x's function, which needs no variable. */
static LLVMValueRef read_compare_exchange(struct spv_reader *r) {
    enum { UNEQUAL_SEMANTICS = SEMANTICS + 1, DESIRED, COMPARATOR };
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    struct spv_arg object = {spv_value(r, POINTER, SPV_POINTER), .pointee = type};
    struct spv_arg desired = spv_signed(spv_value_of(r, DESIRED, type));
    LLVMValueRef comparator = spv_value_of(r, COMPARATOR, type);
    LLVMValueRef order = read_order(r, SEMANTICS);
    if (order == spv_i32(r, RELAXED))
        return SPV_CALL(r, "atomic_cmpxchg", type, object, spv_signed(comparator), desired);
    LLVMValueRef failure_order = read_order(r, UNEQUAL_SEMANTICS);
    LLVMValueRef expected = spv_new_variable(r, type);
    LLVMBuildStore(r->builder, comparator, expected);
    SPV_CALL(r, "atomic_compare_exchange_strong_explicit", r->i1, object, {expected, .pointee = type}, desired,
             spv_signed(order), spv_signed(failure_order), spv_signed(read_scope(r, SCOPE)));
    return LLVMBuildLoad2(r->builder, type, expected, "");
}

static LLVMValueRef read_control_barrier(struct spv_reader *r) {
    enum { EXECUTION_SCOPE };
    bool is_sub_group = spv_is_sub_group(r, EXECUTION_SCOPE);
    struct spv_arg flags = spv_unsigned(read_fence_flags(r, SEMANTICS));
    LLVMValueRef scope = read_scope(r, SCOPE);
    if (scope == spv_i32(r, is_sub_group ? SUB_GROUP : WORK_GROUP))
        return SPV_CALL(r, is_sub_group ? "sub_group_barrier" : "barrier", r->none, flags);
    return SPV_CALL(r, is_sub_group ? "sub_group_barrier" : "work_group_barrier", r->none, flags, spv_signed(scope));
}

static LLVMValueRef read_memory_barrier(struct spv_reader *r) {
    LLVMValueRef flags = read_fence_flags(r, 1);
    LLVMValueRef order = read_order(r, 1);
    return SPV_CALL(r, "atomic_work_item_fence", r->none, spv_unsigned(flags), spv_signed(order),
                    spv_signed(read_scope(r, 0)));
}

const struct spv_row spv_atomic_rows[] = {
    {SpvOpAtomicLoad, read_load, .name = "load"},
    {SpvOpAtomicStore, read_store, .name = "store"},
    {SpvOpAtomicExchange, read_update, SPV_NUMBER, .name = "exchange"},
    {SpvOpAtomicCompareExchange, read_compare_exchange},
    {SpvOpAtomicCompareExchangeWeak, read_compare_exchange},
    {SpvOpAtomicIIncrement, read_step, .name = "fetch_add"},
    {SpvOpAtomicIDecrement, read_step, .name = "fetch_sub"},
    {SpvOpAtomicIAdd, read_update, SPV_INT, .name = "fetch_add"},
    {SpvOpAtomicISub, read_update, SPV_INT, .name = "fetch_sub"},
    {SpvOpAtomicSMin, read_update, SPV_INT, .name = "fetch_min"},
    {SpvOpAtomicUMin, read_update, SPV_INT, true, "fetch_min"},
    {SpvOpAtomicSMax, read_update, SPV_INT, .name = "fetch_max"},
    {SpvOpAtomicUMax, read_update, SPV_INT, true, "fetch_max"},
    {SpvOpAtomicAnd, read_update, SPV_INT, .name = "fetch_and"},
    {SpvOpAtomicOr, read_update, SPV_INT, .name = "fetch_or"},
    {SpvOpAtomicXor, read_update, SPV_INT, .name = "fetch_xor"},
    {SpvOpAtomicFAddEXT, read_update, SPV_FLOAT, .name = "fetch_add"},
    {SpvOpAtomicFMinEXT, read_update, SPV_FLOAT, .name = "fetch_min"},
    {SpvOpAtomicFMaxEXT, read_update, SPV_FLOAT, .name = "fetch_max"},
    {SpvOpAtomicFlagTestAndSet, read_test_and_set, .name = "exchange"},
    {SpvOpAtomicFlagClear, read_clear, .name = "store"},
    {SpvOpControlBarrier, read_control_barrier},
    /* Each work-item arrives before it waits, so a whole barrier at the wait serves for both. */
    {SpvOpControlBarrierArriveINTEL, spv_ignore},
    {SpvOpControlBarrierWaitINTEL, read_control_barrier},
    {SpvOpMemoryBarrier, read_memory_barrier},
    {0},
};
