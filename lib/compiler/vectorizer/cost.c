/* A loop's round takes as long as the slowest of: issuing its operations, the chain that it carries to the next round,
 * and its longest chain if the round is too long for the CPU to overlap with the next. Values beyond the CPU's
 * registers add spills. The figures are cycles on recent x86 cores; only their proportions matter. */
#include "compiler/vectorizer/cost.h"

#include "compiler/cpu.h"
#include "compiler/vectorizer/merge.h"
#include "compiler/vectorizer/pattern.h"
#include "compiler/vectorizer/query.h"

#include <math.h>
#include <stdlib.h>

enum { UNKNOWN_ROUNDS = 64, MAX_UNROLL = 64, REMAINDER_ROUNDS = 4 };
#define STEP_OVERHEAD 2.0
#define SCALAR_OPERATION 0.25
#define VECTOR_OPERATION 0.4
#define WIDE_TRANSPOSITION 1.3
#define SPILL 0.9
#define SPILL_LATENCY 9.0
#define MISPREDICTION_SHARE 2.0
#define EVEN_IDLE_SHARE 0.01
#define OVERLAP_WINDOW 24.0 /* Cycles of issue that the scheduler looks ahead. */

struct price {
    double issue, latency;
};

struct timing {
    double ready;         /* When the value is there, from the start of the round. */
    double since_carried; /* The longest chain to it from a header phi; negative if there is none. */
    unsigned position, last_use;
    int loop;
    bool is_carried; /* A header phi. */
    bool is_held;    /* It needs a register for longer than a moment. */
    bool is_shared;  /* Between rows. */
};

struct model {
    const struct kc_shapes *shapes;
    const struct kc_ir *ir;
    unsigned lanes, vector_bits, registers;
    uint64_t features;
    struct kc_map timings;
};

static unsigned copies(struct kc_shape shape) {
    return 1U << __builtin_popcount(shape.row_bits);
}

static bool is_real(LLVMTypeRef type) {
    return !kc_integer_bits(kc_part_type(type, 0));
}

/* Vector registers for one row of a value. */
static double registers_for(const struct model *model, LLVMTypeRef type, bool is_varying) {
    unsigned parts = kc_part_count(type);
    if (!parts)
        return 0;
    uint64_t bits = LLVMSizeOfTypeInBits(model->ir->layout, kc_part_type(type, 0));
    if (!is_varying)
        return parts > 1 || is_real(type) ? (double)hk_div_up(bits * parts, model->vector_bits) : 0;
    if (bits == 1)
        bits = model->features & KC_CPU_AVX512 ? 8 : 32;
    return (double)parts * (double)hk_div_up(bits * model->lanes, model->vector_bits);
}

static struct price access_price(const struct model *model, LLVMValueRef instr, bool is_varying) {
    LLVMTypeRef type = kc_access_type(instr);
    LLVMValueRef pointer = kc_access_pointer(instr);
    bool is_store = kc_opcode(instr) == LLVMStore;
    double each = is_store ? 1.0 : 0.5;
    double registers = fmax(registers_for(model, type, is_varying), 1);
    if (!is_varying)
        return (struct price){each * registers, 5};
    /* Transposing several registers of each field at once overflows the register file. */
    if (kc_part_count(type) > 2 && model->lanes * 32 > model->vector_bits)
        registers *= WIDE_TRANSPOSITION;
    struct kc_shape address = kc_shape_of(model->shapes, pointer);
    int64_t size = (int64_t)kc_size_of(model->ir, type);
    unsigned fields = HK_MAX(HK_MIN(kc_part_count(type), size / 4), 1);
    int64_t distance = llabs(address.stride);
    bool is_linear = address.kind == KC_LINEAR;
    /* Storing parts of many cache lines is far worse than loading them. */
    if (kc_transposes(model->shapes, instr)) {
        double per_block = is_store && kc_spir_space_of(pointer) != KC_SPIR_LOCAL ? 3 : each;
        return (struct price){(model->lanes * (double)size / 16 * per_block) + (1.5 * registers), 14};
    }
    if (kc_exchange_of(model->shapes, instr).index)
        return (struct price){each + 1.5, 12};
    /* Few such vectors are aligned, and most come from beyond the first-level cache. */
    if (is_linear && distance <= size / fields)
        return (struct price){(kc_spir_space_of(pointer) == KC_SPIR_LOCAL ? each : 1) * registers, 7};
    if (is_linear && (distance == size || (!is_store && distance <= 4 * size)))
        return (struct price){registers * (double)distance / (double)size * (each + (0.4 * log2(fields + 1))), 12};
    const struct kc_pattern *pattern = is_linear ? NULL : kc_pattern_of(model->shapes, pointer);
    if (pattern && !is_store && kc_pattern_is_dense(pattern, model->lanes, size / fields))
        return (struct price){2 * registers, 10};
    is_linear |= pattern != NULL;
    if (size % 16 == 0)
        return (struct price){(model->lanes * (is_linear ? 0.25 : 0.8)) + (registers * ((2 * each) + 1)), 16};
    if (!is_store && kc_feeds_update(instr))
        return (struct price){0, 6};
    /* Lookups in a table that all work-items share are where scalar code does well. */
    bool is_lookup = !is_store && !LLVMIsAAllocaInst(kc_spir_base_of(pointer));
    double unpacking = is_lookup && (model->features & KC_CPU_SLOW_GATHER) ? 1.6 : 1.1;
    double per_lane = (is_linear ? 0.7 : unpacking) + (is_store ? 0.5 : 0);
    return (struct price){(model->lanes * per_lane) + (fields > 1 ? registers * 1.5 : 0), 20};
}

