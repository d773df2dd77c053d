/* Loads and stores whose lanes differ. Lanes that are close together become whole vectors and shuffles; the others
 * become gathers, or one access for each lane. An inactive lane writes nothing but the arena, and never faults. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/pattern.h"
#include "compiler/vectorizer/prepare.h"

#include <stdlib.h>

/* Beyond these strides, most of what a whole-vector access moves is not wanted. */
enum { MAX_STRIDE_BYTES = KC_ARENA_SLACK / KC_MAX_LANES, MAX_STRIDE_PER_FIELD = 4 };

/* Each lane moves `fields` consecutive elements. */
struct access {
    struct kc_emitter *emitter;
    LLVMValueRef instr, pointer, mask;
    unsigned row;
    LLVMTypeRef type, element;
    unsigned fields, element_size, alignment;
    bool is_local;
    bool streams;         /* A store that should bypass the caches. */
    LLVMValueRef *stored; /* A vector for each field; NULL for a load. */
};

static bool has_masked_vectors(const struct access *access) {
    return kc_has_mask_registers(access->emitter) ||
           (access->element_size >= 4 && (access->emitter->ir->job->cpu_features & KC_CPU_AVX));
}

/* Quick code uses them all the same, to be short. */
static bool has_slow_vector_loads(const struct kc_ir *ir) {
    return (ir->job->cpu_features & KC_CPU_SLOW_GATHER) && (ir->variant->flags & KC_HOT);
}

static LLVMValueRef dummy_pointer(const struct access *access) {
    return LLVMBuildPointerCast(access->emitter->builder, access->emitter->queries[KC_ARENA],
                                LLVMTypeOf(access->pointer), "");
}

static LLVMValueRef offset_by(const struct access *access, LLVMValueRef pointer, int64_t elements) {
    const struct kc_ir *ir = access->emitter->ir;
    return elements ? kc_offset_pointer(ir, pointer, kc_int(ir->i64, elements * access->element_size)) : pointer;
}

static LLVMValueRef call_masked(const struct access *access, const char *name, LLVMTypeRef type, LLVMValueRef value,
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

static LLVMValueRef load_vector(const struct access *access, LLVMValueRef pointer, unsigned count, LLVMValueRef mask) {
    LLVMTypeRef type = LLVMVectorType(access->element, count);
    if (mask && !access->is_local)
        return call_masked(access, "llvm.masked.load", type, NULL, pointer, mask);
    LLVMValueRef load = kc_load(access->emitter->ir, type, pointer, access->alignment);
    LLVMSetVolatile(load, LLVMGetVolatile(access->instr));
    /* What a blend loads includes bytes beside the object. */
    if (!access->is_local || (!access->mask && !access->stored))
        kc_copy_scopes(access->emitter->ir, access->instr, load);
    return load;
}

/* That takes an aligned address, and pays only for whole cache lines. */
static void store_past_caches(const struct access *access, LLVMValueRef pointer, LLVMValueRef value) {
    const struct kc_ir *ir = access->emitter->ir;
    unsigned alignment = kc_cpu_vector_bytes(ir->job->cpu_features);
    LLVMValueRef misalignment = LLVMBuildAnd(ir->builder, LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, ""),
                                             kc_int(ir->i64, alignment - 1), "");
    struct kc_fork fork = kc_if(ir, LLVMBuildIsNull(ir->builder, misalignment, ""), false);
    LLVMMetadataRef one = LLVMValueAsMetadata(kc_int(ir->i32, 1));
    kc_set_metadata(ir, kc_store(ir, value, pointer, alignment), "nontemporal",
                    LLVMMDNodeInContext2(ir->context, &one, 1));
    kc_else(ir, &fork);
    /* Volatile, or LLVM would merge the two. */
    LLVMSetVolatile(kc_store(ir, value, pointer, access->alignment), true);
    kc_end_if(ir, &fork, NULL, NULL, 0);
    access->emitter->stats.streams++;
}

