#include "core/dag.h"
#include "support.h"

enum { FAILED = -7, MAX_PREDECESSORS = 6 };

static const struct hk_node_ops no_ops;
static atomic_uint retired;

static int reset(void **state) {
    (void)state;
    retired = 0;
    return 0;
}

static void count_retired(struct hk_node *node) {
    (void)node;
    retired++;
}

/* Its fields are plain, so that ThreadSanitizer sees any edge that fails to order them. */
struct job {
    struct hk_node node;
    struct job *predecessors[MAX_PREDECESSORS];
    unsigned predecessor_count;
    int result;
    int expected;
    unsigned runs;
    bool should_run;
    bool finished;
    bool too_early;
    pthread_t thread;
};

static int run_job(struct hk_node *node) {
    struct job *job = (struct job *)node;
    job->runs++;
    job->thread = pthread_self();
    return job->result;
}

static int finish_job(struct hk_node *node, int status) {
    struct job *job = (struct job *)node;
    for (unsigned i = 0; i < job->predecessor_count; i++)
        job->too_early |= !job->predecessors[i]->finished || hk_node_status(&job->predecessors[i]->node) == HK_PENDING;
    job->too_early |= hk_node_status(node) != HK_PENDING;
    job->finished = true;
    return status;
}

static const struct hk_node_ops job_ops = {run_job, finish_job, count_retired};

static void add_random_job(struct job *jobs, unsigned index, struct hk_node *gate, uint64_t *seed) {
    struct job *job = &jobs[index];
    hk_node_init(&job->node, &job_ops);
    hk_node_set_group(&job->node, jobs, index, false);
    job->should_run = true;
    job->predecessor_count = index ? random_below(seed, MAX_PREDECESSORS + 1) : 0;
    for (unsigned i = 0; i < job->predecessor_count; i++) {
        struct job *earlier = &jobs[index - 1 - random_below(seed, HK_MIN(index, 20))];
        const enum hk_edge_kind kind = random_below(seed, 3) ? HK_EDGE_ORDERS : HK_EDGE_NEEDS;
        job->predecessors[i] = earlier;
        job->should_run &= kind == HK_EDGE_ORDERS || earlier->expected == 0;
        hk_node_after(&job->node, &earlier->node, kind);
    }
    if (gate && random_below(seed, 10) == 0)
        hk_node_after(&job->node, gate, HK_EDGE_NEEDS);
    job->result = random_below(seed, 30) ? 0 : FAILED;
    job->expected = job->should_run ? job->result : FAILED;
    const enum hk_run_mode blocking = gate || random_below(seed, 8) ? HK_RUN_POOL : HK_RUN_CALLER;
    hk_node_submit(&job->node, random_below(seed, 3) ? blocking : HK_RUN_INLINE);
}

enum { HOSTS = 3, JOBS = 3000 };
static struct job graphs[HOSTS][JOBS];
static struct hk_node gates[HOSTS];

/* The first half piles up behind a gate, and the second races with its own execution. */
static void *build_random_graph(void *host) {
    uint64_t seed = (uintptr_t)host;
    struct job *jobs = graphs[seed];
    struct hk_node *gate = &gates[seed];
    hk_node_init(gate, &no_ops);
    for (unsigned i = 0; i < JOBS / 2; i++)
        add_random_job(jobs, i, gate, &seed);
    hk_node_finish(gate, 0);
    for (unsigned i = JOBS / 2; i < JOBS; i++) {
        add_random_job(jobs, i, NULL, &seed);
        if (random_below(&seed, 50) == 0)
            hk_node_wait(&jobs[i].node);
    }
    return NULL;
}

TEST(random_graphs_run_in_order_and_pass_failures_on) {
    run_threads(HOSTS, build_random_graph);
    for (unsigned host = 0; host < HOSTS; host++) {
        for (struct job *job = graphs[host]; job < graphs[host] + JOBS; job++) {
            assert_int_equal(hk_node_wait(&job->node), job->expected);
            assert_int_equal(job->runs, job->should_run);
            assert_false(job->too_early);
        }
    }
    await_count(&retired, HOSTS * JOBS);
}

static void free_node(struct hk_node *node) {
    free(node);
    retired++;
}

static void check_chain(enum hk_run_mode mode, int gate_status) {
    enum { LENGTH = 100000 };
    static const struct hk_node_ops link_ops = {.retire = free_node};
    static struct hk_node gate;
    struct job last = {0};
    retired = 0;
    hk_node_init(&gate, &no_ops);
    struct hk_node *previous = &gate;
    for (int i = 0; i <= LENGTH; i++) {
        struct hk_node *node = i < LENGTH ? malloc(sizeof *node) : &last.node;
        hk_node_init(node, i < LENGTH ? &link_ops : &job_ops);
        assert_int_equal(hk_node_after(node, previous, HK_EDGE_NEEDS), 0);
        hk_node_submit(node, mode);
        previous = node;
    }
    assert_int_equal(hk_node_status(&last.node), HK_PENDING);
    hk_node_finish(&gate, gate_status);
    assert_int_equal(hk_node_wait(&last.node), gate_status);
    await_count(&retired, LENGTH + 1);
}

TEST(long_chains_run_or_fail_and_are_freed) {
    check_chain(HK_RUN_INLINE, 0);
    check_chain(HK_RUN_POOL, FAILED);
}

