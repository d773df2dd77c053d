/* Quick code takes one vector register of lanes, unless the kernel's own types fill it. Hot code takes the plan that
 * the cost model likes best. */
#include "compiler/vectorizer/plan.h"

#include "compiler/counting/counting.h"
#include "compiler/cpu.h"
#include "compiler/vectorizer/cost.h"
#include "compiler/vectorizer/merge.h"
#include "compiler/vectorizer/progress.h"
#include "compiler/vectorizer/unroll.h"

#include "core/env.h"

#include <math.h>

#define SCALARIZE_PASSES "expand-reductions,scalarizer,instsimplify,adce"

#define LOOP_VECTOR_PASSES "loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg"
#define UNROLL_PASSES "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,instsimplify,simplifycfg"

#define TYPICAL_WIDTH_2D 512.0
#define TYPICAL_WIDTH_3D 128.0
#define ESTIMATE_ERROR 3.0 /* The factor by which the cost model may misjudge vectors against one lane. */

enum {
    MAX_STEP_REGISTERS = 8,  /* Of 32-bit lanes, over all rows. */
    MAX_EMITTED_SIZE = 4000, /* Instructions times those registers, which bounds compile time. */
    MAX_STEP_PRIVATE_BYTES = 1 << 18,
};

struct facts {
    unsigned size;
    unsigned split_size; /* With an instruction for each element of a vector type. */
    unsigned most_elements;
    uint64_t private_bytes;
    bool branches_on_elements;
};

static struct facts survey(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct facts facts = {0};
    KC_EACH_BLOCK (block, kernel) {
        KC_EACH_INSTR (instr, block) {
            facts.size++;
            LLVMTypeRef type = kc_opcode(instr) == LLVMStore ? kc_access_type(instr) : LLVMTypeOf(instr);
            unsigned elements = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
            facts.split_size += HK_MAX(elements, 1);
            facts.most_elements = HK_MAX(facts.most_elements, elements);
            facts.branches_on_elements |=
                kc_opcode(instr) == LLVMBr && kc_opcode(LLVMGetOperand(instr, 0)) == LLVMExtractElement;
            if (kc_opcode(instr) == LLVMAlloca)
                facts.private_bytes += kc_size_of(ir, LLVMGetAllocatedType(instr));
        }
    }
    return facts;
}

unsigned kc_native_lanes(const struct kc_ir *ir) {
    return kc_cpu_vector_bytes(ir->job->cpu_features) / sizeof(float);
}

static unsigned extent_of(const struct kc_ir *ir, unsigned dim) {
    unsigned known = ir->variant->local_size[dim];
    return known ? known : HK_MAX(ir->variant->extent_hint[dim], 1);
}

static struct kc_plan plan_along(const struct kc_ir *ir, unsigned lane_dim, unsigned lanes) {
    unsigned layer_dim = lane_dim == 0 ? 1 : 0;
    if (extent_of(ir, layer_dim) == 1 && lane_dim != 2)
        layer_dim = 2;
    return (struct kc_plan){lanes, 1, 1, lane_dim, layer_dim, .linear_ids = false};
}

static unsigned widest_dimension(const struct kc_ir *ir) {
    unsigned widest = 0;
    for (unsigned dim = 1; dim < 3; dim++)
        if (HK_MIN(extent_of(ir, dim), 4) > HK_MIN(extent_of(ir, widest), 4))
            widest = dim;
    return widest;
}

static struct kc_plan fixed_plan(const struct kc_ir *ir, struct facts facts) {
    const struct kc_variant *variant = ir->variant;
    unsigned lanes = variant->lanes ? variant->lanes : kc_native_lanes(ir);
    if (!variant->lanes && facts.private_bytes * lanes > MAX_STEP_PRIVATE_BYTES)
        lanes = 1;
    struct kc_plan plan = plan_along(ir, widest_dimension(ir), lanes);
    while (kc_rows(&plan) < HK_MIN(variant->rows, KC_MAX_ROWS)) {
        if (extent_of(ir, plan.layer_dim) > 1 && plan.layers <= plan.repeats)
            plan.layers *= 2;
        else
            plan.repeats *= 2;
    }
    return plan;
}

