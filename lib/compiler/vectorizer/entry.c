/* The entry function's outer part: the launch, the arguments, local memory and the loop over groups. */
#include "compiler/vectorizer/entry.h"

#include <string.h>

enum { LAUNCH, ARGS, ARENA, LOCAL_ARGS, FIRST_GROUP, END_GROUP, PARAMETER_COUNT };

static void add_text_attribute(const struct kc_ir *ir, LLVMValueRef function, const char *name, const char *value) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(ir->context, name, strlen(name), value, strlen(value)));
}

static LLVMValueRef open_function(const struct kc_ir *ir, uint64_t arg_bytes) {
    LLVMTypeRef local = LLVMPointerTypeInContext(ir->context, KC_SPIR_LOCAL);
    LLVMTypeRef types[PARAMETER_COUNT] = {ir->ptr, ir->ptr, local, local, ir->i64, ir->i64};
    LLVMValueRef function =
        LLVMAddFunction(ir->module, KC_ENTRY_SYMBOL, LLVMFunctionType(ir->none, types, PARAMETER_COUNT, false));
    for (unsigned i = LAUNCH; i <= LOCAL_ARGS; i++)
        kc_add_attribute(function, i + 1, "noalias", 0);
    kc_add_attribute(function, ARGS + 1, "readonly", 0);
    kc_add_attribute(function, ARGS + 1, "align", KC_ARENA_ALIGNMENT);
    if (arg_bytes)
        kc_add_attribute(function, ARGS + 1, "dereferenceable", arg_bytes);
    kc_add_attribute(function, ARENA + 1, "align", KC_ARENA_ALIGNMENT);
    kc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    add_text_attribute(ir, function, "min-legal-vector-width", "512");
    add_text_attribute(ir, function, "prefer-vector-width", "512");
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, "entry"));
    return function;
}

static LLVMValueRef at_offset(const struct kc_ir *ir, LLVMValueRef pointer, uint64_t offset) {
    return kc_offset_pointer(ir, pointer, kc_int(ir->i64, (int64_t)offset));
}

static void load_launch(struct kc_emitter *emitter, LLVMValueRef launch) {
    static const struct {
        int query, count;
        size_t offset;
    } fields[] = {
        {KC_GLOBAL_SIZE, 3, offsetof(struct kc_launch, global_size)},
        {KC_GLOBAL_OFFSET, 3, offsetof(struct kc_launch, global_offset)},
        {KC_ENQUEUED_LOCAL_SIZE, 3, offsetof(struct kc_launch, local_size)},
        {KC_GROUP_COUNT, 3, offsetof(struct kc_launch, group_count)},
        {KC_WORK_DIM, 1, offsetof(struct kc_launch, work_dim)},
        {KC_PRINTF_STREAM, 1, offsetof(struct kc_launch, printf_stream)},
    };
    const struct kc_ir *ir = emitter->ir;
    for (size_t i = 0; i < HK_COUNT(fields); i++)
        for (int dim = 0; dim < fields[i].count; dim++)
            emitter->queries[fields[i].query + dim] = kc_load(
                ir, ir->i64, at_offset(ir, launch, fields[i].offset + (dim * sizeof(uint64_t))), sizeof(uint64_t));
    for (int dim = 0; dim < 3; dim++) {
        if (ir->variant->local_size[dim])
            emitter->queries[KC_ENQUEUED_LOCAL_SIZE + dim] = kc_int(ir->i64, ir->variant->local_size[dim]);
        if (ir->variant->flags & KC_ZERO_OFFSET)
            emitter->queries[KC_GLOBAL_OFFSET + dim] = kc_int(ir->i64, 0);
    }
    emitter->queries[KC_LANE] = kc_int(ir->i64, 0);
}

static LLVMValueRef load_argument(const struct kc_ir *ir, LLVMValueRef function, const struct kc_arg_info *arg,
                                  LLVMTypeRef type) {
    LLVMValueRef place = at_offset(ir, LLVMGetParam(function, ARGS), arg->offset);
    if (kc_is_in_argument_block(arg, type))
        return LLVMBuildPointerCast(ir->builder, place, type, "");
    if (arg->kind == KC_ARG_LOCAL)
        return kc_offset_pointer(ir, LLVMGetParam(function, LOCAL_ARGS), kc_load(ir, ir->i64, place, 1));
    return kc_load(ir, type, place, 1);
}