TEST(a_node_waits_for_each_of_many_predecessors) {
    static struct hk_node events[100];
    struct job job = {0};
    hk_node_init(&job.node, &job_ops);
    assert_int_not_equal(hk_node_reserve(&job.node, SIZE_MAX), 0);
    assert_int_equal(hk_node_reserve(&job.node, 10), 0);
    for (size_t i = 0; i < HK_COUNT(events); i++) {
        hk_node_init(&events[i], &no_ops);
        assert_int_equal(hk_node_after(&job.node, &events[i], HK_EDGE_NEEDS), 0);
    }
    hk_node_submit(&job.node, HK_RUN_INLINE);
    for (size_t i = 0; i < HK_COUNT(events); i++) {
        assert_int_equal(job.runs, 0);
        hk_node_finish(&events[i], 0);
    }
    assert_int_equal(job.runs, 1);
}

TEST(a_cancelled_node_ends_without_running) {
    struct job job = {0};
    hk_node_init(&job.node, &job_ops);
    hk_node_cancel(&job.node, FAILED);
    hk_node_submit(&job.node, HK_RUN_INLINE);
    assert_int_equal(hk_node_status(&job.node), FAILED);
    assert_true(job.finished && job.runs == 0);
}

TEST(a_pending_action_ends_when_it_is_finished) {
    struct job job = {.result = HK_PENDING};
    hk_node_init(&job.node, &job_ops);
    hk_node_submit(&job.node, HK_RUN_INLINE);
    assert_int_equal(hk_node_wait_for(&job.node, 1000000), HK_PENDING);
    hk_node_finish(&job.node, FAILED);
    assert_int_equal(hk_node_wait_for(&job.node, UINT64_MAX), FAILED);
    assert_int_equal(retired, 1);
}

/* Outlasts any spinning, so that its waiters go to sleep. */
static int dawdle(struct hk_node *node) {
    (void)node;
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    return 0;
}

TEST(a_caller_node_blocks_for_its_predecessors_and_runs_on_the_caller) {
    static const struct hk_node_ops slow_ops = {.run = dawdle, .retire = count_retired};
    struct hk_node slow;
    struct job job = {0};
    hk_node_init(&slow, &slow_ops);
    hk_node_submit(&slow, HK_RUN_POOL);
    hk_node_init(&job.node, &job_ops);
    hk_node_after(&job.node, &slow, HK_EDGE_NEEDS);
    hk_node_submit(&job.node, HK_RUN_CALLER);
    assert_int_equal(hk_node_status(&slow), 0);
    assert_int_equal(hk_node_status(&job.node), 0);
    assert_true(pthread_equal(job.thread, pthread_self()));
    await_count(&retired, 2);
}

static void count_failure(void *counter, int status) {
    *(atomic_uint *)counter += status == FAILED;
}

TEST(callbacks_get_the_status_whenever_they_are_added) {
    static atomic_uint calls;
    struct hk_node event;
    hk_node_init(&event, &no_ops);
    assert_int_equal(hk_node_on_done(&event, HK_RUN_INLINE, count_failure, &calls), 0);
    assert_int_equal(hk_node_on_done(&event, HK_RUN_POOL, count_failure, &calls), 0);
    assert_int_equal(calls, 0);
    hk_node_finish(&event, FAILED);
    await_count(&calls, 2);
    assert_int_equal(hk_node_on_done(&event, HK_RUN_INLINE, count_failure, &calls), 0);
    assert_int_equal(calls, 3);
}

static atomic_uint spinning;
static atomic_uint released;

static int spin_until_released(struct hk_node *node) {
    (void)node;
    spinning++;
    await_count(&released, 1);
    return 0;
}

/* If the waiter took on a spinner, which only it can release, this would never end. */
TEST(a_waiter_takes_on_nothing_that_it_does_not_wait_for) {
    static const struct hk_node_ops spin_ops = {.run = spin_until_released, .retire = count_retired};
    static struct hk_node spinners[HK_MAX_WORKERS + 1];
    const unsigned count = hk_pool_size() + 1;
    for (unsigned i = 0; i < count; i++) {
        hk_node_init(&spinners[i], &spin_ops);
        hk_node_set_group(&spinners[i], spinners, i, false);
        await_count(&spinning, i);
        hk_node_submit(&spinners[i], HK_RUN_POOL);
    }
    struct job job = {0};
    hk_node_init(&job.node, &job_ops);
    hk_node_set_group(&job.node, spinners, count, false);
    hk_node_submit(&job.node, HK_RUN_POOL);
    assert_int_equal(hk_node_wait(&job.node), 0);
    released = 1;
    await_count(&retired, count + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(random_graphs_run_in_order_and_pass_failures_on, reset),
        cmocka_unit_test_setup(long_chains_run_or_fail_and_are_freed, reset),
        cmocka_unit_test_setup(a_node_waits_for_each_of_many_predecessors, reset),
        cmocka_unit_test_setup(a_cancelled_node_ends_without_running, reset),
        cmocka_unit_test_setup(a_pending_action_ends_when_it_is_finished, reset),
        cmocka_unit_test_setup(a_caller_node_blocks_for_its_predecessors_and_runs_on_the_caller, reset),
        cmocka_unit_test_setup(callbacks_get_the_status_whenever_they_are_added, reset),
        cmocka_unit_test_setup(a_waiter_takes_on_nothing_that_it_does_not_wait_for, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
