/* Work-item functions and the barrier. Nearly every kernel calls some, and emitting is quicker than linking. */
#include "compiler/builtins/emitters/emitter.h"
#include "compiler/primitives.h"

enum { DIMENSIONS = 3 };

static LLVMValueRef declare_primitive(const struct kc_call *call, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(call->module, name);
    if (!function)
        function = LLVMAddFunction(call->module, name, type);
    kc_ir_add_attribute(function, "nounwind");
    return function;
}

static LLVMValueRef query(const struct kc_call *call, int what) {
    LLVMTypeRef param = LLVMInt32TypeInContext(call->job->context);
    LLVMTypeRef type = LLVMFunctionType(LLVMInt64TypeInContext(call->job->context), &param, 1, false);
    LLVMValueRef function = declare_primitive(call, "__kc_query", type);
    kc_ir_add_attribute(function, "willreturn");
    kc_ir_add_attribute(function, "memory"); /* Its value of 0 means none. */
    LLVMValueRef arg = kc_ir_int(param, what);
    return LLVMBuildCall2(call->builder, type, function, &arg, 1, "");
}

static LLVMValueRef query_dimension(const struct kc_call *call, int first, int out_of_range) {
    LLVMValueRef wanted = call->args[0];
    LLVMValueRef result = kc_ir_int(LLVMInt64TypeInContext(call->job->context), out_of_range);
    for (int dim = DIMENSIONS - 1; dim >= 0; dim--) {
        LLVMValueRef chosen = LLVMBuildICmp(call->builder, LLVMIntEQ, wanted, kc_ir_int(LLVMTypeOf(wanted), dim), "");
        result = LLVMBuildSelect(call->builder, chosen, query(call, first + dim), result, "");
    }
    return result;
}

static LLVMValueRef emit_position(const struct kc_call *call, const struct kc_overload *overload) {
    return query_dimension(call, overload->row->detail, 0);
}

static LLVMValueRef emit_extent(const struct kc_call *call, const struct kc_overload *overload) {
    return query_dimension(call, overload->row->detail, 1);
}

static LLVMValueRef emit_work_dim(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef dimensions = query(call, overload->row->detail);
    return LLVMBuildTrunc(call->builder, dimensions, LLVMInt32TypeInContext(call->job->context), "");
}

/* A group runs on one thread, so its barrier needs no fence. */
static LLVMValueRef emit_barrier(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(call->job->context), NULL, 0, false);
    LLVMValueRef function = declare_primitive(call, "__kc_barrier", type);
    kc_ir_add_attribute(function, "convergent");
    return LLVMBuildCall2(call->builder, type, function, NULL, 0, "");
}

const struct kc_emitter kc_work_item_emitters[] = {
    {"get_global_id", "i", emit_position, .detail = KC_GLOBAL_ID},
    {"get_local_id", "i", emit_position, .detail = KC_LOCAL_ID},
    {"get_group_id", "i", emit_position, .detail = KC_GROUP_ID},
    {"get_global_offset", "i", emit_position, .detail = KC_GLOBAL_OFFSET},
    {"get_global_size", "i", emit_extent, .detail = KC_GLOBAL_SIZE},
    {"get_local_size", "i", emit_extent, .detail = KC_LOCAL_SIZE},
    {"get_enqueued_local_size", "i", emit_extent, .detail = KC_ENQUEUED_LOCAL_SIZE},
    {"get_num_groups", "i", emit_extent, .detail = KC_GROUP_COUNT},
    {"get_work_dim", "", emit_work_dim, .detail = KC_WORK_DIM},
    {"barrier", "i", .emit = emit_barrier},
    {"work_group_barrier", "i", .emit = emit_barrier},
    {"wait_group_events", "io", .emit = emit_barrier},
    {0},
};
