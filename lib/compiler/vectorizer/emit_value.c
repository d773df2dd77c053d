/* Looks up what was emitted for a scalar value, and derives the form that a user needs. */
#include "compiler/vectorizer/emit.h"

struct kc_row *kc_define(struct kc_emitter *emitter, LLVMValueRef value) {
    struct kc_row *rows = KC_NEW(emitter->ir->job, struct kc_row, kc_shape_of(emitter->shapes, value).row_bits + 1);
    kc_map_put(emitter->ir->job, &emitter->values, value, rows);
    return rows;
}

static bool names_local_variable(const struct kc_emitter *emitter, LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant))
        return kc_map_get(&emitter->local_variables, constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (names_local_variable(emitter, LLVMGetOperand(constant, i)))
            return true;
    return false;
}

/* A local variable is a constant in the scalar code, but here its address is known only at run time. */
static LLVMValueRef emit_constant(const struct kc_emitter *emitter, LLVMValueRef constant) {
    if (!LLVMIsAConstant(constant) || !names_local_variable(emitter, constant))
        return constant;
    if (LLVMIsAGlobalValue(constant))
        return kc_map_get(&emitter->local_variables, constant);
    LLVMTypeRef type = LLVMTypeOf(constant);
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef *operands = KC_NEW(emitter->ir->job, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = emit_constant(emitter, LLVMGetOperand(constant, i));
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetPoison(type);
        for (unsigned i = 0; i < count; i++)
            whole = LLVMIsAConstantVector(constant) ? kc_insert_part(emitter->ir, whole, i, operands[i])
                                                    : LLVMBuildInsertValue(emitter->builder, whole, operands[i], i, "");
        return whole;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(emitter->builder, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
                             count - 1, "");
    return count == 1 ? LLVMBuildCast(emitter->builder, opcode, operands[0], type, "")
                      : LLVMBuildBinOp(emitter->builder, opcode, operands[0], operands[1], "");
}

static struct kc_row *find_row(const struct kc_emitter *emitter, LLVMValueRef value, unsigned row) {
    struct kc_row *rows = kc_map_get(&emitter->values, value);
    return rows ? &rows[row & kc_shape_of(emitter->shapes, value).row_bits] : NULL;
}

struct kc_row kc_row_of(const struct kc_emitter *emitter, LLVMValueRef value, unsigned row) {
    const struct kc_row *found = find_row(emitter, value, row);
    return found ? *found : (struct kc_row){.base = emit_constant(emitter, value)};
}

LLVMValueRef kc_base(struct kc_emitter *emitter, LLVMValueRef value, unsigned row) {
    LLVMValueRef base = kc_row_of(emitter, value, row).base;
    return kc_shape_of(emitter->shapes, value).wide ? LLVMBuildTrunc(emitter->builder, base, emitter->ir->i32, "")
                                                    : base;
}

LLVMValueRef kc_wide_base(struct kc_emitter *emitter, LLVMValueRef value, unsigned row) {
    return LLVMBuildSExt(emitter->builder, kc_row_of(emitter, value, row).base, emitter->ir->i64, "");
}

LLVMValueRef kc_at_lane(struct kc_emitter *emitter, LLVMValueRef base, int64_t stride, LLVMValueRef lane) {
    if (!stride)
        return base;
    bool is_pointer = kc_is_pointer(LLVMTypeOf(base));
    LLVMTypeRef type = is_pointer ? emitter->ir->i64 : LLVMTypeOf(base);
    LLVMValueRef distance = LLVMBuildMul(emitter->builder, LLVMBuildIntCast2(emitter->builder, lane, type, false, ""),
                                         kc_int(type, stride), "");
    return is_pointer ? kc_offset_pointer(emitter->ir, base, distance)
                      : LLVMBuildAdd(emitter->builder, base, distance, "");
}

LLVMValueRef *kc_new_parts(const struct kc_emitter *emitter, LLVMTypeRef type) {
    return KC_NEW(emitter->ir->job, LLVMValueRef, kc_part_count(type) + 1);
}

LLVMValueRef kc_splat(const struct kc_emitter *emitter, LLVMValueRef scalar) {
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), emitter->lanes));
    LLVMValueRef first = LLVMBuildInsertElement(emitter->builder, none, scalar, kc_int(emitter->ir->i64, 0), "");
    return LLVMBuildShuffleVector(emitter->builder, first, none,
                                  LLVMConstNull(LLVMVectorType(emitter->ir->i32, emitter->lanes)), "");
}

LLVMValueRef *kc_splat_parts(const struct kc_emitter *emitter, LLVMValueRef scalar) {
    LLVMValueRef *parts = kc_new_parts(emitter, LLVMTypeOf(scalar));
    for (unsigned part = 0; part < kc_part_count(LLVMTypeOf(scalar)); part++)
        parts[part] = kc_splat(emitter, kc_extract_part(emitter->ir, scalar, part));
    return parts;
}

LLVMValueRef kc_ramp(const struct kc_emitter *emitter, LLVMTypeRef element, int64_t first, int64_t stride) {
    LLVMValueRef values[KC_MAX_LANES];
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        values[lane] = kc_int(element, (int64_t)(first + ((uint64_t)stride * lane)));
    return LLVMConstVector(values, emitter->lanes);
}

static LLVMValueRef *expand_linear(struct kc_emitter *emitter, LLVMValueRef base, int64_t stride) {
    if (!stride)
        return kc_splat_parts(emitter, base);
    LLVMTypeRef type = LLVMTypeOf(base);
    LLVMValueRef *parts = kc_new_parts(emitter, type);
    if (kc_is_pointer(type))
        parts[0] = kc_offset_pointer(emitter->ir, base, kc_ramp(emitter, emitter->ir->i64, 0, stride));
    else
        parts[0] = LLVMBuildAdd(emitter->builder, kc_splat(emitter, base), kc_ramp(emitter, type, 0, stride), "");
    return parts;
}

/* The lanes of a linear value are made where they are needed, which is often only on a path that is rarely taken. */
LLVMValueRef *kc_parts(struct kc_emitter *emitter, LLVMValueRef value, unsigned row) {
    struct kc_row *found = find_row(emitter, value, row);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
    if (found && found->parts && (!found->parts_block || found->parts_block == here))
        return found->parts;
    bool guarded = found && (found->guard || found->wrap_guard);
    LLVMValueRef *parts =
        guarded ? kc_emit_vector(emitter, value, row)
                : expand_linear(emitter, kc_base(emitter, value, row), kc_shape_of(emitter->shapes, value).stride);
    if (found) {
        found->parts = parts;
        found->parts_block = here;
    }
    return parts;
}
