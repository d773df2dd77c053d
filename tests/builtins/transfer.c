/* Vector loads and stores, asynchronous copies and address space queries. */
#include "core/util.h"
#include "elementwise.h"
#include "launch.h"

enum { ITEMS = 60, GROUP = 20 };
static const struct range line = {.dimensions = 1, .global = {ITEMS}, .local = {GROUP}};

REFERENCE(as_half, .value = round_to_type(&types[HALF], x->a, operation->detail))

#define THROUGH_HALF(store) "({ ushort kept; " store "(a, 0, (half *)&kept); vload_half(0, (half *)&kept); })"

TEST(half_stores_round_once_in_each_direction) {
    const struct operation operations[] = {
        {THROUGH_HALF("vstore_half"), as_half, .detail = TO_EVEN},
        {THROUGH_HALF("vstore_half_rte"), as_half, .detail = TO_EVEN},
        {THROUGH_HALF("vstore_half_rtz"), as_half, .detail = TO_ZERO},
        {THROUGH_HALF("vstore_half_rtp"), as_half, .detail = UPWARD},
        {THROUGH_HALF("vstore_half_rtn"), as_half, .detail = DOWNWARD},
    };
    check_operations(*state, &types[FLOAT], 1, operations, HK_COUNT(operations));
    check_operations(*state, &types[DOUBLE], 1, operations, HK_COUNT(operations));
}

/* Each item doubles the triple at index 2 * id, counted from element 1 or 4, and must leave all else alone. */
static void check_triples(const struct cl_test *cl, const char *options, const struct type *type, size_t room) {
    enum { COUNT = 8 * ITEMS };
    uint64_t data[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        store_number(type, data, i, i);
    launch_on(cl,
              "kernel void run(global TYPE *data) {\n"
              "    size_t index = 2 * get_global_id(0);\n"
              "    STORE(2 * LOAD(index, data + START), index, data + START);\n"
              "}",
              options, line, data, COUNT * type->bits / 8);
    size_t start = room == 4 ? 4 : 1;
    for (size_t i = 0; i < COUNT; i++) {
        bool doubled = i >= start && (i - start) % (2 * room) < 3 && (i - start) / (2 * room) < ITEMS;
        assert_int_equal(load_number(type, data, i), doubled ? 2 * i : i);
    }
}

TEST(triples_touch_no_fourth_element) {
    check_triples(*state, "-DTYPE=float -DLOAD=vload3 -DSTORE=vstore3 -DSTART=1", &types[FLOAT], 3);
    check_triples(*state, "-DTYPE=half -DLOAD=vload_half3 -DSTORE=vstore_half3 -DSTART=1", &types[HALF], 3);
    check_triples(*state, "-DTYPE=half -DLOAD=vloada_half3 -DSTORE=vstorea_half3_rtz -DSTART=4", &types[HALF], 4);
}

TEST(asynchronous_copies_stride_the_global_side) {
    enum { TILE = 47, WORDS = 4, COUNT = ITEMS / GROUP * TILE * WORDS };
    cl_int data[3][COUNT][WORDS] = {0};
    for (int i = 0; i < COUNT; i++)
        data[0][i][2] = i + 1;
    launch_on(*state,
              "kernel void run(global int3 *data) {\n"
              "    local int3 tile[47];\n"
              "    size_t count = get_num_groups(0) * 47 * 4, first = get_group_id(0) * 47;\n"
              "    prefetch(data, count);\n"
              "    event_t done = async_work_group_strided_copy(tile, data + 3 * first, 47, 3, 0);\n"
              "    wait_group_events(1, &done);\n"
              "    done = async_work_group_copy(data + count + first, tile, 47, 0);\n"
              "    done = async_work_group_strided_copy(data + 2 * count + 2 * first, tile, 47, 2, done);\n"
              "    wait_group_events(1, &done);\n"
              "}",
              NULL, line, data, sizeof data);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(data[1][i][2], i < COUNT / 4 ? (3 * i) + 1 : 0);
        assert_int_equal(data[2][i][2], i < COUNT / 2 && i % 2 == 0 ? (3 * i / 2) + 1 : 0);
    }
}

TEST(generic_pointers_know_their_address_space) {
    enum { GLOBAL = 1, LOCAL = 2, PRIVATE = 4, LOCAL_FENCE = 8 };
    cl_int data[ITEMS] = {0};
    launch_on(*state,
              "kernel void run(global int *data) {\n"
              "    local int shared[20];\n"
              "    int own;\n"
              "    size_t id = get_global_id(0);\n"
              "    int *choices[] = {&data[id], &shared[get_local_id(0)], &own};\n"
              "    int *p = choices[id % 3];\n"
              "    *p = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) +\n"
              "         8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);\n"
              "    data[id] = *p;\n"
              "}",
              "-cl-std=CL3.0", line, data, sizeof data);
    static const int spaces[] = {GLOBAL, LOCAL | LOCAL_FENCE, PRIVATE};
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(data[i], spaces[i % 3]);
}

/* The addresses stand for those of a group on another thread. */
TEST(a_named_space_outweighs_the_address) {
    cl_int data[ITEMS] = {0};
    launch_on(*state,
              "kernel void run(global int *data) {\n"
              "    size_t id = get_global_id(0);\n"
              "    local int *shared = (local int *)(4 * id + 4);\n"
              "    private int *own = (private int *)(4 * id + 4);\n"
              "    data[id] = to_local(shared) == shared && to_private(own) == own && !to_global(shared) &&\n"
              "               !to_global(own) && !to_local(own) && to_global(data) == data;\n"
              "}",
              "-cl-std=CL3.0", line, data, sizeof data);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(data[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_stores_round_once_in_each_direction),
        cmocka_unit_test(triples_touch_no_fourth_element),
        cmocka_unit_test(asynchronous_copies_stride_the_global_side),
        cmocka_unit_test(generic_pointers_know_their_address_space),
        cmocka_unit_test(a_named_space_outweighs_the_address),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
