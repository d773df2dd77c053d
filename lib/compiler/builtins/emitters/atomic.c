/* The atomic functions of OpenCL C 1.x, which are relaxed, and those in the style of C11, with cl_ext_float_atomics.
 * Every scope is served as the widest, which costs a CPU nothing more. */
#include "compiler/builtins/emitters/emitter.h"

/* The weakest and the strongest memory_order. Those between are served as acquire and release together. */
enum order { RELAXED = 0, SEQUENTIAL = 5 };

/* Writes the operation with one ordering, and returns its result. */
typedef LLVMValueRef operation_fn(const struct kc_call *call, const struct kc_overload *overload,
                                  LLVMAtomicOrdering ordering);

static LLVMTypeRef object_type(const struct kc_call *call, const struct kc_overload *overload) {
    return kc_cl_type_lower(call->job->context, overload->type);
}

static LLVMAtomicRMWBinOp operator_of(const struct kc_overload *overload) {
    LLVMAtomicRMWBinOp listed = overload->row->detail;
    if (listed == LLVMAtomicRMWBinOpMin && !kc_scalar_is_signed(overload->type.scalar))
        return LLVMAtomicRMWBinOpUMin;
    if (listed == LLVMAtomicRMWBinOpMax && !kc_scalar_is_signed(overload->type.scalar))
        return LLVMAtomicRMWBinOpUMax;
    return listed;
}

static LLVMValueRef update(const struct kc_call *call, const struct kc_overload *overload, LLVMValueRef operand,
                           LLVMAtomicOrdering ordering) {
    return LLVMBuildAtomicRMW(call->builder, operator_of(overload), call->args[0], operand, ordering, false);
}

static LLVMValueRef one(const struct kc_call *call, const struct kc_overload *overload) {
    return kc_ir_int(object_type(call, overload), 1);
}

static LLVMValueRef fetch_and_update(const struct kc_call *call, const struct kc_overload *overload,
                                     LLVMAtomicOrdering ordering) {
    return update(call, overload, call->args[1], ordering);
}

static LLVMValueRef test_and_set(const struct kc_call *call, const struct kc_overload *overload,
                                 LLVMAtomicOrdering ordering) {
    return LLVMBuildIsNotNull(call->builder, update(call, overload, one(call, overload), ordering), "");
}

static LLVMAtomicOrdering reading_part(LLVMAtomicOrdering ordering) {
    return ordering == LLVMAtomicOrderingAcquireRelease ? LLVMAtomicOrderingAcquire : ordering;
}

static LLVMValueRef load(const struct kc_call *call, const struct kc_overload *overload, LLVMAtomicOrdering ordering) {
    LLVMValueRef value = LLVMBuildLoad2(call->builder, object_type(call, overload), call->args[0], "");
    LLVMSetOrdering(value, reading_part(ordering));
    return value;
}

static LLVMValueRef store_value(const struct kc_call *call, LLVMValueRef value, LLVMAtomicOrdering ordering) {
    LLVMValueRef access = LLVMBuildStore(call->builder, value, call->args[0]);
    LLVMSetOrdering(access, ordering == LLVMAtomicOrderingAcquireRelease ? LLVMAtomicOrderingRelease : ordering);
    return NULL;
}

static LLVMValueRef store(const struct kc_call *call, const struct kc_overload *overload, LLVMAtomicOrdering ordering) {
    (void)overload;
    return store_value(call, call->args[1], ordering);
}

static LLVMValueRef clear(const struct kc_call *call, const struct kc_overload *overload, LLVMAtomicOrdering ordering) {
    return store_value(call, LLVMConstNull(object_type(call, overload)), ordering);
}

/* Returns the bits that the object held. Success is told by comparing them, so that no aggregate value lives on. */
static LLVMValueRef swap_if_equal(const struct kc_call *call, LLVMValueRef expected, LLVMAtomicOrdering ordering) {
    LLVMValueRef pair =
        LLVMBuildAtomicCmpXchg(call->builder, call->args[0], expected, kc_ir_as_bits(call, call->args[2]), ordering,
                               reading_part(ordering), false);
    return LLVMBuildExtractValue(call->builder, pair, 0, "");
}

static LLVMValueRef compare_exchange(const struct kc_call *call, const struct kc_overload *overload,
                                     LLVMAtomicOrdering ordering) {
    LLVMBuilderRef builder = call->builder;
    LLVMTypeRef type = object_type(call, overload);
    LLVMValueRef expected = kc_ir_as_bits(call, LLVMBuildLoad2(builder, type, call->args[1], ""));
    LLVMValueRef found = swap_if_equal(call, expected, ordering);
    LLVMValueRef swapped = LLVMBuildICmp(builder, LLVMIntEQ, found, expected, "");
    LLVMBasicBlockRef failure = kc_ir_new_block(call);
    LLVMBasicBlockRef done = kc_ir_new_block(call);
    LLVMBuildCondBr(builder, swapped, done, failure);
    LLVMPositionBuilderAtEnd(builder, failure);
    LLVMBuildStore(builder, LLVMBuildBitCast(builder, found, type, ""), call->args[1]);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    return swapped;
}

/* An order is an ordinary argument, and an instruction's ordering is fixed, so this branches. The argument is nearly
 * always a constant, which leaves one branch once the function is inlined. */
