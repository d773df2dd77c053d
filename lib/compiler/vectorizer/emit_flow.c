/* Control flow, after Moll and Hack, "Partial control-flow linearization" (2018).
 * Lanes that a branch parts wait at the gates of its targets, and the code always goes on at the earliest gate where
 * some may wait. A uniform branch therefore stays a branch. A gate is skipped when no lane has come.
 * Hot code emits a subtree twice: without masks for when all lanes are there, and with them. */
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/emit.h"

/* What second copies may add, in instructions times vector registers. */
enum { COPY_BUDGET_FACTOR = 4, COPY_BUDGET_FLOOR = 400, COPY_BUDGET_LIMIT = 24000 };

/* Nodes where lanes may be waiting, in order. Lists share their tails. */
struct waiting {
    int node;
    const struct waiting *next;
};

/* A node within one copy of its parent. */
struct target {
    LLVMBasicBlockRef gate; /* Entered with the lanes in `arrived`. */
    LLVMBasicBlockRef full; /* Entered with all lanes. */
    const struct waiting *waiting;
    bool may_be_empty;
    LLVMValueRef arrived[KC_MAX_ROWS];
    struct kc_map phi_homes;

    /* The copy that is being emitted. */
    struct kc_mask mask;
    LLVMBasicBlockRef body, masked_body;
    unsigned copy_number;
};

/* A variable that is dead from the start of one copy on. Those of a type form a queue. */
struct spare {
    LLVMValueRef variable;
    unsigned since_copy;
};

struct spares {
    struct kc_list all;
    unsigned taken;
};

struct walk {
    struct kc_emitter *emitter;
    const struct kc_flow *flow;
    struct target *targets;
    LLVMBasicBlockRef start;
    struct kc_map *spares; /* By type. */
    unsigned copy_count;
    unsigned budget;
    bool may_copy;
    bool has_all_lanes; /* Inside a copy that all lanes entered. */
};

static const struct kc_mask all_lanes;

static const struct waiting *with_node(const struct walk *walk, const struct waiting *list, int node) {
    if (list && list->node == node)
        return list;
    struct waiting *head = KC_NEW(walk->emitter->ir->job, struct waiting, 1);
    if (!list || list->node > node)
        *head = (struct waiting){node, list};
    else
        *head = (struct waiting){list->node, with_node(walk, list->next, node)};
    return list && head->node == list->node && head->next == list->next ? list : head;
}

static const struct waiting *with_all(const struct walk *walk, const struct waiting *list, const struct waiting *more) {
    if (!list || !more || list == more)
        return list ? list : more;
    if (list->node > more->node)
        return with_node(walk, with_all(walk, list, more->next), more->node);
    return with_node(walk, with_all(walk, list->next, list->node == more->node ? more->next : more), list->node);
}

static bool holds(const struct waiting *list, int node) {
    while (list && list->node < node)
        list = list->next;
    return list && list->node == node;
}

static LLVMBasicBlockRef block_for(const struct walk *walk, LLVMBasicBlockRef *block, const char *name) {
    if (!*block)
        *block = kc_new_block(walk->emitter->ir, name);
    return *block;
}

static struct spares *spares_of(const struct walk *walk, LLVMTypeRef type) {
    struct kc_job *job = walk->emitter->ir->job;
    struct spares *spares = kc_map_get(walk->spares, type);
    if (!spares)
        kc_map_put(job, walk->spares, type, spares = KC_NEW(job, struct spares, 1));
    return spares;
}

/* mem2reg walks much of the function for each variable, so new ones for every node would take quadratic time. */
static LLVMValueRef take_variable(const struct walk *walk, LLVMTypeRef type, unsigned live_from_copy) {
    struct spares *spares = spares_of(walk, type);
    const struct spare *oldest = spares->taken < spares->all.count ? spares->all.items[spares->taken] : NULL;
    if (!oldest || oldest->since_copy >= live_from_copy)
        return kc_new_variable(walk->emitter->ir, type);
    spares->taken++;
    return oldest->variable;
}

