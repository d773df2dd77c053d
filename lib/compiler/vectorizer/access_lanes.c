/* Lanes that are far apart become a gather, or one access for each lane. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/access.h"

bool kc_has_slow_vector_loads(const struct kc_ir *ir) {
    return (ir->job->cpu_features & KC_CPU_SLOW_GATHER) && (ir->variant->flags & KC_HOT);
}

unsigned kc_block_size(const struct kc_access *access) {
    unsigned size = KC_BLOCK_BYTES / access->element_size;
    return size <= KC_MAX_BLOCK && access->fields % size == 0 && access->emitter->lanes >= size ? size : 0;
}

/* Vector j takes a block from each of the lanes j, j + size and so on, and a transposition makes fields of them. */
static LLVMValueRef *access_blocks(const struct kc_access *access, const LLVMValueRef *pointers, unsigned size) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    unsigned blocks = emitter->lanes / size;
    for (unsigned first = 0; first < access->fields; first += size) {
        LLVMValueRef *vectors = &fields[first];
        if (access->stored) {
            memcpy(vectors, &access->stored[first], size * sizeof *vectors);
            kc_transpose_blocks(emitter, vectors, size);
            continue;
        }
        for (unsigned j = 0; j < size; j++) {
            LLVMValueRef pieces[KC_MAX_LANES];
            for (unsigned block = 0; block < blocks; block++)
                pieces[block] =
                    kc_load_vector(access, kc_offset_by(access, pointers[(block * size) + j], first), size, NULL);
            vectors[j] = kc_concatenate(emitter, pieces, blocks);
        }
        kc_transpose_blocks(emitter, vectors, size);
    }
    for (unsigned lane = 0; access->stored && lane < emitter->lanes; lane++)
        for (unsigned first = 0; first < access->fields; first += size)
            kc_store_vector(
                access, kc_offset_by(access, pointers[lane], first),
                kc_pick_evenly(emitter, fields[first + (lane % size)], NULL, (int)(lane - (lane % size)), 1, size),
                NULL);
    return fields;
}

/* Keeps LLVM from making a branch of a select. */
static LLVMValueRef unpredictable(const struct kc_ir *ir, LLVMValueRef select) {
    if (kc_opcode(select) == LLVMSelect)
        kc_set_metadata(ir, select, "unpredictable", LLVMMDNodeInContext2(ir->context, NULL, 0));
    return select;
}

LLVMValueRef *kc_access_lanes(const struct kc_access *access, LLVMValueRef *pointers) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    for (unsigned lane = 0; access->mask && lane < emitter->lanes; lane++)
        pointers[lane] = unpredictable(ir, LLVMBuildSelect(ir->builder, kc_extract_part(ir, access->mask, lane),
                                                           pointers[lane], kc_dummy_pointer(access), ""));
    if (kc_block_size(access))
        return access_blocks(access, pointers, kc_block_size(access));
    bool is_scalar = access->fields == 1;
    LLVMValueRef stored = NULL;
    if (access->stored)
        stored = is_scalar ? access->stored[0] : kc_interleave(access, access->stored, access->fields);
    LLVMValueRef loaded[KC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < emitter->lanes; lane++) {
        LLVMValueRef pointer = pointers[lane];
        if (!stored)
            loaded[lane] = kc_load(ir, is_scalar ? access->element : access->type, pointer, access->alignment);
        else if (is_scalar)
            kc_store(ir, kc_extract_part(ir, stored, lane), pointer, access->alignment);
        else
            kc_store(ir, kc_pick_evenly(emitter, stored, NULL, (int)(lane * access->fields), 1, access->fields),
                     pointer, access->alignment);
    }
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    if (stored)
        return fields;
    LLVMValueRef whole = is_scalar ? LLVMGetPoison(LLVMVectorType(access->element, emitter->lanes))
                                   : kc_concatenate(emitter, loaded, emitter->lanes);
    for (unsigned lane = 0; is_scalar && lane < emitter->lanes; lane++)
        whole = kc_insert_part(ir, whole, lane, loaded[lane]);
    for (unsigned field = 0; field < access->fields; field++)
        fields[field] =
            is_scalar ? whole : kc_pick_evenly(emitter, whole, NULL, (int)field, (int)access->fields, emitter->lanes);
    return fields;
}

