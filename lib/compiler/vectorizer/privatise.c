/* Nothing in the kernel can see such a buffer, and nothing orders its updates, so they may wait until the call ends. */
#include "compiler/vectorizer/privatise.h"

#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/query.h"

enum { SWEEP_BYTES = 64, MIN_TABLE_BYTES = 1024, LOOP_ROUNDS = 16 };

int64_t kc_neutral_operand(LLVMAtomicRMWBinOp operation, LLVMTypeRef type) {
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1);
    switch (operation) {
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin:
        return -1;
    case LLVMAtomicRMWBinOpMax:
        return (int64_t)sign;
    case LLVMAtomicRMWBinOpMin:
        return (int64_t)(sign - 1);
    default:
        return 0;
    }
}

static bool only_accumulates(LLVMValueRef instr) {
    if (kc_opcode(instr) != LLVMAtomicRMW || LLVMGetFirstUse(instr) ||
        LLVMGetOrdering(instr) != LLVMAtomicOrderingMonotonic)
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instr);
    return operation >= LLVMAtomicRMWBinOpAdd && operation <= LLVMAtomicRMWBinOpUMin &&
           operation != LLVMAtomicRMWBinOpNand;
}

/* Such a kernel may be telling another thread that its updates are there. */
static bool may_publish(LLVMValueRef kernel) {
    KC_EACH_INSTRUCTION (instr, kernel) {
        LLVMValueRef pointer = kc_access_pointer(instr);
        if (kc_opcode(instr) == LLVMFence && !LLVMIsAtomicSingleThread(instr))
            return true;
        if (pointer && kc_spir_space_of(pointer) != KC_SPIR_LOCAL && !only_accumulates(instr) &&
            (LLVMIsAtomic(instr) || LLVMGetVolatile(instr)))
            return true;
    }
    return false;
}

/* Returns false if the pointer has any other use. */
static bool collect_updates(const struct kc_ir *ir, LLVMValueRef pointer, struct kc_list *updates) {
    KC_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (kc_opcode(user) == LLVMGetElementPtr || kc_opcode(user) == LLVMAddrSpaceCast) {
            if (!collect_updates(ir, user, updates))
                return false;
            continue;
        }
        LLVMValueRef first = updates->count ? updates->items[0] : user;
        if (!only_accumulates(user) || LLVMGetAtomicRMWBinOp(user) != LLVMGetAtomicRMWBinOp(first) ||
            LLVMTypeOf(user) != LLVMTypeOf(first))
            return false;
        kc_list_add(ir->job, updates, user);
    }
    return true;
}

static LLVMValueRef offset_from(const struct kc_ir *ir, LLVMValueRef pointer, LLVMValueRef buffer) {
    if (pointer == buffer)
        return kc_int(ir->i32, 0);
    LLVMValueRef offset = offset_from(ir, LLVMGetOperand(pointer, 0), buffer);
    return kc_opcode(pointer) == LLVMGetElementPtr ? kc_add_gep_offset(ir, offset, pointer) : offset;
}

/* In a misaligned buffer, an aligned counter would straddle two elements of the table. */
static LLVMValueRef usable_bytes(const struct kc_ir *ir, const struct kc_accumulator *accumulator,
                                 LLVMValueRef buffer) {
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef misalignment = LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, buffer, ir->i64, ""),
                                             kc_int(ir->i64, (int64_t)kc_size_of(ir, accumulator->type) - 1), "");
    LLVMValueRef bytes = LLVMBuildTrunc(builder, kc_build_query(ir, KC_TABLE_BYTES), ir->i32, "");
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, misalignment, ""), bytes, kc_int(ir->i32, 0), "");
}

static void redirect(const struct kc_ir *ir, LLVMValueRef update, const struct kc_accumulator *accumulator,
                     LLVMValueRef buffer) {
    LLVMBuilderRef builder = ir->builder;
    LLVMBasicBlockRef after = LLVMGetInstructionParent(update);
    kc_split_before(ir, update);
    LLVMValueRef offset = offset_from(ir, LLVMGetOperand(update, 0), buffer);
    LLVMValueRef limit = usable_bytes(ir, accumulator, buffer);
    LLVMBasicBlockRef near = LLVMInsertBasicBlockInContext(ir->context, after, "own.copy");
    LLVMBasicBlockRef far = LLVMInsertBasicBlockInContext(ir->context, after, "shared");
    kc_branch_likely(ir, LLVMBuildICmp(builder, LLVMIntULT, offset, limit, ""), near, far);

    LLVMPositionBuilderAtEnd(builder, near);
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    LLVMBuildAtomicRMW(builder, operation, LLVMBuildInBoundsGEP2(builder, ir->i8, accumulator->table, &offset, 1, ""),
                       LLVMGetOperand(update, 1), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, far);
    LLVMInstructionRemoveFromParent(update);
    LLVMInsertIntoBuilder(builder, update);
    LLVMBuildBr(builder, after);
}