static void release_variable(const struct walk *walk, LLVMValueRef variable) {
    if (!variable)
        return;
    struct spare *spare = KC_NEW(walk->emitter->ir->job, struct spare, 1);
    *spare = (struct spare){variable, walk->copy_count};
    kc_list_add(walk->emitter->ir->job, &spares_of(walk, LLVMGetAllocatedType(variable))->all, spare);
}

/* A variable of `node`, which is set at the top of its parent. Every path to the node passes there first. */
static LLVMValueRef create_variable(const struct walk *walk, int node, LLVMValueRef value) {
    int parent = walk->flow->nodes[node].parent;
    LLVMValueRef variable = take_variable(walk, LLVMTypeOf(value), parent < 0 ? 0 : walk->targets[parent].copy_number);
    LLVMBasicBlockRef top = parent < 0 ? walk->start : walk->targets[parent].body;
    LLVMBuilderRef builder = walk->emitter->builder;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(builder);
    LLVMMetadataRef line = LLVMGetCurrentDebugLocation2(builder);
    LLVMPositionBuilder(builder, top, LLVMGetFirstInstruction(top));
    LLVMBuildStore(builder, value, variable);
    LLVMPositionBuilderAtEnd(builder, here);
    LLVMSetCurrentDebugLocation2(builder, line);
    return variable;
}

static LLVMValueRef arrived_variable(const struct walk *walk, int node, unsigned row) {
    LLVMValueRef *variable = &walk->targets[node].arrived[row];
    if (!*variable)
        *variable = create_variable(walk, node, LLVMConstNull(kc_held_mask_type(walk->emitter)));
    return *variable;
}

static void note_arrival(const struct walk *walk, int node, const struct kc_mask *mask, bool joins_others) {
    struct kc_emitter *emitter = walk->emitter;
    for (unsigned row = 0; node != walk->flow->end_node && row < emitter->rows; row++) {
        LLVMValueRef variable = arrived_variable(walk, node, row);
        LLVMValueRef lanes = kc_hold_mask(emitter, mask->rows[row]);
        if (joins_others)
            lanes = LLVMBuildOr(emitter->builder, LLVMBuildLoad2(emitter->builder, LLVMTypeOf(lanes), variable, ""),
                                lanes, "");
        LLVMBuildStore(emitter->builder, lanes, variable);
    }
}

static struct kc_mask arrived_lanes(const struct walk *walk, int node) {
    struct kc_emitter *emitter = walk->emitter;
    struct kc_mask mask = {0};
    for (unsigned row = 0; row < emitter->rows; row++)
        mask.rows[row] = kc_release_mask(emitter, LLVMBuildLoad2(emitter->builder, kc_held_mask_type(emitter),
                                                                 arrived_variable(walk, node, row), ""));
    return mask;
}

/* Poison at first, so that the first blend folds and nothing is carried around an enclosing loop. */
static struct kc_home *create_phi_home(const struct walk *walk, int node, LLVMValueRef phi) {
    struct kc_emitter *emitter = walk->emitter;
    struct kc_home *home = kc_home_create(emitter, LLVMTypeOf(phi), kc_shape_of(emitter->shapes, phi));
    KC_EACH_ROW (row, emitter, home->shape.row_bits)
        for (unsigned field = 0; field < home->field_count; field++)
            home->addresses[(row * home->field_count) + field] =
                create_variable(walk, node, LLVMGetPoison(home->field_types[field]));
    return home;
}

static const struct kc_home *phi_home(const struct walk *walk, int node, LLVMValueRef phi) {
    struct kc_map *homes = &walk->targets[node].phi_homes;
    struct kc_home *home = kc_map_get(homes, phi);
    if (!home)
        kc_map_put(walk->emitter->ir->job, homes, phi, home = create_phi_home(walk, node, phi));
    return home;
}

