/* Lanes that are close together become whole vectors and shuffles. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/access.h"
#include "compiler/vectorizer/prepare.h"

LLVMValueRef kc_dummy_pointer(const struct kc_access *access) {
    return LLVMBuildPointerCast(access->emitter->builder, access->emitter->queries[KC_ARENA],
                                LLVMTypeOf(access->pointer), "");
}

LLVMValueRef kc_offset_by(const struct kc_access *access, LLVMValueRef pointer, int64_t elements) {
    const struct kc_ir *ir = access->emitter->ir;
    return elements ? kc_offset_pointer(ir, pointer, kc_int(ir->i64, elements * access->element_size)) : pointer;
}

LLVMValueRef kc_call_masked(const struct kc_access *access, const char *name, LLVMTypeRef type, LLVMValueRef value,
                            LLVMValueRef pointer, LLVMValueRef mask) {
    const struct kc_ir *ir = access->emitter->ir;
    LLVMValueRef callee = kc_intrinsic(ir, name, (LLVMTypeRef[]){type, LLVMTypeOf(pointer)}, 2);
    if (!mask)
        mask = LLVMConstAllOnes(kc_type_like(type, ir->i1));
    LLVMValueRef call = value ? kc_call(ir, callee, (LLVMValueRef[]){value, pointer, mask}, 3)
                              : kc_call(ir, callee, (LLVMValueRef[]){pointer, mask, LLVMConstNull(type)}, 3);
    kc_add_attribute(call, value ? 2 : 1, "align", access->alignment);
    return call;
}

LLVMValueRef kc_load_vector(const struct kc_access *access, LLVMValueRef pointer, unsigned count, LLVMValueRef mask) {
    LLVMTypeRef type = LLVMVectorType(access->element, count);
    if (mask && !access->is_local)
        return kc_call_masked(access, "llvm.masked.load", type, NULL, pointer, mask);
    LLVMValueRef load = kc_load(access->emitter->ir, type, pointer, access->alignment);
    LLVMSetVolatile(load, LLVMGetVolatile(access->instr));
    /* What a blend loads includes bytes beside the object. */
    if (!access->is_local || (!access->mask && !access->stored))
        kc_copy_scopes(access->emitter->ir, access->instr, load);
    return load;
}

/* That takes an aligned address, and pays only for whole cache lines. */
static void store_past_caches(const struct kc_access *access, LLVMValueRef pointer, LLVMValueRef value) {
    const struct kc_ir *ir = access->emitter->ir;
    unsigned alignment = kc_cpu_vector_bytes(ir->job->cpu_features);
    LLVMValueRef misalignment = LLVMBuildAnd(ir->builder, LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, ""),
                                             kc_int(ir->i64, alignment - 1), "");
    struct kc_fork fork = kc_if(ir, LLVMBuildIsNull(ir->builder, misalignment, ""), false);
    LLVMMetadataRef one = LLVMValueAsMetadata(kc_int(ir->i32, 1));
    kc_set_metadata(ir, kc_store(ir, value, pointer, alignment), "nontemporal",
                    LLVMMDNodeInContext2(ir->context, &one, 1));
    kc_else(ir, &fork);
    kc_prefetch_after(ir, pointer, (int64_t)kc_size_of(ir, LLVMTypeOf(value)));
    /* Volatile, or LLVM would merge the two. */
    LLVMSetVolatile(kc_store(ir, value, pointer, access->alignment), true);
    kc_end_if(ir, &fork, NULL, NULL, 0);
    access->emitter->stats.streams++;
}

void kc_store_vector(const struct kc_access *access, LLVMValueRef pointer, LLVMValueRef value, LLVMValueRef mask) {
    struct kc_emitter *emitter = access->emitter;
    if (mask && (!access->is_local || kc_has_mask_registers(emitter))) {
        kc_call_masked(access, "llvm.masked.store", LLVMTypeOf(value), value, pointer, mask);
        return;
    }
    if (mask)
        value = LLVMBuildSelect(emitter->builder, mask, value,
                                kc_load_vector(access, pointer, LLVMGetVectorSize(LLVMTypeOf(value)), NULL), "");
    if (access->streams) {
        store_past_caches(access, pointer, value);
        return;
    }
    LLVMValueRef store = kc_store(emitter->ir, value, pointer, access->alignment);
    /* Unless it is volatile, LLVM turns a blend and a store into a masked store, which takes several times as long. */
    LLVMSetVolatile(store, mask || LLVMGetVolatile(access->instr));
    /* A blend also rewrites what lies beside the object. */
    if (!mask)
        kc_copy_scopes(emitter->ir, access->instr, store);
}