static struct price division_price(const struct model *model, LLVMValueRef instr, bool is_varying) {
    bool is_constant = LLVMIsAConstant(LLVMGetOperand(instr, 1));
    double parts = kc_part_count(LLVMTypeOf(instr));
    if (!is_varying)
        return is_constant ? (struct price){parts, 6} : (struct price){6 * parts, 14};
    if (kc_integer_bits(kc_part_type(LLVMTypeOf(instr), 0)) > 32)
        return (struct price){model->lanes * parts * (is_constant ? 2.5 : 9), 20};
    double registers = registers_for(model, LLVMTypeOf(instr), true);
    return is_constant ? (struct price){2.5 * registers, 10} : (struct price){11 * registers, 30};
}

/* For one row. */
static struct price price_of(const struct model *model, LLVMValueRef instr) {
    struct kc_shape shape = kc_shape_of(model->shapes, instr);
    bool is_varying = shape.kind == KC_VARYING;
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMTypeRef type = LLVMTypeOf(instr);
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return access_price(model, instr, is_varying);
    if (opcode == LLVMPHI || opcode == LLVMAlloca || opcode == LLVMFreeze || opcode == LLVMBitCast ||
        opcode == LLVMAddrSpaceCast || opcode == LLVMGetElementPtr || kc_query_of(instr) >= 0 ||
        kc_calls(instr, KC_BARRIER) || (is_varying && (opcode == LLVMExtractElement || opcode == LLVMInsertElement)))
        return (struct price){0, 0};
    if (opcode == LLVMAtomicRMW && kc_is_uniform(kc_shape_of(model->shapes, LLVMGetOperand(instr, 0))))
        return (struct price){6, 6};
    if (kc_is_conditional_call(instr))
        return (struct price){VECTOR_OPERATION, 1};
    if (!kc_is_pure(instr))
        return (struct price){is_varying ? 4.0 * model->lanes : 3, 5};
    if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
        return division_price(model, instr, is_varying);
    LLVMTypeRef operand = LLVMTypeOf(LLVMGetOperand(instr, 0));
    double registers = registers_for(model, type, is_varying);
    if (LLVMIsACmpInst(instr) || (LLVMIsACastInst(instr) && opcode != LLVMSExt && opcode != LLVMZExt))
        registers = fmax(registers, registers_for(model, operand, is_varying));
    if (registers == 0)
        return (struct price){SCALAR_OPERATION * (shape.guard_depth ? 3 : 1), opcode == LLVMMul ? 3 : 1};
    if (opcode == LLVMFDiv || kc_calls(instr, "llvm.sqrt"))
        return (struct price){4 * registers, 13};
    if (is_real(type) && opcode != LLVMSelect)
        return (struct price){0.5 * registers, 4};
    bool is_long_product = opcode == LLVMMul && kc_integer_bits(kc_part_type(type, 0)) == 64;
    return (struct price){VECTOR_OPERATION * registers * (is_long_product ? 6 : 1), opcode == LLVMMul ? 4 : 1};
}