static LLVMValueRef with_order(const struct kc_call *call, const struct kc_overload *overload, unsigned order_param,
                               operation_fn *operation) {
    static const LLVMAtomicOrdering orderings[] = {LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingAcquireRelease,
                                                   LLVMAtomicOrderingSequentiallyConsistent};
    enum { BRANCHES = sizeof orderings / sizeof orderings[0] };
    if (order_param >= call->signature.param_count)
        return operation(call, overload, LLVMAtomicOrderingSequentiallyConsistent);

    LLVMBuilderRef builder = call->builder;
    LLVMBasicBlockRef blocks[BRANCHES];
    for (unsigned i = 0; i < BRANCHES; i++)
        blocks[i] = kc_ir_new_block(call);
    LLVMValueRef order = call->args[order_param];
    LLVMValueRef choice = LLVMBuildSwitch(builder, order, blocks[1], 2);
    LLVMAddCase(choice, kc_ir_int(LLVMTypeOf(order), RELAXED), blocks[0]);
    LLVMAddCase(choice, kc_ir_int(LLVMTypeOf(order), SEQUENTIAL), blocks[2]);

    LLVMBasicBlockRef done = kc_ir_new_block(call);
    LLVMValueRef results[BRANCHES];
    for (unsigned i = 0; i < BRANCHES; i++) {
        LLVMPositionBuilderAtEnd(builder, blocks[i]);
        results[i] = operation(call, overload, orderings[i]);
        blocks[i] = LLVMGetInsertBlock(builder);
        LLVMBuildBr(builder, done);
    }
    LLVMPositionBuilderAtEnd(builder, done);
    if (!results[0])
        return NULL;
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(results[0]), "");
    LLVMAddIncoming(result, results, blocks, BRANCHES);
    return result;
}

static LLVMValueRef emit_relaxed(const struct kc_call *call, const struct kc_overload *overload) {
    return fetch_and_update(call, overload, LLVMAtomicOrderingMonotonic);
}

static LLVMValueRef emit_relaxed_step(const struct kc_call *call, const struct kc_overload *overload) {
    return update(call, overload, one(call, overload), LLVMAtomicOrderingMonotonic);
}

static LLVMValueRef emit_relaxed_cmpxchg(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    return swap_if_equal(call, call->args[1], LLVMAtomicOrderingMonotonic);
}

static LLVMValueRef emit_init(const struct kc_call *call, const struct kc_overload *overload) {
    return store(call, overload, LLVMAtomicOrderingNotAtomic);
}

static LLVMValueRef emit_load(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 1, load);
}

static LLVMValueRef emit_store(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 2, store);
}

static LLVMValueRef emit_fetch(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 2, fetch_and_update);
}

/* The order on failure is never the stronger of the two. */
static LLVMValueRef emit_compare_exchange(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 3, compare_exchange);
}

static LLVMValueRef emit_test_and_set(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 1, test_and_set);
}

static LLVMValueRef emit_clear(const struct kc_call *call, const struct kc_overload *overload) {
    return with_order(call, overload, 1, clear);
}

const struct kc_emitter kc_atomic_emitters[] = {
    {"^add", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpAdd},
    {"^sub", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpSub},
    {"^min", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpMin},
    {"^max", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpMax},
    {"^and", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpAnd},
    {"^or", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpOr},
    {"^xor", "*1IT", emit_relaxed, .detail = LLVMAtomicRMWBinOpXor},
    {"^xchg", "*1AT", emit_relaxed, .detail = LLVMAtomicRMWBinOpXchg},
    {"^inc", "*1I", emit_relaxed_step, .detail = LLVMAtomicRMWBinOpAdd},
    {"^dec", "*1I", emit_relaxed_step, .detail = LLVMAtomicRMWBinOpSub},
    {"^cmpxchg", "*1ITT", .emit = emit_relaxed_cmpxchg},
    {"atomic_init", "*1AT", .emit = emit_init},
    {"atomic_load!", "*1A?ii", .emit = emit_load},
    {"atomic_store!", "*1AT?ii", .emit = emit_store},
    {"atomic_exchange!", "*1AT?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpXchg},
    {"atomic_fetch_add!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpAdd},
    {"atomic_fetch_sub!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpSub},
    {"atomic_fetch_min!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpMin},
    {"atomic_fetch_max!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpMax},
    {"atomic_fetch_and!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpAnd},
    {"atomic_fetch_or!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpOr},
    {"atomic_fetch_xor!", "*1IU?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpXor},
    {"atomic_fetch_add!", "*1FT?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpFAdd},
    {"atomic_fetch_sub!", "*1FT?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpFSub},
    {"atomic_fetch_min!", "*1FT?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpFMin},
    {"atomic_fetch_max!", "*1FT?ii", emit_fetch, .detail = LLVMAtomicRMWBinOpFMax},
    {"atomic_compare_exchange_strong!", "*1A*TT?iii", .emit = emit_compare_exchange},
    {"atomic_compare_exchange_weak!", "*1A*TT?iii", .emit = emit_compare_exchange},
    {"atomic_flag_test_and_set!", "*1I?ii", emit_test_and_set, .detail = LLVMAtomicRMWBinOpXchg},
    {"atomic_flag_clear!", "*1I?ii", .emit = emit_clear},
    {0},
};
