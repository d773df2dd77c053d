/* Finds the cuts, what lives across each, and the shapes of those values. */
#include "compiler/vectorizer/regions.h"

#include "compiler/vectorizer/progress.h"

/* A block that follows several barriers is copied into each of their regions, up to this growth. */
enum { MAX_GROWTH_FACTOR = 4, MAX_GROWTH_FLOOR = 2000 };
/* Without the second limit, an index that grows between barriers would be summed from its start after each. */
enum { MAX_RECOMPUTED_DEPTH = 4, MAX_RECOMPUTED_OPERATIONS = 24 };

struct cutter {
    const struct kc_ir *ir;
    struct kc_shapes *uncut;
    struct kc_map cuts;
    struct kc_cut *by_region;
    struct kc_regions regions;
    struct kc_map resumed_users; /* Value -> the list of cuts whose recomputed values need it. */
    struct kc_map recomputed;    /* Value -> the operations that it takes. */
    LLVMValueRef *live_marks;    /* For each node, the last value found live at its start. */
};

static const char *const markers[] = {
    [KC_YIELD_CUT] = "__kc_yield", [KC_JOIN_CUT] = "__kc_join", [KC_BARRIER_CUT] = KC_BARRIER};

enum kc_cut_kind kc_cut_kind_of(LLVMValueRef instr) {
    for (enum kc_cut_kind kind = KC_YIELD_CUT; kind <= KC_BARRIER_CUT; kind++)
        if (kc_calls(instr, markers[kind]))
            return kind;
    return KC_NO_CUT;
}

void kc_build_cut(const struct kc_ir *ir, enum kc_cut_kind kind) {
    kc_call(ir, kc_declare(ir, markers[kind], LLVMFunctionType(ir->none, NULL, 0, false)), NULL, 0);
}

static void start_blocks_at_markers(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list instrs = kc_instructions(ir, kernel);
    for (unsigned i = 0; i < instrs.count; i++) {
        if (!kc_cut_kind_of(instrs.items[i]))
            continue;
        kc_split_before(ir, instrs.items[i]);
        LLVMBuildBr(ir->builder, LLVMGetInstructionParent(instrs.items[i]));
    }
}

static void find_cuts(struct cutter *cutter, const struct kc_plan *plan, LLVMValueRef kernel) {
    struct kc_job *job = cutter->ir->job;
    start_blocks_at_markers(cutter->ir, kernel);
    cutter->uncut = kc_shapes_create(cutter->ir, plan, kernel);
    const struct kc_flow *flow = &cutter->uncut->flow;
    cutter->cuts = (struct kc_map){0};
    cutter->by_region = KC_NEW(job, struct kc_cut, flow->end_node);
    cutter->by_region[0].block = flow->nodes[0].block;
    cutter->regions.count = 1;
    for (enum kc_cut_kind kind = KC_YIELD_CUT; kind <= KC_BARRIER_CUT; kind++) {
        for (int node = 1; node < flow->end_node; node++) {
            LLVMBasicBlockRef block = flow->nodes[node].block;
            if (!block || kc_cut_kind_of(LLVMGetFirstInstruction(block)) != kind)
                continue;
            struct kc_cut *cut = &cutter->by_region[cutter->regions.count];
            *cut = (struct kc_cut){block, .index = cutter->regions.count++};
            kc_map_put(job, &cutter->cuts, block, cut);
        }
    }
}

static bool grows_too_much(const struct cutter *cutter) {
    unsigned limit = (cutter->uncut->flow.nodes[0].subtree_size * MAX_GROWTH_FACTOR) + MAX_GROWTH_FLOOR;
    unsigned size = 0;
    for (unsigned i = 0; i < cutter->regions.count && size <= limit; i++)
        kc_region_blocks(cutter->ir, &cutter->cuts, cutter->by_region[i].block, &size);
    return size > limit;
}

