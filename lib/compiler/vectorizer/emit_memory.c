/* Chooses how to emit a load or store whose lanes differ, from the shape of its address. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/access.h"
#include "compiler/vectorizer/pattern.h"

#include <stdlib.h>

/* Beyond these strides, most of what a whole-vector access moves is not wanted. */
enum { MAX_STRIDE_BYTES = KC_ARENA_SLACK / KC_MAX_LANES, MAX_STRIDE_PER_FIELD = 4 };

/* Each takes three more blocks, and LLVM's back end takes quadratic time over thousands. */
enum { MAX_UNMASKED = 96 };

static bool has_masked_vectors(const struct kc_access *access) {
    return kc_has_mask_registers(access->emitter) ||
           (access->element_size >= 4 && (access->emitter->ir->job->cpu_features & KC_CPU_AVX));
}

static LLVMValueRef *merge_results(const struct kc_access *access, struct kc_fork *fork, LLVMValueRef *then_fields,
                                   const LLVMValueRef *else_fields) {
    kc_end_if(access->emitter->ir, fork, then_fields, else_fields, access->stored ? 0 : access->fields);
    return then_fields;
}

/* Reading a little beside an active lane cannot fault if it stays within that lane's page. */
static LLVMValueRef may_ignore_mask(const struct kc_access *access, LLVMValueRef base, int64_t step) {
    enum { PAGE_BYTES = 4096 };
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    if (access->stored)
        return kc_all(emitter, access->mask);
    int64_t last = step * (emitter->lanes - 1);
    LLVMValueRef low = LLVMBuildPtrToInt(ir->builder, kc_offset_by(access, base, HK_MIN(last, 0)), ir->i64, "");
    LLVMValueRef place =
        LLVMBuildAnd(ir->builder, LLVMBuildFreeze(ir->builder, low, ""), kc_int(ir->i64, PAGE_BYTES - 1), "");
    int64_t bytes = (llabs(last) + access->fields) * access->element_size;
    LLVMValueRef fits = LLVMBuildICmp(ir->builder, LLVMIntSLE, place, kc_int(ir->i64, PAGE_BYTES - bytes), "");
    return LLVMBuildAnd(ir->builder, fits, kc_any(emitter, access->mask), "");
}

static LLVMValueRef *access_in_vectors(const struct kc_access *access, LLVMValueRef base, int64_t step) {
    if (step > 1 && !access->mask && kc_block_size(access) && !kc_has_mask_registers(access->emitter) &&
        !access->streams)
        return kc_access_strided(access, base, step * access->element_size);
    return step == 1 || step == -1 ? kc_access_consecutive(access, base, step < 0)
                                   : kc_access_interleaved(access, base, (unsigned)step);
}

static LLVMValueRef *access_close(const struct kc_access *access, LLVMValueRef base, int64_t step) {
    struct kc_emitter *emitter = access->emitter;
    bool can_mask = has_masked_vectors(access);
    bool is_slow = !access->stored && kc_has_slow_vector_loads(emitter->ir) && emitter->stats.unmasked < MAX_UNMASKED;
    if (!access->mask || access->is_local || (can_mask && !is_slow))
        return access_in_vectors(access, base, step);
    struct kc_access unmasked = *access;
    unmasked.mask = NULL;
    emitter->stats.unmasked++;
    struct kc_fork fork = kc_if(emitter->ir, may_ignore_mask(access, base, step), can_mask);
    LLVMValueRef *fields = access_in_vectors(&unmasked, base, step);
    kc_else(emitter->ir, &fork);
    return merge_results(access, &fork, fields,
                         can_mask ? access_in_vectors(access, base, step) : kc_access_in_loop(access));
}