static LLVMValueRef reversed(const struct kc_emitter *emitter, LLVMValueRef vector) {
    return kc_pick_evenly(emitter, vector, NULL, (int)emitter->lanes - 1, -1, emitter->lanes);
}

LLVMValueRef kc_interleave(const struct kc_access *access, const LLVMValueRef *fields, unsigned stride) {
    const struct kc_emitter *emitter = access->emitter;
    unsigned count = emitter->lanes * stride;
    int *picks = KC_NEW(emitter->ir->job, int, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = i % stride < access->fields ? (int)((i % stride * emitter->lanes) + (i / stride)) : -1;
    return kc_shuffle(emitter, kc_concatenate(emitter, fields, access->fields), NULL, picks, count);
}

/* The elements that active lanes touch; NULL if that is all of them. */
static LLVMValueRef spread_mask(const struct kc_access *access, unsigned stride) {
    const struct kc_emitter *emitter = access->emitter;
    if (!access->mask && stride == access->fields)
        return NULL;
    unsigned count = emitter->lanes * stride;
    int *picks = KC_NEW(emitter->ir->job, int, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = (int)(i % stride < access->fields ? i / stride : emitter->lanes);
    LLVMValueRef held = kc_hold_mask(emitter, access->mask);
    return kc_release_mask(emitter, kc_shuffle(emitter, held, LLVMConstNull(LLVMTypeOf(held)), picks, count));
}

LLVMValueRef *kc_access_consecutive(const struct kc_access *access, LLVMValueRef base, bool backward) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef mask = backward && access->mask
                            ? kc_release_mask(emitter, reversed(emitter, kc_hold_mask(emitter, access->mask)))
                            : access->mask;
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    emitter->stats.contiguous++;
    for (unsigned field = 0; field < access->fields; field++) {
        LLVMValueRef pointer = kc_offset_by(access, base, (int64_t)field - (backward ? emitter->lanes - 1 : 0));
        if (access->stored) {
            kc_store_vector(access, pointer,
                            backward ? reversed(emitter, access->stored[field]) : access->stored[field], mask);
            continue;
        }
        fields[field] = kc_load_vector(access, pointer, emitter->lanes, mask);
        if (backward)
            fields[field] = reversed(emitter, fields[field]);
    }
    return fields;
}

LLVMValueRef *kc_access_interleaved(const struct kc_access *access, LLVMValueRef base, unsigned stride) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    emitter->stats.interleaved++;
    if (access->stored) {
        kc_store_vector(access, base, kc_interleave(access, access->stored, stride), spread_mask(access, stride));
        return fields;
    }
    unsigned count = emitter->lanes * stride;
    if (access->mask || access->is_local || stride == access->fields) {
        LLVMValueRef whole = kc_load_vector(access, base, count, access->mask ? spread_mask(access, stride) : NULL);
        for (unsigned field = 0; field < access->fields; field++)
            fields[field] = kc_pick_evenly(emitter, whole, NULL, (int)field, (int)stride, emitter->lanes);
        return fields;
    }
    /* The gaps between lanes are in the buffer, but the gap after the last may not be: the upper half ends early. */
    unsigned half = count / 2;
    unsigned early = stride - access->fields;
    LLVMValueRef low = kc_load_vector(access, base, half, NULL);
    LLVMValueRef high = kc_load_vector(access, kc_offset_by(access, base, half - early), half, NULL);
    for (unsigned field = 0; field < access->fields; field++) {
        int picks[KC_MAX_LANES];
        for (unsigned lane = 0; lane < emitter->lanes; lane++)
            picks[lane] = (int)((lane * stride) + field + (lane < emitter->lanes / 2 ? 0 : early));
        fields[field] = kc_shuffle(emitter, low, high, picks, emitter->lanes);
    }
    return fields;
}