static void store_vector(const struct access *access, LLVMValueRef pointer, LLVMValueRef value, LLVMValueRef mask) {
    struct kc_emitter *emitter = access->emitter;
    if (mask && (!access->is_local || kc_has_mask_registers(emitter))) {
        call_masked(access, "llvm.masked.store", LLVMTypeOf(value), value, pointer, mask);
        return;
    }
    if (mask)
        value = LLVMBuildSelect(emitter->builder, mask, value,
                                load_vector(access, pointer, LLVMGetVectorSize(LLVMTypeOf(value)), NULL), "");
    /* Unless it is volatile, LLVM turns a blend and a store into a masked store, which takes several times as long. */
    if (access->streams) {
        store_past_caches(access, pointer, value);
        return;
    }
    LLVMValueRef store = kc_store(emitter->ir, value, pointer, access->alignment);
    LLVMSetVolatile(store, mask || LLVMGetVolatile(access->instr));
    /* A blend also rewrites what lies beside the object. */
    if (!mask)
        kc_copy_scopes(emitter->ir, access->instr, store);
}

static LLVMValueRef reversed(const struct kc_emitter *emitter, LLVMValueRef vector) {
    return kc_pick_evenly(emitter, vector, NULL, (int)emitter->lanes - 1, -1, emitter->lanes);
}

/* Lays the fields of each lane side by side, `stride` elements apart. */
static LLVMValueRef interleave(const struct access *access, const LLVMValueRef *fields, unsigned stride) {
    const struct kc_emitter *emitter = access->emitter;
    unsigned count = emitter->lanes * stride;
    int *picks = KC_NEW(emitter->ir->job, int, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = i % stride < access->fields ? (int)((i % stride * emitter->lanes) + (i / stride)) : -1;
    return kc_shuffle(emitter, kc_concatenate(emitter, fields, access->fields), NULL, picks, count);
}

/* The elements that active lanes touch; NULL if that is all of them. */
static LLVMValueRef spread_mask(const struct access *access, unsigned stride) {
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

/* Lanes that are one element apart: each field is a vector in memory. */
static LLVMValueRef *access_consecutive(const struct access *access, LLVMValueRef base, bool backward) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef mask = backward && access->mask
                            ? kc_release_mask(emitter, reversed(emitter, kc_hold_mask(emitter, access->mask)))
                            : access->mask;
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    emitter->stats.contiguous++;
    for (unsigned field = 0; field < access->fields; field++) {
        LLVMValueRef pointer = offset_by(access, base, (int64_t)field - (backward ? emitter->lanes - 1 : 0));
        if (access->stored) {
            store_vector(access, pointer, backward ? reversed(emitter, access->stored[field]) : access->stored[field],
                         mask);
            continue;
        }
        fields[field] = load_vector(access, pointer, emitter->lanes, mask);
        if (backward)
            fields[field] = reversed(emitter, fields[field]);
    }
    return fields;
}

static LLVMValueRef *access_interleaved(const struct access *access, LLVMValueRef base, unsigned stride) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    emitter->stats.interleaved++;
    if (access->stored) {
        store_vector(access, base, interleave(access, access->stored, stride), spread_mask(access, stride));
        return fields;
    }
    unsigned count = emitter->lanes * stride;
    if (access->mask || access->is_local || stride == access->fields) {
        LLVMValueRef whole = load_vector(access, base, count, access->mask ? spread_mask(access, stride) : NULL);
        for (unsigned field = 0; field < access->fields; field++)
            fields[field] = kc_pick_evenly(emitter, whole, NULL, (int)field, (int)stride, emitter->lanes);
        return fields;
    }
    /* The gaps between lanes are in the buffer, but the gap after the last may not be: the upper half ends early. */
    unsigned half = count / 2;
    unsigned early = stride - access->fields;
    LLVMValueRef low = load_vector(access, base, half, NULL);
    LLVMValueRef high = load_vector(access, offset_by(access, base, half - early), half, NULL);
    for (unsigned field = 0; field < access->fields; field++) {
        int picks[KC_MAX_LANES];
        for (unsigned lane = 0; lane < emitter->lanes; lane++)
            picks[lane] = (int)((lane * stride) + field + (lane < emitter->lanes / 2 ? 0 : early));
        fields[field] = kc_shuffle(emitter, low, high, picks, emitter->lanes);
    }
    return fields;
}

/* The elements in a block, if each lane's fields are whole blocks. */
static unsigned block_size(const struct access *access) {
    unsigned size = KC_BLOCK_BYTES / access->element_size;
    return size <= KC_MAX_BLOCK && access->fields % size == 0 && access->emitter->lanes >= size ? size : 0;
}

