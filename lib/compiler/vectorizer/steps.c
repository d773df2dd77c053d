/* The entry function's inner part: each region is a loop nest over the steps of a group. */
#include "compiler/vectorizer/entry.h"

enum { FINISHED = 0 }; /* As a next region; nothing leads back to the first. */

unsigned kc_step_extent(const struct kc_plan *plan, unsigned dim) {
    if (dim == plan->lane_dim)
        return plan->lanes * plan->repeats;
    return dim == plan->layer_dim ? plan->layers : 1;
}

static LLVMTypeRef places_type(const struct kc_emitter *emitter) {
    return LLVMVectorType(emitter->ir->i32, emitter->lanes);
}

static uint64_t reserve(const struct kc_emitter *emitter, uint64_t *used, LLVMTypeRef type, unsigned count) {
    uint64_t start = hk_align_up(*used, kc_home_alignment(emitter, type));
    *used = start + (count * kc_size_of(emitter->ir, type));
    return start;
}

uint64_t kc_lay_out_frame(struct kc_entry *entry, unsigned alignment) {
    struct kc_emitter *emitter = &entry->emitter;
    uint64_t used = emitter->private_row_bytes * emitter->rows;
    if (entry->regions->items_part)
        entry->places_offset = reserve(emitter, &used, places_type(emitter), emitter->rows);
    for (unsigned i = 0; i < entry->regions->slots.count; i++) {
        struct kc_slot *slot = entry->regions->slots.items[i];
        if (!slot->value)
            continue;
        struct kc_home *home = slot->home = kc_home_create(emitter, LLVMTypeOf(slot->value), slot->shape);
        if (!slot->shape.by_step) {
            kc_home_use_variables(emitter, home);
            continue;
        }
        slot->frame_offsets = KC_NEW(emitter->ir->job, uint64_t, home->field_count * emitter->rows);
        KC_EACH_ROW (row, emitter, slot->shape.row_bits)
            for (unsigned field = 0; field < home->field_count; field++)
                slot->frame_offsets[(row * home->field_count) + field] =
                    reserve(emitter, &used, home->field_types[field], 1);
    }
    return hk_align_up(used, alignment);
}

static LLVMValueRef in_frame(const struct kc_emitter *emitter, uint64_t offset) {
    return kc_offset_pointer(emitter->ir, emitter->queries[KC_FRAME], kc_int(emitter->ir->i64, (int64_t)offset));
}

static const struct kc_home *home_here(const struct kc_emitter *emitter, const struct kc_slot *slot) {
    struct kc_home *home = slot->home;
    KC_EACH_ROW (row, emitter, slot->shape.row_bits)
        for (unsigned field = row * home->field_count; slot->frame_offsets && field < (row + 1) * home->field_count;
             field++)
            home->addresses[field] = in_frame(emitter, slot->frame_offsets[field]);
    return home;
}

/* A shared slot is read before the step loops, since the first step already writes its next value. */
static void read_slots(struct kc_entry *entry, bool by_step) {
    for (unsigned i = 0; i < entry->region->slots.count; i++) {
        const struct kc_slot *slot = entry->region->slots.items[i];
        if (slot->shape.by_step == by_step)
            kc_home_read(&entry->emitter, home_here(&entry->emitter, slot), kc_slot_parameter(entry->region, i));
    }
}

static bool is_unchanged(const struct kc_region *region, const struct kc_slot *slot, LLVMValueRef value) {
    int index = LLVMIsAArgument(value) ? kc_slot_index(region, slot) : -1;
    return index >= 0 && kc_slot_parameter(region, index) == value;
}

static LLVMValueRef place_address(const struct kc_entry *entry, unsigned row) {
    const struct kc_emitter *emitter = &entry->emitter;
    return in_frame(emitter, entry->places_offset + (row * kc_size_of(emitter->ir, places_type(emitter))));
}

static LLVMValueRef load_places(const struct kc_entry *entry, unsigned row) {
    return kc_load(entry->emitter.ir, places_type(&entry->emitter), place_address(entry, row), sizeof(int32_t));
}

