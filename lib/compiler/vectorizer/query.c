#include "compiler/vectorizer/query.h"

#include "compiler/check_abi.h"
#include "compiler/cpu.h"

#include <string.h>

#define QUERY_PREFIX "__kc_query."

int kc_query_of(LLVMValueRef value) {
    if (!kc_starts_with(kc_callee_name(value), QUERY_PREFIX))
        return -1;
    return (int)LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0));
}

static LLVMValueRef call_query(const struct kc_ir *ir, const char *name, LLVMTypeRef type, int what) {
    LLVMTypeRef parameter = ir->i32;
    LLVMValueRef callee = kc_declare_pure(ir, name, LLVMFunctionType(type, &parameter, 1, false));
    kc_add_attribute(callee, LLVMAttributeReturnIndex, "noundef", 0);
    return kc_call(ir, callee, (LLVMValueRef[]){kc_int(ir->i32, what)}, 1);
}

/* A query that returns an i32 lets `int id = get_global_id(0)` keep its no-wrap flags through LLVM's passes. */
static LLVMValueRef bounded_query(const struct kc_ir *ir, int what, uint64_t least, uint64_t limit) {
    if (limit == least + 1)
        return kc_int(ir->i64, (int64_t)least);
    LLVMValueRef call = call_query(ir, QUERY_PREFIX "i32", ir->i32, what);
    unsigned range = kc_spir_attribute_kind("range");
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             LLVMCreateConstantRangeAttribute(ir->context, range, 32, &least, &limit));
    LLVMValueRef wide = LLVMBuildZExt(ir->builder, call, ir->i64, "");
    LLVMSetNNeg(wide, true);
    return wide;
}

static LLVMValueRef dimension_query(const struct kc_ir *ir, int what, int dim) {
    uint32_t flags = ir->variant->flags;
    uint64_t known = ir->variant->local_size[dim];
    uint64_t most = known ? known : KC_MAX_GROUP_ITEMS;
    switch (what - dim) {
    case KC_LOCAL_ID:
        return bounded_query(ir, what, 0, most);
    case KC_LOCAL_SIZE:
        return bounded_query(ir, what, known && (flags & KC_WHOLE_GROUPS) ? known : 1, most + 1);
    case KC_ENQUEUED_LOCAL_SIZE:
        return bounded_query(ir, what, known ? known : 1, most + 1);
    case KC_GLOBAL_OFFSET:
        if (flags & KC_ZERO_OFFSET)
            return kc_int(ir->i64, 0);
        break;
    }
    if (flags & KC_SMALL_IDS)
        return bounded_query(ir, what, 0, KC_SMALL_LIMIT);
    return call_query(ir, QUERY_PREFIX "i64", ir->i64, what);
}

LLVMValueRef kc_build_query(const struct kc_ir *ir, int what) {
    if (what < KC_WORK_DIM)
        return dimension_query(ir, what, what % 3);
    switch (what) {
    case KC_WORK_DIM:
        return bounded_query(ir, what, 1, 4);
    case KC_HAS_FMA:
        return kc_int(ir->i64, (ir->job->cpu_features & KC_CPU_FMA) != 0);
    case KC_LANE:
        return bounded_query(ir, what, 0, KC_MAX_LANES);
    case KC_LINE_ID:
        return bounded_query(ir, what, 0, KC_MAX_GROUP_ITEMS);
    case KC_TABLE_BYTES:
    case KC_CHECK_STATE:
    case KC_PRINTF_STREAM:
    case KC_LOCAL_START:
    case KC_PRIVATE_START:
    case KC_PRIVATE_END:
        return call_query(ir, QUERY_PREFIX "i64", ir->i64, what);
    case KC_ARENA:
    case KC_FRAME:
        return call_query(ir, QUERY_PREFIX "ptr", LLVMPointerTypeInContext(ir->context, KC_SPIR_LOCAL), what);
    default:
        return dimension_query(ir, what, what - KC_GROUP_ORIGIN);
    }
}

enum kc_lane_operation kc_lane_operation_of(LLVMValueRef value) {
    static const char prefix[] = "__kc_lanes_";
    static const char *const names[] = {[KC_LANES_BARRIER] = "barrier",
                                        [KC_LANES_ID] = "id",
                                        [KC_LANES_BALLOT] = "ballot",
                                        [KC_LANES_FILL] = "fill",
                                        [KC_LANES_SHUFFLE] = "shuffle"};
    const char *name = strstr(kc_callee_name(value), prefix);
    for (unsigned i = KC_LANES_BARRIER; name && i < HK_COUNT(names); i++)
        if (kc_starts_with(name + strlen(prefix), names[i]))
            return i;
    return KC_NOT_ACROSS_LANES;
}

bool kc_is_conditional_call(LLVMValueRef value) {
    return kc_starts_with(kc_callee_name(value), KC_CHECK_UNLESS_PREFIX);
}