/* The CPU runs ahead with a counter, so no chain starts there. */
static bool is_counter(const struct kc_flow *flow, LLVMValueRef phi, int header) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, i);
        if ((kc_opcode(next) == LLVMAdd || kc_opcode(next) == LLVMGetElementPtr) && LLVMGetOperand(next, 0) == phi)
            return !kc_is_in_loop(flow, LLVMGetOperand(next, 1), header);
    }
    return false;
}

static struct timing *time_instruction(struct model *model, LLVMValueRef instr, int node, unsigned position,
                                       double latency) {
    const struct kc_flow *flow = &model->shapes->flow;
    struct timing *timing = KC_NEW(model->ir->job, struct timing, 1);
    bool is_carried = LLVMIsAPHINode(instr) && kc_is_header(flow, node);
    *timing = (struct timing){latency,
                              is_carried && !is_counter(flow, instr, node) ? 0 : -1,
                              position,
                              position,
                              flow->nodes[node].loop,
                              is_carried,
                              is_carried,
                              false};
    for (unsigned i = 0; !is_carried && i < kc_operand_count(instr); i++) {
        struct timing *operand = kc_map_get(&model->timings, LLVMGetOperand(instr, i));
        if (!operand || operand->loop != timing->loop)
            continue;
        /* The instruction scheduler ends most short lives before the next row's begin, unless rows share them. */
        operand->is_shared |=
            kc_shape_of(model->shapes, instr).row_bits != kc_shape_of(model->shapes, LLVMGetOperand(instr, i)).row_bits;
        operand->is_held |= position > operand->position + 2 || operand->is_shared;
        operand->last_use = position;
        timing->ready = fmax(timing->ready, operand->ready + latency);
        if (operand->since_carried >= 0)
            timing->since_carried = fmax(timing->since_carried, operand->since_carried + latency);
    }
    kc_map_put(model->ir->job, &model->timings, instr, timing);
    return timing;
}

/* The longest chain from one round to the next. What is carried is held until the round ends. */
static double carried_latency(const struct model *model, int header, unsigned end_position) {
    double longest = 0;
    KC_EACH_PHI (phi, model->shapes->flow.nodes[header].block) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            struct timing *timing = kc_map_get(&model->timings, LLVMGetIncomingValue(phi, i));
            if (!timing || timing->loop != header)
                continue;
            longest = fmax(longest, timing->since_carried);
            timing->is_held = true;
            timing->last_use = end_position;
        }
    }
    return longest;
}

/* Vector registers in use, as the instructions of a round go by. */
struct pressure {
    double now;
    double *freed; /* At each position. */
};

static void track(struct pressure *pressure, unsigned position, double taken, unsigned until) {
    pressure->now += taken - pressure->freed[position];
    pressure->freed[HK_MAX(until, position + 1)] += taken;
}

/* A carried chain keeps its registers even where each link is brief. If it spills, it is stored and loaded again in
 * every round. */
static double spill_cycles(const struct model *model, const struct kc_list *instrs, double *carried_delay) {
    struct pressure held = {.freed = KC_NEW(model->ir->job, double, instrs->count + 1)};
    struct pressure least = {.freed = KC_NEW(model->ir->job, double, instrs->count + 1)};
    double room = model->registers - 1;
    double cycles = 0;
    for (unsigned position = 0; position < instrs->count; position++) {
        LLVMValueRef instr = instrs->items[position];
        struct kc_shape shape = kc_shape_of(model->shapes, instr);
        bool takes_register = kc_opcode(instr) != LLVMGetElementPtr && kc_opcode(instr) != LLVMExtractElement &&
                              kc_opcode(instr) != LLVMInsertElement;
        double registers =
            takes_register ? registers_for(model, LLVMTypeOf(instr), shape.kind == KC_VARYING) * copies(shape) : 0;
        const struct timing *timing = kc_map_get(&model->timings, instr);
        track(&held, position, timing->is_held ? registers : 0, timing->last_use);
        track(&least, position, timing->is_carried || timing->is_shared ? registers : 0,
              timing->is_carried ? instrs->count : timing->last_use);
        double live = fmax(held.now, least.now);
        if (live > room)
            cycles += SPILL * registers * (live - room) / live;
        if (live > room && timing->is_carried)
            *carried_delay = SPILL_LATENCY;
    }
    return cycles;
}