static void set_places(const struct kc_entry *entry, const struct kc_mask *mask, unsigned region) {
    const struct kc_emitter *emitter = &entry->emitter;
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef places = kc_int(places_type(emitter), region);
        if (mask && mask->rows[row])
            places = LLVMBuildSelect(emitter->builder, mask->rows[row], places, load_places(entry, row), "");
        kc_store(emitter->ir, places, place_address(entry, row), sizeof(int32_t));
    }
}

static void emit_suspend(struct kc_emitter *emitter, LLVMValueRef call) {
    struct kc_entry *entry = HK_CONTAINER_OF(emitter, struct kc_entry, emitter);
    unsigned target = kc_suspend_target(call);
    bool items_part = entry->regions->items_part;
    const struct kc_list *slots = &entry->regions->all[target].slots;
    for (unsigned i = 0; i < slots->count; i++) {
        LLVMValueRef value = LLVMGetOperand(call, i + 1);
        if (!is_unchanged(entry->region, slots->items[i], value))
            kc_home_write(emitter, home_here(emitter, slots->items[i]), value, items_part ? &emitter->mask : NULL);
    }
    if (items_part) {
        set_places(entry, &emitter->mask, target);
        LLVMBuildStore(emitter->builder, kc_int(emitter->ir->i1, 1), entry->wanted[target]);
    } else {
        LLVMBuildStore(emitter->builder, kc_int(emitter->ir->i32, target), entry->next_region);
    }
}

/* The lanes that lie within the group. */
static struct kc_mask lanes_inside(const struct kc_entry *entry, const LLVMValueRef room[3]) {
    const struct kc_emitter *emitter = &entry->emitter;
    const struct kc_plan *plan = emitter->plan;
    const struct kc_ir *ir = emitter->ir;
    LLVMValueRef reach = kc_int(ir->i64, kc_step_extent(plan, plan->lane_dim));
    LLVMValueRef along = LLVMBuildTrunc(
        ir->builder, kc_call_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){room[plan->lane_dim], reach}, 2), ir->i32, "");
    struct kc_mask mask = {0};
    for (unsigned layer = 0; layer < plan->layers; layer++) {
        LLVMValueRef limit = along;
        if (layer) {
            LLVMValueRef exists =
                LLVMBuildICmp(ir->builder, LLVMIntUGT, room[plan->layer_dim], kc_int(ir->i64, layer), "");
            limit = LLVMBuildSelect(ir->builder, exists, along, kc_int(ir->i32, 0), "");
        }
        for (unsigned repeat = 0; repeat < plan->repeats; repeat++) {
            LLVMValueRef lanes = kc_ramp(emitter, ir->i32, (int64_t)repeat * plan->lanes, 1);
            mask.rows[(layer * plan->repeats) + repeat] =
                LLVMBuildICmp(ir->builder, LLVMIntSLT, lanes, kc_splat(emitter, limit), "");
        }
    }
    return mask;
}