struct kc_list kc_privatise_atomics(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    struct kc_list accumulators = {0};
    uint32_t needed = KC_HOT | KC_DISJOINT_BUFFERS | KC_SMALL_BUFFERS;
    if ((ir->variant->flags & needed) != needed || may_publish(kernel))
        return accumulators;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        struct kc_list updates = {0};
        if (args[i].kind != KC_ARG_GLOBAL || !collect_updates(ir, LLVMGetParam(kernel, i), &updates) || !updates.count)
            continue;
        struct kc_accumulator *accumulator = KC_NEW(ir->job, struct kc_accumulator, 1);
        *accumulator =
            (struct kc_accumulator){i, kc_add_local_variable(ir, "__kc_table", KC_MAX_TABLE_BYTES),
                                    LLVMTypeOf(updates.items[0]), .operation = LLVMGetAtomicRMWBinOp(updates.items[0])};
        /* The table holds the negated total. */
        if (accumulator->operation == LLVMAtomicRMWBinOpSub)
            accumulator->operation = LLVMAtomicRMWBinOpAdd;
        struct kc_flow flow = kc_flow_of(ir, kernel);
        for (unsigned j = 0; j < updates.count; j++) {
            int node = kc_node_of(&flow, LLVMGetInstructionParent(updates.items[j]));
            accumulator->in_loop |= node >= 0 && flow.nodes[node].loop != KC_NO_LOOP;
            redirect(ir, updates.items[j], accumulator, LLVMGetParam(kernel, i));
        }
        kc_list_add(ir->job, &accumulators, accumulator);
    }
    return accumulators;
}

LLVMValueRef kc_table_bytes(const struct kc_ir *ir, const struct kc_list *accumulators, LLVMValueRef items) {
    int64_t bytes_per_item = sizeof(uint32_t);
    for (unsigned i = 0; i < accumulators->count; i++)
        if (((struct kc_accumulator *)accumulators->items[i])->in_loop)
            bytes_per_item = sizeof(uint32_t) * LOOP_ROUNDS;
    LLVMValueRef bytes = LLVMBuildMul(ir->builder, items, kc_int(ir->i64, bytes_per_item), "");
    bytes = kc_call_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){bytes, kc_int(ir->i64, KC_MAX_TABLE_BYTES)}, 2);
    bytes = kc_call_intrinsic(ir, "llvm.umax", (LLVMValueRef[]){bytes, kc_int(ir->i64, MIN_TABLE_BYTES)}, 2);
    return LLVMBuildAnd(ir->builder, bytes, kc_int(ir->i64, -SWEEP_BYTES), "");
}

/* Only elements that were updated are known to exist in the buffer. */
static void merge_element(const struct kc_ir *ir, const struct kc_accumulator *accumulator, LLVMValueRef table,
                          LLVMValueRef buffer, LLVMValueRef offset) {
    LLVMValueRef total = kc_load(ir, accumulator->type, kc_offset_pointer(ir, table, offset), 1);
    LLVMValueRef neutral = kc_int(accumulator->type, kc_neutral_operand(accumulator->operation, accumulator->type));
    struct kc_fork fork = kc_if(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, total, neutral, ""), false);
    LLVMBuildAtomicRMW(ir->builder, accumulator->operation, kc_offset_pointer(ir, buffer, offset), total,
                       LLVMAtomicOrderingMonotonic, false);
    kc_else(ir, &fork);
    kc_end_if(ir, &fork, NULL, NULL, 0);
}

void kc_sweep_table(const struct kc_ir *ir, const struct kc_accumulator *accumulator, LLVMValueRef table,
                    LLVMValueRef bytes, LLVMValueRef buffer) {
    uint64_t size = kc_size_of(ir, accumulator->type);
    LLVMTypeRef type = LLVMVectorType(accumulator->type, SWEEP_BYTES / size);
    LLVMValueRef neutral = kc_int(type, kc_neutral_operand(accumulator->operation, accumulator->type));
    struct kc_counter line = kc_count_from(ir, kc_int(ir->i64, 0));
    LLVMValueRef place = kc_offset_pointer(ir, table, line.value);
    if (buffer) {
        LLVMValueRef updated =
            LLVMBuildICmp(ir->builder, LLVMIntNE, kc_load(ir, type, place, SWEEP_BYTES), neutral, "");
        struct kc_fork fork = kc_if(ir, kc_call_intrinsic(ir, "llvm.vector.reduce.or", &updated, 1), false);
        struct kc_counter element = kc_count_from(ir, line.value);
        merge_element(ir, accumulator, table, buffer, element.value);
        kc_count_until(ir, &element, size, LLVMBuildAdd(ir->builder, line.value, kc_int(ir->i64, SWEEP_BYTES), ""));
        kc_else(ir, &fork);
        kc_end_if(ir, &fork, NULL, NULL, 0);
    } else {
        kc_store(ir, neutral, place, SWEEP_BYTES);
    }
    kc_count_until(ir, &line, SWEEP_BYTES, bytes);
}
