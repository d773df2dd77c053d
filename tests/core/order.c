#include "core/order.h"
#include "support.h"

#include <string.h>

enum { SMALL = 24, LONG = 1 << 16 };

/* The graph under test beside a plain matrix. */
struct model {
    struct hk_order order;
    struct hk_vertex vertices[SMALL];
    struct hk_arc arcs[SMALL][SMALL];
    bool arc[SMALL][SMALL];
};

static bool reaches(const struct model *model, unsigned from, unsigned to, bool seen[SMALL]) {
    seen[from] = true;
    for (unsigned next = 0; next < SMALL && !seen[to]; next++)
        if (model->arc[from][next] && !seen[next])
            reaches(model, next, to, seen);
    return seen[to];
}

static void check_path(const struct model *model, unsigned from, unsigned to) {
    const struct hk_vertex *vertex = &model->vertices[to];
    unsigned length = 0;
    for (const struct hk_vertex *next; (next = hk_order_path_next(vertex)); vertex = next) {
        assert_true(model->arc[vertex - model->vertices][next - model->vertices]);
        assert_in_range(++length, 1, SMALL - 1);
    }
    assert_ptr_equal(vertex, &model->vertices[from]);
}

static void check_order(const struct model *model) {
    bool earlier[SMALL] = {0};
    unsigned count = 0;
    for (const struct hk_vertex *v = model->order.origin.next; v != &model->order.origin; v = v->next, count++) {
        for (unsigned to = 0; to < SMALL; to++)
            assert_false(model->arc[v - model->vertices][to] && earlier[to]);
        earlier[v - model->vertices] = true;
    }
    assert_int_equal(count, SMALL);
}

static void replace_vertex(struct model *model, unsigned index) {
    hk_order_remove(&model->vertices[index]);
    hk_order_add(&model->order, &model->vertices[index]);
    for (unsigned other = 0; other < SMALL; other++)
        model->arc[index][other] = model->arc[other][index] = false;
}

TEST(exactly_the_arcs_that_close_a_cycle_are_refused_with_their_path) {
    static struct model model;
    hk_order_init(&model.order);
    for (unsigned i = 0; i < SMALL; i++)
        hk_order_add(&model.order, &model.vertices[i]);
    uint64_t seed = 1;
    unsigned refused = 0;
    for (int round = 0; round < 20000; round++) {
        const unsigned from = random_below(&seed, SMALL);
        const unsigned to = random_below(&seed, SMALL);
        const bool cycle = reaches(&model, to, from, (bool[SMALL]){0});
        assert_int_equal(hk_order_link(&model.order, &model.arcs[from][to], &model.vertices[from], &model.vertices[to]),
                         !cycle);
        if (cycle)
            check_path(&model, from, to);
        model.arc[from][to] |= !cycle;
        refused += cycle;
        check_order(&model);
        if (random_below(&seed, 5) == 0)
            replace_vertex(&model, random_below(&seed, SMALL));
    }
    assert_in_range(refused, 2000, 18000);
    for (unsigned i = 0; i < SMALL; i++)
        hk_order_remove(&model.vertices[i]);
    assert_ptr_equal(model.order.origin.next, &model.order.origin);
}

static unsigned rising(unsigned step) {
    return step;
}

static unsigned falling(unsigned step) {
    return LONG - 1 - step;
}

static unsigned pairs_first(unsigned step) {
    return (step * 2 % LONG) + (step * 2 / LONG);
}

static unsigned scattered(unsigned step) {
    return step * 40503 % LONG;
}

/* Builds the chain 0 -> 1 -> ..., adding its vertices and its arcs in the given sequences. */
static void check_chain(unsigned (*vertex_at)(unsigned), unsigned (*arc_at)(unsigned)) {
    static struct hk_vertex chain[LONG];
    static struct hk_arc arcs[LONG];
    struct hk_order order;
    hk_order_init(&order);
    for (unsigned step = 0; step < LONG; step++)
        hk_order_add(&order, &chain[vertex_at(step)]);
    for (unsigned step = 0; step < LONG; step++)
        if (arc_at(step) + 1 < LONG)
            assert_true(hk_order_link(&order, &arcs[arc_at(step)], &chain[arc_at(step)], &chain[arc_at(step) + 1]));
    assert_in_range(order.steps, 0, (uint64_t)LONG * 200); /* Quadratic work would be LONG * 32768. */

    assert_false(hk_order_link(&order, &arcs[LONG - 1], &chain[LONG - 1], &chain[0]));
    for (unsigned i = 0; i < LONG; i++) {
        assert_ptr_equal(hk_order_path_next(&chain[i]), i + 1 < LONG ? &chain[i + 1] : NULL);
        assert_ptr_equal(order.origin.next, &chain[i]);
        hk_order_remove(&chain[i]);
    }
}

TEST(long_chains_are_cheap_however_they_are_built) {
    unsigned (*const sequences[])(unsigned) = {rising, falling, pairs_first, scattered};
    for (size_t i = 0; i < HK_COUNT(sequences); i++) {
        check_chain(rising, sequences[i]);
        check_chain(falling, sequences[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_arcs_that_close_a_cycle_are_refused_with_their_path),
        cmocka_unit_test(long_chains_are_cheap_however_they_are_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
