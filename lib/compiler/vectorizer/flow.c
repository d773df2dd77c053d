/* Dominators as in Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm". The graph is reducible, so one
 * pass over the forward edges is enough. */
#include "compiler/vectorizer/flow.h"

struct vertex {
    LLVMBasicBlockRef block;
    unsigned visited_successors;
    int rank; /* In reverse postorder. */
    struct kc_list predecessors, children;
    struct vertex *dominator, *loop, *outer_loop, *latch;
};

struct graph {
    const struct kc_ir *ir;
    struct kc_map by_block;
    struct kc_list postorder;
    int loop_count;
};

static struct vertex *add_vertex(struct graph *graph, LLVMBasicBlockRef block) {
    struct vertex *vertex = KC_NEW(graph->ir->job, struct vertex, 1);
    vertex->block = block;
    kc_map_put(graph->ir->job, &graph->by_block, block, vertex);
    return vertex;
}

static void search(struct graph *graph, LLVMBasicBlockRef entry) {
    struct kc_job *job = graph->ir->job;
    struct kc_list path = {0};
    kc_list_add(job, &path, add_vertex(graph, entry));
    while (path.count) {
        struct vertex *vertex = path.items[path.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(vertex->block);
        unsigned left = LLVMGetNumSuccessors(terminator) - vertex->visited_successors++;
        if (!left) {
            kc_list_add(job, &graph->postorder, path.items[--path.count]);
            continue;
        }
        LLVMBasicBlockRef block = LLVMGetSuccessor(terminator, left - 1);
        struct vertex *next = kc_map_get(&graph->by_block, block);
        if (!next)
            kc_list_add(job, &path, next = add_vertex(graph, block));
        kc_list_add(job, &next->predecessors, vertex);
    }
    for (unsigned i = 0; i < graph->postorder.count; i++)
        ((struct vertex *)graph->postorder.items[i])->rank = (int)(graph->postorder.count - 1 - i);
}

static struct vertex *common_dominator(struct vertex *a, struct vertex *b) {
    while (a != b) {
        if (a->rank > b->rank)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_dominator(struct vertex *vertex) {
    for (unsigned i = 0; i < vertex->predecessors.count; i++) {
        struct vertex *from = vertex->predecessors.items[i];
        if (from->rank < vertex->rank)
            vertex->dominator = vertex->dominator ? common_dominator(vertex->dominator, from) : from;
    }
}

static void find_latch(struct graph *graph, struct vertex *vertex) {
    for (unsigned i = 0; i < vertex->predecessors.count; i++) {
        struct vertex *from = vertex->predecessors.items[i];
        if (from->rank < vertex->rank)
            continue;
        if (vertex->latch && vertex->latch != from)
            kc_fail(graph->ir->job, KC_BAD_IR, "a loop has several back edges");
        graph->loop_count += !vertex->latch;
        vertex->latch = from;
    }
}

/* Whether some cycle can be entered at two places. */
static bool is_irreducible(const struct kc_ir *ir, LLVMValueRef function) {
    struct graph graph = {.ir = ir};
    search(&graph, LLVMGetEntryBasicBlock(function));
    for (unsigned i = graph.postorder.count; i--;)
        find_dominator(graph.postorder.items[i]);
    for (unsigned i = 0; i < graph.postorder.count; i++) {
        struct vertex *vertex = graph.postorder.items[i];
        for (unsigned k = 0; k < vertex->predecessors.count; k++) {
            struct vertex *from = vertex->predecessors.items[k];
            if (from->rank >= vertex->rank && common_dominator(vertex, from) != vertex)
                return true;
        }
    }
    return false;
}

void kc_simplify(const struct kc_ir *ir, LLVMValueRef function, const char *passes) {
    kc_optimise_function(ir, function, kc_format(ir->job, "%s,lower-switch,loop-simplify,lcssa", passes));
    /* LLVM 22 loses values where one branch inside a cycle leads to two of its entries. Split edges have none such. */
    if (is_irreducible(ir, function))
        kc_optimise_function(ir, function, "break-crit-edges,fix-irreducible,loop-simplify,lcssa");
}

/* Inner loops have been claimed already. */
static void claim_loop(struct graph *graph, struct vertex *header) {
    struct kc_list work = {0};
    header->loop = header;
    kc_list_add(graph->ir->job, &work, header->latch);
    while (work.count) {
        struct vertex *vertex = work.items[--work.count];
        if (vertex->loop) {
            for (vertex = vertex->loop; vertex->outer_loop;)
                vertex = vertex->outer_loop;
            if (vertex == header)
                continue;
            vertex->outer_loop = header;
        } else {
            vertex->loop = header;
        }
        for (unsigned i = 0; i < vertex->predecessors.count; i++)
            kc_list_add(graph->ir->job, &work, vertex->predecessors.items[i]);
    }
}

static bool loop_contains(const struct vertex *header, const struct vertex *vertex) {
    const struct vertex *loop = vertex->loop;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop;
}

static struct vertex *tree_parent(const struct vertex *vertex) {
    struct vertex *parent = vertex->dominator;
    while (parent->loop && !loop_contains(parent->loop, vertex))
        parent = parent->loop->dominator;
    return parent;
}

static void number_subtree(const struct graph *graph, struct kc_flow *flow, const struct vertex *vertex, int parent) {
    int index = flow->end_node++;
    struct kc_node *node = &flow->nodes[index];
    *node = (struct kc_node){.block = vertex->block, .parent = parent, .loop = KC_NO_LOOP};
    kc_map_put(graph->ir->job, &flow->by_block, vertex->block, node);
    if (vertex->loop)
        node->loop = kc_node_of(flow, vertex->loop->block);
    if (parent >= 0)
        node->loop_depth = flow->nodes[parent].loop_depth + (node->loop == index);
    KC_EACH_INSTR (instr, vertex->block)
        node->subtree_size++;
    for (unsigned i = 0; i < vertex->children.count; i++) {
        int child = flow->end_node;
        number_subtree(graph, flow, vertex->children.items[i], index);
        node->subtree_size += flow->nodes[child].subtree_size;
    }
    if (vertex->latch) {
        int repeat = flow->end_node++;
        flow->nodes[repeat] =
            (struct kc_node){.parent = index, .end = repeat + 1, .loop = index, .loop_depth = node->loop_depth};
    }
    node->end = flow->end_node;
}

/* The successor that the branch's weights call rare, or -1. */
static int rare_successor(const struct kc_ir *ir, LLVMValueRef branch) {
    enum { RARE_ODDS = 100, MAX_OPERANDS = 4 };
    LLVMValueRef profile = kc_get_metadata(ir, branch, "prof");
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (count < 3 || count > MAX_OPERANDS)
        return -1;
    LLVMValueRef operands[MAX_OPERANDS];
    LLVMGetMDNodeOperands(profile, operands);
    uint64_t weights[] = {LLVMConstIntGetZExtValue(operands[count - 2]), LLVMConstIntGetZExtValue(operands[count - 1])};
    int lighter = weights[1] < weights[0];
    return weights[lighter] * RARE_ODDS < weights[!lighter] ? lighter : -1;
}

static void link_successors(const struct kc_ir *ir, struct kc_flow *flow, int index) {
    struct kc_node *node = &flow->nodes[index];
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
    node->successor_count = (int)LLVMGetNumSuccessors(terminator);
    for (int i = 0; i < node->successor_count; i++) {
        int target = kc_node_of(flow, LLVMGetSuccessor(terminator, i));
        node->successors[i] = target <= index ? kc_repeat_node(flow, target) : target;
    }
    if (!node->successor_count)
        node->successors[node->successor_count++] = flow->end_node;
    if (node->successor_count == 2 && node->successors[0] == node->successors[1])
        node->successor_count = 1;
    int rare = node->successor_count == 2 ? rare_successor(ir, terminator) : -1;
    if (rare >= 0 && !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetSuccessor(terminator, rare)))))
        flow->nodes[node->successors[rare]].is_rare = flow->nodes[node->successors[rare]].parent == index;
}