static bool is_local_variable(LLVMValueRef global) {
    return kc_spir_space_of(global) == KC_SPIR_LOCAL && LLVMGetFirstUse(global);
}

/* The arena holds the dummy, the local variables and the frames. Returns its fixed bytes. */
static uint64_t lay_out_arena(struct kc_entry *entry, LLVMValueRef arena, unsigned frame_alignment) {
    const struct kc_ir *ir = entry->emitter.ir;
    unsigned alignment = HK_MAX(frame_alignment, KC_ARENA_ALIGNMENT);
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir->module); global; global = LLVMGetNextGlobal(global))
        if (is_local_variable(global))
            alignment = HK_MAX(alignment, LLVMGetAlignment(global));
    if (alignment > KC_ARENA_ALIGNMENT) {
        LLVMValueRef negated = LLVMBuildNeg(ir->builder, LLVMBuildPtrToInt(ir->builder, arena, ir->i64, ""), "");
        arena = kc_offset_pointer(ir, arena, LLVMBuildAnd(ir->builder, negated, kc_int(ir->i64, alignment - 1), ""));
    }
    entry->emitter.queries[KC_ARENA] = arena;
    uint64_t used = KC_DUMMY_BYTES;
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir->module); global; global = LLVMGetNextGlobal(global)) {
        if (!is_local_variable(global))
            continue;
        used = hk_align_up(used, HK_MAX(LLVMGetAlignment(global), HK_CACHE_LINE));
        kc_map_put(ir->job, &entry->emitter.local_variables, global, at_offset(ir, arena, used));
        used += kc_size_of(ir, LLVMGlobalGetValueType(global));
    }
    used = hk_align_up(used, frame_alignment);
    entry->frames = at_offset(ir, arena, used);
    return used + alignment - KC_ARENA_ALIGNMENT;
}

static void measure_group(struct kc_entry *entry) {
    const struct kc_ir *ir = entry->emitter.ir;
    const struct kc_plan *plan = entry->emitter.plan;
    LLVMValueRef *queries = entry->emitter.queries;
    for (int dim = 0; dim < 3; dim++) {
        LLVMValueRef size = queries[KC_ENQUEUED_LOCAL_SIZE + dim];
        LLVMValueRef start = LLVMBuildMul(ir->builder, queries[KC_GROUP_ID + dim], size, "");
        queries[KC_GROUP_ORIGIN + dim] = LLVMBuildAdd(ir->builder, start, queries[KC_GLOBAL_OFFSET + dim], "");
        if (!(ir->variant->flags & KC_WHOLE_GROUPS) && ir->variant->local_size[dim] != 1) {
            LLVMValueRef left = LLVMBuildSub(ir->builder, queries[KC_GLOBAL_SIZE + dim], start, "");
            size = kc_call_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){size, left}, 2);
        }
        entry->extents[dim] = queries[KC_LOCAL_SIZE + dim] = size;
    }
    for (int dim = 1; plan->linear_ids && dim < 3; dim++) {
        entry->extents[0] = LLVMBuildMul(ir->builder, entry->extents[0], entry->extents[dim], "");
        entry->extents[dim] = kc_int(ir->i64, 1);
    }
    for (int dim = 0; dim < 3; dim++) {
        int64_t known;
        unsigned extent = kc_step_extent(plan, dim);
        entry->is_ragged |= extent > 1 && (!kc_constant_value(entry->extents[dim], &known) || known % extent);
    }
}

