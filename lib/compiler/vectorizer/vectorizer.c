/* The pipeline from a scalar kernel to the entry function. */
#include "compiler/vectorizer/vectorizer.h"

#include "compiler/checks/checks.h"
#include "compiler/counting/counting.h"
#include "compiler/vectorizer/constants.h"
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/entry.h"
#include "compiler/vectorizer/hoist.h"
#include "compiler/vectorizer/merge.h"
#include "compiler/vectorizer/retry.h"
#include "compiler/vectorizer/unbranch.h"
#include "compiler/vectorizer/unroll.h"
#include "core/env.h"

#define INLINE_PASSES "function(sroa),always-inline,globaldce,function(sroa,instsimplify,lower-expect)"
#define DEBUG_INLINE_PASSES "always-inline,globaldce,function(instsimplify)"
#define DEBUG_SCALAR_PASSES "simplifycfg<no-speculate-blocks>"
#define DEBUG_VECTOR_PASSES "mem2reg,adce"
#define QUICK_SCALAR_PASSES "early-cse,simplifycfg,loop(loop-rotate),simplifycfg,adce"
#define COMBINE "instcombine<no-verify-fixpoint>"
#define HOT_PASSES_BEFORE_UNROLLING \
    "early-cse,simplifycfg," COMBINE ",sroa,simplifycfg,loop-mssa(licm,loop-rotate,licm),simplifycfg"
/* Partial redundancy elimination would merge equal values in phis, which lose their shapes at a divergent join. */
#define HOT_PASSES_FROM_UNROLLING                                                              \
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,early-cse<memssa>,simplifycfg," COMBINE \
    ",gvn<no-pre>,simplifycfg<hoist-common-insts>,loop-mssa(licm),dse,adce,simplifycfg"
#define TIDY_PASSES "early-cse,adce"
#define QUICK_VECTOR_PASSES "mem2reg,early-cse,adce,simplifycfg"
#define HOT_VECTOR_PASSES \
    QUICK_VECTOR_PASSES "," COMBINE ",simplifycfg,loop-mssa(licm),early-cse<memssa>," COMBINE ",adce,simplifycfg"

/* Returns the names of the functions that stay calls. */
static struct kc_list inline_callees(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    kc_bind_arguments(ir, kernel, args);
    if (ir->variant->flags & KC_CHECKED)
        kc_insert_checks(ir, kernel, args);
    struct kc_list kept = kc_mark_for_inlining(ir, kernel);
    /* So that a divisor's value is in sight. */
    if (ir->variant->flags & KC_HOT)
        kc_run_passes(ir->job, ir->module, "function(sroa)");
    kc_guard_arithmetic(ir);
    kc_run_passes(ir->job, ir->module, kc_is_debugged(ir) ? DEBUG_INLINE_PASSES : INLINE_PASSES);
    return kept;
}

/* instcombine's time grows with the square of the branches that test one value, to minutes for some thousands. */
static bool gets_hot_passes(const struct kc_ir *ir, LLVMValueRef function) {
    enum { MAX_COMBINED_BLOCKS = 4000 };
    return (ir->variant->flags & KC_HOT) && LLVMCountBasicBlocks(function) <= MAX_COMBINED_BLOCKS;
}

/* Ends in the simple form. */
static void optimise_scalar_code(const struct kc_ir *ir, LLVMValueRef function) {
    if (!gets_hot_passes(ir, function)) {
        kc_simplify(ir, function, kc_is_debugged(ir) ? DEBUG_SCALAR_PASSES : QUICK_SCALAR_PASSES);
        return;
    }
    kc_simplify(ir, function, HOT_PASSES_BEFORE_UNROLLING);
    kc_drop_idle_checks(ir, function);
    kc_keep_idle_loops_rolled(ir, function);
    kc_bound_indices(ir, function);
    kc_simplify(ir, function, HOT_PASSES_FROM_UNROLLING);
    kc_merge_chained_tests(ir, function);
    kc_join_ways(ir, function);
}

static void clean_callees(const struct kc_ir *ir, const struct kc_list *names) {
    for (unsigned i = 0; i < names->count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(ir->module, names->items[i]);
        if (!function)
            continue;
        kc_lower_intrinsics(ir, function);
        optimise_scalar_code(ir, function);
    }
}

static void clean_scalar_code(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args,
                              struct kc_debug *debug) {
    bool is_hot = ir->variant->flags & KC_HOT;
    if (is_hot)
        kc_restore_sign_extensions(ir, kernel);
    /* Copies that SROA left may be of constants, which instcombine reads in place. */
    if (gets_hot_passes(ir, kernel))
        kc_optimise_function(ir, kernel, "early-cse," COMBINE);
    kc_lower_intrinsics(ir, kernel);
    if (debug)
        kc_debug_gather_variables(debug, kernel);
    if (is_hot)
        kc_mark_disjoint_accesses(ir, kernel, args);
    optimise_scalar_code(ir, kernel);
    kc_drop_idle_checks(ir, kernel);
    if (!debug)
        kc_fold_retried_sums(ir, kernel);
    if (is_hot && !(ir->variant->flags & KC_CHECKED) && kc_hand_over_counting(ir, kernel))
        kc_simplify(ir, kernel, "early-cse," COMBINE ",simplifycfg,sroa,adce");
    if (is_hot)
        kc_narrow_indices(ir, kernel);
}

