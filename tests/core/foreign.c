#include "core/foreign.h"

#include "support.h"

static struct hk_type apples = {.name = "apple", .size = sizeof(struct hk_foreign)};
static struct hk_type pears = {.name = "pear", .size = sizeof(struct hk_foreign)};

/* The map's reference is the only one. */
static struct hk_foreign *insert(struct hk_type *type, uintptr_t handle) {
    struct hk_foreign *foreign = hk_object_create_internal(type, NULL, NULL);
    assert_non_null(foreign);
    foreign->type = type;
    foreign->handle = (const void *)handle;
    assert_true(hk_foreign_insert(foreign));
    hk_object_unref(&foreign->object);
    return foreign;
}

static struct hk_foreign *peek(const struct hk_type *type, uintptr_t handle) {
    struct hk_foreign *found = hk_foreign_find(type, (const void *)handle);
    hk_object_unref((struct hk_object *)found);
    return found;
}

TEST(a_handle_used_again_displaces_only_its_own_type) {
    struct hk_foreign *old = insert(&apples, 64);
    struct hk_foreign *pear = insert(&pears, 64);
    hk_object_ref(&old->object);
    struct hk_foreign *new = insert(&apples, 64);
    hk_foreign_remove(old);
    hk_object_unref(&old->object);
    assert_ptr_equal(peek(&apples, 64), new);
    assert_ptr_equal(peek(&pears, 64), pear);
    hk_foreign_remove(new);
    hk_foreign_remove(pear);
    assert_int_equal(hk_registry_walk(NULL, NULL), 0);
}

TEST(small_numbers_addresses_and_pages_are_all_found) {
    enum { COUNT = 20000 };
    for (uintptr_t stride = 1; stride <= 1 << 24; stride <<= 6) {
        for (uintptr_t i = 1; i <= COUNT; i++)
            insert(&apples, i * stride);
        assert_null(peek(&apples, (COUNT + 1) * stride));
        for (uintptr_t i = 1; i <= COUNT; i++) {
            struct hk_foreign *found = peek(&apples, i * stride);
            assert_ptr_equal(found->handle, i * stride);
            hk_foreign_remove(found);
            assert_null(peek(&apples, i * stride));
        }
    }
    assert_int_equal(hk_registry_walk(NULL, NULL), 0);
}

enum { CONTENDED_HANDLES = 4, CONTENDED_ROUNDS = 20000 };
static atomic_uint wrong_finds;

/* Each thread enters and removes a handle of its own, whose page and object the others then get, and looks for all. */
static void *churn_and_search(void *index) {
    for (unsigned round = 0; round < CONTENDED_ROUNDS; round++) {
        struct hk_foreign *mine = hk_object_create_internal(&apples, NULL, NULL);
        mine->type = &apples;
        mine->handle = (const void *)((uintptr_t)index << 12);
        wrong_finds += !hk_foreign_insert(mine);
        for (uintptr_t i = 0; i < CONTENDED_HANDLES; i++) {
            struct hk_foreign *found = hk_foreign_find(&apples, (const void *)(i << 12));
            wrong_finds += i == (uintptr_t)index ? found != mine : found && found->handle != (const void *)(i << 12);
            hk_object_unref((struct hk_object *)found);
        }
        hk_foreign_remove(mine);
        hk_object_unref(&mine->object);
    }
    return NULL;
}

TEST(a_search_beside_changes_finds_only_its_handle) {
    run_threads(CONTENDED_HANDLES, churn_and_search);
    assert_int_equal(wrong_finds, 0);
    assert_int_equal(hk_registry_walk(NULL, NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_used_again_displaces_only_its_own_type),
        cmocka_unit_test(small_numbers_addresses_and_pages_are_all_found),
        cmocka_unit_test(a_search_beside_changes_finds_only_its_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