static bool is_one_item(const struct kc_plan *plan) {
    return plan->lanes * kc_rows(plan) == 1;
}

struct choice {
    struct kc_plan plan;
    double cycles; /* For each work-item. */
    bool has_uneven_loop;
};

static double items_per_step(const struct kc_ir *ir, unsigned dim, unsigned reach) {
    unsigned extent = extent_of(ir, dim);
    /* The hint stops at KC_MAX_LANES. Beyond it, assume that one step in each line meets an edge and runs slowly. */
    if (extent == KC_MAX_LANES && !ir->variant->local_size[dim] && extent_of(ir, 1) > 1)
        return reach / (1 + (reach / (extent_of(ir, 2) > 1 ? TYPICAL_WIDTH_3D : TYPICAL_WIDTH_2D)));
    return (double)extent / (double)hk_div_up(extent, reach);
}

static void consider(const struct kc_ir *ir, LLVMValueRef kernel, struct kc_plan plan, struct choice *best) {
    struct kc_shapes *shapes = kc_shapes_for(ir, &plan, kernel);
    double items =
        items_per_step(ir, plan.lane_dim, plan.lanes * plan.repeats) * items_per_step(ir, plan.layer_dim, plan.layers);
    /* A larger step must earn its code, and dimension 0 is what caches and tiles are laid out for. */
    unsigned registers = plan.lanes * kc_rows(&plan) / kc_native_lanes(ir);
    double reluctance =
        (1 + (0.01 * kc_rows(&plan)) + (0.02 * registers) + (0.03 * log2(plan.repeats))) * (plan.lane_dim ? 1.4 : 1);
    double cycles = kc_step_cycles(shapes) / items * reluctance;
    if (hk_debug_enabled(HK_DEBUG_VECTORIZE) && (kc_rows(&plan) == 1 || cycles < best->cycles))
        kc_log(ir->job, "estimate: %.2f cycles for each item with " KC_PLAN_FORMAT, cycles, KC_PLAN_FIELDS(&plan));
    if (cycles < best->cycles)
        *best = (struct choice){plan, cycles, kc_has_uneven_loop(shapes)};
}

static void consider_rows(const struct kc_ir *ir, LLVMValueRef kernel, struct kc_plan plan, struct choice *best) {
    struct facts facts = survey(ir, kernel);
    unsigned registers = HK_MAX(plan.lanes / kc_native_lanes(ir), 1);
    for (plan.layers = 1; plan.layers <= extent_of(ir, plan.layer_dim); plan.layers *= 2) {
        for (plan.repeats = 1; plan.repeats == 1 || plan.repeats * plan.lanes <= extent_of(ir, plan.lane_dim);
             plan.repeats *= 2) {
            unsigned total = registers * kc_rows(&plan);
            if (total > MAX_STEP_REGISTERS || (total > 1 && total * facts.size > MAX_EMITTED_SIZE) ||
                (plan.lanes * kc_rows(&plan) > 1 &&
                 facts.private_bytes * plan.lanes * kc_rows(&plan) > MAX_STEP_PRIVATE_BYTES))
                break;
            consider(ir, kernel, plan, best);
        }
    }
}

static void consider_vectors(const struct kc_ir *ir, LLVMValueRef kernel, unsigned dim, struct choice *best) {
    unsigned extent = extent_of(ir, dim);
    for (unsigned lanes = 2; lanes <= KC_MAX_LANES && lanes < 2 * extent; lanes *= 2)
        if (lanes >= kc_native_lanes(ir) / 2 || lanes >= extent)
            consider_rows(ir, kernel, plan_along(ir, dim, lanes), best);
}

