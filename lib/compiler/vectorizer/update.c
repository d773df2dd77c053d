/* `table[i] += x` with a varying index would be a gather and a scatter. In the arena it becomes an update, which the
 * emitter does with one plain instruction for each lane. */
#include "compiler/vectorizer/merge.h"

static const struct {
    LLVMOpcode opcode;
    LLVMAtomicRMWBinOp operation;
    bool commutes;
} updates[] = {
    {LLVMAdd, LLVMAtomicRMWBinOpAdd, true}, {LLVMSub, LLVMAtomicRMWBinOpSub, false},
    {LLVMAnd, LLVMAtomicRMWBinOpAnd, true}, {LLVMOr, LLVMAtomicRMWBinOpOr, true},
    {LLVMXor, LLVMAtomicRMWBinOpXor, true}, {LLVMFAdd, LLVMAtomicRMWBinOpFAdd, true},
};

/* Whether the value is what the store's place holds, and serves nothing else. */
static bool is_old_value(LLVMValueRef value, LLVMValueRef store) {
    enum { MAX_DISTANCE = 16 };
    if (kc_opcode(value) != LLVMLoad || kc_access_pointer(value) != kc_access_pointer(store) ||
        !kc_has_one_use(value) || LLVMGetVolatile(value))
        return false;
    LLVMValueRef between = LLVMGetPreviousInstruction(store);
    for (int distance = 0; between && distance < MAX_DISTANCE &&
                           (kc_is_pure(between) || (kc_opcode(between) == LLVMLoad && between != value));
         distance++)
        between = LLVMGetPreviousInstruction(between);
    return between == value;
}

struct update {
    LLVMValueRef old, operand; /* NULL if the store is no update. */
    LLVMAtomicRMWBinOp operation;
};

static struct update update_of(LLVMValueRef store) {
    LLVMValueRef fresh = LLVMGetOperand(store, 0);
    for (size_t i = 0; i < HK_COUNT(updates); i++)
        for (int side = 0; kc_opcode(fresh) == updates[i].opcode && side <= updates[i].commutes; side++)
            if (kc_has_one_use(fresh) && is_old_value(LLVMGetOperand(fresh, side), store))
                return (struct update){LLVMGetOperand(fresh, side), LLVMGetOperand(fresh, !side), updates[i].operation};
    return (struct update){};
}

static LLVMValueRef only_user(LLVMValueRef value) {
    return value && kc_has_one_use(value) ? LLVMGetUser(LLVMGetFirstUse(value)) : NULL;
}

bool kc_feeds_update(LLVMValueRef load) {
    enum kc_spir_space space = kc_spir_space_of(kc_access_pointer(load));
    LLVMValueRef store = only_user(only_user(load));
    return (space == KC_SPIR_LOCAL || space == KC_SPIR_PRIVATE) && store && kc_opcode(store) == LLVMStore &&
           update_of(store).old == load;
}

static void fuse(const struct kc_ir *ir, LLVMValueRef store) {
    struct update update = update_of(store);
    if (!update.old)
        return;
    LLVMValueRef fresh = LLVMGetOperand(store, 0);
    LLVMPositionBuilderBefore(ir->builder, store);
    LLVMSetAlignment(LLVMBuildAtomicRMW(ir->builder, update.operation, kc_access_pointer(store), update.operand,
                                        LLVMAtomicOrderingMonotonic, false),
                     LLVMGetAlignment(store));
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(fresh);
    LLVMInstructionEraseFromParent(update.old);
}

void kc_fuse_updates(const struct kc_shapes *shapes) {
    const struct kc_ir *ir = shapes->ir;
    struct kc_list stores = {};
    KC_EACH_INSTRUCTION (instr, shapes->flow.function) {
        if (kc_opcode(instr) != LLVMStore || LLVMGetVolatile(instr) ||
            kc_spir_space_of(kc_access_pointer(instr)) != KC_SPIR_LOCAL)
            continue;
        LLVMTypeRef type = kc_access_type(instr);
        bool is_word = kc_part_type(type, 0) == type && kc_size_of(ir, type) <= sizeof(uint64_t) &&
                       LLVMSizeOfTypeInBits(ir->layout, type) == 8 * kc_size_of(ir, type);
        if (is_word && kc_shape_of(shapes, kc_access_pointer(instr)).kind == KC_VARYING &&
            !kc_exchange_of(shapes, instr).index)
            kc_list_add(ir->job, &stores, instr);
    }
    for (unsigned i = 0; i < stores.count; i++)
        fuse(ir, stores.items[i]);
}

static void split(const struct kc_ir *ir, LLVMValueRef update, LLVMOpcode opcode) {
    LLVMValueRef pointer = kc_access_pointer(update);
    unsigned alignment = LLVMGetAlignment(update);
    LLVMPositionBuilderBefore(ir->builder, update);
    LLVMValueRef old = kc_load(ir, LLVMTypeOf(update), pointer, alignment);
    kc_store(ir, LLVMBuildBinOp(ir->builder, opcode, old, LLVMGetOperand(update, 1), ""), pointer, alignment);
    LLVMInstructionEraseFromParent(update);
}

/* One whose result is used may be polling, and must stay in sight. */
void kc_split_updates(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list instrs = kc_instructions(ir, kernel);
    for (unsigned i = 0; i < instrs.count; i++) {
        LLVMValueRef instr = instrs.items[i];
        if (kc_opcode(instr) != LLVMAtomicRMW || LLVMGetFirstUse(instr) ||
            kc_spir_space_of(kc_access_pointer(instr)) != KC_SPIR_LOCAL)
            continue;
        for (size_t row = 0; row < HK_COUNT(updates); row++) {
            if (updates[row].operation == LLVMGetAtomicRMWBinOp(instr)) {
                split(ir, instr, updates[row].opcode);
                break;
            }
        }
    }
}