/* Whether lanes of the step are in a region with a lower number. If so, the step's lanes here need another turn. */
static LLVMValueRef wait_for_stragglers(const struct kc_entry *entry, unsigned region, LLVMValueRef is_here) {
    const struct kc_emitter *emitter = &entry->emitter;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef ranks = LLVMBuildSub(builder, load_places(entry, 0), kc_int(places_type(emitter), 1), "");
    LLVMValueRef behind = LLVMBuildICmp(builder, LLVMIntULT, ranks, kc_int(places_type(emitter), region - 1), "");
    LLVMValueRef waits = LLVMBuildAnd(builder, is_here, kc_any(emitter, behind), "");
    LLVMValueRef wanted = LLVMBuildLoad2(builder, emitter->ir->i1, entry->wanted[region], "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, wanted, waits, ""), entry->wanted[region]);
    return waits;
}

static void emit_resumed_step(struct kc_entry *entry, unsigned region) {
    struct kc_emitter *emitter = &entry->emitter;
    LLVMValueRef common = NULL;
    for (unsigned row = 0; row < emitter->rows; row++) {
        emitter->mask.rows[row] = LLVMBuildICmp(emitter->builder, LLVMIntEQ, load_places(entry, row),
                                                kc_int(places_type(emitter), region), "");
        common = kc_both(emitter, common, emitter->mask.rows[row]);
    }
    LLVMValueRef runs = kc_any(emitter, kc_row_mask(emitter, &emitter->mask, 0, 0));
    if (entry->region->cut == KC_JOIN_CUT)
        runs = LLVMBuildXor(emitter->builder, runs, wait_for_stragglers(entry, region, runs), "");
    struct kc_fork fork = kc_if(emitter->ir, runs, false);
    set_places(entry, &emitter->mask, FINISHED);
    read_slots(entry, true);
    LLVMBasicBlockRef full = kc_new_block(emitter->ir, "whole");
    LLVMBasicBlockRef masked = kc_new_block(emitter->ir, "partial");
    LLVMBuildCondBr(emitter->builder, kc_all(emitter, common), full, masked);
    kc_emit_function(emitter, full, masked);
    kc_else(emitter->ir, &fork);
    kc_end_if(emitter->ir, &fork, NULL, NULL, 0);
}

static void emit_steps(struct kc_entry *entry, const struct kc_shapes *shapes);

/* The wide code needs no masks for edges: it leaves those to narrow steps over the same box. */
static void emit_wide_step(struct kc_entry *entry, const LLVMValueRef positions[3], LLVMValueRef fits) {
    const struct kc_ir *ir = entry->emitter.ir;
    LLVMBasicBlockRef wide = kc_new_block(ir, "wide");
    LLVMBasicBlockRef restart = entry->emitter.restart = kc_new_block(ir, "narrow");
    kc_branch_likely(ir, entry->is_ragged ? fits : kc_int(ir->i1, 1), wide, restart);
    kc_emit_function(&entry->emitter, wide, NULL);
    LLVMBasicBlockRef done = kc_new_block(ir, "step.done");
    LLVMBuildBr(ir->builder, done);

    LLVMPositionBuilderAtEnd(ir->builder, restart);
    struct kc_entry narrow = *entry;
    narrow.narrow = NULL;
    narrow.emitter.plan = entry->narrow->plan;
    narrow.emitter.lanes = entry->narrow->plan->lanes;
    narrow.emitter.rows = 1;
    narrow.emitter.restart = NULL;
    narrow.emitter.is_narrow = true;
    narrow.emitter.values = (struct kc_map){0};
    for (unsigned dim = 0; dim < 3; dim++) {
        narrow.starts[dim] = positions[dim];
        narrow.reach[dim] = kc_step_extent(entry->emitter.plan, dim);
        LLVMValueRef end = LLVMBuildAdd(ir->builder, positions[dim], kc_int(ir->i64, narrow.reach[dim]), "");
        narrow.extents[dim] = kc_call_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){end, entry->extents[dim]}, 2);
    }
    emit_steps(&narrow, entry->narrow);
    LLVMBuildBr(ir->builder, done);
    LLVMPositionBuilderAtEnd(ir->builder, done);
}

static void emit_step(struct kc_entry *entry, const LLVMValueRef positions[3]) {
    struct kc_emitter *emitter = &entry->emitter;
    const struct kc_ir *ir = emitter->ir;
    unsigned region = entry->region - entry->regions->all;
    if (entry->regions->items_part && region) {
        emit_resumed_step(entry, region);
        return;
    }
    if (entry->regions->items_part)
        set_places(entry, NULL, FINISHED);
    read_slots(entry, true);
    LLVMValueRef room[3];
    LLVMValueRef fits = NULL;
    for (unsigned dim = 0; dim < 3; dim++) {
        unsigned extent = kc_step_extent(emitter->plan, dim);
        room[dim] = LLVMBuildSub(ir->builder, entry->extents[dim], positions[dim], "");
        if (extent > 1)
            fits =
                kc_both(emitter, fits, LLVMBuildICmp(ir->builder, LLVMIntUGE, room[dim], kc_int(ir->i64, extent), ""));
    }
    if (entry->narrow) {
        emit_wide_step(entry, positions, fits);
        return;
    }
    LLVMBasicBlockRef full = !entry->is_ragged || (ir->variant->flags & KC_HOT) ? kc_new_block(ir, "whole") : NULL;
    LLVMBasicBlockRef masked = entry->is_ragged && fits ? kc_new_block(ir, "partial") : NULL;
    if (full && masked)
        kc_branch_likely(emitter->ir, fits, full, masked);
    else
        LLVMBuildBr(ir->builder, full ? full : masked);
    if (masked) {
        LLVMPositionBuilderAtEnd(ir->builder, masked);
        emitter->mask = lanes_inside(entry, room);
    }
    kc_emit_function(emitter, full, masked);
}

