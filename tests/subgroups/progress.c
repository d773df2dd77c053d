/* Work-items that wait for one another through memory. A fault here shows as a hang. */
#include "core/util.h"
#include "launch.h"

#include <stdio.h>

enum { GROUP = 44, GROUPS = 3, ITEMS = GROUP * GROUPS, SHARED_WORDS = 256 };

/* A body leaves its answer in `*out`. `shared` starts as zeros. */
static const char prologue[] =
    "#define LOCAL_WORDS local atomic_int words[44]; \\\n"
    "    int id = get_local_id(0); atomic_init(&words[id], 0); barrier(CLK_LOCAL_MEM_FENCE)\n"
    "__attribute__((intel_reqd_sub_group_size(8))) kernel void run(global int *data) {\n"
    "    int item = get_global_id(0);\n"
    "    global int *out = data + item;\n"
    "    global atomic_int *shared = (global atomic_int *)(data + 132);\n";

static void expect(void **state, const char *body, int (*answer)(int item)) {
    static const char *const options[] = {"-cl-std=CL3.0 -hk-quick", "-cl-std=CL3.0 -hk-hot"};
    char source[2048];
    snprintf(source, sizeof source, "%s%s}", prologue, body);
    for (size_t i = 0; i < HK_COUNT(options); i++) {
        cl_int data[ITEMS + SHARED_WORDS] = {0};
        launch_on(*state, source, options[i], (struct range){1, .global = {ITEMS}, .local = {GROUP}}, data,
                  sizeof data);
        for (int item = 0; item < ITEMS; item++)
            if (data[item] != answer(item))
                fail_msg("item %d has %d, not %d, with %s", item, data[item], answer(item), options[i]);
    }
}

static int items_to_end(int item) {
    return GROUP - (item % GROUP);
}

static int group_size(int item) {
    (void)item;
    return GROUP;
}

static int sub_group_size(int item) {
    return HK_MIN(8, items_to_end(item) + (item % GROUP % 8));
}

static int own_number(int item) {
    return item;
}

TEST(each_item_waits_for_the_next_in_local_memory) {
    expect(state,
           "LOCAL_WORDS;\n"
           "int later = 0;\n"
           "while (id < 43 && !(later = atomic_load(&words[id + 1]))) {}\n"
           "atomic_store(&words[id], *out = later + 1);\n",
           items_to_end);
}

/* Nothing but the loop tells that this kernel needs its groups kept together. */
TEST(each_item_waits_for_the_next_in_global_memory) {
    expect(state,
           "volatile global int *words = data + 132;\n"
           "int later = 0;\n"
           "while (item % 44 < 43 && !(later = words[item + 1])) {}\n"
           "words[item] = *out = later + 1;\n",
           items_to_end);
}

TEST(lanes_meet_again_after_waiting) {
    expect(state,
           "while (item % 44 < 43 && !atomic_load(&shared[item + 1])) {}\n"
           "atomic_store(&shared[item], 1);\n"
           "*out = sub_group_reduce_add(1);\n",
           sub_group_size);
}

TEST(lanes_stay_in_step_in_a_loop_after_waiting) {
    expect(state,
           "LOCAL_WORDS;\n"
           "while (id < 43 && !atomic_load(&words[id + 1])) {}\n"
           "atomic_store(&words[id], 1);\n"
           "int fewest = 99;\n"
           "for (int round = 0; round < get_num_groups(0); round++) {\n"
           "    fewest = min(fewest, sub_group_reduce_add(1));\n"
           "    if ((id + round) % 3 == 0)\n"
           "        *out = sub_group_elect();\n"
           "}\n"
           "*out = fewest;\n",
           sub_group_size);
}

TEST(a_sub_group_waits_as_one_for_the_next) {
    expect(state,
           "LOCAL_WORDS;\n"
           "int later = 0;\n"
           "if (get_sub_group_id() + 1 < get_num_sub_groups())\n"
           "    while (!sub_group_all(later = atomic_load(&words[get_sub_group_id() + 1]))) {}\n"
           "if (sub_group_elect())\n"
           "    atomic_store(&words[get_sub_group_id()], later + get_sub_group_size());\n"
           "*out = later + sub_group_reduce_add(1) - sub_group_scan_exclusive_add(1);\n",
           items_to_end);
}

#define COUNT_UNDER(lock, unlock, result)                                   \
    "LOCAL_WORDS;\n"                                                        \
    "global atomic_int *guard = shared + 2 * get_group_id(0);\n" lock ";\n" \
    "atomic_store(words, atomic_load(words) + 1);\n" unlock ";\n"           \
    "barrier(CLK_LOCAL_MEM_FENCE);\n"                                       \
    "*out = " result ";\n"

TEST(a_spin_lock_admits_one_item_at_a_time) {
    expect(state, COUNT_UNDER("while (atomic_exchange(guard, 1)) {}", "atomic_store(guard, 0)", "atomic_load(words)"),
           group_size);
    expect(state,
           COUNT_UNDER("while (atomic_cmpxchg((global int *)guard, 0, 1)) {}", "atomic_store(guard, 0)",
                       "sub_group_reduce_min(atomic_load(words))"),
           group_size);
}

/* The only portable way to use sub-group functions under a lock: one item takes it for its whole sub-group. */
TEST(a_sub_group_holds_a_lock_as_one) {
    expect(state,
           "LOCAL_WORDS;\n"
           "if (sub_group_elect())\n"
           "    while (atomic_exchange(shared, 1)) {}\n"
           "sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
           "int sum = atomic_load(words) + sub_group_reduce_add(1);\n"
           "sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
           "if (sub_group_elect()) {\n"
           "    atomic_store(words, sum);\n"
           "    atomic_store(shared, 0);\n"
           "}\n"
           "barrier(CLK_LOCAL_MEM_FENCE);\n"
           "*out = atomic_load(words);\n",
           group_size);
}

