/* In `table[in[0]]++; table[in[1]]++;` the second index is loaded after a store whose address comes from the first.
 * A CPU that does not let loads pass unknown stores, as under the mitigation of Spectre 4 or after its predictor has
 * seen many collisions, then takes a load's latency for each update. Here a few indices are loaded together instead. */
#include "compiler/vectorizer/hoist.h"

#include "compiler/vectorizer/shape.h"

enum {
    MAX_BATCH = 6, /* Each index takes a register. */
    MAX_DEPTH = 4,
};

/* The stores that may be passed, from `first` on. */
struct batch {
    LLVMValueRef first;
    unsigned count;
    struct kc_map since_first;
};

static bool is_plain(LLVMValueRef instr, LLVMOpcode opcode) {
    return kc_opcode(instr) == opcode && !LLVMIsAtomic(instr) && !LLVMGetVolatile(instr);
}

static bool is_in_space(LLVMValueRef access, unsigned one, unsigned other) {
    unsigned space = kc_spir_space_of(kc_access_pointer(access));
    return space == one || space == other;
}

/* The load from a buffer that the value is computed from within the block, or NULL. */
static LLVMValueRef find_index_load(LLVMValueRef value, LLVMBasicBlockRef block, int depth) {
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block)
        return NULL;
    if (is_plain(value, LLVMLoad))
        return is_in_space(value, KC_SPIR_GLOBAL, KC_SPIR_CONSTANT) ? value : NULL;
    LLVMValueRef load = NULL;
    for (unsigned i = 0; depth && !load && !LLVMIsAPHINode(value) && kc_is_pure(value) && i < kc_operand_count(value);
         i++)
        load = find_index_load(LLVMGetOperand(value, i), block, depth - 1);
    return load;
}

/* Whether the value is there before the batch, or is arithmetic on such values. */
static bool can_precede(const struct batch *batch, LLVMValueRef value, int depth) {
    if (kc_map_get(&batch->since_first, value) != value)
        return true;
    if (!depth || !kc_is_pure(value))
        return false;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (!can_precede(batch, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static void move_up(const struct kc_ir *ir, struct batch *batch, LLVMValueRef value) {
    if (kc_map_get(&batch->since_first, value) != value)
        return;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        move_up(ir, batch, LLVMGetOperand(value, i));
    kc_map_put(ir->job, &batch->since_first, value, batch->first);
    LLVMInstructionRemoveFromParent(value);
    LLVMPositionBuilderBefore(ir->builder, batch->first);
    LLVMInsertIntoBuilder(ir->builder, value);
}

static void add_store(const struct kc_ir *ir, struct batch *batch, LLVMValueRef store) {
    LLVMValueRef load = find_index_load(kc_access_pointer(store), LLVMGetInstructionParent(store), MAX_DEPTH);
    if (!load)
        return;
    if (!batch->first || batch->count == MAX_BATCH)
        *batch = (struct batch){.first = store};
    else if (can_precede(batch, kc_access_pointer(load), MAX_DEPTH))
        move_up(ir, batch, load);
    batch->count++;
}

void kc_hoist_index_loads(const struct kc_ir *ir) {
    KC_EACH_FUNCTION (function, ir->module) {
        KC_EACH_BLOCK (block, function) {
            struct batch batch = {};
            KC_EACH_INSTR (instr, block) {
                if (is_plain(instr, LLVMStore) && is_in_space(instr, KC_SPIR_PRIVATE, KC_SPIR_LOCAL))
                    add_store(ir, &batch, instr);
                else if (!is_plain(instr, LLVMLoad) && !kc_is_pure(instr))
                    batch = (struct batch){};
                else if (batch.first)
                    kc_map_put(ir->job, &batch.since_first, instr, instr);
            }
        }
    }
}
