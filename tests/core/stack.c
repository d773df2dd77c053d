#include "core/stack.h"
#include "support.h"

#include <errno.h>

enum { SMALL_STACK = 256 << 10, LARGE_STACK = 16 << 20, FRAME = 4096 };

/* Recurses until little stack is left, so it crashes if the measure is too generous. Returns the depth. */
[[gnu::noinline]] static size_t fill_stack(void) {
    volatile char frame[FRAME];
    frame[0] = 1;
    const size_t below = hk_stack_remaining() > 8 * FRAME ? fill_stack() : 0;
    return below + frame[0];
}

struct measures {
    pthread_t thread;
    size_t own_depth;
    size_t large_depth;
    size_t inner_room;
    bool stayed_on_thread;
};

static void measure_room(void *room) {
    *(size_t *)room = hk_stack_remaining();
}

static void on_large_stack(void *argument) {
    struct measures *measures = argument;
    measures->stayed_on_thread = pthread_equal(measures->thread, pthread_self());
    hk_stack_call(SMALL_STACK, measure_room, &measures->inner_room);
    measures->large_depth = fill_stack();
}

static void *on_small_stack(void *argument) {
    struct measures *measures = argument;
    measures->thread = pthread_self();
    hk_stack_call(LARGE_STACK, on_large_stack, measures);
    measures->own_depth = fill_stack();
    return NULL;
}

TEST(a_thread_with_a_small_stack_borrows_a_large_one) {
    struct measures measures = {0};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    assert_int_equal(pthread_create(&thread, &attributes, on_small_stack, &measures), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_true(measures.stayed_on_thread);
    assert_in_range(measures.own_depth, SMALL_STACK / FRAME / 2, SMALL_STACK / FRAME);
    assert_in_range(measures.large_depth, LARGE_STACK / FRAME * 3 / 4, LARGE_STACK / FRAME * 2);
    assert_in_range(measures.inner_room, SMALL_STACK, 2 * SMALL_STACK);
}

TEST(each_call_gets_at_least_what_it_asks_for) {
    static const size_t sizes[] = {SMALL_STACK, LARGE_STACK, SMALL_STACK, LARGE_STACK + 1, 0};
    for (size_t i = 0; i < HK_COUNT(sizes); i++) {
        size_t room = 0;
        assert_int_equal(hk_stack_call(sizes[i], measure_room, &room), 0);
        assert_in_range(room, sizes[i] + 1, 2 * LARGE_STACK);
    }
}

TEST(an_impossible_size_is_refused) {
    size_t room = 0;
    assert_int_equal(hk_stack_call(SIZE_MAX, measure_room, &room), -ENOMEM);
    assert_int_equal(hk_stack_call(SIZE_MAX / 4, measure_room, &room), -ENOMEM);
    assert_int_equal(room, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_with_a_small_stack_borrows_a_large_one),
        cmocka_unit_test(each_call_gets_at_least_what_it_asks_for),
        cmocka_unit_test(an_impossible_size_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
