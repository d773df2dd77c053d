/* A step starts at a multiple of its lanes, so the low bits of an id are constants, and masks and shifts keep them
 * apart from the high bits that all lanes share. */
#include "compiler/vectorizer/pattern.h"

#include "compiler/vectorizer/query.h"

#include <stdlib.h>

enum { MAX_ZEROS = 30, MAX_VISITS = 64 };

/* Lane l holds a shared multiple of 2^zeros plus offsets[l], modulo the type. */
struct lanes {
    uint64_t offsets[KC_MAX_LANES];
    unsigned zeros;
};

struct search {
    const struct kc_shapes *shapes;
    unsigned count;
    unsigned visits;
    bool needs_aligned_group;
};

static unsigned trailing_zeros(uint64_t value) {
    return __builtin_ctzll(value | UINT64_C(1) << MAX_ZEROS);
}

/* Leaves in the offsets only the bits below the shared part. Fails if the lanes differ above those. */
static bool split_bits(const struct search *search, struct lanes *lanes) {
    uint64_t high = lanes->offsets[0] >> lanes->zeros;
    for (unsigned lane = 0; lane < search->count; lane++) {
        if (lanes->offsets[lane] >> lanes->zeros != high)
            return false;
        lanes->offsets[lane] -= high << lanes->zeros;
    }
    return true;
}

static void add_scaled(const struct search *search, struct lanes *sum, const struct lanes *term, uint64_t factor) {
    sum->zeros = HK_MIN(sum->zeros, term->zeros + trailing_zeros(factor));
    for (unsigned lane = 0; lane < search->count; lane++)
        sum->offsets[lane] += term->offsets[lane] * factor;
}

static bool follow(struct search *search, LLVMValueRef value, bool may_wrap, struct lanes *out);

static bool add_value(struct search *search, struct lanes *sum, LLVMValueRef value, bool may_wrap, uint64_t factor) {
    struct lanes term;
    if (!follow(search, value, may_wrap, &term))
        return false;
    add_scaled(search, sum, &term, factor);
    return true;
}

static uint64_t combine(LLVMOpcode opcode, uint64_t a, uint64_t b) {
    if (opcode == LLVMAnd)
        return a & b;
    return opcode == LLVMOr ? a | b : a ^ b;
}

static bool follow_bits(struct search *search, LLVMValueRef instr, uint64_t constant, struct lanes *out) {
    LLVMOpcode opcode = kc_opcode(instr);
    bool shifts = opcode == LLVMLShr || opcode == LLVMAShr;
    if ((shifts && constant >= MAX_ZEROS) || !follow(search, LLVMGetOperand(instr, 0), false, out) ||
        !split_bits(search, out))
        return false;
    uint64_t low = constant & ((UINT64_C(1) << out->zeros) - 1);
    for (uint64_t *offset = out->offsets; offset < out->offsets + search->count; offset++)
        *offset = shifts ? *offset >> constant : combine(opcode, *offset, low);
    if (shifts)
        out->zeros -= HK_MIN(out->zeros, constant);
    else if (opcode == LLVMAnd)
        out->zeros = trailing_zeros(constant - low);
    return true;
}

static bool follow_address(struct search *search, LLVMValueRef instr, struct lanes *out) {
    struct kc_gep gep = kc_gep_terms(search->shapes->ir, instr);
    for (unsigned i = 0; i < gep.count; i++)
        if (!add_value(search, out, gep.terms[i].index, true, gep.terms[i].scale))
            return false;
    return add_value(search, out, LLVMGetOperand(instr, 0), true, 1);
}

/* `may_wrap`: only the low 32 bits of the result matter. */
static bool follow_operation(struct search *search, LLVMValueRef instr, bool may_wrap, struct lanes *out) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMGetElementPtr)
        return may_wrap && follow_address(search, instr, out);
    if (opcode == LLVMTrunc)
        return follow(search, LLVMGetOperand(instr, 0), true, out);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return follow(search, LLVMGetOperand(instr, 0), may_wrap, out) && (may_wrap || split_bits(search, out));
    if (!LLVMIsABinaryOperator(instr))
        return false;
    LLVMValueRef left = LLVMGetOperand(instr, 0);
    LLVMValueRef right = LLVMGetOperand(instr, 1);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(instr)))
        return add_value(search, out, left, may_wrap, 1) &&
               add_value(search, out, right, may_wrap, opcode == LLVMSub ? -1 : 1);
    int64_t constant;
    if (!kc_constant_value(right, &constant))
        return false;
    if (opcode == LLVMMul || (opcode == LLVMShl && (uint64_t)constant < MAX_ZEROS))
        return add_value(search, out, left, may_wrap, opcode == LLVMMul ? constant : INT64_C(1) << constant);
    return opcode > LLVMShl && follow_bits(search, instr, constant, out);
}

