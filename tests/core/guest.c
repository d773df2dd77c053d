/* The pool lives in other people's processes, and must leave them as they were. */
#include "core/pool.h"
#include "core/stack.h"
#include "support.h"

#include <fenv.h>
#include <glob.h>
#include <hwloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t thread_count(void) {
    glob_t threads;
    glob("/proc/self/task/*", 0, NULL, &threads);
    const size_t count = threads.gl_pathc;
    globfree(&threads);
    return count;
}

/* Linked with --wrap, to see what hwloc is asked to do. */
static atomic_uint topology_loads;
static bool opencl_is_off, binding_is_kept;
typeof(hwloc_topology_load) __real_hwloc_topology_load;
typeof(hwloc_topology_set_components) __real_hwloc_topology_set_components;
// NOLINTBEGIN(misc-use-internal-linkage): the linker refers to them.
typeof(hwloc_topology_load) __wrap_hwloc_topology_load;
typeof(hwloc_topology_set_components) __wrap_hwloc_topology_set_components;
// NOLINTEND(misc-use-internal-linkage)

int __wrap_hwloc_topology_set_components(hwloc_topology_t topology, unsigned long flags, const char *name) {
    opencl_is_off |= flags == HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST && strcmp(name, "opencl") == 0;
    return __real_hwloc_topology_set_components(topology, flags, name);
}

int __wrap_hwloc_topology_load(hwloc_topology_t topology) {
    binding_is_kept = hwloc_topology_get_flags(topology) & HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
    topology_loads++;
    return __real_hwloc_topology_load(topology);
}

static void do_nothing(void *context, uint64_t begin, uint64_t end, unsigned worker) {
    (void)context, (void)begin, (void)end, (void)worker;
}

TEST(no_thread_starts_before_it_is_needed) {
    assert_true(hk_pool_size() >= 1);
    hk_pool_for(&(struct hk_loop){.body = do_nothing, .count = 100, .grain = 100});
    assert_int_equal(thread_count(), 1);
    assert_int_equal(topology_loads, 0);
}

struct report {
    struct hk_task task;
    sigset_t blocked;
    cpu_set_t cpus;
    size_t stack;
    int rounding;
    atomic_uint written;
};

static void write_report(struct hk_task *task) {
    struct report *report = (struct report *)task;
    pthread_sigmask(SIG_SETMASK, NULL, &report->blocked);
    sched_getaffinity(0, sizeof report->cpus, &report->cpus);
    report->stack = hk_stack_remaining();
    report->rounding = fegetround();
    report->written = 1;
}

static void ask_worker(struct report *report) {
    *report = (struct report){.task.run = write_report};
    hk_pool_submit(&report->task);
    await_count(&report->written, 1);
}

TEST(workers_inherit_nothing_and_the_caller_keeps_everything) {
    cpu_set_t before;
    cpu_set_t after;
    sigset_t blocked;
    struct report report;
    sched_getaffinity(0, sizeof before, &before);
    fesetround(FE_UPWARD);
    ask_worker(&report);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after));
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGINT));

    assert_int_equal(report.rounding, FE_TONEAREST);
    assert_true(sigismember(&report.blocked, SIGINT) && sigismember(&report.blocked, SIGCHLD));
    assert_false(sigismember(&report.blocked, SIGSEGV));
    assert_in_range(report.stack, HK_WORKER_STACK_BYTES / 2, HK_WORKER_STACK_BYTES);
    if (hk_pool_size() == (unsigned)CPU_COUNT(&before))
        assert_int_equal(CPU_COUNT(&report.cpus), 1);
}

TEST(hwloc_neither_calls_opencl_nor_moves_a_thread) {
    ask_worker(&(struct report){});
    assert_int_equal(topology_loads, 1);
    assert_true(opencl_is_off && binding_is_kept);
}

static void add_a_sliver(void *rounded_up, uint64_t begin, uint64_t end, unsigned worker) {
    (void)begin, (void)end, (void)worker;
    const volatile float one = 1;
    *(atomic_uint *)rounded_up += one + 1e-30F != one;
}

TEST(the_callers_rounding_mode_and_flags_stay_out_of_loops) {
    atomic_uint rounded_up = 0;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    hk_pool_for(&(struct hk_loop){.body = add_a_sliver, .context = (void *)&rounded_up, .count = 1});
    hk_pool_for(&(struct hk_loop){.body = add_a_sliver, .context = (void *)&rounded_up, .count = 1000});
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_int_equal(rounded_up, 0);
    add_a_sliver((void *)&rounded_up, 0, 1, 0);
    fesetround(FE_TONEAREST);
    assert_int_equal(rounded_up, 1);
}

static long switches_of_other_threads(void) {
    struct rusage all;
    struct rusage mine;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &mine);
    return all.ru_nvcsw + all.ru_nivcsw - mine.ru_nvcsw - mine.ru_nivcsw;
}