static void pass_values(const struct walk *walk, int from, int to, const struct kc_mask *mask) {
    const struct kc_node *nodes = walk->flow->nodes;
    if (to == walk->flow->end_node)
        return;
    int node = nodes[to].block ? to : nodes[to].loop;
    bool blends = kc_splits_step(walk->emitter->shapes->splits[node]);
    KC_EACH_PHI (phi, nodes[node].block) {
        LLVMValueRef value = kc_incoming_from(phi, nodes[from].block);
        /* An undefined value may be anything, but not poison. */
        if (LLVMIsUndef(value) && !LLVMIsPoison(value))
            value = LLVMConstNull(LLVMTypeOf(value));
        kc_home_write(walk->emitter, phi_home(walk, node, phi), value, blends ? mask : NULL);
    }
}

/* Returns the gate of the earliest waiting node. `certain` is a node that is known to have lanes, or -1. */
static LLVMBasicBlockRef next_gate(const struct walk *walk, const struct waiting *waiting, int certain) {
    struct target *target = &walk->targets[waiting->node];
    target->waiting = with_all(walk, target->waiting, waiting->next);
    target->may_be_empty |= waiting->node != certain;
    return block_for(walk, &target->gate, "gate");
}

static void take_edge(const struct walk *walk, int from, int to, const struct waiting *waiting) {
    struct kc_emitter *emitter = walk->emitter;
    pass_values(walk, from, to, &emitter->mask);
    if (!emitter->mask.rows[0]) {
        LLVMBuildBr(emitter->builder, block_for(walk, &walk->targets[to].full, "full"));
        return;
    }
    note_arrival(walk, to, &emitter->mask, holds(waiting, to));
    LLVMBuildBr(emitter->builder, next_gate(walk, with_node(walk, waiting, to), to));
}

static void branch_uniformly(const struct walk *walk, int node, LLVMValueRef condition, const struct waiting *waiting) {
    struct kc_emitter *emitter = walk->emitter;
    LLVMBasicBlockRef sides[2] = {kc_new_block(emitter->ir, "taken"), kc_new_block(emitter->ir, "not.taken")};
    LLVMValueRef branch = LLVMBuildCondBr(emitter->builder, condition, sides[0], sides[1]);
    LLVMValueRef weights =
        kc_get_metadata(emitter->ir, LLVMGetBasicBlockTerminator(walk->flow->nodes[node].block), "prof");
    if (weights)
        kc_set_metadata(emitter->ir, branch, "prof", LLVMValueAsMetadata(weights));
    for (int side = 0; side < 2; side++) {
        LLVMPositionBuilderAtEnd(emitter->builder, sides[side]);
        take_edge(walk, node, walk->flow->nodes[node].successors[side], waiting);
    }
}

static void branch_divergently(const struct walk *walk, int node, LLVMValueRef condition,
                               const struct waiting *waiting) {
    struct kc_emitter *emitter = walk->emitter;
    struct kc_mask sides[2] = {0};
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef taken = kc_freeze_mask(emitter, kc_parts(emitter, condition, row)[0]);
        sides[0].rows[row] = kc_both(emitter, emitter->mask.rows[row], taken);
        sides[1].rows[row] = kc_both(emitter, emitter->mask.rows[row], kc_combine_masks(emitter, LLVMXor, taken, NULL));
    }
    for (int side = 0; side < 2; side++) {
        int to = walk->flow->nodes[node].successors[side];
        pass_values(walk, node, to, &sides[side]);
        note_arrival(walk, to, &sides[side], holds(waiting, to));
        waiting = with_node(walk, waiting, to);
    }
    LLVMBuildBr(emitter->builder, next_gate(walk, waiting, -1));
}

/* A scalar test that a linear condition is the same in all lanes of all rows. */
static LLVMValueRef is_coherent(struct kc_emitter *emitter, LLVMValueRef condition) {
    LLVMValueRef coherent = NULL;
    KC_EACH_ROW (row, emitter, kc_shape_of(emitter->shapes, condition).row_bits) {
        struct kc_row forms = kc_row_of(emitter, condition, row);
        coherent = kc_both(emitter, coherent, kc_both(emitter, forms.guard, forms.wrap_guard));
        if (row)
            coherent =
                kc_both(emitter, coherent,
                        LLVMBuildICmp(emitter->builder, LLVMIntEQ, forms.base, kc_base(emitter, condition, 0), ""));
    }
    return coherent ? LLVMBuildFreeze(emitter->builder, coherent, "") : kc_int(emitter->ir->i1, 1);
}

