/* Finds the use to blame in a function that LLVM's verifier has refused. Dominators are as in Cooper, Harvey and
 * Kennedy, "A simple, fast dominance algorithm": a block's rank is higher than that of each of its dominators. */
#include "compiler/spirv/reader.h"

static struct spv_block *common_dominator(struct spv_block *left, struct spv_block *right) {
    while (left && right && left != right) {
        if (left->rank > right->rank)
            left = left->dominator;
        else
            right = right->dominator;
    }
    return left;
}

/* Returns whether the block's dominator has changed. */
static bool refine(struct spv_block *block) {
    struct spv_block *dominator = NULL;
    for (unsigned i = 0; i < block->predecessors.count; i++) {
        struct spv_block *from = block->predecessors.items[i];
        if (from->dominator || from->rank == 1)
            dominator = dominator ? common_dominator(dominator, from) : from;
    }
    bool changed = dominator != block->dominator;
    block->dominator = dominator;
    return changed;
}

static bool dominates(const struct spv_block *upper, const struct spv_block *block) {
    while (block->rank > upper->rank)
        block = block->dominator;
    return block == upper;
}

void spv_check_dominance(struct spv_reader *r, const struct spv_function *function) {
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = 1; i < function->blocks.count; i++)
            changed |= refine(function->blocks.items[i]);
    }
    const struct spv_use *uses = (const struct spv_use *)function->far_uses.data;
    for (size_t i = 0; i < function->far_uses.size / sizeof *uses; i++) {
        if (dominates(uses[i].value->block, uses[i].block))
            continue;
        spv_decode(r, uses[i].instruction);
        spv_fail(r, "%%%u is not defined on every path to this use", uses[i].value->number);
    }
}