/* Vector j takes a block from each of the lanes j, j + size and so on, and a transposition makes fields of them. */
static LLVMValueRef *access_blocks(const struct access *access, const LLVMValueRef *pointers, unsigned size) {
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
                pieces[block] = load_vector(access, offset_by(access, pointers[(block * size) + j], first), size, NULL);
            vectors[j] = kc_concatenate(emitter, pieces, blocks);
        }
        kc_transpose_blocks(emitter, vectors, size);
    }
    for (unsigned lane = 0; access->stored && lane < emitter->lanes; lane++)
        for (unsigned first = 0; first < access->fields; first += size)
            store_vector(
                access, offset_by(access, pointers[lane], first),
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

/* One access for each lane, without branches. */
static LLVMValueRef *access_lanes(const struct access *access, LLVMValueRef *pointers) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    for (unsigned lane = 0; access->mask && lane < emitter->lanes; lane++)
        pointers[lane] = unpredictable(ir, LLVMBuildSelect(ir->builder, kc_extract_part(ir, access->mask, lane),
                                                           pointers[lane], dummy_pointer(access), ""));
    if (block_size(access))
        return access_blocks(access, pointers, block_size(access));
    bool is_scalar = access->fields == 1;
    LLVMValueRef stored = NULL;
    if (access->stored)
        stored = is_scalar ? access->stored[0] : interleave(access, access->stored, access->fields);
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

static bool has_gather_for(const struct access *access) {
    uint64_t needed = access->stored ? KC_CPU_AVX512 : KC_CPU_AVX2;
    uint64_t features = access->emitter->ir->job->cpu_features;

    return access->fields == 1 && access->element_size >= 4 && access->emitter->lanes >= 4 && (features & needed) &&
           !has_slow_vector_loads(access->emitter->ir);
}

static void count_scattered(const struct access *access) {
    ++*(access->stored ? &access->emitter->stats.scatters : &access->emitter->stats.gathers);
}

/* Inactive lanes read what an active one does. That is one blend, in place of a select for each lane. */
static void redirect_idle_lanes(struct access *load, struct kc_addresses *addresses) {
    const struct kc_emitter *emitter = load->emitter;
    const struct kc_ir *ir = emitter->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef bits = LLVMBuildBitCast(builder, load->mask, LLVMIntTypeInContext(ir->context, emitter->lanes), "");
    LLVMValueRef first = kc_call_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){bits, kc_int(ir->i1, 1)}, 2);
    LLVMValueRef any = LLVMBuildIsNotNull(builder, bits, "");
    LLVMValueRef safe = LLVMBuildSelect(builder, any, LLVMBuildExtractElement(builder, addresses->offsets, first, ""),
                                        kc_int(ir->i32, 0), "");
    addresses->base = LLVMBuildSelect(builder, any, addresses->base, dummy_pointer(load), "");
    addresses->offsets = LLVMBuildSelect(builder, load->mask, addresses->offsets, kc_splat(emitter, safe), "");
    load->mask = NULL;
}