/* Divides once; after that the group's id is counted up. */
static void emit_groups(struct kc_entry *entry, LLVMValueRef first, LLVMValueRef end) {
    const struct kc_ir *ir = entry->emitter.ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef *ids = &entry->emitter.queries[KC_GROUP_ID];
    const LLVMValueRef *counts = &entry->emitter.queries[KC_GROUP_COUNT];
    LLVMValueRef line = LLVMBuildUDiv(builder, first, counts[0], "");
    LLVMValueRef starts[3] = {LLVMBuildURem(builder, first, counts[0], ""), LLVMBuildURem(builder, line, counts[1], ""),
                              LLVMBuildUDiv(builder, line, counts[1], "")};
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef group = kc_new_block(ir, "group");
    LLVMBasicBlockRef after = kc_new_block(ir, "exit");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, first, end, ""), group, after);

    LLVMPositionBuilderAtEnd(builder, group);
    LLVMValueRef number = kc_phi_of(ir, first, before, NULL, NULL);
    for (int dim = 0; dim < 3; dim++)
        ids[dim] = kc_phi_of(ir, starts[dim], before, NULL, NULL);
    measure_group(entry);
    kc_emit_group(entry);

    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder);
    LLVMValueRef carry = kc_int(ir->i1, 1);
    for (int dim = 0; dim < 3; dim++) {
        LLVMValueRef next = LLVMBuildAdd(builder, ids[dim], LLVMBuildZExt(builder, carry, ir->i64, ""), "");
        carry = LLVMBuildICmp(builder, LLVMIntEQ, next, counts[dim], "");
        next = dim < 2 ? LLVMBuildSelect(builder, carry, kc_int(ir->i64, 0), next, "") : next;
        LLVMAddIncoming(ids[dim], &next, &latch, 1);
    }
    LLVMValueRef next = LLVMBuildAdd(builder, number, kc_int(ir->i64, 1), "");
    LLVMAddIncoming(number, &next, &latch, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, end, ""), group, after);
    LLVMPositionBuilderAtEnd(builder, after);
    LLVMBuildRetVoid(builder);
}

struct kc_code_info kc_emit_entry(const struct kc_ir *ir, const struct kc_plan *plan, const struct kc_regions *regions,
                                  const struct kc_arg_info *args, struct kc_private_layout private_layout,
                                  struct kc_emit_stats *stats) {
    LLVMValueRef first_region = regions->all[0].function;
    unsigned arg_count = LLVMCountParams(first_region);
    struct kc_entry entry = {
        .emitter = {ir, plan, .builder = ir->builder, .lanes = plan->lanes, .rows = kc_rows(plan),
                    .private_row_bytes = private_layout.row_bytes},
        .regions = regions,
        .parameters = KC_NEW(ir->job, LLVMValueRef, arg_count + 1),
    };
    LLVMValueRef function = open_function(ir, arg_count ? args[arg_count - 1].offset + args[arg_count - 1].size : 0);
    load_launch(&entry.emitter, LLVMGetParam(function, LAUNCH));
    for (unsigned i = 0; i < arg_count; i++)
        entry.parameters[i] = load_argument(ir, function, &args[i], LLVMTypeOf(LLVMGetParam(first_region, i)));

    struct kc_code_info info = {.lanes = plan->lanes, .rows = kc_rows(plan)};
    info.fixed_bytes = lay_out_arena(&entry, LLVMGetParam(function, ARENA), private_layout.alignment);
    entry.emitter.queries[KC_LOCAL_START] =
        LLVMBuildPtrToInt(ir->builder, LLVMGetParam(function, LOCAL_ARGS), ir->i64, "");
    entry.emitter.queries[KC_PRIVATE_START] = LLVMBuildPtrToInt(ir->builder, entry.frames, ir->i64, "");
    uint64_t frame_bytes = kc_lay_out_frame(&entry, private_layout.alignment);
    /* Without cuts, a step is over before the next begins, and they can share one frame. */
    if (regions->count > 1)
        info.step_bytes = entry.step_bytes = frame_bytes;
    else
        info.fixed_bytes += frame_bytes;
    for (unsigned dim = 0; dim < 3 && !plan->linear_ids; dim++)
        info.step_extent[dim] = kc_step_extent(plan, dim);

    emit_groups(&entry, LLVMGetParam(function, FIRST_GROUP), LLVMGetParam(function, END_GROUP));
    *stats = entry.emitter.stats;
    return info;
}