/* How often a block runs for each time that its parent does. */
static double share_of(const struct model *model, int node) {
    const struct kc_node *nodes = model->shapes->flow.nodes;
    if (nodes[node].is_rare)
        return 0.01;
    if (nodes[node].reconverges || nodes[nodes[node].parent].successor_count < 2 ||
        kc_is_header(&model->shapes->flow, nodes[node].parent))
        return 1;
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(nodes[nodes[node].parent].block));
    bool is_coherent = kc_shape_of(model->shapes, condition).kind == KC_LINEAR;
    return is_coherent ? 0.8 : 1;
}

static double branch_cycles(const struct model *model, int node) {
    const struct kc_node *source = &model->shapes->flow.nodes[node];
    if (source->successor_count < 2)
        return 0;
    struct kc_shape condition =
        kc_shape_of(model->shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(source->block)));
    if (!condition.by_step)
        return 0.5;
    if (condition.kind == KC_LINEAR)
        return model->lanes > 1 ? 1 + (0.5 * copies(condition))
                                : MISPREDICTION_SHARE * copies(condition) * copies(condition);
    return 2 + (1.2 * registers_for(model, model->ir->i1, true) * kc_rows(model->shapes->plan));
}

/* NULL unless the node may leave the loop. */
static LLVMValueRef exit_test_at(const struct kc_flow *flow, int header, int node) {
    const struct kc_node *source = &flow->nodes[node];
    bool exits = source->successor_count == 2 &&
                 HK_MAX(source->successors[0], source->successors[1]) > kc_repeat_node(flow, header);
    return exits ? LLVMGetCondition(LLVMGetBasicBlockTerminator(source->block)) : NULL;
}

static LLVMValueRef last_exit_test(const struct kc_flow *flow, int header) {
    for (int node = kc_repeat_node(flow, header) - 1; node >= header; node--)
        if (exit_test_at(flow, header, node))
            return exit_test_at(flow, header, node);
    return NULL;
}

/* What each doubling of a step adds to a divergent loop. Neighbours converge alike in an iteration, but not in the
 * lengths of their lists, which is what a counter against a bound usually walks. */
static double idle_share_at(const struct kc_shapes *shapes, int header, LLVMValueRef test) {
    if (kc_shape_of(shapes, test).kind == KC_LINEAR)
        return EVEN_IDLE_SHARE;
    if (kc_opcode(test) != LLVMICmp)
        return 0.08;
    bool has_own_bound = kc_shape_of(shapes, LLVMGetOperand(test, 1)).by_step &&
                         !kc_is_in_loop(&shapes->flow, LLVMGetOperand(test, 1), header);
    /* Lists that all start at the same count are padded, as when they are stored column by column. */
    bool has_own_start = kc_shape_of(shapes, LLVMGetOperand(test, 0)).by_step;
    return has_own_bound && has_own_start ? 0.4 : 0.08;
}

/* Whether the work-items' own data decide which of them reach the loop. */
static bool is_entered_by_some(const struct kc_shapes *shapes, int header) {
    const struct kc_flow *flow = &shapes->flow;
    int outer = flow->nodes[flow->nodes[header].parent].loop;
    for (int node = flow->nodes[header].parent; node > 0 && node != outer; node = flow->nodes[node].parent) {
        const struct kc_node *parent = &flow->nodes[flow->nodes[node].parent];
        if (!flow->nodes[node].reconverges && parent->successor_count == 2 &&
            kc_shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(parent->block))).kind == KC_VARYING)
            return true;
    }
    return false;
}

/* A step stays in a loop as long as its slowest item. */
static double idle_share(const struct kc_shapes *shapes, int header) {
    const struct kc_flow *flow = &shapes->flow;
    int repeat = kc_repeat_node(flow, header);
    if (!kc_splits_step(shapes->splits[repeat]))
        return is_entered_by_some(shapes, header) ? 0.15 : 0;
    if (shapes->plan->lanes == 1)
        return 2; /* Rows of scalars are masked by branches. */
    double share = 0;
    for (int node = header; node < repeat; node++)
        if (exit_test_at(flow, header, node))
            share = fmax(share, idle_share_at(shapes, header, exit_test_at(flow, header, node)));
    return share;
}

bool kc_has_uneven_loop(const struct kc_shapes *shapes) {
    for (int node = 0; node < shapes->flow.end_node; node++)
        if (kc_is_header(&shapes->flow, node) && idle_share(shapes, node) > EVEN_IDLE_SHARE)
            return true;
    return false;
}