/* Starts a region wherever two would share code. */
static void yield_at_shared_blocks(const struct cutter *cutter) {
    const struct kc_flow *flow = &cutter->uncut->flow;
    bool *starts = KC_NEW(cutter->ir->job, bool, flow->end_node + 1);
    for (unsigned i = 0; i < cutter->regions.count; i++)
        starts[kc_node_of(flow, cutter->by_region[i].block)] = true;
    for (bool changed = true; changed;) {
        changed = false;
        int *owners = KC_NEW(cutter->ir->job, int, flow->end_node + 1); /* A node plus 1. */
        for (int node = 0; node < flow->end_node; node++) {
            int owner = starts[node] ? node + 1 : owners[node];
            for (int i = 0; i < flow->nodes[node].successor_count; i++) {
                int next = flow->nodes[node].successors[i];
                if (next == flow->end_node)
                    continue;
                next = flow->nodes[next].block ? next : flow->nodes[next].loop;
                if (!starts[next] && owners[next] && owners[next] != owner) {
                    kc_position_after_phis(cutter->ir, flow->nodes[next].block);
                    kc_build_cut(cutter->ir, KC_YIELD_CUT);
                    changed = starts[next] = true;
                }
                owners[next] = owner;
            }
        }
    }
}

/* Whether a few cheap operations give the value from ids and from what the whole group shares. */
static bool follows_from_ids(const struct cutter *cutter, LLVMValueRef value, unsigned depth) {
    struct kc_shape shape = kc_shape_of(cutter->uncut, value);
    if (!shape.by_step || kc_query_of(value) >= 0)
        return true;
    LLVMOpcode opcode = kc_opcode(value);
    if (!kc_is_pure(value) || !kc_integer_bits(LLVMTypeOf(value)))
        return false;
    if (shape.kind == KC_LINEAR && cutter->uncut->plan->lanes > 1)
        return true;
    if (!depth || (opcode >= LLVMUDiv && opcode <= LLVMFRem))
        return false;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (!follows_from_ids(cutter, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* That saves memory traffic, and keeps the pattern of an index in sight of the next region's emitter. */
static void consider_recomputing(struct cutter *cutter, LLVMValueRef instr) {
    bool is_query = kc_query_of(instr) >= 0;
    if (!is_query &&
        !(kc_shape_of(cutter->uncut, instr).by_step && follows_from_ids(cutter, instr, MAX_RECOMPUTED_DEPTH)))
        return;
    uintptr_t operations = 1;
    for (unsigned i = 0; i < kc_operand_count(instr); i++)
        operations += (uintptr_t)kc_map_get(&cutter->recomputed, LLVMGetOperand(instr, i));
    if (operations <= MAX_RECOMPUTED_OPERATIONS)
        kc_map_put(cutter->ir->job, &cutter->recomputed, instr, (void *)operations);
}

static void keep_across(struct cutter *cutter, struct kc_cut *cut, LLVMValueRef instr, struct kc_slot **slot) {
    struct kc_job *job = cutter->ir->job;
    if (!kc_map_get(&cutter->recomputed, instr)) {
        if (!*slot) {
            *slot = KC_NEW(job, struct kc_slot, 1);
            **slot = (struct kc_slot){instr, .shape = kc_shape_of(cutter->uncut, instr)};
            kc_list_add(job, &cutter->regions.slots, *slot);
        }
        kc_list_add(job, &cutter->regions.all[cut->index].slots, *slot);
        return;
    }
    kc_list_add(job, &cut->recomputed, instr);
    for (unsigned i = 0; i < kc_operand_count(instr); i++) {
        LLVMValueRef operand = LLVMGetOperand(instr, i);
        struct kc_list *users = kc_map_get(&cutter->resumed_users, operand);
        if (!users)
            kc_map_put(job, &cutter->resumed_users, operand, users = KC_NEW(job, struct kc_list, 1));
        kc_list_add(job, users, cut->block);
    }
}

static struct kc_list using_blocks(const struct cutter *cutter, LLVMValueRef instr) {
    struct kc_job *job = cutter->ir->job;
    const struct kc_list *resumed = kc_map_get(&cutter->resumed_users, instr);
    struct kc_list blocks = resumed ? *resumed : (struct kc_list){0};
    KC_EACH_USE (use, instr) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user)) {
            kc_list_add(job, &blocks, LLVMGetInstructionParent(user));
            continue;
        }
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == instr)
                kc_list_add(job, &blocks, LLVMGetIncomingBlock(user, i));
    }
    return blocks;
}

