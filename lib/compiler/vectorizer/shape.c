/* Divergence analysis, after Rosemann, Moll and Hack, "An abstract interpretation for SPMD divergence on reducible
 * control flow graphs" (2021). Shapes start unseen and only widen, until nothing changes. */
#include "compiler/vectorizer/shape.h"

#include "compiler/vectorizer/query.h"

#include <string.h>

/* The emitter rebuilds the lanes of a guarded value from this many operations at most. */
enum { MAX_GUARD_DEPTH = 24 };

struct kc_shapes *kc_shapes_create(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef function) {
    struct kc_shapes *shapes = KC_NEW(ir->job, struct kc_shapes, 1);
    *shapes = (struct kc_shapes){.ir = ir, .plan = plan, .flow = kc_flow_of(ir, function)};
    shapes->across = KC_NEW(ir->job, struct kc_shapes *, 1);
    shapes->splits = KC_NEW(ir->job, struct kc_split, shapes->flow.end_node + 1);
    return shapes;
}

struct kc_shape kc_shape_of(const struct kc_shapes *shapes, LLVMValueRef value) {
    const struct kc_shape *shape = kc_map_get(&shapes->by_value, value);
    if (shape)
        return *shape;
    return (struct kc_shape){.kind = LLVMIsAInstruction(value) ? KC_UNSEEN : KC_LINEAR};
}

struct kc_shape kc_shape_varying(const struct kc_plan *plan) {
    return (struct kc_shape){
        .kind = plan->lanes > 1 ? KC_VARYING : KC_LINEAR, .row_bits = kc_rows(plan) - 1, .by_step = true};
}

struct kc_shape kc_shape_join(struct kc_shape a, struct kc_shape b) {
    if (a.kind == KC_UNSEEN || b.kind == KC_UNSEEN)
        return a.kind == KC_UNSEEN ? b : a;
    struct kc_shape both = {.kind = KC_VARYING, .row_bits = a.row_bits | b.row_bits, .by_step = true};
    if (a.kind == KC_LINEAR && b.kind == KC_LINEAR && a.stride == b.stride) {
        both.kind = KC_LINEAR;
        both.stride = a.stride;
        both.guard_depth = HK_MAX(a.guard_depth, b.guard_depth);
        both.wide = a.wide && b.wide;
        both.by_step = a.by_step || b.by_step;
    }
    return both;
}

bool kc_shape_widen(struct kc_shapes *shapes, LLVMValueRef value, struct kc_shape shape) {
    struct kc_shape *held = kc_map_get(&shapes->by_value, value);
    if (!held)
        kc_map_put(shapes->ir->job, &shapes->by_value, value, held = KC_NEW(shapes->ir->job, struct kc_shape, 1));
    struct kc_shape old = *held;
    *held = kc_shape_join(old, shape);
    return held->kind != old.kind || held->row_bits != old.row_bits || held->guard_depth != old.guard_depth ||
           held->wide != old.wide || held->by_step != old.by_step;
}

unsigned kc_operand_count(LLVMValueRef instr) {
    return kc_opcode(instr) == LLVMCall ? LLVMGetNumArgOperands(instr) : (unsigned)LLVMGetNumOperands(instr);
}

static bool call_touches_no_memory(LLVMValueRef call) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    unsigned kind = kc_spir_attribute_kind("memory");
    LLVMAttributeRef memory = callee ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, kind) : NULL;
    return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

bool kc_is_pure(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMCall)
        return kc_has_attribute(LLVMGetCalledValue(instr), LLVMAttributeFunctionIndex, "speculatable") &&
               call_touches_no_memory(instr);
    return !kc_access_pointer(instr) && opcode != LLVMFence && opcode != LLVMAlloca && opcode != LLVMPHI &&
           !LLVMIsATerminatorInst(instr);
}

bool kc_is_per_item(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
           (opcode == LLVMCall && !call_touches_no_memory(instr));
}