double kc_expected_rounds(const struct kc_shapes *shapes, int header) {
    const struct kc_flow *flow = &shapes->flow;
    LLVMValueRef test = last_exit_test(flow, header);
    if (!test || kc_opcode(test) != LLVMICmp)
        return UNKNOWN_ROUNDS;
    LLVMValueRef counter = LLVMGetOperand(test, 0);
    if (kc_opcode(counter) == LLVMAdd)
        counter = LLVMGetOperand(counter, 0);
    if (!LLVMIsAPHINode(counter) || LLVMGetInstructionParent(counter) != flow->nodes[header].block)
        return UNKNOWN_ROUNDS;
    unsigned back = LLVMGetIncomingBlock(counter, 0) == flow->nodes[flow->nodes[header].parent].block;
    LLVMValueRef next = LLVMGetIncomingValue(counter, back);
    int64_t start;
    int64_t step;
    int64_t end;
    if (kc_opcode(next) != LLVMAdd || !kc_constant_value(LLVMGetOperand(next, 1), &step) || !step)
        return UNKNOWN_ROUNDS;
    LLVMValueRef bound = LLVMGetOperand(test, 1);
    if (kc_constant_value(LLVMGetIncomingValue(counter, !back), &start) && kc_constant_value(bound, &end))
        return fmax(1, fabs(((double)end - (double)start) / (double)step));
    /* An unrolled loop and its remainder must together count as the loop that they were. */
    bool resumes = LLVMIsAPHINode(LLVMGetIncomingValue(counter, !back)) && shapes->plan->vectorizes_loops;
    if (resumes && llabs(step) == 1)
        return REMAINDER_ROUNDS;
    if (kc_opcode(bound) == LLVMAnd && kc_constant_value(LLVMGetOperand(bound, 1), &end) && end > 0 &&
        end < UNKNOWN_ROUNDS)
        return (double)end / 2;
    return step > 1 && step <= MAX_UNROLL ? UNKNOWN_ROUNDS / (double)step : UNKNOWN_ROUNDS;
}

/* One round of the loop at `header`, or the whole function for node 0. */
static double round_cycles(struct model *model, int header) {
    const struct kc_flow *flow = &model->shapes->flow;
    struct kc_list instrs = {0};
    double *shares = KC_NEW(model->ir->job, double, flow->nodes[header].end - header);
    double issue = 0;
    double longest = 0;
    double inner = 0;
    for (int node = header; node < flow->nodes[header].end && flow->nodes[node].block; node++) {
        double share = shares[node - header] =
            node == header ? 1 : shares[flow->nodes[node].parent - header] * share_of(model, node);
        if (node != header && kc_is_header(flow, node)) {
            inner += share * kc_expected_rounds(model->shapes, node) * round_cycles(model, node);
            node = flow->nodes[node].end - 1;
            continue;
        }
        KC_EACH_INSTR (instr, flow->nodes[node].block) {
            if (LLVMIsATerminatorInst(instr))
                break;
            struct price price = price_of(model, instr);
            issue += share * price.issue * copies(kc_shape_of(model->shapes, instr));
            longest = fmax(longest, time_instruction(model, instr, node, instrs.count, share * price.latency)->ready);
            kc_list_add(model->ir->job, &instrs, instr);
        }
        issue += share * branch_cycles(model, node);
    }
    double carried = carried_latency(model, header, instrs.count);
    double carried_delay = 0;
    issue += spill_cycles(model, &instrs, &carried_delay);
    carried += header ? carried_delay : 0;
    double cycles = fmax(fmax(issue, carried), longest * fmin(1, issue / OVERLAP_WINDOW)) + inner;
    if (header)
        cycles *= 1 + (idle_share(model->shapes, header) * log2(model->lanes * kc_rows(model->shapes->plan)));
    return cycles;
}

double kc_step_cycles(const struct kc_shapes *shapes) {
    uint64_t features = shapes->ir->job->cpu_features;
    struct model model = {shapes,
                          shapes->ir,
                          shapes->plan->lanes,
                          kc_cpu_vector_bytes(features) * 8,
                          features & KC_CPU_AVX512 ? 32 : 16,
                          .features = features};
    return STEP_OVERHEAD + round_cycles(&model, 0);
}
