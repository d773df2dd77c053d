#include "core/registry.h"
#include "support.h"

#include <string.h>

struct apple {
    struct hk_object base;
    char payload[150];
};

static const int dispatch_table;
static atomic_uint destroyed;
static atomic_uint orphans;

static void count_destroyed(struct hk_object *object) {
    destroyed++;
    orphans += object->parent && !hk_object_type(object->parent);
}

static struct hk_type apple_type = {
    .name = "apple", .size = sizeof(struct apple), .dispatch = &dispatch_table, .destroy = count_destroyed};
static struct hk_type pear_type = {.name = "pear", .size = sizeof(struct apple)};
static struct hk_type unused_type = {.name = "unused", .size = sizeof(struct apple)};

HK_DEFINE_HANDLE_CAST(apple, apple_type)

static struct hk_object *new_apple(struct hk_object *parent) {
    return hk_object_create(&apple_type, parent, NULL);
}

static int nothing_leaked(void **state) {
    (void)state;
    destroyed = 0;
    return hk_registry_walk(NULL, NULL) == 0 && orphans == 0 ? 0 : -1;
}

TEST(only_a_live_handle_of_the_right_type_passes) {
    struct hk_object *apple = new_apple(NULL);
    struct hk_object *pear = hk_object_create(&pear_type, NULL, NULL);
    assert_ptr_equal(apple_from_handle(apple), apple);
    assert_null(apple_from_handle(pear));
    assert_null(hk_object_check(apple, &unused_type));
    assert_ptr_equal(hk_object_type(pear), &pear_type);

    assert_true(hk_object_release(apple));
    assert_null(apple_from_handle(apple));
    assert_null(hk_object_type(apple));
    assert_false(hk_object_release(apple));
    assert_false(hk_object_retain(apple));
    assert_false(hk_object_try_ref(apple));
    assert_ptr_equal(apple->dispatch, &dispatch_table);
    hk_object_release(pear);
}

TEST(wild_pointers_are_refused_without_being_read) {
    struct apple *apple = (struct apple *)new_apple(NULL);
    memset(apple->payload, 1, sizeof apple->payload);
    const struct apple copy = *apple;
    assert_null(apple_from_handle(&copy));
    assert_null(apple_from_handle(NULL));
    assert_null(hk_object_check(NULL, &unused_type));
    for (int bit = 0; bit < 64; bit++)
        assert_null(apple_from_handle((void *)((uintptr_t)apple ^ (UINT64_C(1) << bit))));
    for (intptr_t distance = -(1 << 19); distance < 1 << 19; distance += 8)
        assert_true(distance == 0 || !apple_from_handle((void *)((intptr_t)apple + distance)));
    hk_object_release(&apple->base);
}

TEST(an_object_lives_while_either_count_is_held) {
    struct hk_object *apple = new_apple(NULL);
    hk_object_ref(apple);
    assert_true(hk_object_retain(apple));
    assert_int_equal(hk_object_user_count(apple), 2);
    assert_true(hk_object_release(apple) && hk_object_release(apple));
    assert_false(hk_object_release(apple)); /* The user cannot drop our reference. */
    assert_non_null(apple_from_handle(apple));
    assert_true(hk_object_try_ref(apple));
    hk_object_unref(apple);
    assert_int_equal(destroyed, 0);
    hk_object_unref(apple);
    assert_int_equal(destroyed, 1);

    apple = hk_object_create_internal(&apple_type, NULL, NULL);
    assert_int_equal(hk_object_user_count(apple), 0);
    hk_object_unref(apple);
    assert_int_equal(destroyed, 2);
}

TEST(a_long_line_of_parents_dies_after_its_last_child) {
    enum { DEPTH = 200000 };
    struct hk_object *youngest = new_apple(NULL);
    for (int i = 1; i < DEPTH; i++) {
        youngest = new_apple(youngest);
        hk_object_release(youngest->parent);
    }
    assert_int_equal(destroyed, 0);
    hk_object_release(youngest);
    assert_int_equal(destroyed, DEPTH);
}

