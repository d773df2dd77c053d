/* The entry function's outer part: the launch, the arguments, local memory and the loop over groups. */
#include "compiler/vectorizer/entry.h"

#include "compiler/vectorizer/debug.h"

enum { LAUNCH, ARGS, ARENA, LOCAL_ARGS, FIRST_GROUP, END_GROUP, PARAMETER_COUNT };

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
        {KC_CHECK_STATE, 1, offsetof(struct kc_launch, check_state)},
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
    KC_EACH_VARIABLE (global, ir->module)
        if (is_local_variable(global))
            alignment = HK_MAX(alignment, LLVMGetAlignment(global));
    if (alignment > KC_ARENA_ALIGNMENT) {
        LLVMValueRef negated = LLVMBuildNeg(ir->builder, LLVMBuildPtrToInt(ir->builder, arena, ir->i64, ""), "");
        arena = kc_offset_pointer(ir, arena, LLVMBuildAnd(ir->builder, negated, kc_int(ir->i64, alignment - 1), ""));
    }
    entry->emitter.queries[KC_ARENA] = arena;
    uint64_t used = KC_DUMMY_BYTES;
    KC_EACH_VARIABLE (global, ir->module) {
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
        entry->starts[dim] = kc_int(ir->i64, 0);
        entry->reach[dim] = kc_constant_value(entry->extents[dim], &known) ? known : 0;
        entry->is_ragged |= extent > 1 && (!entry->reach[dim] || entry->reach[dim] % extent);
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
}

static void sweep_tables(const struct kc_entry *entry, const struct kc_list *accumulators, bool merges) {
    for (unsigned i = 0; i < accumulators->count; i++) {
        const struct kc_accumulator *accumulator = accumulators->items[i];
        LLVMValueRef table = kc_map_get(&entry->emitter.local_variables, accumulator->table);
        if (table)
            kc_sweep_table(entry->emitter.ir, accumulator, table, entry->emitter.queries[KC_TABLE_BYTES],
                           merges ? entry->parameters[accumulator->argument] : NULL);
    }
}

static void emit_call_body(struct kc_entry *entry, LLVMValueRef function, const struct kc_list *accumulators) {
    const struct kc_ir *ir = entry->emitter.ir;
    LLVMValueRef first = LLVMGetParam(function, FIRST_GROUP);
    LLVMValueRef end = LLVMGetParam(function, END_GROUP);
    if (accumulators->count) {
        LLVMValueRef items = LLVMBuildSub(ir->builder, end, first, "");
        for (int dim = 0; dim < 3; dim++)
            items = LLVMBuildMul(ir->builder, items, entry->emitter.queries[KC_ENQUEUED_LOCAL_SIZE + dim], "");
        entry->emitter.queries[KC_TABLE_BYTES] = kc_table_bytes(ir, accumulators, items);
    }
    sweep_tables(entry, accumulators, false);
    emit_groups(entry, first, end);
    sweep_tables(entry, accumulators, true);
    /* Stores that bypass the caches are not ordered by a release. */
    if (entry->emitter.stats.streams)
        LLVMBuildFence(ir->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    LLVMBuildRetVoid(ir->builder);
}

static bool is_only_stored_to(LLVMValueRef pointer) {
    KC_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (kc_opcode(user) == LLVMGetElementPtr ? !is_only_stored_to(user)
                                                 : kc_opcode(user) != LLVMStore || LLVMGetOperand(user, 0) == pointer)
            return false;
    }
    return true;
}

/* Output that will not stay in the caches need not be read into them first. */
static void choose_streamed_buffers(struct kc_entry *entry, const struct kc_arg_info *args) {
    const struct kc_ir *ir = entry->emitter.ir;
    uint32_t needed = KC_EXCEEDS_CACHE | KC_DISJOINT_BUFFERS;
    if ((ir->variant->flags & needed) != needed || entry->regions->count > 1)
        return;
    LLVMValueRef kernel = entry->regions->all[0].function;
    KC_EACH_INSTRUCTION (instr, kernel)
        if (LLVMIsAtomic(instr))
            return;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (args[i].kind == KC_ARG_GLOBAL && is_only_stored_to(LLVMGetParam(kernel, i)))
            kc_map_put(ir->job, &entry->emitter.streamed, LLVMGetParam(kernel, i), kernel);
}

/* One register of lanes, for the edges of a wide step. Private memory is laid out for the plan's lanes. */
static const struct kc_shapes *narrow_shapes(const struct kc_ir *ir, const struct kc_kernel *kernel) {
    struct kc_plan *plan = KC_NEW(ir->job, struct kc_plan, 1);
    *plan = kernel->plan;
    plan->repeats = plan->layers = 1;
    if (!kernel->private_layout.row_bytes)
        plan->lanes = HK_MIN(plan->lanes, kc_native_lanes(ir));
    if (!(ir->variant->flags & KC_HOT) || kernel->regions.count > 1 || plan->linear_ids ||
        plan->lanes == kernel->plan.lanes * kc_rows(&kernel->plan))
        return NULL;
    return kc_shapes_for(ir, plan, kernel->regions.all[0].function);
}

struct kc_code_info kc_emit_entry(const struct kc_ir *ir, const struct kc_kernel *kernel, struct kc_emit_stats *stats) {
    const struct kc_plan *plan = &kernel->plan;
    const struct kc_regions *regions = &kernel->regions;
    const struct kc_arg_info *args = kernel->args;
    struct kc_private_layout private_layout = kernel->private_layout;
    LLVMValueRef first_region = regions->all[0].function;
    unsigned arg_count = LLVMCountParams(first_region);
    struct kc_entry entry = {
        .emitter = {ir, plan, .builder = ir->builder, .lanes = plan->lanes, .rows = kc_rows(plan),
                    .private_row_bytes = private_layout.row_bytes, .debug = kernel->debug},
        .regions = regions,
        .narrow = narrow_shapes(ir, kernel),
        .parameters = KC_NEW(ir->job, LLVMValueRef, arg_count + 1),
    };
    LLVMValueRef function = open_function(ir, arg_count ? args[arg_count - 1].offset + args[arg_count - 1].size : 0);
    kc_debug_begin_entry(&entry.emitter);
    load_launch(&entry.emitter, LLVMGetParam(function, LAUNCH));
    for (unsigned i = 0; i < arg_count; i++)
        entry.parameters[i] = load_argument(ir, function, &args[i], LLVMTypeOf(LLVMGetParam(first_region, i)));

    struct kc_code_info info = {.lanes = plan->lanes, .rows = kc_rows(plan), .lane_dim = plan->lane_dim};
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

    choose_streamed_buffers(&entry, args);
    emit_call_body(&entry, function, &kernel->accumulators);
    kc_debug_end_entry(&entry.emitter);
    *stats = entry.emitter.stats;
    return info;
}
