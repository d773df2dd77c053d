/* Finds a uniform base and 32-bit offsets for a varying pointer. Vectors of whole pointers are twice as wide. */
#include "compiler/vectorizer/emit.h"

enum { MAX_GATHER_SCALE = 8 };

static bool is_uniform(const struct kc_emitter *emitter, LLVMValueRef value) {
    return kc_is_uniform(kc_shape_of(emitter->shapes, value));
}

static bool stays_in_object(LLVMValueRef pointer) {
    LLVMOpcode opcode = kc_opcode(pointer);
    return opcode == LLVMAddrSpaceCast || (opcode == LLVMGetElementPtr && LLVMIsInBounds(pointer));
}

/* The largest scale that divides every varying term; 0 if no uniform pointer lies under them. */
static unsigned common_scale(const struct kc_emitter *emitter, LLVMValueRef pointer, unsigned *term_count) {
    uint64_t scales = MAX_GATHER_SCALE;
    for (; !is_uniform(emitter, pointer); pointer = LLVMGetOperand(pointer, 0)) {
        if (!stays_in_object(pointer))
            return 0;
        if (kc_opcode(pointer) != LLVMGetElementPtr)
            continue;
        struct kc_gep gep = kc_gep_terms(emitter->ir, pointer);
        for (unsigned i = 0; i < gep.count; i++) {
            if (is_uniform(emitter, gep.terms[i].index))
                continue;
            scales |= gep.terms[i].scale;
            ++*term_count;
        }
    }
    return scales & -scales;
}

/* The low 32 bits of an index, taken from before its extension if it has one. */
static LLVMValueRef narrow_index(struct kc_emitter *emitter, LLVMValueRef index, unsigned row) {
    LLVMOpcode opcode = kc_opcode(index);
    bool is_extended = opcode == LLVMSExt || opcode == LLVMZExt;
    LLVMValueRef lanes = kc_parts(emitter, is_extended ? LLVMGetOperand(index, 0) : index, row)[0];
    return LLVMBuildIntCast2(emitter->builder, lanes, LLVMVectorType(emitter->ir->i32, emitter->lanes),
                             opcode != LLVMZExt, "");
}

static void add_terms(struct kc_emitter *emitter, struct kc_addresses *addresses, LLVMValueRef gep_instr, unsigned row,
                      LLVMValueRef *displacement) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef i64 = emitter->ir->i64;
    struct kc_gep gep = kc_gep_terms(emitter->ir, gep_instr);
    *displacement = LLVMBuildAdd(builder, *displacement, kc_int(i64, gep.constant), "");
    for (unsigned i = 0; i < gep.count; i++) {
        struct kc_gep_term term = gep.terms[i];
        if (is_uniform(emitter, term.index)) {
            LLVMValueRef index = LLVMBuildIntCast2(builder, kc_base(emitter, term.index, row), i64, true, "");
            *displacement =
                LLVMBuildAdd(builder, *displacement, LLVMBuildMul(builder, index, kc_int(i64, term.scale), ""), "");
            continue;
        }
        LLVMValueRef units = narrow_index(emitter, term.index, row);
        if (term.scale != addresses->scale)
            units = LLVMBuildMul(builder, units, kc_int(LLVMTypeOf(units), term.scale / addresses->scale), "");
        addresses->offsets = addresses->offsets ? LLVMBuildAdd(builder, addresses->offsets, units, "") : units;
    }
}

struct kc_addresses kc_addresses_of(struct kc_emitter *emitter, LLVMValueRef pointer, unsigned row) {
    LLVMTypeRef type = LLVMTypeOf(pointer);
    bool is_small = emitter->ir->variant->flags & KC_SMALL_BUFFERS;
    unsigned term_count = 0;
    struct kc_addresses addresses = {.scale = is_small ? common_scale(emitter, pointer, &term_count) : 0};
    /* Each term of an in-bounds chain is smaller than its object, and so is their total, but not every partial sum. */
    bool needs_total = addresses.scale && term_count > addresses.scale;
    if (needs_total)
        addresses.scale = 1;
    LLVMValueRef displacement = kc_int(emitter->ir->i64, 0);
    LLVMValueRef root = pointer;
    for (; addresses.scale && !is_uniform(emitter, root); root = LLVMGetOperand(root, 0))
        if (kc_opcode(root) == LLVMGetElementPtr)
            add_terms(emitter, &addresses, root, row, &displacement);
    if (!addresses.offsets)
        return (struct kc_addresses){.base = kc_parts(emitter, pointer, row)[0]};
    LLVMValueRef base = LLVMBuildPointerCast(emitter->builder, kc_base(emitter, root, row), type, "");
    addresses.base = needs_total ? base : kc_offset_pointer(emitter->ir, base, displacement);
    if (needs_total) {
        LLVMValueRef rest = kc_splat(emitter, LLVMBuildTrunc(emitter->builder, displacement, emitter->ir->i32, ""));
        addresses.offsets = LLVMBuildAdd(emitter->builder, addresses.offsets, rest, "");
    }
    return addresses;
}

LLVMValueRef kc_apply_offsets(const struct kc_emitter *emitter, const struct kc_addresses *addresses,
                              LLVMValueRef offsets) {
    LLVMTypeRef unit = LLVMIntTypeInContext(emitter->ir->context, addresses->scale * 8);
    return LLVMBuildGEP2(emitter->builder, unit, addresses->base, &offsets, 1, "");
}