static bool is_close(const struct kc_access *access, int64_t stride) {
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

static LLVMValueRef *access_linear(const struct kc_access *access, int64_t stride) {
    struct kc_emitter *emitter = access->emitter;
    LLVMValueRef base = kc_base(emitter, access->pointer, access->row);
    bool broadcasts = !stride && !access->stored;
    /* Usually under a test that picks one lane. */
    if (!stride && access->stored && access->mask)
        return kc_access_in_loop(access);
    if (!broadcasts && !is_close(access, stride))
        return kc_access_strided(access, base, stride);
    /* These ignore the mask, and a row without lanes may hold any address. */
    LLVMValueRef live = broadcasts || access->is_local
                            ? kc_row_is_live(emitter, kc_shape_of(emitter->shapes, access->instr).row_bits, access->row)
                            : NULL;
    if (live)
        base = LLVMBuildSelect(emitter->builder, live, base, kc_dummy_pointer(access), "");
    if (broadcasts)
        return kc_splat_parts(emitter, kc_load(emitter->ir, access->type, base, access->alignment));
    return access_close(access, base, stride / access->element_size);
}

/* Lanes at `index ^ uniform` are an aligned vector in another order, and the same permutation undoes it. */
static LLVMValueRef *access_exchanged(const struct kc_access *access, struct kc_exchange exchange) {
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
    struct kc_access whole = *access;
    if (access->mask)
        whole.mask = kc_release_mask(emitter, kc_permute(emitter, kc_hold_mask(emitter, access->mask), order));
    LLVMValueRef stored = access->stored ? kc_permute(emitter, access->stored[0], order) : NULL;
    whole.stored = stored ? &stored : NULL;
    LLVMValueRef *fields = kc_access_consecutive(&whole, base, false);
    if (!stored)
        fields[0] = kc_permute(emitter, fields[0], order);
    kc_else(ir, &fork);
    return merge_results(access, &fork, fields, kc_access_in_loop(access));
}

/* The lanes of a load that lie close together come from whole vectors. */
static LLVMValueRef *access_at_offsets(const struct kc_access *access, const struct kc_pattern *pattern) {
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
        return kc_access_lanes(access, pointers);
    }
    LLVMValueRef window =
        kc_load_vector(access, kc_offset_pointer(ir, first, kc_int(ir->i64, pattern->least)),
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

static LLVMValueRef *access_patterned(const struct kc_access *access, const struct kc_pattern *pattern) {
    struct kc_emitter *emitter = access->emitter;
    const struct kc_ir *ir = emitter->ir;
    if (!pattern->needs_aligned_group)
        return access_at_offsets(access, pattern);
    LLVMValueRef origin = emitter->queries[KC_GROUP_ORIGIN + emitter->plan->lane_dim];
    LLVMValueRef low_bits = LLVMBuildAnd(ir->builder, origin, kc_int(ir->i64, emitter->lanes - 1), "");
    struct kc_fork fork = kc_if(ir, LLVMBuildIsNull(ir->builder, low_bits, ""), true);
    LLVMValueRef *fields = access_at_offsets(access, pattern);
    kc_else(ir, &fork);
    return merge_results(access, &fork, fields, kc_access_scattered(access));
}

static LLVMValueRef *access_any(const struct kc_access *access) {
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
        kc_count_scattered(access);
        return kc_access_scattered(access);
    }
    if (!guard || kc_insist_on(emitter, guard))
        return access_linear(access, shape.stride);
    struct kc_fork fork = kc_if(emitter->ir, LLVMBuildFreeze(emitter->builder, guard, ""), true);
    LLVMValueRef *fields = access_linear(access, shape.stride);
    kc_else(emitter->ir, &fork);
    bool is_rare = (!forms.guard && !kc_has_gather_for(access)) || (emitter->ir->variant->flags & KC_CHECKED);
    return merge_results(access, &fork, fields, is_rare ? kc_access_in_loop(access) : kc_access_scattered(access));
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

LLVMValueRef *kc_emit_access(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMTypeRef type = kc_access_type(instr);
    struct kc_access access = {emitter, instr, kc_access_pointer(instr), .row = row};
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