TEST(slots_are_reused_late_and_come_back_zeroed) {
    static const struct apple zero;
    struct hk_object *first = new_apple(NULL);
    memset(((struct apple *)first)->payload, 1, sizeof zero.payload);
    hk_object_release(first);
    unsigned frees = 0;
    for (struct hk_object *apple; (apple = new_apple(NULL)) != first; frees++) {
        hk_object_release(apple);
        assert_in_range(frees, 0, 1000000);
    }
    assert_true(frees >= HK_REUSE_DELAY);
    assert_memory_equal(((struct apple *)first)->payload, zero.payload, sizeof zero.payload);
    hk_object_release(first);
}

static void note_site(struct hk_object *object, const struct hk_type *type, void *sites) {
    ((const void **)sites)[type == &pear_type] = object->site;
}

TEST(the_walk_finds_leaks_with_their_sites) {
    static const char site[2];
    struct hk_object *apple = hk_object_create(&apple_type, NULL, &site[0]);
    struct hk_object *pear = hk_object_create(&pear_type, apple, &site[1]);
    hk_object_release(new_apple(apple));
    const void *found[2] = {0};
    assert_int_equal(hk_registry_walk(note_site, found), 2);
    assert_ptr_equal(found[0], &site[0]);
    assert_ptr_equal(found[1], &site[1]);
    hk_object_release(apple);
    hk_object_release(pear);
}

enum { TRADERS = 4, TRADES = 20000 };
static _Atomic(struct hk_object *) market[32];
static atomic_uint bad_trades;

static void *trade(void *index) {
    uint64_t seed = (uintptr_t)index;
    for (int i = 0; i < TRADES; i++) {
        struct apple *mine = (struct apple *)new_apple(NULL);
        mine->payload[0]++;
        struct apple *theirs =
            (struct apple *)atomic_exchange(&market[random_below(&seed, HK_COUNT(market))], &mine->base);
        if (theirs)
            bad_trades += !apple_from_handle(theirs) || theirs->payload[0] != 1 || !hk_object_release(&theirs->base);
    }
    return NULL;
}

TEST(threads_free_what_others_created) {
    run_threads(TRADERS, trade);
    for (size_t i = 0; i < HK_COUNT(market); i++)
        hk_object_release(market[i]);
    assert_int_equal(bad_trades, 0);
    assert_int_equal(destroyed, TRADERS * TRADES);
}

static struct hk_object *latest_pear;

static void *use_one_pear(void *unused) {
    (void)unused;
    latest_pear = hk_object_create(&pear_type, NULL, NULL);
    hk_object_release(latest_pear);
    return NULL;
}

TEST(slots_of_ended_threads_come_back_late) {
    run_threads(1, use_one_pear);
    const struct hk_object *first = latest_pear;
    unsigned threads = 0;
    do {
        run_threads(1, use_one_pear);
        assert_in_range(++threads, 0, 1000);
    } while (latest_pear != first);
    assert_true(threads >= HK_REUSE_DELAY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(only_a_live_handle_of_the_right_type_passes, nothing_leaked),
        cmocka_unit_test_teardown(wild_pointers_are_refused_without_being_read, nothing_leaked),
        cmocka_unit_test_teardown(an_object_lives_while_either_count_is_held, nothing_leaked),
        cmocka_unit_test_teardown(slots_are_reused_late_and_come_back_zeroed, nothing_leaked),
        cmocka_unit_test_teardown(the_walk_finds_leaks_with_their_sites, nothing_leaked),
        cmocka_unit_test_teardown(threads_free_what_others_created, nothing_leaked),
        cmocka_unit_test_teardown(slots_of_ended_threads_come_back_late, nothing_leaked),
        cmocka_unit_test_teardown(a_long_line_of_parents_dies_after_its_last_child, nothing_leaked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