/* What only code with several lanes gains from. */
static void prepare_for_lanes(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts, struct kc_plan plan) {
    if (facts.most_elements)
        kc_simplify(ir, kernel, SCALARIZE_PASSES);
    if (!(ir->variant->flags & KC_HOT))
        return;
    struct kc_shapes *shapes = kc_shapes_for(ir, &plan, kernel);
    if (kc_mark_row_walks(shapes)) {
        kc_simplify(ir, kernel, UNROLL_PASSES);
        shapes = kc_shapes_for(ir, &plan, kernel);
    }
    kc_merge_accesses(shapes);
    kc_simplify(ir, kernel, "adce");
}

/* A preparation cannot be undone, so it is tried on a copy. */
static LLVMValueRef open_trial(const struct kc_ir *ir, LLVMValueRef kernel, struct kc_ir *trial) {
    *trial = kc_ir_open(ir->job, LLVMCloneModule(ir->module), ir->variant);
    return LLVMGetNamedFunction(trial->module, kc_spir_symbol(kernel));
}

static void vectorize_loops(const struct kc_ir *ir, LLVMValueRef kernel) {
    kc_split_updates(ir, kernel);
    kc_simplify(ir, kernel, LOOP_VECTOR_PASSES);
}

/* For code written the way one writes for a CPU: each work-item has a long stretch of memory to itself. */
static void consider_loop_vectors(const struct kc_ir *ir, LLVMValueRef kernel, struct choice *best) {
    struct kc_ir trial;
    LLVMValueRef copy = open_trial(ir, kernel, &trial);
    struct kc_plan plan = plan_along(ir, widest_dimension(ir), 1);
    plan.vectorizes_loops = true;
    vectorize_loops(&trial, copy);
    /* A branch for each element is how LLVM masks a scattered store, and scalar code does that better. */
    struct facts facts = survey(&trial, copy);
    if (facts.most_elements && !facts.branches_on_elements)
        consider(&trial, copy, plan, best);
    LLVMDisposeModule(trial.module);
}

static bool has_loop(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_flow flow = kc_flow_of(ir, kernel);
    for (int node = 0; node < flow.end_node; node++)
        if (kc_is_header(&flow, node))
            return true;
    return false;
}

static void consider_dimension(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts, unsigned dim,
                               struct choice *best) {
    struct kc_ir trial;
    LLVMValueRef copy = open_trial(ir, kernel, &trial);
    prepare_for_lanes(&trial, copy, facts, plan_along(ir, dim, kc_native_lanes(ir)));
    consider_vectors(&trial, copy, dim, best);
    LLVMDisposeModule(trial.module);
}

static void consider_dimensions(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts, struct choice *best) {
    for (unsigned dim = 0; dim < 3; dim++)
        if (extent_of(ir, dim) > 1)
            consider_dimension(ir, kernel, facts, dim, best);
}

/* Whether a plan of one work-item would still win if dimension 0 had room for the widest step. */
static bool wins_with_more_room(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts, struct choice best) {
    if (extent_of(ir, 0) >= KC_MAX_LANES)
        return true;
    struct kc_variant variant = *ir->variant;
    variant.local_size[0] = variant.extent_hint[0] = KC_MAX_LANES;
    const struct kc_ir roomy = kc_ir_open(ir->job, ir->module, &variant);
    consider_dimension(&roomy, kernel, facts, 0, &best);
    return is_one_item(&best.plan);
}

static struct kc_plan best_plan(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts,
                                bool may_serve_others) {
    struct choice best = {.cycles = INFINITY};
    consider_rows(ir, kernel, plan_along(ir, widest_dimension(ir), 1), &best);
    double one_lane_cycles = best.cycles;
    consider_dimensions(ir, kernel, facts, &best);
    best.plan.is_doubtful = best.plan.lanes > 1 && facts.size < MAX_EMITTED_SIZE &&
                            (best.has_uneven_loop || one_lane_cycles < ESTIMATE_ERROR * best.cycles);
    if (!has_loop(ir, kernel))
        return best.plan;
    if (facts.size < MAX_EMITTED_SIZE)
        consider_loop_vectors(ir, kernel, &best);

    /* Beside a work-item's own loop, a constant number of work-items gains nothing. */
    best.plan.suits_any_extent =
        may_serve_others && is_one_item(&best.plan) && wins_with_more_room(ir, kernel, facts, best);
    return best.plan;
}

