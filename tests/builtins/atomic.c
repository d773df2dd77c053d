/* Atomic functions and fences, with many groups contending. */
#include "core/util.h"
#include "launch.h"
#include "numbers.h"

#include <stdio.h>

enum { ITEMS = 1000, MAX_CASES = 16 };
static const struct range line = {.dimensions = 1, .global = {ITEMS}, .local = {50}};

/* Every work-item runs `statement` on the object `p`, with `id` its own id as a T. */
struct contest {
    const char *statement;
    number start;
    number end;
};

static void check_contests(const struct cl_test *cl, const char *options, const struct type *type, const char *prefix,
                           const struct contest *contests, size_t count) {
    char source[4096];
    FILE *out = fmemopen(source, sizeof source, "w");
    assert_non_null(out);
    fprintf(out, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef %s T;\n", type->name);
    fprintf(out, "kernel void run(global %s%s *p) {\nT id = get_global_id(0);\n", prefix, type->name);
    uint64_t data[MAX_CASES] = {0};
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "{ %s; } p++;\n", contests[i].statement);
        store_number(type, data, i, contests[i].start);
    }
    fputs("}\n", out);
    assert_int_equal(fclose(out), 0);
    launch_on(cl, source, options, line, data, sizeof data);
    for (size_t i = 0; i < count; i++) {
        number got = load_number(type, data, i);
        if (got != contests[i].end)
            fail_msg("%s for %s left %Lg, not %Lg", contests[i].statement, type->name, got, contests[i].end);
    }
}

TEST(legacy_atomics_lose_no_update) {
    for (const struct type *type = &types[INT]; type <= &types[ULONG]; type++) {
        bool is_signed = type->lowest < 0;
        const struct contest contests[] = {
            {"atom_add(p, id)", 5, 5 + (ITEMS * (ITEMS - 1) / 2.0)},
            {"atom_sub(p, (T)2)", 3 * ITEMS, ITEMS},
            {"atom_inc(p)", 0, ITEMS},
            {"atom_dec(p)", ITEMS, 0},
            {"atom_min(p, id - 7)", 3, is_signed ? -7 : 0},
            {"atom_max(p, id - 7)", 3, is_signed ? ITEMS - 8 : type->highest},
            {"atom_and(p, ~(id & 6))", 15, 9},
            {"atom_or(p, id)", 0, 1023},
            {"atom_xor(p, id + 1)", 0, ITEMS},
            {"if (atom_xchg(p, (T)1) == 9) atom_inc(p + 1)", 9, 1},
            {"", 0, 1},
            {"T seen = 0, old; while ((old = atom_cmpxchg(p, seen, seen + 3)) != seen) seen = old", 0, 3 * ITEMS},
        };
        check_contests(*state, "-cl-std=CL1.2", type, "", contests, HK_COUNT(contests));
    }
}

TEST(c11_atomics_lose_no_update_in_any_order) {
    static const struct contest contests[] = {
        {"atomic_fetch_add(p, (T)1)", 0, ITEMS},
        {"atomic_fetch_sub_explicit(p, (T)1, memory_order_relaxed)", ITEMS + 4, 4},
        {"atomic_fetch_min_explicit(p, id, memory_order_acquire, memory_scope_device)", 9, 0},
        {"atomic_fetch_max_explicit(p, id, id < 500 ? memory_order_release : memory_order_seq_cst)", 9, ITEMS - 1},
        {"if (atomic_exchange(p, (T)1) == 9) atomic_store_explicit(p + 1, (T)8, memory_order_release)", 9, 1},
        {"", 0, 8},
        {"if (id == 77) atomic_init(p, id)", 0, 77},
        {"T seen = atomic_load_explicit(p, memory_order_acquire);"
         "while (!atomic_compare_exchange_weak(p, &seen, (T)(seen + 2))) {}",
         0, 2 * ITEMS},
    };
    static const enum type_id tested[] = {INT, ULONG, HALF, FLOAT, DOUBLE};
    for (size_t i = 0; i < HK_COUNT(tested); i++) {
        /* half has no compare-and-exchange, and no atomic_init. */
        size_t count = HK_COUNT(contests) - (tested[i] == HALF ? 2 : 0);
        check_contests(*state, "-cl-std=CL3.0", &types[tested[i]], "atomic_", contests, count);
    }
}

TEST(a_flag_guards_plain_memory) {
    cl_int data[2] = {0};
    launch_on(*state,
              "kernel void run(global int *data) {\n"
              "    global atomic_flag *lock = (global atomic_flag *)data;\n"
              "    for (bool done = false; !done;) {\n"
              "        if (!atomic_flag_test_and_set_explicit(lock, memory_order_relaxed)) {\n"
              "            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);\n"
              "            data[1]++;\n"
              "            atomic_flag_clear(lock);\n"
              "            done = true;\n"
              "        }\n"
              "    }\n"
              "}",
              "-cl-std=CL3.0", line, data, sizeof data);
    assert_int_equal(data[0], 0);
    assert_int_equal(data[1], ITEMS);
}

TEST(local_atomics_hand_out_each_ticket_once) {
    cl_int data[ITEMS] = {0};
    launch_on(*state,
              "kernel void run(global int *data) {\n"
              "    local int next;\n"
              "    if (get_local_id(0) == 0) next = 0;\n"
              "    barrier(CLK_LOCAL_MEM_FENCE);\n"
              "    atomic_inc(&data[get_group_id(0) * get_local_size(0) + atomic_inc(&next)]);\n"
              "    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
              "}",
              NULL, line, data, sizeof data);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(data[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(legacy_atomics_lose_no_update),
        cmocka_unit_test(c11_atomics_lose_no_update_in_any_order),
        cmocka_unit_test(a_flag_guards_plain_memory),
        cmocka_unit_test(local_atomics_hand_out_each_ticket_once),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