static void emit_terminator(const struct walk *walk, int node, const struct waiting *waiting) {
    struct kc_emitter *emitter = walk->emitter;
    const struct kc_node *source = &walk->flow->nodes[node];
    if (source->successor_count == 1) {
        take_edge(walk, node, source->successors[0], waiting);
        return;
    }
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(source->block));
    struct kc_shape shape = kc_shape_of(emitter->shapes, condition);
    if (kc_is_uniform(shape) && !shape.row_bits) {
        branch_uniformly(walk, node, kc_base(emitter, condition, 0), waiting);
        return;
    }
    if (shape.kind == KC_LINEAR && !emitter->mask.rows[0] && walk->may_copy) {
        LLVMValueRef guard = is_coherent(emitter, condition);
        LLVMBasicBlockRef divergent = NULL;
        if (!kc_insist_on(emitter, guard)) {
            LLVMBasicBlockRef coherent = kc_new_block(emitter->ir, "coherent");
            divergent = kc_new_block(emitter->ir, "divergent");
            kc_branch_likely(emitter->ir, guard, coherent, divergent);
            LLVMPositionBuilderAtEnd(emitter->builder, coherent);
        }
        branch_uniformly(walk, node, LLVMBuildFreeze(emitter->builder, kc_base(emitter, condition, 0), ""), waiting);
        if (!divergent)
            return;
        LLVMPositionBuilderAtEnd(emitter->builder, divergent);
    }
    branch_divergently(walk, node, condition, waiting);
}

static bool is_divergent_loop(const struct walk *walk, int node) {
    return kc_is_header(walk->flow, node) &&
           kc_splits_step(walk->emitter->shapes->splits[kc_repeat_node(walk->flow, node)]);
}

static void branch_if_all(const struct walk *walk, const struct kc_mask *mask, LLVMBasicBlockRef full) {
    struct kc_emitter *emitter = walk->emitter;
    LLVMValueRef common = NULL;
    for (unsigned row = 0; row < emitter->rows; row++)
        common = kc_both(emitter, common, mask->rows[row]);
    LLVMBasicBlockRef some = kc_new_block(emitter->ir, "some");
    LLVMBuildCondBr(emitter->builder, kc_all(emitter, common), full, some);
    LLVMPositionBuilderAtEnd(emitter->builder, some);
}

/* Emits the node's gate and returns the lanes that pass it. */
static struct kc_mask open_gate(const struct walk *walk, int node) {
    struct kc_emitter *emitter = walk->emitter;
    const struct target *target = &walk->targets[node];
    LLVMPositionBuilderAtEnd(emitter->builder, target->gate);
    if (walk->flow->nodes[node].reconverges)
        return walk->targets[walk->flow->nodes[node].parent].mask;
    if (!target->waiting && walk->has_all_lanes)
        return all_lanes;
    struct kc_mask mask = arrived_lanes(walk, node);
    if (target->may_be_empty && target->waiting) {
        LLVMBasicBlockRef passed = kc_new_block(emitter->ir, "passed");
        LLVMValueRef none = LLVMBuildNot(emitter->builder, kc_any(emitter, kc_row_mask(emitter, &mask, 0, 0)), "");
        if (walk->flow->nodes[node].is_rare)
            kc_branch_likely(emitter->ir, none, next_gate(walk, target->waiting, -1), passed);
        else
            LLVMBuildCondBr(emitter->builder, none, next_gate(walk, target->waiting, -1), passed);
        LLVMPositionBuilderAtEnd(emitter->builder, passed);
    }
    return mask;
}