static bool follow(struct search *search, LLVMValueRef value, bool may_wrap, struct lanes *out) {
    *out = (struct lanes){.zeros = MAX_ZEROS};
    unsigned bits = kc_integer_bits(LLVMTypeOf(value));
    if (++search->visits > MAX_VISITS || (bits != 32 && bits != 64))
        return false;
    int64_t constant = 0;
    bool is_constant = kc_constant_value(value, &constant);
    if (!is_constant && LLVMIsAInstruction(value) && follow_operation(search, value, may_wrap, out))
        return true;
    struct kc_shape shape = kc_shape_of(search->shapes, value);
    if (shape.kind != KC_LINEAR || shape.guard_depth)
        return false;
    int query = shape.stride ? kc_query_of(value) : -1;
    search->needs_aligned_group |= query >= KC_GLOBAL_ID && query < KC_LOCAL_ID;
    out->zeros = is_constant ? MAX_ZEROS : query >= 0 && query != KC_FRAME ? trailing_zeros(search->count) : 0;
    for (unsigned lane = 0; lane < search->count; lane++)
        out->offsets[lane] = constant + ((uint64_t)shape.stride * lane);
    return true;
}

const struct kc_pattern *kc_pattern_of(const struct kc_shapes *shapes, LLVMValueRef pointer) {
    const uint32_t needed = KC_HOT | KC_SMALL_BUFFERS;
    struct search search = {shapes, .count = shapes->plan->lanes};
    struct lanes lanes;
    if ((shapes->ir->variant->flags & needed) != needed || !follow(&search, pointer, true, &lanes))
        return NULL;
    struct kc_pattern *pattern = KC_NEW(shapes->ir->job, struct kc_pattern, 1);
    pattern->needs_aligned_group = search.needs_aligned_group;
    for (unsigned lane = 0; lane < search.count; lane++) {
        /* Two places in one small object are less than 2^31 bytes apart. */
        int64_t offset = pattern->offsets[lane] = (int32_t)(lanes.offsets[lane] - lanes.offsets[0]);
        pattern->least = HK_MIN(pattern->least, offset);
        pattern->most = HK_MAX(pattern->most, offset);
    }
    return pattern;
}

bool kc_pattern_is_dense(const struct kc_pattern *pattern, unsigned lanes, int64_t element_size) {
    for (unsigned lane = 0; lane < lanes; lane++)
        if (pattern->offsets[lane] % element_size)
            return false;
    return pattern->most - pattern->least < 2 * lanes * element_size;
}

static const struct kc_shapes *shapes_across(const struct kc_shapes *shapes) {
    if (!*shapes->across) {
        struct kc_plan *plan = KC_NEW(shapes->ir->job, struct kc_plan, 1);
        *plan = (struct kc_plan){HK_MAX(shapes->plan->layers, 2), 1, 1, .lane_dim = shapes->plan->layer_dim,
                                 .layer_dim = shapes->plan->lane_dim};
        *shapes->across = kc_shapes_for(shapes->ir, plan, shapes->flow.function);
    }
    return *shapes->across;
}

int64_t kc_stride_across(const struct kc_shapes *shapes, LLVMValueRef pointer) {
    return kc_shape_of(shapes_across(shapes), pointer).stride;
}

bool kc_transposes(const struct kc_shapes *shapes, LLVMValueRef instr) {
    const struct kc_plan *plan = shapes->plan;
    const uint32_t needed = KC_HOT | KC_SMALL_BUFFERS;
    LLVMOpcode opcode = kc_opcode(instr);
    if (plan->layers == 1 || (opcode != LLVMLoad && opcode != LLVMStore) || LLVMIsAtomic(instr) ||
        LLVMGetVolatile(instr) || (shapes->ir->variant->flags & needed) != needed)
        return false;
    LLVMTypeRef type = kc_access_type(instr);
    int64_t size = (int64_t)kc_size_of(shapes->ir, type);
    bool is_word =
        (size == 4 || size == 8) && !kc_is_pointer(type) &&
        (kc_part_type(type, 0) == type || (opcode == LLVMStore && LLVMGetTypeKind(type) == LLVMVectorTypeKind)) &&
        LLVMSizeOfTypeInBits(shapes->ir->layout, type) == 8 * (uint64_t)size;
    struct kc_shape address = kc_shape_of(shapes, kc_access_pointer(instr));
    return is_word && HK_MIN(plan->layers, plan->lanes) * size >= 16 && address.kind == KC_LINEAR &&
           llabs(address.stride) >= HK_CACHE_LINE / 2 && address.row_bits == kc_rows(plan) - 1 &&
           kc_stride_across(shapes, kc_access_pointer(instr)) == size;
}