static LLVMValueRef *access_scattered(const struct access *access) {
    struct kc_emitter *emitter = access->emitter;
    struct kc_addresses addresses = kc_addresses_of(emitter, access->pointer, access->row);
    if (has_gather_for(access)) {
        LLVMValueRef *fields = kc_new_parts(emitter, access->type);
        fields[0] =
            call_masked(access, access->stored ? "llvm.masked.scatter" : "llvm.masked.gather",
                        LLVMVectorType(access->element, emitter->lanes), access->stored ? access->stored[0] : NULL,
                        addresses.offsets ? kc_apply_offsets(emitter, &addresses, addresses.offsets) : addresses.base,
                        access->mask);
        return fields;
    }
    struct access each = *access;
    if (each.mask && !each.stored && addresses.offsets)
        redirect_idle_lanes(&each, &addresses);
    LLVMValueRef pointers[KC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        pointers[lane] = addresses.offsets ? kc_apply_offsets(emitter, &addresses,
                                                              kc_extract_part(emitter->ir, addresses.offsets, lane))
                                           : kc_extract_part(emitter->ir, addresses.base, lane);
    return access_lanes(&each, pointers);
}

static LLVMValueRef *access_strided(const struct access *access, LLVMValueRef base, int64_t stride) {
    if (block_size(access))
        access->emitter->stats.interleaved++;
    else
        count_scattered(access);
    if (access->mask && has_gather_for(access))
        return access_scattered(access);
    LLVMValueRef pointers[KC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < access->emitter->lanes; lane++)
        pointers[lane] = kc_at_lane(access->emitter, base, stride, kc_int(access->emitter->ir->i32, lane));
    return access_lanes(access, pointers);
}

static LLVMValueRef *access_in_loop(const struct access *access) {
    LLVMValueRef *parts = kc_emit_each_lane(access->emitter, access->instr, access->row);
    return access->stored ? parts
                          : kc_bitcast_parts(access->emitter, parts, kc_access_type(access->instr), access->type);
}

static LLVMValueRef *merge_results(const struct access *access, struct kc_fork *fork, LLVMValueRef *then_fields,
                                   const LLVMValueRef *else_fields) {
    kc_end_if(access->emitter->ir, fork, then_fields, else_fields, access->stored ? 0 : access->fields);
    return then_fields;
}

/* Reading a little beside an active lane cannot fault if it stays within that lane's page. */
static LLVMValueRef may_ignore_mask(const struct access *access, LLVMValueRef base, int64_t step) {
    enum { PAGE_BYTES = 4096 };
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    if (access->stored)
        return kc_all(emitter, access->mask);
    int64_t last = step * (emitter->lanes - 1);
    LLVMValueRef low = LLVMBuildPtrToInt(ir->builder, offset_by(access, base, HK_MIN(last, 0)), ir->i64, "");
    LLVMValueRef place =
        LLVMBuildAnd(ir->builder, LLVMBuildFreeze(ir->builder, low, ""), kc_int(ir->i64, PAGE_BYTES - 1), "");
    int64_t bytes = (llabs(last) + access->fields) * access->element_size;
    LLVMValueRef fits = LLVMBuildICmp(ir->builder, LLVMIntSLE, place, kc_int(ir->i64, PAGE_BYTES - bytes), "");
    return LLVMBuildAnd(ir->builder, fits, kc_any(emitter, access->mask), "");
}

static LLVMValueRef *access_in_vectors(const struct access *access, LLVMValueRef base, int64_t step) {
    if (step > 1 && !access->mask && block_size(access) && !kc_has_mask_registers(access->emitter) && !access->streams)
        return access_strided(access, base, step * access->element_size);
    return step == 1 || step == -1 ? access_consecutive(access, base, step < 0)
                                   : access_interleaved(access, base, (unsigned)step);
}

static LLVMValueRef *access_close(const struct access *access, LLVMValueRef base, int64_t step) {
    struct kc_emitter *emitter = access->emitter;
    bool can_mask = has_masked_vectors(access);
    bool is_slow = !access->stored && has_slow_vector_loads(emitter->ir);
    if (!access->mask || access->is_local || (can_mask && !is_slow))
        return access_in_vectors(access, base, step);
    struct access unmasked = *access;
    unmasked.mask = NULL;
    struct kc_fork fork = kc_if(emitter->ir, may_ignore_mask(access, base, step), can_mask);
    LLVMValueRef *fields = access_in_vectors(&unmasked, base, step);
    kc_else(emitter->ir, &fork);
    return merge_results(access, &fork, fields,
                         can_mask ? access_in_vectors(access, base, step) : access_in_loop(access));
}

static bool is_close(const struct access *access, int64_t stride) {
    int64_t step = stride / access->element_size;
    if (stride % access->element_size)
        return false;
    if (step == 1 || step == -1)
        return !access->stored || access->fields == 1;
    if (step < access->fields || step > MAX_STRIDE_PER_FIELD * access->fields || stride > MAX_STRIDE_BYTES)
        return false;
    return !access->stored || step == access->fields || kc_has_mask_registers(access->emitter) ||
           (access->is_local && step <= 2 * access->fields);
}

static LLVMValueRef *access_linear(const struct access *access, int64_t stride) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef base = kc_base(emitter, access->pointer, access->row);
    bool broadcasts = !stride && !access->stored;
    /* Usually under a test that picks one lane. */
    if (!stride && access->stored && access->mask)
        return access_in_loop(access);
    if (!broadcasts && !is_close(access, stride))
        return access_strided(access, base, stride);
    /* These ignore the mask, and a row without lanes may hold any address. */
    LLVMValueRef live = broadcasts || access->is_local
                            ? kc_row_is_live(emitter, kc_shape_of(emitter->shapes, access->instr).row_bits, access->row)
                            : NULL;
    if (live)
        base = LLVMBuildSelect(emitter->builder, live, base, dummy_pointer(access), "");
    if (broadcasts)
        return kc_splat_parts(emitter, kc_load(emitter->ir, access->type, base, access->alignment));
    return access_close(access, base, stride / access->element_size);
}