static bool all_others_sleep(void) {
    glob_t threads;
    unsigned running = 0;
    glob("/proc/self/task/*/stat", 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[128];
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (file) {
            running += fgets(line, sizeof line, file) && strstr(line, ") R ");
            fclose(file);
        }
    }
    globfree(&threads);
    return running == 1;
}

TEST(an_idle_pool_neither_runs_nor_wakes) {
    static struct report reports[100]; /* Enough at once to arm the watchdog. */
    for (size_t i = 0; i < HK_COUNT(reports); i++) {
        reports[i].task.run = write_report;
        hk_pool_submit(&reports[i].task);
    }
    for (size_t i = 0; i < HK_COUNT(reports); i++)
        await_count(&reports[i].written, 1);
    for (int tries = 0;; tries++) {
        const long before = switches_of_other_threads();
        usleep(100000);
        if (switches_of_other_threads() == before && all_others_sleep())
            break;
        assert_in_range(tries, 0, 50);
    }
}

static void check_in_child(bool (*check)(void)) {
    const pid_t child = fork();
    if (child == 0)
        _exit(!check());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static cpu_set_t stay_on_this_cpu(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    return one;
}

static bool works_within_a_narrowed_mask(void) {
    const cpu_set_t one = stay_on_this_cpu();
    struct report report;
    ask_worker(&report);
    hk_pool_for(&(struct hk_loop){.body = do_nothing, .count = 1000});
    return CPU_EQUAL(&report.cpus, &one) && thread_count() > 1;
}

static bool pins_by_a_given_topology(void) {
    cpu_set_t mask;
    struct report report;
    sched_getaffinity(0, sizeof mask, &mask);
    setenv("HWLOC_SYNTHETIC", "pu:1024", true);
    ask_worker(&report);
    return hk_pool_size() != (unsigned)CPU_COUNT(&mask) || CPU_COUNT(&report.cpus) == 1;
}

static void *ask_from_one_cpu(void *report) {
    stay_on_this_cpu();
    ask_worker(report);
    return NULL;
}

static bool floats_under_another_machines_topology(void) {
    cpu_set_t mask;
    struct report report;
    pthread_t asker;
    sched_getaffinity(0, sizeof mask, &mask);
    setenv("HWLOC_SYNTHETIC", "pu:1", true);
    return pthread_create(&asker, NULL, ask_from_one_cpu, &report) == 0 && pthread_join(asker, NULL) == 0 &&
           CPU_EQUAL(&report.cpus, &mask);
}

TEST(a_topology_from_the_environment_is_used_if_it_has_our_cpus) {
    check_in_child(pins_by_a_given_topology);
    check_in_child(floats_under_another_machines_topology);
}

static atomic_uint forks;

static void *keep_pool_busy(void *unused) {
    (void)unused;
    struct report report;
    while (forks < 10) {
        hk_pool_for(&(struct hk_loop){.body = do_nothing, .count = 1000});
        ask_worker(&report);
    }
    return NULL;
}

TEST(a_child_forked_from_a_busy_parent_gets_a_fresh_pool) {
    pthread_t load;
    assert_int_equal(pthread_create(&load, NULL, keep_pool_busy, NULL), 0);
    for (; forks < 10; forks++)
        check_in_child(works_within_a_narrowed_mask);
    pthread_join(load, NULL);
}

/* Linked with --wrap, so that thread creation can be made to fail. */
static atomic_bool refuse_threads;
typeof(pthread_create) __real_pthread_create;
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker refers to it.
typeof(pthread_create) __wrap_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *), void *argument) {
    return refuse_threads ? -1 : __real_pthread_create(thread, attributes, main, argument);
}

static bool works_without_threads(void) {
    refuse_threads = true;
    struct report report = {.task.run = write_report};
    hk_pool_submit(&report.task);
    hk_pool_for(&(struct hk_loop){.body = do_nothing, .count = 1000});
    return report.written && thread_count() == 1;
}

TEST(the_caller_does_the_work_if_no_thread_can_start) {
    check_in_child(works_without_threads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_thread_starts_before_it_is_needed),
        cmocka_unit_test(workers_inherit_nothing_and_the_caller_keeps_everything),
        cmocka_unit_test(hwloc_neither_calls_opencl_nor_moves_a_thread),
        cmocka_unit_test(the_callers_rounding_mode_and_flags_stay_out_of_loops),
        cmocka_unit_test(an_idle_pool_neither_runs_nor_wakes),
        cmocka_unit_test(a_topology_from_the_environment_is_used_if_it_has_our_cpus),
        cmocka_unit_test(a_child_forked_from_a_busy_parent_gets_a_fresh_pool),
        cmocka_unit_test(the_caller_does_the_work_if_no_thread_can_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