/* Lanes would call the routine one after another, and take the few long work-items of such kernels from other threads.
 * So they must win clearly on the kernel's other work, and even then they race a rival. */
static struct kc_plan counting_plan(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts,
                                    bool may_serve_others) {
    struct choice best = {.cycles = INFINITY};
    consider(ir, kernel, plan_along(ir, widest_dimension(ir), 1), &best);
    if (facts.size < MAX_EMITTED_SIZE)
        consider_loop_vectors(ir, kernel, &best);
    best.cycles /= ESTIMATE_ERROR;
    consider_dimensions(ir, kernel, facts, &best);
    best.plan.is_doubtful = best.plan.lanes > 1;
    best.plan.suits_any_extent =
        may_serve_others && is_one_item(&best.plan) && wins_with_more_room(ir, kernel, facts, best);
    return best.plan;
}

/* Lanes would take such a kernel's vectors apart and transpose them at every access. That is up to 15 times as slow to
 * compile, and unoptimised it runs no faster. */
static bool is_written_in_vectors(struct facts facts) {
    enum { WIDE_TYPE_ELEMENTS = 8 };
    return facts.most_elements >= WIDE_TYPE_ELEMENTS || facts.split_size >= 2 * facts.size;
}

static struct kc_plan pick_plan(const struct kc_ir *ir, LLVMValueRef kernel, struct facts facts,
                                unsigned sub_group_size, bool may_serve_others) {
    const struct kc_variant *variant = ir->variant;
    if (sub_group_size)
        return (struct kc_plan){sub_group_size, 1, 1, 0, 1, .linear_ids = true};
    if (variant->lanes || variant->rows)
        return fixed_plan(ir, facts);
    if (kc_retries_exchange(ir, kernel))
        return plan_along(ir, 0, 1);
    if (kc_calls_counting_routine(ir))
        return counting_plan(ir, kernel, facts, may_serve_others);
    if (variant->flags & KC_HOT)
        return best_plan(ir, kernel, facts, may_serve_others);
    /* Checks are scalar code, which only lanes speed up. */
    if (is_written_in_vectors(facts) && !(variant->flags & KC_CHECKED))
        return plan_along(ir, widest_dimension(ir), 1);
    return fixed_plan(ir, facts);
}

struct kc_plan kc_choose_plan(const struct kc_ir *ir, LLVMValueRef kernel, unsigned sub_group_size,
                              bool may_serve_others) {
    struct facts facts = survey(ir, kernel);
    struct kc_plan plan = pick_plan(ir, kernel, facts, sub_group_size, may_serve_others);
    if (plan.lanes > 1)
        prepare_for_lanes(ir, kernel, facts, plan);
    else if (plan.vectorizes_loops)
        vectorize_loops(ir, kernel);
    if (is_one_item(&plan) && (ir->variant->flags & KC_HOT))
        kc_unroll_tight_loops(ir, kernel);
    return plan;
}

uint32_t kc_item_cost(const struct kc_ir *ir, LLVMValueRef kernel) {
    enum { CALL_CYCLES = 200 };
    if (has_loop(ir, kernel))
        return UINT32_MAX;
    uint32_t cycles = 1;
    KC_EACH_INSTRUCTION (instr, kernel) {
        LLVMValueRef callee = kc_opcode(instr) == LLVMCall && !kc_is_pure(instr) ? LLVMGetCalledValue(instr) : NULL;
        if (callee && !LLVMIsDeclaration(callee) && !kc_has_attribute(callee, LLVMAttributeFunctionIndex, "cold"))
            return UINT32_MAX;
        cycles += callee ? CALL_CYCLES : 1;
    }
    return cycles / 4 + 1;
}
