/* A set of spans of addresses, which may overlap. Each operation takes O(log n). NULL is the empty set. */
#pragma once

#include <stdint.h>

/* The owner embeds it, and sets the first two members. It is not empty. */
struct chk_span {
    uintptr_t start, end;
    uintptr_t subtree_end;
    struct chk_span *children[2];
};

void chk_spans_add(struct chk_span **set, struct chk_span *span);
void chk_spans_remove(struct chk_span **set, const struct chk_span *span);

/* Of the spans that overlap [start, end), one that starts first; NULL if there is none. */
struct chk_span *chk_spans_find(struct chk_span *set, uintptr_t start, uintptr_t end);
