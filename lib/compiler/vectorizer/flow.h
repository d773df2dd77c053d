/* A function's control flow, in the order in which the emitter walks it. */
#pragma once

#include "compiler/vectorizer/ir.h"

enum { KC_NO_LOOP = -1 };

/* Nodes are the reachable blocks, one repeat node for each loop, and an end node that every return leads to.
 * A back edge leads to its loop's repeat node, so all edges point forward.
 * The nodes form the dominator tree, except that a block after a loop hangs from the loop's preheader.
 * They are numbered in preorder: a subtree is the range [node, end), and a loop is the subtree of its header. */
struct kc_node {
    LLVMBasicBlockRef block; /* NULL for a repeat node and the end. */
    int successors[2];
    int successor_count;
    int parent;
    int end;
    int loop; /* The header of the innermost loop. */
    unsigned loop_depth;
    unsigned subtree_size; /* In instructions. */
    bool is_rare;          /* The parent branches here, and says that it hardly ever does. */
    bool reconverges;      /* All lanes that pass the parent arrive here. */
};

struct kc_flow {
    LLVMValueRef function;
    struct kc_node *nodes;
    int end_node;
    struct kc_map by_block;
};

/* Runs the passes, and then gives the function the form that kc_flow_of needs: the simple form, for short. */
void kc_simplify(const struct kc_ir *ir, LLVMValueRef function, const char *passes);

struct kc_flow kc_flow_of(const struct kc_ir *ir, LLVMValueRef function);

/* -1 for an unreachable block. */
int kc_node_of(const struct kc_flow *flow, LLVMBasicBlockRef block);

bool kc_is_in_loop(const struct kc_flow *flow, LLVMValueRef value, int header);

static inline bool kc_is_header(const struct kc_flow *flow, int node) {
    return flow->nodes[node].loop == node;
}

static inline int kc_repeat_node(const struct kc_flow *flow, int header) {
    return flow->nodes[header].end - 1;
}

static inline bool kc_is_one_block_loop(const struct kc_flow *flow, int node) {
    return kc_is_header(flow, node) && kc_repeat_node(flow, node) == node + 1;
}