static void emit_repeat(const struct walk *walk, int node) {
    LLVMBuilderRef builder = walk->emitter->builder;
    int header = walk->flow->nodes[node].loop;
    const struct target *loop = &walk->targets[header];
    const struct target *target = &walk->targets[node];
    bool diverges = is_divergent_loop(walk, header);
    for (int by_gate = 0; by_gate < 2; by_gate++) {
        if (!(by_gate ? target->gate : target->full))
            continue;
        if (!by_gate)
            LLVMPositionBuilderAtEnd(builder, target->full);
        struct kc_mask mask = by_gate ? open_gate(walk, node) : all_lanes;
        bool is_full_copy = !loop->mask.rows[0];
        if (!diverges || (is_full_copy && !mask.rows[0])) {
            LLVMBuildBr(builder, loop->body);
            continue;
        }
        if (is_full_copy)
            branch_if_all(walk, &mask, loop->body);
        note_arrival(walk, header, &mask, false);
        LLVMBuildBr(builder, loop->masked_body);
    }
}

/* Once a node's last copy has read them. A loop's header reads its own again in every round. */
static void release_variables(const struct walk *walk, int node) {
    for (unsigned row = 0; row < walk->emitter->rows; row++)
        release_variable(walk, walk->targets[node].arrived[row]);
    KC_EACH_PHI (phi, walk->flow->nodes[node].block) {
        const struct kc_home *home = phi_home(walk, node, phi);
        for (unsigned i = 0; i < home->field_count * (home->shape.row_bits + 1); i++)
            release_variable(walk, home->addresses[i]);
    }
}

static void emit_node(struct walk *walk, int node);

static void emit_copy(struct walk *walk, int node, LLVMBasicBlockRef body, struct kc_mask mask,
                      const struct waiting *waiting) {
    struct kc_emitter *emitter = walk->emitter;
    const struct kc_node *nodes = walk->flow->nodes;
    struct target *target = &walk->targets[node];
    for (int child = node + 1; child < nodes[node].end; child = nodes[child].end)
        walk->targets[child] = (struct target){0};
    target->body = body;
    target->copy_number = ++walk->copy_count;
    target->mask = emitter->mask = mask;
    KC_EACH_PHI (phi, nodes[node].block)
        kc_home_read(emitter, phi_home(walk, node, phi), phi);
    if ((!target->masked_body || body == target->masked_body) && !kc_is_header(walk->flow, node))
        release_variables(walk, node);
    emitter->in_loop = nodes[node].loop != KC_NO_LOOP;
    kc_emit_block(emitter, nodes[node].block);
    emit_terminator(walk, node, waiting);
    kc_debug_leave_block(emitter);

    bool had_all_lanes = walk->has_all_lanes;
    walk->has_all_lanes |= !mask.rows[0];
    for (int child = node + 1; child < nodes[node].end; child = nodes[child].end)
        emit_node(walk, child);
    walk->has_all_lanes = had_all_lanes;
}

static void emit_masked_copy(struct walk *walk, int node, struct kc_mask mask, bool has_twin) {
    const struct kc_node *nodes = walk->flow->nodes;
    struct target *target = &walk->targets[node];
    const struct waiting *waiting = target->waiting;
    LLVMPositionBuilderAtEnd(walk->emitter->builder, target->masked_body);
    if (is_divergent_loop(walk, node)) {
        mask = arrived_lanes(walk, node);
        for (int inner = node; inner < nodes[node].end; inner++)
            for (int i = 0; i < nodes[inner].successor_count; i++)
                if (nodes[inner].successors[i] >= nodes[node].end)
                    waiting = with_node(walk, waiting, nodes[inner].successors[i]);
    }
    bool could_copy = walk->may_copy;
    walk->may_copy &= !has_twin;
    emit_copy(walk, node, target->masked_body, mask, waiting);
    walk->may_copy = could_copy;
}

/* Masks cost little in straight arithmetic, and in accesses to the arena. */
static bool gains_from_full_copy(const struct walk *walk, int node) {
    const struct kc_node *nodes = walk->flow->nodes;
    for (int inner = node; inner < nodes[node].end; inner++) {
        if (!nodes[inner].block)
            return true;
        KC_EACH_INSTR (instr, nodes[inner].block)
            if (kc_access_pointer(instr) &&
                (kc_spir_space_of(kc_access_pointer(instr)) != KC_SPIR_LOCAL || kc_is_per_item(instr)))
                return true;
    }
    return false;
}