TEST(the_holder_of_a_lock_is_active_alone_inside_its_loop) {
    expect(state,
           "LOCAL_WORDS;\n"
           "for (bool done = false; !done;)\n"
           "    if (!atomic_exchange(shared, 1)) {\n"
           "        atomic_store(words, atomic_load(words) + sub_group_non_uniform_reduce_add(1));\n"
           "        atomic_store(shared, 0);\n"
           "        done = true;\n"
           "    }\n"
           "barrier(CLK_LOCAL_MEM_FENCE);\n"
           "*out = atomic_load(words);\n",
           group_size);
}

TEST(a_ticket_lock_admits_one_item_at_a_time) {
    expect(state,
           COUNT_UNDER("int ticket = atomic_fetch_add(guard, 1); while (atomic_load(guard + 1) != ticket) {}",
                       "atomic_store(guard + 1, ticket + 1)", "atomic_load(words)"),
           group_size);
}

TEST(a_semaphore_admits_one_item_at_a_time) {
    expect(state,
           COUNT_UNDER("while (atomic_fetch_add(guard, 1) > 0) atomic_fetch_add(guard, -1)",
                       "atomic_fetch_sub(guard, 1)", "atomic_load(words)"),
           group_size);
}

TEST(an_item_may_wait_on_many_flags) {
    expect(state,
           "LOCAL_WORDS;\n"
           "atomic_store(&words[id], 1);\n"
           "do {\n"
           "    *out = 0;\n"
           "    for (int i = 0; i < get_local_size(0); i++)\n"
           "        *out += atomic_load(&words[i]);\n"
           "} while (*out < 44);\n",
           group_size);
    expect(state,
           "LOCAL_WORDS;\n"
           "atomic_store(&words[id], 1);\n"
           "int next = 0;\n"
           "while (next < 44)\n"
           "    if (atomic_load(&words[next]))\n"
           "        next++;\n"
           "*out = next;\n",
           group_size);
}

TEST(a_wait_may_go_round_several_places) {
    static const char *const waits[] = {
        "for (int i = id; id < 43 && !atomic_load(&words[i % get_num_groups(0)]); i++) {}",
        "for (int i = 0; id < 43 && !atomic_load(&words[i]); i = (i + 1) & 3) {}",
        "for (int i = 0; id < 43 && !atomic_load(&words[i]); i = i == 2 ? 0 : i + 1) {}",
        "for (int i = 0; id < 43 && !atomic_load(&words[i]); i = 1 - i) {}",
    };
    for (size_t i = 0; i < HK_COUNT(waits); i++) {
        char body[256];
        snprintf(body, sizeof body, "LOCAL_WORDS; %s atomic_store(&words[1], 44); *out = atomic_load(&words[1]);",
                 waits[i]);
        expect(state, body, group_size);
    }
}

TEST(items_may_share_a_pool_of_locks) {
    expect(state,
           COUNT_UNDER("int slot = id; while (atomic_exchange(guard + slot % 2, 1)) slot++",
                       "atomic_store(guard + slot % 2, 0)", "atomic_load(words)"),
           group_size);
}

/* Each sub-group publishes twice its own sum, and later twice its running sum plus one. */
TEST(a_look_back_scan_crosses_sub_groups_and_groups) {
    expect(state,
           "int tile = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();\n"
           "int own = sub_group_reduce_add(1), before = 0;\n"
           "if (sub_group_elect()) {\n"
           "    atomic_store(&shared[tile], 2 * own);\n"
           "    for (int back = tile - 1; back >= 0;) {\n"
           "        int status = atomic_load(&shared[back]);\n"
           "        if (!status)\n"
           "            continue;\n"
           "        before += status / 2;\n"
           "        back = status % 2 ? -1 : back - 1;\n"
           "    }\n"
           "    atomic_store(&shared[tile], 2 * (before + own) + 1);\n"
           "}\n"
           "*out = sub_group_broadcast(before, 0) + sub_group_scan_exclusive_add(1);\n",
           own_number);
}

/* Its sub-groups must hand on their totals in order, though they arrive last first. */
TEST(a_work_group_scan_follows_a_wait) {
    expect(state,
           "while (item % 44 < 43 && !atomic_load(&shared[item + 1])) {}\n"
           "atomic_store(&shared[item], 1);\n"
           "*out = 44 - work_group_scan_exclusive_add(1);\n",
           items_to_end);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_waits_for_the_next_in_local_memory),
        cmocka_unit_test(each_item_waits_for_the_next_in_global_memory),
        cmocka_unit_test(lanes_meet_again_after_waiting),
        cmocka_unit_test(lanes_stay_in_step_in_a_loop_after_waiting),
        cmocka_unit_test(a_sub_group_waits_as_one_for_the_next),
        cmocka_unit_test(a_spin_lock_admits_one_item_at_a_time),
        cmocka_unit_test(a_sub_group_holds_a_lock_as_one),
        cmocka_unit_test(the_holder_of_a_lock_is_active_alone_inside_its_loop),
        cmocka_unit_test(a_ticket_lock_admits_one_item_at_a_time),
        cmocka_unit_test(a_semaphore_admits_one_item_at_a_time),
        cmocka_unit_test(a_look_back_scan_crosses_sub_groups_and_groups),
        cmocka_unit_test(a_work_group_scan_follows_a_wait),
        cmocka_unit_test(an_item_may_wait_on_many_flags),
        cmocka_unit_test(a_wait_may_go_round_several_places),
        cmocka_unit_test(items_may_share_a_pool_of_locks),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