/* Returns the furthest target of the subtree's edges. */
static int find_reconvergence(struct kc_flow *flow, int index) {
    const struct kc_node *node = &flow->nodes[index];
    int furthest = 0;
    for (int i = 0; i < node->successor_count; i++)
        furthest = HK_MAX(furthest, node->successors[i]);
    for (int child = index + 1; child < node->end; child = flow->nodes[child].end) {
        flow->nodes[child].reconverges = furthest == child;
        int reach = find_reconvergence(flow, child);
        furthest = HK_MAX(furthest, reach);
    }
    return furthest;
}

struct kc_flow kc_flow_of(const struct kc_ir *ir, LLVMValueRef function) {
    struct graph graph = {.ir = ir};
    search(&graph, LLVMGetEntryBasicBlock(function));
    struct vertex **postorder = (struct vertex **)graph.postorder.items;
    int count = (int)graph.postorder.count;
    for (int i = count - 1; i >= 0; i--) {
        find_dominator(postorder[i]);
        find_latch(&graph, postorder[i]);
    }
    for (int i = 0; i < count; i++)
        if (postorder[i]->latch)
            claim_loop(&graph, postorder[i]);
    for (int i = count - 2; i >= 0; i--)
        kc_list_add(ir->job, &tree_parent(postorder[i])->children, postorder[i]);

    struct kc_flow flow = {function, .nodes = KC_NEW(ir->job, struct kc_node, count + graph.loop_count + 1)};
    number_subtree(&graph, &flow, postorder[count - 1], -1);
    flow.nodes[flow.end_node] = (struct kc_node){.parent = -1, .end = flow.end_node + 1, .loop = KC_NO_LOOP};
    for (int i = 0; i < flow.end_node; i++)
        if (flow.nodes[i].block)
            link_successors(ir, &flow, i);
    find_reconvergence(&flow, 0);
    return flow;
}

int kc_node_of(const struct kc_flow *flow, LLVMBasicBlockRef block) {
    const struct kc_node *node = kc_map_get(&flow->by_block, block);
    return node ? (int)(node - flow->nodes) : -1;
}

bool kc_is_in_loop(const struct kc_flow *flow, LLVMValueRef value, int header) {
    int node = LLVMIsAInstruction(value) ? kc_node_of(flow, LLVMGetInstructionParent(value)) : -1;
    return node >= header && node < flow->nodes[header].end;
}