/* Lanes at `index ^ uniform` are an aligned vector in another order, and the same permutation undoes it. */
static LLVMValueRef *access_exchanged(const struct access *access, struct kc_exchange exchange) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef index = kc_base(emitter, exchange.index, access->row);
    LLVMValueRef flips = kc_base(emitter, exchange.flips, access->row);
    LLVMValueRef low_bits = kc_int(LLVMTypeOf(index), emitter->lanes - 1);
    LLVMValueRef aligned = LLVMBuildIsNull(builder, LLVMBuildAnd(builder, index, low_bits, ""), "");
    LLVMValueRef live = kc_row_is_live(emitter, kc_shape_of(emitter->shapes, access->instr).row_bits, access->row);
    struct kc_fork fork = kc_if(ir, LLVMBuildFreeze(builder, kc_both(emitter, aligned, live), ""), true);

    LLVMValueRef first =
        LLVMBuildAnd(builder, LLVMBuildXor(builder, index, flips, ""), LLVMBuildNot(builder, low_bits, ""), "");
    first = LLVMBuildIntCast2(builder, first, ir->i64, exchange.is_signed, "");
    LLVMValueRef base = kc_at_lane(emitter, kc_base(emitter, LLVMGetOperand(access->pointer, 0), access->row),
                                   access->element_size, first);
    LLVMValueRef order = LLVMBuildXor(builder, kc_ramp(emitter, ir->i32, 0, 1),
                                      kc_splat(emitter, LLVMBuildTrunc(builder, flips, ir->i32, "")), "");
    struct access whole = *access;
    if (access->mask)
        whole.mask = kc_release_mask(emitter, kc_permute(emitter, kc_hold_mask(emitter, access->mask), order));
    LLVMValueRef stored = access->stored ? kc_permute(emitter, access->stored[0], order) : NULL;
    whole.stored = stored ? &stored : NULL;
    LLVMValueRef *fields = access_consecutive(&whole, base, false);
    if (!stored)
        fields[0] = kc_permute(emitter, fields[0], order);
    kc_else(ir, &fork);
    return merge_results(access, &fork, fields, access_in_loop(access));
}

/* The lanes of a load that lie close together come from whole vectors. */
static LLVMValueRef *access_at_offsets(const struct access *access, const struct kc_pattern *pattern) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    struct kc_addresses addresses = kc_addresses_of(emitter, access->pointer, access->row);
    LLVMValueRef first = addresses.offsets
                             ? kc_apply_offsets(emitter, &addresses, kc_extract_part(ir, addresses.offsets, 0))
                             : kc_extract_part(ir, addresses.base, 0);
    emitter->stats.interleaved++;
    if (access->stored || !kc_pattern_is_dense(pattern, emitter->lanes, access->element_size)) {
        LLVMValueRef pointers[KC_MAX_LANES] = {};
        for (unsigned lane = 0; lane < emitter->lanes; lane++)
            pointers[lane] = kc_offset_pointer(ir, first, kc_int(ir->i64, pattern->offsets[lane]));
        return access_lanes(access, pointers);
    }
    LLVMValueRef window = load_vector(access, kc_offset_pointer(ir, first, kc_int(ir->i64, pattern->least)),
                                      ((pattern->most - pattern->least) / access->element_size) + access->fields, NULL);
    LLVMValueRef *fields = kc_new_parts(emitter, access->type);
    for (unsigned field = 0; field < access->fields; field++) {
        int picks[KC_MAX_LANES];
        for (unsigned lane = 0; lane < emitter->lanes; lane++)
            picks[lane] = (int)(((pattern->offsets[lane] - pattern->least) / access->element_size) + field);
        fields[field] = kc_shuffle(emitter, window, NULL, picks, emitter->lanes);
    }
    return fields;
}

static LLVMValueRef *access_patterned(const struct access *access, const struct kc_pattern *pattern) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    if (!pattern->needs_aligned_group)
        return access_at_offsets(access, pattern);
    LLVMValueRef origin = emitter->queries[KC_GROUP_ORIGIN + emitter->plan->lane_dim];
    LLVMValueRef low_bits = LLVMBuildAnd(ir->builder, origin, kc_int(ir->i64, emitter->lanes - 1), "");
    struct kc_fork fork = kc_if(ir, LLVMBuildIsNull(ir->builder, low_bits, ""), true);
    LLVMValueRef *fields = access_at_offsets(access, pattern);
    kc_else(ir, &fork);
    return merge_results(access, &fork, fields, access_scattered(access));
}