static struct kc_shape query_shape(const struct kc_shapes *shapes, LLVMValueRef query, int what) {
    const struct kc_plan *plan = shapes->plan;
    struct kc_shape shape = {.kind = KC_LINEAR};
    bool is_id = what < KC_LOCAL_ID + 3 || what == KC_LINE_ID;
    unsigned dim = what == KC_LINE_ID ? 0 : (unsigned)what % 3;
    shape.by_step =
        is_id || what == KC_LANE || what == KC_FRAME || what == KC_PRIVATE_END || what == KC_SUB_GROUP_START;
    shape.stride = plan->lanes > 1 && (what == KC_LANE || (is_id && dim == plan->lane_dim));
    shape.wide = shape.stride && LLVMTypeOf(query) == shapes->ir->i32;
    if (is_id && dim == plan->lane_dim)
        shape.row_bits = plan->repeats - 1;
    else if (is_id && dim == plan->layer_dim)
        shape.row_bits = (plan->layers - 1) * plan->repeats;
    else if (what == KC_FRAME)
        shape.row_bits = kc_rows(plan) - 1;
    return shape;
}

static struct kc_shape phi_shape(const struct kc_shapes *shapes, LLVMValueRef phi, struct kc_split split) {
    struct kc_shape shape = {.kind = KC_UNSEEN};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (!LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            shape = kc_shape_join(shape, kc_shape_of(shapes, LLVMGetIncomingValue(phi, i)));
    if (shape.kind == KC_UNSEEN)
        shape.kind = KC_LINEAR;
    shape.guard_depth = shape.guard_depth > 0;
    shape.row_bits |= split.row_bits;
    shape.by_step |= split.by_step;
    if (split.by_lane)
        return (struct kc_shape){.kind = KC_VARYING, .row_bits = shape.row_bits, .by_step = true};
    return shape;
}

static struct kc_shape operation_shape(const struct kc_shapes *shapes, LLVMValueRef instr) {
    struct kc_shape shape = {.kind = KC_LINEAR};
    bool uniform = true;
    for (unsigned i = 0; i < kc_operand_count(instr); i++) {
        struct kc_shape operand = kc_shape_of(shapes, LLVMGetOperand(instr, i));
        shape.row_bits |= operand.row_bits;
        shape.by_step |= operand.by_step;
        shape.guard_depth = HK_MAX(shape.guard_depth, operand.guard_depth);
        uniform &= kc_is_uniform(operand);
    }
    /* Another thread may write between two steps. */
    if (kc_opcode(instr) == LLVMLoad && (LLVMIsAtomic(instr) || LLVMGetVolatile(instr)))
        shape.by_step = true;
    if (uniform)
        return shape;
    struct kc_rule rule = kc_rule_of(shapes, instr);
    if (rule.kind == KC_RULE_NONE || shape.guard_depth >= MAX_GUARD_DEPTH)
        return (struct kc_shape){.kind = KC_VARYING, .row_bits = shape.row_bits, .by_step = true};
    shape.stride = rule.stride;
    shape.guard_depth += shape.guard_depth || rule.needs_guard;
    shape.wide = rule.kind == KC_RULE_WIDE && rule.stride && LLVMTypeOf(instr) == shapes->ir->i32;
    return shape;
}

static struct kc_shape instruction_shape(const struct kc_shapes *shapes, int node, LLVMValueRef instr) {
    if (LLVMIsAPHINode(instr))
        return phi_shape(shapes, instr, shapes->splits[node]);
    int what = kc_query_of(instr);
    if (what >= 0)
        return query_shape(shapes, instr, what);
    enum kc_lane_operation across = kc_lane_operation_of(instr);
    if (across == KC_LANES_BALLOT ||
        (across == KC_LANES_SHUFFLE && kc_is_uniform(kc_shape_of(shapes, LLVMGetOperand(instr, 1)))))
        return (struct kc_shape){.kind = KC_LINEAR, .by_step = true};
    if (kc_is_per_item(instr) || kc_opcode(instr) == LLVMAlloca)
        return kc_shape_varying(shapes->plan);
    return operation_shape(shapes, instr);
}

static bool add_split(struct kc_split *to, struct kc_split split) {
    struct kc_split old = *to;
    *to = (struct kc_split){old.by_lane || split.by_lane, old.by_step || split.by_step, old.row_bits | split.row_bits};
    return to->by_lane != old.by_lane || to->by_step != old.by_step || to->row_bits != old.row_bits;
}

/* Follows the lanes that one branch parts. A node's label names the last node that all paths to it have in common. */
struct parting {
    struct kc_shapes *shapes;
    struct kc_split split;
    int *labels; /* 0: not reached, since the entry is nobody's successor. */
    int open;    /* Labelled nodes that are still to be visited. */
    int furthest;
    bool changed;
};

static void reach(struct parting *parting, int node, int label) {
    parting->furthest = HK_MAX(parting->furthest, node);
    if (!parting->labels[node]) {
        parting->labels[node] = label;
        parting->open++;
    } else if (parting->labels[node] != label) {
        parting->labels[node] = node;
        parting->changed |= add_split(&parting->shapes->splits[node], parting->split);
    }
}

/* Some lanes repeat while others have left, so each exit is reached at different times. */
static void split_loop(struct parting *parting, int header) {
    const struct kc_flow *flow = &parting->shapes->flow;
    int repeat = kc_repeat_node(flow, header);
    parting->changed |= add_split(&parting->shapes->splits[repeat], parting->split);
    for (int node = header; node < repeat; node++) {
        for (int i = 0; i < flow->nodes[node].successor_count; i++) {
            int exit = flow->nodes[node].successors[i];
            if (exit <= repeat)
                continue;
            reach(parting, exit, exit);
            parting->changed |= add_split(&parting->shapes->splits[exit], parting->split);
        }
    }
}

static bool follow_branch(struct kc_shapes *shapes, int branch, struct kc_split split, int *labels) {
    const struct kc_node *nodes = shapes->flow.nodes;
    struct parting parting = {.shapes = shapes, .split = split, .labels = labels};
    for (int i = 0; i < 2; i++)
        reach(&parting, nodes[branch].successors[i], nodes[branch].successors[i]);
    for (int node = branch + 1; parting.open > 1; node++) {
        if (!labels[node])
            continue;
        if (!nodes[node].block && nodes[node].loop <= branch)
            split_loop(&parting, nodes[node].loop);
        for (int i = 0; i < nodes[node].successor_count; i++)
            reach(&parting, nodes[node].successors[i], labels[node]);
        parting.open--;
    }
    memset(&labels[branch], 0, (parting.furthest - branch + 1) * sizeof *labels);
    return parting.changed;
}

void kc_shapes_solve(struct kc_shapes *shapes) {
    const struct kc_flow *flow = &shapes->flow;
    int *labels = KC_NEW(shapes->ir->job, int, flow->end_node + 1);
    struct kc_split *followed = KC_NEW(shapes->ir->job, struct kc_split, flow->end_node);
    for (bool changed = true; changed;) {
        changed = false;
        for (int node = 0; node < flow->end_node; node++) {
            LLVMBasicBlockRef block = flow->nodes[node].block;
            if (!block)
                continue;
            LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
            KC_EACH_INSTR (instr, block) {
                if (instr == terminator)
                    break;
                /* Only a loop can carry a change back to what has been visited. */
                bool widened = kc_shape_widen(shapes, instr, instruction_shape(shapes, node, instr));
                changed |= widened && flow->nodes[node].loop != KC_NO_LOOP;
            }
            if (flow->nodes[node].successor_count < 2)
                continue;
            struct kc_shape condition = kc_shape_of(shapes, LLVMGetCondition(terminator));
            struct kc_split split = {!kc_is_uniform(condition), condition.by_step, condition.row_bits};
            if (add_split(&followed[node], split))
                changed |= follow_branch(shapes, node, split, labels);
        }
    }
}

struct kc_shapes *kc_shapes_for(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef function) {
    struct kc_shapes *shapes = kc_shapes_create(ir, plan, function);
    kc_shapes_solve(shapes);
    return shapes;
}