static bool afford_copy(struct walk *walk, int node) {
    unsigned size = walk->flow->nodes[node].subtree_size;
    bool wanted =
        walk->targets[node].full || (node && !walk->flow->nodes[node].is_rare && gains_from_full_copy(walk, node));
    if (!walk->may_copy || !wanted || size > walk->budget)
        return false;
    walk->budget -= size;
    return true;
}

/* Sends the lanes at `full` through the gate, when the node has no copy for them. */
static void lead_full_to_gate(const struct walk *walk, int node) {
    struct target *target = &walk->targets[node];
    LLVMPositionBuilderAtEnd(walk->emitter->builder, target->full);
    note_arrival(walk, node, &all_lanes, false);
    LLVMBuildBr(walk->emitter->builder, block_for(walk, &target->gate, "gate"));
}

static void emit_node(struct walk *walk, int node) {
    LLVMBuilderRef builder = walk->emitter->builder;
    const struct kc_node *source = &walk->flow->nodes[node];
    struct target *target = &walk->targets[node];
    if (!source->block) {
        emit_repeat(walk, node);
        return;
    }
    struct kc_mask mask = target->gate ? open_gate(walk, node) : all_lanes;
    bool diverges = is_divergent_loop(walk, node);
    bool needs_masked = mask.rows[0] || diverges;
    bool has_full = !needs_masked || afford_copy(walk, node);
    if (needs_masked)
        target->masked_body = kc_new_block(walk->emitter->ir, "masked");

    if (target->gate && has_full && !mask.rows[0]) {
        LLVMBuildBr(builder, block_for(walk, &target->full, "full"));
    } else if (target->gate) {
        if (has_full)
            branch_if_all(walk, &mask, block_for(walk, &target->full, "full"));
        if (diverges)
            note_arrival(walk, node, &mask, false);
        LLVMBuildBr(builder, target->masked_body);
    }
    if (has_full) {
        LLVMPositionBuilderAtEnd(builder, target->full);
        emit_copy(walk, node, target->full, all_lanes, NULL);
    } else if (target->full && !target->gate) {
        LLVMPositionBuilderAtEnd(builder, target->full);
        note_arrival(walk, node, &all_lanes, false);
        LLVMBuildBr(builder, target->masked_body);
    } else if (target->full) {
        lead_full_to_gate(walk, node);
    }
    if (needs_masked)
        emit_masked_copy(walk, node, mask, has_full);
}

void kc_emit_function(struct kc_emitter *emitter, LLVMBasicBlockRef full, LLVMBasicBlockRef masked) {
    const struct kc_flow *flow = &emitter->shapes->flow;
    unsigned registers = emitter->rows * HK_MAX(emitter->lanes / 8, 1);
    struct walk walk = {
        .emitter = emitter,
        .flow = flow,
        .targets = KC_NEW(emitter->ir->job, struct target, flow->end_node + 1),
        .start = masked,
        .spares = KC_NEW(emitter->ir->job, struct kc_map, 1),
        .budget = HK_MIN((COPY_BUDGET_FACTOR * flow->nodes[0].subtree_size) + COPY_BUDGET_FLOOR,
                         COPY_BUDGET_LIMIT / registers),
        .may_copy = emitter->ir->variant->flags & KC_HOT,
    };
    LLVMBasicBlockRef done = kc_new_block(emitter->ir, "done");
    walk.targets[flow->end_node].gate = walk.targets[flow->end_node].full = done;
    walk.targets[0].full = full;
    if (masked) {
        LLVMPositionBuilderAtEnd(emitter->builder, masked);
        note_arrival(&walk, 0, &emitter->mask, false);
        LLVMBuildBr(emitter->builder, block_for(&walk, &walk.targets[0].gate, "gate"));
    }
    kc_debug_begin_region(emitter);
    emit_node(&walk, 0);
    kc_debug_end_region(emitter);
    LLVMPositionBuilderAtEnd(emitter->builder, done);
}