/* The lanes' dimension is innermost, then that of the layers. */
static void emit_step_loops(struct kc_entry *entry, int depth, LLVMValueRef positions[3], LLVMValueRef frame_variable) {
    struct kc_emitter *emitter = &entry->emitter;
    const struct kc_ir *ir = emitter->ir;
    const struct kc_plan *plan = emitter->plan;
    if (depth == 3) {
        LLVMValueRef offset = LLVMBuildLoad2(ir->builder, ir->i64, frame_variable, "");
        LLVMBuildStore(ir->builder, LLVMBuildAdd(ir->builder, offset, kc_int(ir->i64, (int64_t)entry->step_bytes), ""),
                       frame_variable);
        emitter->queries[KC_FRAME] = kc_offset_pointer(ir, entry->frames, offset);
        LLVMValueRef private_end = in_frame(emitter, emitter->private_row_bytes * emitter->rows);
        emitter->queries[KC_PRIVATE_END] = LLVMBuildPtrToInt(ir->builder, private_end, ir->i64, "");
        emitter->queries[KC_LINE_ID] = emitter->queries[KC_SUB_GROUP_START] = positions[0];
        emit_step(entry, positions);
        return;
    }
    unsigned dim = (unsigned[]){3 - plan->lane_dim - plan->layer_dim, plan->layer_dim, plan->lane_dim}[depth];
    unsigned extent = kc_step_extent(plan, dim);
    bool repeats = !entry->reach[dim] || entry->reach[dim] > extent;
    struct kc_counter position =
        repeats ? kc_count_from(ir, entry->starts[dim]) : (struct kc_counter){entry->starts[dim], NULL};
    positions[dim] = emitter->queries[KC_LOCAL_ID + dim] = position.value;
    emitter->queries[KC_GLOBAL_ID + dim] =
        LLVMBuildAdd(ir->builder, emitter->queries[KC_GROUP_ORIGIN + dim], position.value, "");
    emit_step_loops(entry, depth + 1, positions, frame_variable);
    if (repeats)
        kc_count_until(ir, &position, extent, entry->extents[dim]);
}

static void emit_steps(struct kc_entry *entry, const struct kc_shapes *shapes) {
    struct kc_emitter *emitter = &entry->emitter;
    const struct kc_region *region = entry->region;
    emitter->shapes = shapes;
    for (unsigned i = 0; i < LLVMCountParams(region->function) - region->slots.count; i++)
        kc_define(emitter, LLVMGetParam(region->function, i))->base = entry->parameters[i];
    read_slots(entry, false);
    LLVMValueRef frame_variable = kc_new_variable(emitter->ir, emitter->ir->i64);
    LLVMBuildStore(emitter->builder, kc_int(emitter->ir->i64, 0), frame_variable);
    emit_step_loops(entry, 0, (LLVMValueRef[3]){0}, frame_variable);
}

static void emit_region(struct kc_entry *entry, unsigned index) {
    entry->region = &entry->regions->all[index];
    emit_steps(entry, entry->region->shapes);
}

