/* The set of spans, against a walk over all of them. */
#include "check/spans.h"

#include "core/util.h"
#include "unit.h"

#include <stdlib.h>

enum { SPANS = 64, ADDRESSES = 1000, ROUNDS = 20000 };

static struct chk_span random_span(unsigned *seed) {
    const uintptr_t start = rand_r(seed) % ADDRESSES;
    const unsigned longest = rand_r(seed) % 16 ? 8 : ADDRESSES / 4;
    return (struct chk_span){.start = start, .end = start + 1 + (rand_r(seed) % longest)};
}

static bool overlap(struct chk_span a, struct chk_span b) {
    return a.start < b.end && b.start < a.end;
}

TEST(the_first_overlapping_span_is_found) {
    struct chk_span spans[SPANS] = {};
    struct chk_span *set = NULL;
    unsigned seed = 1;
    unsigned hits = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct chk_span *changed = &spans[rand_r(&seed) % SPANS];
        if (changed->end)
            chk_spans_remove(&set, changed);
        *changed = random_span(&seed);
        chk_spans_add(&set, changed);

        const struct chk_span query = random_span(&seed);
        uintptr_t first = UINTPTR_MAX;
        for (int i = 0; i < SPANS; i++)
            if (overlap(spans[i], query))
                first = HK_MIN(first, spans[i].start);
        const struct chk_span *found = chk_spans_find(set, query.start, query.end);
        assert_int_equal(found && overlap(*found, query) ? found->start : UINTPTR_MAX, first);
        assert_int_equal(found != NULL, first != UINTPTR_MAX);
        hits += found != NULL;
    }
    assert_in_range(hits, ROUNDS / 10, ROUNDS * 9 / 10);
}

static unsigned depth(const struct chk_span *tree) {
    if (!tree)
        return 0;
    const unsigned left = depth(tree->children[0]);
    const unsigned right = depth(tree->children[1]);
    return 1 + HK_MAX(left, right);
}

TEST(spans_that_come_in_order_make_a_shallow_tree) {
    static struct chk_span spans[ROUNDS];
    struct chk_span *set = NULL;
    for (uintptr_t i = 0; i < ROUNDS; i++) {
        spans[i] = (struct chk_span){.start = i, .end = i + 1};
        chk_spans_add(&set, &spans[i]);
    }
    assert_in_range(depth(set), 1, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_overlapping_span_is_found),
        cmocka_unit_test(spans_that_come_in_order_make_a_shallow_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