bool kc_has_gather_for(const struct kc_access *access) {
    uint64_t needed = access->stored ? KC_CPU_AVX512 : KC_CPU_AVX2;
    uint64_t features = access->emitter->ir->job->cpu_features;
    return access->fields == 1 && access->element_size >= 4 && access->emitter->lanes >= 4 && (features & needed) &&
           !kc_has_slow_vector_loads(access->emitter->ir);
}

void kc_count_scattered(const struct kc_access *access) {
    ++*(access->stored ? &access->emitter->stats.scatters : &access->emitter->stats.gathers);
}

/* Inactive lanes read what an active one does. That is one blend, in place of a select for each lane. */
static void redirect_idle_lanes(struct kc_access *load, struct kc_addresses *addresses) {
    const struct kc_emitter *emitter = load->emitter;
    const struct kc_ir *ir = emitter->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef bits = LLVMBuildBitCast(builder, load->mask, LLVMIntTypeInContext(ir->context, emitter->lanes), "");
    LLVMValueRef first = kc_call_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){bits, kc_int(ir->i1, 1)}, 2);
    LLVMValueRef any = LLVMBuildIsNotNull(builder, bits, "");
    LLVMValueRef safe = LLVMBuildSelect(builder, any, LLVMBuildExtractElement(builder, addresses->offsets, first, ""),
                                        kc_int(ir->i32, 0), "");
    addresses->base = LLVMBuildSelect(builder, any, addresses->base, kc_dummy_pointer(load), "");
    addresses->offsets = LLVMBuildSelect(builder, load->mask, addresses->offsets, kc_splat(emitter, safe), "");
    load->mask = NULL;
}

LLVMValueRef *kc_access_scattered(const struct kc_access *access) {
    struct kc_emitter *emitter = access->emitter;
    struct kc_addresses addresses = kc_addresses_of(emitter, access->pointer, access->row);
    if (kc_has_gather_for(access)) {
        LLVMValueRef *fields = kc_new_parts(emitter, access->type);
        fields[0] = kc_call_masked(
            access, access->stored ? "llvm.masked.scatter" : "llvm.masked.gather",
            LLVMVectorType(access->element, emitter->lanes), access->stored ? access->stored[0] : NULL,
            addresses.offsets ? kc_apply_offsets(emitter, &addresses, addresses.offsets) : addresses.base,
            access->mask);
        return fields;
    }
    struct kc_access each = *access;
    if (each.mask && !each.stored && addresses.offsets)
        redirect_idle_lanes(&each, &addresses);
    LLVMValueRef pointers[KC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        pointers[lane] = addresses.offsets ? kc_apply_offsets(emitter, &addresses,
                                                              kc_extract_part(emitter->ir, addresses.offsets, lane))
                                           : kc_extract_part(emitter->ir, addresses.base, lane);
    return kc_access_lanes(&each, pointers);
}

LLVMValueRef *kc_access_strided(const struct kc_access *access, LLVMValueRef base, int64_t stride) {
    if (kc_block_size(access))
        access->emitter->stats.interleaved++;
    else
        kc_count_scattered(access);
    if (access->mask && kc_has_gather_for(access))
        return kc_access_scattered(access);
    LLVMValueRef pointers[KC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < access->emitter->lanes; lane++)
        pointers[lane] = kc_at_lane(access->emitter, base, stride, kc_int(access->emitter->ir->i32, lane));
    return kc_access_lanes(access, pointers);
}

LLVMValueRef *kc_access_in_loop(const struct kc_access *access) {
    LLVMValueRef *parts = kc_emit_each_lane(access->emitter, access->instr, access->row);
    return access->stored ? parts
                          : kc_bitcast_parts(access->emitter, parts, kc_access_type(access->instr), access->type);
}