static LLVMValueRef *access_any(const struct access *access) {
    struct kc_emitter *emitter = access->emitter;
    struct kc_exchange exchange = kc_exchange_of(emitter->shapes, access->instr);
    if (exchange.index)
        return access_exchanged(access, exchange);
    struct kc_shape shape = kc_shape_of(emitter->shapes, access->pointer);
    const struct kc_pattern *pattern =
        shape.kind == KC_VARYING && !access->mask ? kc_pattern_of(emitter->shapes, access->pointer) : NULL;
    if (pattern)
        return access_patterned(access, pattern);
    struct kc_row forms = kc_row_of(emitter, access->pointer, access->row);
    /* If an index wrapped between two active lanes, they would be 4 GiB apart and not both in the buffer. */
    bool cannot_wrap = !access->mask && (emitter->ir->variant->flags & KC_SMALL_BUFFERS);
    LLVMValueRef guard = kc_both(emitter, forms.guard, cannot_wrap ? NULL : forms.wrap_guard);
    bool pays = shape.stride ? is_close(access, shape.stride) : !access->stored;
    /* A guess is worth its second path only in code that runs often, or where every access has one for its check. */
    bool guesses = !forms.guard || (emitter->ir->variant->flags & (KC_HOT | KC_CHECKED));
    if (shape.kind != KC_LINEAR || (guard && (!pays || !guesses))) {
        count_scattered(access);
        return access_scattered(access);
    }
    if (!guard || kc_insist_on(emitter, guard))
        return access_linear(access, shape.stride);
    struct kc_fork fork = kc_if(emitter->ir, LLVMBuildFreeze(emitter->builder, guard, ""), true);
    LLVMValueRef *fields = access_linear(access, shape.stride);
    kc_else(emitter->ir, &fork);
    bool is_rare = (!forms.guard && !has_gather_for(access)) || (emitter->ir->variant->flags & KC_CHECKED);
    return merge_results(access, &fork, fields, is_rare ? access_in_loop(access) : access_scattered(access));
}

/* Small elements travel packed in words, which shifts take apart more cheaply than shuffles. NULL: no vector form. */
static LLVMTypeRef memory_type(const struct kc_ir *ir, LLVMTypeRef type, int64_t stride) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return NULL;
    uint64_t element_bits = LLVMSizeOfTypeInBits(ir->layout, kc_part_type(type, 0));
    uint64_t bits = LLVMSizeOfTypeInBits(ir->layout, type);
    if (element_bits < 8 || element_bits > 64 || (element_bits & (element_bits - 1)) || bits > KC_DUMMY_BYTES * 8)
        return NULL;
    if (kind != LLVMVectorTypeKind)
        return type;
    if (bits == element_bits)
        return LLVMGetElementType(type);
    if (stride % (int64_t)HK_MIN(bits / 8, 4) && llabs(stride) <= MAX_STRIDE_PER_FIELD * (int64_t)bits / 8)
        return type;
    if (element_bits < 32 && bits <= 32 && bits != 24)
        return LLVMIntTypeInContext(ir->context, bits);
    return element_bits < 32 && bits % 32 == 0 ? LLVMVectorType(ir->i32, bits / 32) : type;
}

/* Each lane's layers lie side by side, as the fields of a vector type would. `parts` has a vector for each row. */
static void access_across_layers(struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *parts) {
    const struct kc_plan *plan = emitter->plan;
    const struct kc_ir *ir = emitter->ir;
    LLVMTypeRef type = kc_access_type(instr);
    struct access access = {emitter, instr, kc_access_pointer(instr), .fields = plan->layers};
    access.element_size = kc_size_of(ir, type);
    access.element = LLVMIntTypeInContext(ir->context, 8 * access.element_size);
    access.type = LLVMVectorType(access.element, access.fields);
    access.alignment = LLVMGetAlignment(instr) < access.element_size ? 1 : access.element_size;
    access.stored = kc_opcode(instr) == LLVMStore ? kc_new_parts(emitter, access.type) : NULL;
    for (unsigned repeat = 0; repeat < plan->repeats; repeat++) {
        for (unsigned layer = 0; access.stored && layer < plan->layers; layer++)
            access.stored[layer] =
                kc_bitcast_parts(emitter, kc_parts(emitter, LLVMGetOperand(instr, 0), (layer * plan->repeats) + repeat),
                                 type, access.element)[0];
        LLVMValueRef *fields = access_strided(&access, kc_base(emitter, access.pointer, repeat),
                                              kc_shape_of(emitter->shapes, access.pointer).stride);
        for (unsigned layer = 0; !access.stored && layer < plan->layers; layer++)
            parts[(layer * plan->repeats) + repeat] =
                LLVMBuildBitCast(ir->builder, fields[layer], LLVMVectorType(type, emitter->lanes), "");
    }
}