/* Walks back from the uses to the definition. */
static void trace_liveness(struct cutter *cutter, LLVMValueRef instr) {
    struct kc_slot *slot = NULL;
    struct kc_list work = using_blocks(cutter, instr);
    while (work.count) {
        LLVMBasicBlockRef block = work.items[--work.count];
        int node = kc_node_of(&cutter->uncut->flow, block);
        if (node < 0 || block == LLVMGetInstructionParent(instr) || cutter->live_marks[node] == instr)
            continue;
        cutter->live_marks[node] = instr;
        struct kc_cut *cut = kc_map_get(&cutter->cuts, block);
        if (cut)
            keep_across(cutter, cut, instr, &slot);
        KC_EACH_USE (use, LLVMBasicBlockAsValue(block))
            kc_list_add(cutter->ir->job, &work, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
}

/* Last first, since a recomputed value makes its operands live. */
static void find_live_values(struct cutter *cutter) {
    const struct kc_flow *flow = &cutter->uncut->flow;
    for (int node = 0; node < flow->end_node; node++)
        if (flow->nodes[node].block)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                consider_recomputing(cutter, instr);
    cutter->live_marks = KC_NEW(cutter->ir->job, LLVMValueRef, flow->end_node);
    for (int node = flow->end_node - 1; node >= 0; node--) {
        LLVMBasicBlockRef block = flow->nodes[node].block;
        for (LLVMValueRef instr = block ? LLVMGetLastInstruction(block) : NULL; instr;
             instr = LLVMGetPreviousInstruction(instr))
            trace_liveness(cutter, instr);
    }
}

/* Solves a region if its slots have widened, and widens the slots that it writes. */
static bool refresh_shapes(const struct kc_regions *regions, struct kc_region *region, bool is_first) {
    bool changed = is_first;
    for (unsigned i = 0; i < region->slots.count; i++) {
        struct kc_slot *slot = region->slots.items[i];
        slot->shape.guard_depth = slot->shape.guard_depth > 0;
        changed |= kc_shape_widen(region->shapes, kc_slot_parameter(region, i), slot->shape);
    }
    if (!changed)
        return false;
    kc_shapes_solve(region->shapes);
    for (unsigned i = 0; i < region->suspends.count; i++) {
        LLVMValueRef suspend = region->suspends.items[i];
        const struct kc_list *slots = &regions->all[kc_suspend_target(suspend)].slots;
        for (unsigned j = 0; j < slots->count; j++) {
            struct kc_slot *slot = slots->items[j];
            slot->shape = kc_shape_join(slot->shape, kc_shape_of(region->shapes, LLVMGetOperand(suspend, j + 1)));
        }
    }
    return true;
}

static void solve_shapes(struct kc_regions *regions, const struct kc_plan *plan) {
    /* Short of a barrier, the lanes of a step may come to a cut by different ways and at different times. */
    for (unsigned i = 1; i < regions->count && regions->all[i].cut != KC_BARRIER_CUT; i++) {
        regions->items_part = true;
        for (unsigned j = 0; j < regions->all[i].slots.count; j++)
            ((struct kc_slot *)regions->all[i].slots.items[j])->shape = kc_shape_varying(plan);
    }
    for (bool changed = true, is_first = true; changed; is_first = false) {
        changed = false;
        for (unsigned i = 0; i < regions->count; i++)
            changed |= refresh_shapes(regions, &regions->all[i], is_first);
    }
    for (unsigned i = 0; i < regions->count; i++) {
        const struct kc_shapes *shapes = regions->all[i].shapes;
        regions->items_part |= regions->all[i].suspends.count && shapes->splits[shapes->flow.end_node].by_step;
    }
}

static bool can_share(const struct kc_regions *regions, const struct kc_slot *a, const struct kc_slot *b) {
    if (a == b || LLVMTypeOf(a->value) != LLVMTypeOf(b->value) || a->shape.kind != KC_VARYING ||
        b->shape.kind != KC_VARYING || a->shape.row_bits != b->shape.row_bits)
        return false;
    for (unsigned i = 0; i < regions->count; i++)
        if (kc_slot_index(&regions->all[i], a) >= 0 && kc_slot_index(&regions->all[i], b) >= 0)
            return false;
    return true;
}

static void replace_slot(struct kc_regions *regions, struct kc_slot *old, struct kc_slot *shared) {
    old->value = NULL;
    for (unsigned i = 0; i < regions->count; i++) {
        int index = kc_slot_index(&regions->all[i], old);
        if (index >= 0)
            regions->all[i].slots.items[index] = shared;
    }
}

/* A sum that goes round a loop is another value at each barrier. In one slot, it is not copied between them. */
static void share_slots(struct kc_regions *regions, struct kc_region *region, LLVMValueRef suspend) {
    const struct kc_list *targets = &regions->all[kc_suspend_target(suspend)].slots;
    for (unsigned to = 0; to < targets->count; to++) {
        LLVMValueRef value = LLVMGetOperand(suspend, to + 1);
        for (unsigned from = 0; LLVMIsAArgument(value) && from < region->slots.count; from++)
            if (kc_slot_parameter(region, from) == value &&
                can_share(regions, region->slots.items[from], targets->items[to]))
                replace_slot(regions, targets->items[to], region->slots.items[from]);
    }
}

int kc_slot_index(const struct kc_region *region, const struct kc_slot *slot) {
    for (unsigned i = 0; i < region->slots.count; i++)
        if (region->slots.items[i] == slot)
            return (int)i;
    return -1;
}

struct kc_regions kc_cut_regions(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef kernel) {
    struct cutter cutter = {.ir = ir};
    kc_yield_while_polling(ir, kernel);
    find_cuts(&cutter, plan, kernel);
    bool has_cuts = cutter.regions.count > 1;
    if (has_cuts && grows_too_much(&cutter)) {
        yield_at_shared_blocks(&cutter);
        find_cuts(&cutter, plan, kernel);
    }
    if (has_cuts && plan->linear_ids) {
        kc_rejoin_after_yields(ir, kernel);
        find_cuts(&cutter, plan, kernel);
    }
    kc_shapes_solve(cutter.uncut);
    struct kc_regions *regions = &cutter.regions;
    regions->all = KC_NEW(ir->job, struct kc_region, regions->count);
    if (!has_cuts) {
        regions->all[0] = (struct kc_region){kernel, cutter.uncut, .returns = true};
        return *regions;
    }
    find_live_values(&cutter);
    for (unsigned i = 0; i < regions->count; i++) {
        struct kc_region *region = &regions->all[i];
        region->cut = kc_cut_kind_of(LLVMGetFirstInstruction(cutter.by_region[i].block));
        kc_clone_region(ir, &cutter.uncut->flow, &cutter.cuts, &cutter.by_region[i], regions);
        kc_simplify(ir, region->function, "mem2reg,adce");
        region->shapes = kc_shapes_create(ir, plan, region->function);
    }
    solve_shapes(regions, plan);
    for (unsigned i = 0; i < regions->count; i++)
        for (unsigned j = 0; j < regions->all[i].suspends.count; j++)
            share_slots(regions, &regions->all[i], regions->all[i].suspends.items[j]);
    return *regions;
}