/* The regions are the nodes of an ordinary control-flow graph, so a loop around a barrier is outside the steps. */
static void emit_regions_together(struct kc_entry *entry) {
    const struct kc_ir *ir = entry->emitter.ir;
    unsigned count = entry->regions->count;
    LLVMBasicBlockRef *starts = KC_NEW(ir->job, LLVMBasicBlockRef, count);
    for (unsigned i = 0; i < count; i++)
        starts[i] = kc_new_block(ir, i == FINISHED ? "group.done" : "region");
    entry->next_region = kc_new_variable(ir, ir->i32);
    for (unsigned i = 0; i < count; i++) {
        const struct kc_region *region = &entry->regions->all[i];
        if (i)
            LLVMPositionBuilderAtEnd(ir->builder, starts[i]);
        LLVMBuildStore(ir->builder, kc_int(ir->i32, FINISHED), entry->next_region);
        emit_region(entry, i);
        unsigned cases = region->suspends.count;
        unsigned otherwise = region->returns || !cases ? FINISHED : kc_suspend_target(region->suspends.items[--cases]);
        LLVMValueRef next = LLVMBuildLoad2(ir->builder, ir->i32, entry->next_region, "");
        LLVMValueRef choice = LLVMBuildSwitch(ir->builder, next, starts[otherwise], cases);
        for (unsigned j = 0; j < cases; j++)
            LLVMAddCase(choice, LLVMGetOperand(region->suspends.items[j], 0),
                        starts[kc_suspend_target(region->suspends.items[j])]);
    }
    LLVMPositionBuilderAtEnd(ir->builder, starts[FINISHED]);
}

/* Runs the region if some item waits for it, and then goes to `then`, or on if that is NULL. */
static void emit_region_if_wanted(struct kc_entry *entry, unsigned index, LLVMBasicBlockRef then) {
    const struct kc_ir *ir = entry->emitter.ir;
    LLVMBasicBlockRef start = kc_new_block(ir, "region");
    LLVMBasicBlockRef next = kc_new_block(ir, "next.region");
    LLVMBuildCondBr(ir->builder, LLVMBuildLoad2(ir->builder, ir->i1, entry->wanted[index], ""), start, next);
    LLVMPositionBuilderAtEnd(ir->builder, start);
    LLVMBuildStore(ir->builder, kc_int(ir->i1, 0), entry->wanted[index]);
    emit_region(entry, index);
    LLVMBuildBr(ir->builder, then ? then : next);
    LLVMPositionBuilderAtEnd(ir->builder, next);
}

/* Items that have yielded take turns until all are at a barrier or done; then the earliest barrier opens. */
static void emit_regions_apart(struct kc_entry *entry) {
    const struct kc_ir *ir = entry->emitter.ir;
    const struct kc_regions *regions = entry->regions;
    /* In memory: as SSA values, n flags would take n * n phis. */
    LLVMValueRef flags = kc_new_variable(ir, LLVMArrayType2(ir->i8, regions->count));
    LLVMBuildMemSet(ir->builder, flags, kc_int(ir->i8, 0), kc_int(ir->i64, regions->count), 1);
    entry->wanted = KC_NEW(ir->job, LLVMValueRef, regions->count);
    for (unsigned i = 1; i < regions->count; i++)
        entry->wanted[i] = kc_offset_pointer(ir, flags, kc_int(ir->i64, i));
    emit_region(entry, 0);
    LLVMBasicBlockRef round = kc_new_block(ir, "round");
    LLVMBuildBr(ir->builder, round);
    LLVMPositionBuilderAtEnd(ir->builder, round);
    for (unsigned i = 1; i < regions->count; i++)
        if (regions->all[i].cut != KC_BARRIER_CUT)
            emit_region_if_wanted(entry, i, NULL);
    LLVMValueRef any_yielded = kc_int(ir->i1, 0);
    for (unsigned i = 1; i < regions->count; i++)
        if (regions->all[i].cut != KC_BARRIER_CUT)
            any_yielded =
                LLVMBuildOr(ir->builder, any_yielded, LLVMBuildLoad2(ir->builder, ir->i1, entry->wanted[i], ""), "");
    LLVMBasicBlockRef barriers = kc_new_block(ir, "barriers");
    LLVMBuildCondBr(ir->builder, any_yielded, round, barriers);
    LLVMPositionBuilderAtEnd(ir->builder, barriers);
    for (unsigned i = 1; i < regions->count; i++)
        if (regions->all[i].cut == KC_BARRIER_CUT)
            emit_region_if_wanted(entry, i, round);
}

void kc_emit_group(struct kc_entry *entry) {
    entry->emitter.suspend = emit_suspend;
    if (entry->regions->items_part)
        emit_regions_apart(entry);
    else
        emit_regions_together(entry);
}