static LLVMValueRef layers_are_adjacent(struct kc_emitter *emitter, LLVMValueRef instr) {
    const struct kc_ir *ir = emitter->ir;
    LLVMValueRef pointer = kc_access_pointer(instr);
    LLVMValueRef all = kc_int(ir->i1, 1);
    for (unsigned row = 0; row < emitter->rows; row++) {
        int64_t distance = (int64_t)(row / emitter->plan->repeats * kc_size_of(ir, kc_access_type(instr)));
        LLVMValueRef wanted =
            kc_offset_pointer(ir, kc_base(emitter, pointer, row % emitter->plan->repeats), kc_int(ir->i64, distance));
        all = kc_both(emitter, all, LLVMBuildICmp(ir->builder, LLVMIntEQ, kc_base(emitter, pointer, row), wanted, ""));
        all = kc_both(emitter, all, kc_row_of(emitter, pointer, row).guard);
    }
    return LLVMBuildFreeze(ir->builder, all, "");
}

bool kc_emit_transposing_access(struct kc_emitter *emitter, LLVMValueRef instr) {
    if (emitter->mask.rows[0] || !kc_transposes(emitter->shapes, instr))
        return false;
    unsigned results = kc_opcode(instr) == LLVMLoad ? emitter->rows : 0;
    LLVMValueRef parts[2][KC_MAX_ROWS] = {};
    struct kc_fork fork = kc_if(emitter->ir, layers_are_adjacent(emitter, instr), true);
    access_across_layers(emitter, instr, parts[0]);
    kc_else(emitter->ir, &fork);
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef *loaded = kc_emit_each_lane(emitter, instr, row);
        parts[1][row] = results ? loaded[0] : NULL;
    }
    kc_end_if(emitter->ir, &fork, parts[0], parts[1], results);
    struct kc_row *rows = kc_define(emitter, instr);
    for (unsigned row = 0; row < results; row++) {
        rows[row].parts = kc_new_parts(emitter, LLVMTypeOf(instr));
        rows[row].parts[0] = parts[0][row];
    }
    emitter->stats.transposing++;
    return true;
}

LLVMValueRef *kc_emit_access(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMTypeRef type = kc_access_type(instr);
    struct access access = {emitter, instr, kc_access_pointer(instr), .row = row};
    int64_t stride = kc_shape_of(emitter->shapes, access.pointer).stride;
    access.type = memory_type(emitter->ir, type, stride);
    access.is_local = kc_spir_space_of(access.pointer) == KC_SPIR_LOCAL;
    if (!access.type || LLVMIsAtomic(instr) || (LLVMGetVolatile(instr) && !access.is_local))
        return kc_emit_each_lane(emitter, instr, row);
    access.mask = kc_row_mask(emitter, &emitter->mask, kc_shape_of(emitter->shapes, instr).row_bits, row);
    access.element = kc_part_type(access.type, 0);
    access.fields = kc_part_count(access.type);
    access.element_size = kc_size_of(emitter->ir, access.element);
    access.alignment = HK_MIN(LLVMGetAlignment(instr), access.element_size);
    if (kc_opcode(instr) == LLVMLoad)
        return kc_bitcast_parts(emitter, access_any(&access), access.type, type);
    access.streams = !access.mask && stride == (int64_t)access.fields * access.element_size && !emitter->is_narrow &&
                     stride * emitter->lanes % HK_CACHE_LINE == 0 &&
                     kc_map_get(&emitter->streamed, kc_spir_base_of(access.pointer));
    access.stored = kc_bitcast_parts(emitter, kc_parts(emitter, LLVMGetOperand(instr, 0), row), type, access.type);
    return access_any(&access);
}