static unsigned sub_group_size(const struct kc_ir *ir, LLVMValueRef kernel) {
    unsigned count = 0;
    LLVMValueRef *required = kc_spir_metadata(ir->job, kernel, "intel_reqd_sub_group_size", &count);
    return count ? LLVMConstIntGetZExtValue(required[0]) : kc_cpu_sub_group_size(ir->job->cpu_features);
}

static LLVMValueRef sub_group_query(const struct kc_ir *ir, int what, unsigned size) {
    if (what == KC_SUB_GROUP_SIZE)
        return kc_int(ir->i64, size);
    return what == KC_SUB_GROUP_LANE ? bounded_query(ir, KC_LANE, 0, size)
                                     : bounded_query(ir, what, 0, KC_MAX_GROUP_ITEMS);
}

bool kc_depends_on_local_size(const struct kc_ir *ir, LLVMValueRef kernel) {
    unsigned required = 0;
    kc_spir_metadata(ir->job, kernel, "reqd_work_group_size", &required);
    if (required || (ir->variant->flags & KC_CHECKED))
        return true;
    KC_EACH_INSTRUCTION (instr, kernel) {
        int64_t what;
        if (!kc_calls(instr, KC_PUBLIC_QUERY) || !kc_constant_value(LLVMGetOperand(instr, 0), &what))
            continue;
        what -= what % 3;
        if (what == KC_LOCAL_ID || what == KC_LOCAL_SIZE || what == KC_ENQUEUED_LOCAL_SIZE)
            return true;
    }
    return false;
}

unsigned kc_refine_queries(const struct kc_ir *ir, LLVMValueRef kernel) {
    unsigned size = sub_group_size(ir, kernel);
    bool sees_sub_group = false;
    LLVMValueRef query = LLVMGetNamedFunction(ir->module, KC_PUBLIC_QUERY);
    struct kc_list calls = query ? kc_users(ir, query) : (struct kc_list){0};
    for (unsigned i = 0; i < calls.count; i++) {
        int64_t what;
        if (!kc_calls(calls.items[i], KC_PUBLIC_QUERY) ||
            !kc_constant_value(LLVMGetOperand(calls.items[i], 0), &what) || what < 0 || what >= KC_PUBLIC_QUERY_COUNT)
            kc_fail(ir->job, KC_BAD_PROGRAM, "%s is reserved for the implementation", KC_PUBLIC_QUERY);
        LLVMPositionBuilderBefore(ir->builder, calls.items[i]);
        sees_sub_group |= what >= KC_SUB_GROUP_SIZE;
        kc_replace(calls.items[i],
                   what >= KC_SUB_GROUP_SIZE ? sub_group_query(ir, (int)what, size) : kc_build_query(ir, (int)what));
    }
    KC_EACH_INSTRUCTION (instr, kernel)
        sees_sub_group |= kc_lane_operation_of(instr) != KC_NOT_ACROSS_LANES;
    return sees_sub_group ? size : 0;
}

static LLVMValueRef narrow_query(const struct kc_ir *ir, int what) {
    return LLVMBuildTrunc(ir->builder, kc_build_query(ir, what), ir->i32, "");
}

static LLVMValueRef local_id_from_line(const struct kc_ir *ir, int dim) {
    LLVMValueRef id = narrow_query(ir, KC_LINE_ID);
    for (int below = 0; below < dim; below++)
        id = LLVMBuildUDiv(ir->builder, id, narrow_query(ir, KC_LOCAL_SIZE + below), "");
    bool is_last = true;
    for (int above = dim + 1; above < 3; above++)
        is_last &= ir->variant->local_size[above] == 1;
    return is_last ? id : LLVMBuildURem(ir->builder, id, narrow_query(ir, KC_LOCAL_SIZE + dim), "");
}

void kc_use_line_ids(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list instrs = kc_instructions(ir, kernel);
    for (unsigned i = 0; i < instrs.count; i++) {
        int what = kc_query_of(instrs.items[i]);
        if (what < KC_GLOBAL_ID || what >= KC_LOCAL_ID + 3)
            continue;
        LLVMTypeRef type = LLVMTypeOf(instrs.items[i]);
        LLVMPositionBuilderBefore(ir->builder, instrs.items[i]);
        LLVMValueRef id = LLVMBuildZExt(ir->builder, local_id_from_line(ir, what % 3), type, "");
        if (what < KC_LOCAL_ID) {
            LLVMValueRef origin = LLVMBuildTrunc(ir->builder, kc_build_query(ir, KC_GROUP_ORIGIN + what), type, "");
            id = type == ir->i32 ? LLVMBuildNSWAdd(ir->builder, origin, id, "")
                                 : LLVMBuildAdd(ir->builder, origin, id, "");
        }
        kc_replace(instrs.items[i], id);
    }
}
