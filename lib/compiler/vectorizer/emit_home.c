/* A home holds a value in all the forms of its shape: the base, the two guards, then the parts. */
#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/prepare.h"

enum { BASE_FIELD, GUARD_FIELD, WRAP_GUARD_FIELD, GUARDED_SCALAR_FIELDS };

static unsigned scalar_fields(struct kc_shape shape) {
    if (shape.kind != KC_LINEAR)
        return 0;
    return shape.guard_depth ? GUARDED_SCALAR_FIELDS : 1;
}

struct kc_home *kc_home_create(const struct kc_emitter *emitter, LLVMTypeRef type, struct kc_shape shape) {
    const struct kc_ir *ir = emitter->ir;
    unsigned scalars = scalar_fields(shape);
    unsigned count = scalars == 1 ? 1 : scalars + kc_part_count(type);
    struct kc_home *home = KC_NEW(ir->job, struct kc_home, 1);
    *home = (struct kc_home){shape, type, count, KC_NEW(ir->job, LLVMTypeRef, count),
                             KC_NEW(ir->job, LLVMValueRef, count * (shape.row_bits + 1))};
    for (unsigned field = 0; field < count; field++) {
        LLVMTypeRef part = field < scalars ? NULL : kc_part_type(type, field - scalars);
        if (part)
            home->field_types[field] =
                part == ir->i1 ? kc_held_mask_type(emitter) : LLVMVectorType(part, emitter->lanes);
        else if (field == BASE_FIELD)
            home->field_types[field] = shape.wide ? ir->i64 : type;
        else
            home->field_types[field] = ir->i1;
    }
    return home;
}

void kc_home_use_variables(const struct kc_emitter *emitter, struct kc_home *home) {
    KC_EACH_ROW (row, emitter, home->shape.row_bits)
        for (unsigned field = 0; field < home->field_count; field++)
            home->addresses[(row * home->field_count) + field] = kc_new_variable(emitter->ir, home->field_types[field]);
}

unsigned kc_home_alignment(const struct kc_emitter *emitter, LLVMTypeRef field_type) {
    return HK_MIN(LLVMABIAlignmentOfType(emitter->ir->layout, field_type), HK_CACHE_LINE);
}

static LLVMValueRef field_of(struct kc_emitter *emitter, const struct kc_home *home, LLVMValueRef value, unsigned row,
                             unsigned field) {
    unsigned scalars = scalar_fields(home->shape);
    if (field >= scalars) {
        LLVMValueRef part = kc_parts(emitter, value, row)[field - scalars];
        return LLVMTypeOf(part) == home->field_types[field] ? part : kc_hold_mask(emitter, part);
    }
    if (field == BASE_FIELD)
        return home->shape.wide ? kc_wide_base(emitter, value, row) : kc_base(emitter, value, row);
    struct kc_row forms = kc_row_of(emitter, value, row);
    LLVMValueRef guard = field == GUARD_FIELD ? forms.guard : forms.wrap_guard;
    return guard ? guard : kc_int(emitter->ir->i1, 1);
}

void kc_home_write(struct kc_emitter *emitter, const struct kc_home *home, LLVMValueRef value,
                   const struct kc_mask *mask) {
    KC_EACH_ROW (row, emitter, home->shape.row_bits) {
        LLVMValueRef lanes = mask ? kc_row_mask(emitter, mask, home->shape.row_bits, row) : NULL;
        for (unsigned field = 0; field < home->field_count; field++) {
            LLVMValueRef address = home->addresses[(row * home->field_count) + field];
            LLVMTypeRef type = home->field_types[field];
            unsigned alignment = kc_home_alignment(emitter, type);
            LLVMValueRef fresh = field_of(emitter, home, value, row, field);
            if (lanes)
                fresh = LLVMBuildSelect(emitter->builder,
                                        field < scalar_fields(home->shape) ? kc_any(emitter, lanes) : lanes, fresh,
                                        kc_load(emitter->ir, type, address, alignment), "");
            kc_mark_outside_objects(emitter->ir, kc_store(emitter->ir, fresh, address, alignment));
        }
    }
}

void kc_home_read(struct kc_emitter *emitter, const struct kc_home *home, LLVMValueRef value) {
    struct kc_row *rows = kc_define(emitter, value);
    unsigned scalars = scalar_fields(home->shape);
    KC_EACH_ROW (row, emitter, home->shape.row_bits) {
        LLVMValueRef *fields = KC_NEW(emitter->ir->job, LLVMValueRef, home->field_count + 1);
        for (unsigned field = 0; field < home->field_count; field++) {
            LLVMTypeRef type = home->field_types[field];
            fields[field] = kc_load(emitter->ir, type, home->addresses[(row * home->field_count) + field],
                                    kc_home_alignment(emitter, type));
            kc_mark_outside_objects(emitter->ir, fields[field]);
            if (field >= scalars && kc_part_type(home->type, field - scalars) == emitter->ir->i1)
                fields[field] = kc_release_mask(emitter, fields[field]);
        }
        if (scalars)
            rows[row].base = fields[BASE_FIELD];
        if (scalars == GUARDED_SCALAR_FIELDS) {
            rows[row].guard = fields[GUARD_FIELD];
            rows[row].wrap_guard = fields[WRAP_GUARD_FIELD];
        }
        if (scalars != 1)
            rows[row].parts = fields + scalars;
    }
}