static void explain(const struct kc_ir *ir, const struct kc_plan *plan, const struct kc_regions *regions,
                    const struct kc_emit_stats *stats) {
    if (!hk_debug_enabled(HK_DEBUG_VECTORIZE))
        return;
    kc_log(ir->job, KC_PLAN_FORMAT "; %u regions%s, %u saved values", KC_PLAN_FIELDS(plan), regions->count,
           regions->items_part ? " that items may leave apart" : "", regions->slots.count);
    kc_log(ir->job,
           "accesses: %u contiguous, %u interleaved, %u gathers, %u scatters, %u prefetched; %u operations run lane by "
           "lane",
           stats->contiguous, stats->interleaved, stats->gathers, stats->scatters, stats->prefetched, stats->per_lane);
}

/* The entry is judged by the kernel that it was made from. */
static void clean_vector_code(const struct kc_ir *ir, bool entry_is_hot) {
    const char *light_passes = kc_is_debugged(ir) ? DEBUG_VECTOR_PASSES : QUICK_VECTOR_PASSES;
    kc_run_passes(ir->job, ir->module, "globaldce");
    LLVMValueRef entry = LLVMGetNamedFunction(ir->module, KC_ENTRY_SYMBOL);
    KC_EACH_FUNCTION (function, ir->module) {
        bool is_hot = function == entry ? entry_is_hot : gets_hot_passes(ir, function);
        if (!LLVMIsDeclaration(function))
            kc_optimise_function(ir, function, is_hot ? HOT_VECTOR_PASSES : light_passes);
    }
}

void kc_vectorize(struct kc_job *job, LLVMValueRef kernel, const struct kc_arg_info *args,
                  const struct kc_variant *variant) {
    struct kc_variant relied_on = *variant;
    const struct kc_ir ir = kc_ir_open(job, LLVMGetGlobalParent(kernel), &relied_on);
    struct kc_debug *debug = kc_is_debugged(&ir) ? kc_debug_create(&ir, kernel) : NULL;
    struct kc_list callees = inline_callees(&ir, kernel, args);
    bool may_serve_others = !kc_depends_on_local_size(&ir, kernel);
    unsigned sub_group_size = kc_refine_queries(&ir, kernel);
    uint32_t ignored_words = kc_specialise(&ir, kernel, args);
    clean_callees(&ir, &callees);
    clean_scalar_code(&ir, kernel, args, debug);
    kc_checkpoint(job, ir.module, "scalar clean-up");

    bool entry_is_hot = gets_hot_passes(&ir, kernel);
    uint32_t item_cost = kc_item_cost(&ir, kernel);
    struct kc_kernel made = {args, .debug = debug};
    if (!debug)
        made.accumulators = kc_privatise_atomics(&ir, kernel, args);
    if (made.accumulators.count)
        kc_simplify(&ir, kernel, TIDY_PASSES);
    made.plan = kc_choose_plan(&ir, kernel, sub_group_size, may_serve_others);
    if (made.plan.suits_any_extent)
        memset(relied_on.local_size, 0, sizeof relied_on.local_size);
    made.private_layout = kc_place_private_memory(&ir, kernel, made.plan.lanes);
    if (made.plan.linear_ids)
        kc_use_line_ids(&ir, kernel);
    if (!debug && (made.private_layout.row_bytes || made.plan.linear_ids))
        kc_simplify(&ir, kernel, TIDY_PASSES);
    if ((variant->flags & KC_HOT) && made.plan.lanes > 1)
        kc_fuse_updates(kc_shapes_for(&ir, &made.plan, kernel));
    made.regions = kc_cut_regions(&ir, &made.plan, kernel);
    kc_checkpoint(job, ir.module, "regions");

    struct kc_emit_stats stats;
    struct kc_code_info info = kc_emit_entry(&ir, &made, &stats);
    if (kc_spir_may_flush(kernel))
        kc_spir_allow_flushing(LLVMGetNamedFunction(ir.module, KC_ENTRY_SYMBOL));
    info.item_cost = item_cost;
    info.transposes = stats.transposing > 0;
    job->out->ignored_words = info.ignored_words = ignored_words;
    info.is_doubtful = made.plan.is_doubtful;
    info.suits_any_extent = made.plan.suits_any_extent;
    kc_define_data(&ir, KC_CODE_INFO_SYMBOL, &info, sizeof info);
    explain(&ir, &made.plan, &made.regions, &stats);
    for (unsigned i = 0; i < made.regions.count; i++)
        if (made.regions.all[i].function != kernel)
            LLVMDeleteFunction(made.regions.all[i].function);
    LLVMDeleteFunction(kernel);
    kc_checkpoint(job, ir.module, "emission");

    clean_vector_code(&ir, entry_is_hot);
    if ((variant->flags & KC_HOT) && made.plan.lanes == 1) {
        kc_hoist_index_loads(&ir);
        kc_unbranch_accesses(&ir);
        kc_run_passes(job, ir.module, "function(simplifycfg)");
    }
    if (variant->flags & KC_HOT)
        kc_reveal_scopes(&ir);
    kc_reveal_masks(&ir);
    /* When it finds out late that a mask is empty, LLVM's x86 back end can turn a load of no lanes into one of all. */
    kc_run_passes(job, ir.module, "function(instsimplify)");
    if (variant->flags & KC_HOT)
        kc_widen_constants(&ir, LLVMGetNamedFunction(ir.module, KC_ENTRY_SYMBOL));
}
