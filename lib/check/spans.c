/* A treap, ordered by start, whose nodes know the last end below them (Seidel and Aragon, "Randomized search trees").
 */
#include "check/spans.h"

#include "core/util.h"

#include <xxhash.h>

enum { LEFT, RIGHT };

static uint64_t priority(const struct chk_span *span) {
    return XXH3_64bits((const void *)&span, sizeof(struct chk_span *));
}

static int side_for(const struct chk_span *span, const struct chk_span *node) {
    const bool is_after = span->start == node->start ? (uintptr_t)span > (uintptr_t)node : span->start > node->start;
    return is_after ? RIGHT : LEFT;
}

static uintptr_t last_end(const struct chk_span *tree) {
    return tree ? tree->subtree_end : 0;
}

static struct chk_span *with_child(struct chk_span *node, int side, struct chk_span *child) {
    node->children[side] = child;
    const uintptr_t below = HK_MAX(last_end(node->children[LEFT]), last_end(node->children[RIGHT]));
    node->subtree_end = HK_MAX(node->end, below);
    return node;
}

static struct chk_span *with_span(struct chk_span *tree, struct chk_span *span) {
    if (!tree)
        return span;
    const int side = side_for(span, tree);
    struct chk_span *child = with_span(tree->children[side], span);
    if (priority(child) <= priority(tree))
        return with_child(tree, side, child);
    return with_child(child, !side, with_child(tree, side, child->children[!side]));
}

static struct chk_span *joined(struct chk_span *left, struct chk_span *right) {
    if (!left || !right)
        return left ?: right;
    if (priority(left) > priority(right))
        return with_child(left, RIGHT, joined(left->children[RIGHT], right));
    return with_child(right, LEFT, joined(left, right->children[LEFT]));
}

static struct chk_span *without_span(struct chk_span *tree, const struct chk_span *span) {
    if (tree == span)
        return joined(tree->children[LEFT], tree->children[RIGHT]);
    const int side = side_for(span, tree);
    return with_child(tree, side, without_span(tree->children[side], span));
}

void chk_spans_add(struct chk_span **set, struct chk_span *span) {
    *span = (struct chk_span){span->start, span->end, .subtree_end = span->end};
    *set = with_span(*set, span);
}

void chk_spans_remove(struct chk_span **set, const struct chk_span *span) {
    *set = without_span(*set, span);
}

/* Finds the first span that ends after `start`. If that one starts too late, so do all the others. */
struct chk_span *chk_spans_find(struct chk_span *set, uintptr_t start, uintptr_t end) {
    for (struct chk_span *node = set; node && start < end;) {
        if (last_end(node->children[LEFT]) > start)
            node = node->children[LEFT];
        else if (node->end <= start)
            node = node->children[RIGHT];
        else
            return node->start < end ? node : NULL;
    }
    return NULL;
}
