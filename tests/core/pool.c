#include "core/pool.h"
#include "support.h"

enum { MAX_COUNT = 3000 };

struct tally {
    struct hk_loop loop;
    unsigned char visits[MAX_COUNT];
    uint64_t per_worker[HK_MAX_WORKERS]; /* Plain, so that ThreadSanitizer sees two threads share a number. */
    atomic_uint faults;
};

static void count_visits(void *context, uint64_t begin, uint64_t end, unsigned worker) {
    struct tally *tally = context;
    const struct hk_loop *loop = &tally->loop;
    tally->faults += begin >= end || worker - loop->workers.first >= loop->workers.count;
    tally->faults += loop->in_order ? end != begin + 1 : end - begin < loop->grain && end != loop->count;
    tally->per_worker[worker] += end - begin;
    for (uint64_t i = begin; i < end; i++)
        tally->visits[i]++;
}

static atomic_uint faults;

static void run_random_loop(uint64_t *seed) {
    struct tally tally = {.loop = {.body = count_visits, .context = &tally}};
    struct hk_loop *loop = &tally.loop;
    loop->count = random_below(seed, random_below(seed, 2) ? 10 : MAX_COUNT);
    loop->grain = random_below(seed, random_below(seed, 2) ? 3 : 200);
    loop->in_order = random_below(seed, 5) == 0;
    loop->workers.first = random_below(seed, 2) ? 0 : random_below(seed, hk_pool_size());
    loop->workers.count = 1 + random_below(seed, hk_pool_size() - loop->workers.first);
    hk_pool_for(loop);
    for (unsigned i = 0; i < MAX_COUNT; i++)
        tally.faults += tally.visits[i] != (i < loop->count);
    faults += tally.faults;
}

static void *run_random_loops(void *index) {
    uint64_t seed = (uintptr_t)index;
    for (int i = 0; i < 150; i++)
        run_random_loop(&seed);
    return NULL;
}

TEST(loops_from_several_threads_visit_each_index_once) {
    run_threads(3, run_random_loops);
    assert_int_equal(faults, 0);
}

static void nest(void *depth, uint64_t begin, uint64_t end, unsigned worker) {
    (void)end, (void)worker;
    if (begin == 0 && depth)
        hk_pool_for(&(struct hk_loop){.body = nest, .context = (void *)((uintptr_t)depth - 1), .count = 2});
    run_random_loop(&begin);
}

TEST(loops_nest_deeper_than_there_are_slots) {
    nest((void *)80, 0, 1, 0);
    assert_int_equal(faults, 0);
}

static void add_length(void *total, uint64_t begin, uint64_t end, unsigned worker) {
    (void)worker;
    *(_Atomic uint64_t *)total += end - begin;
    faults += begin >= end;
}

TEST(the_largest_ranges_do_not_overflow) {
    static const uint64_t counts[] = {UINT32_MAX, UINT64_C(1) << 32, (UINT64_C(1) << 40) + 1, UINT64_MAX};
    for (size_t i = 0; i < HK_COUNT(counts); i++) {
        _Atomic uint64_t total = 0;
        hk_pool_for(&(struct hk_loop){.body = add_length, .context = (void *)&total, .count = counts[i]});
        assert_true(total == counts[i]);
    }
    assert_int_equal(faults, 0);
}

static void look_back(void *finished, uint64_t begin, uint64_t end, unsigned worker) {
    (void)worker;
    await_count(finished, begin);
    *(atomic_uint *)finished = end;
}

TEST(an_index_may_wait_for_a_lower_one_when_in_order) {
    atomic_uint finished = 0;
    hk_pool_for(&(struct hk_loop){.body = look_back, .context = (void *)&finished, .count = 100, .in_order = true});
    assert_int_equal(finished, 100);
}

struct meeting {
    atomic_uint arrived;
    uint64_t start[HK_MAX_WORKERS]; /* One more than each worker's first index. */
};

static void meet(void *context, uint64_t begin, uint64_t end, unsigned worker) {
    struct meeting *meeting = context;
    (void)end;
    if (meeting->start[worker])
        return;
    meeting->start[worker] = begin + 1;
    meeting->arrived++;
    await_count(&meeting->arrived, hk_pool_size());
}

TEST(every_worker_joins_and_starts_on_its_own_share) {
    for (int launch = 0; launch < 10; launch++) {
        struct meeting meeting = {0};
        hk_pool_for(&(struct hk_loop){.body = meet, .context = &meeting, .count = hk_pool_size() * 100});
        for (unsigned worker = 0; worker < hk_pool_size(); worker++)
            assert_int_equal(meeting.start[worker] - 1, worker * 100);
        if (launch % 2)
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); /* Sleeping workers must come too. */
    }
}

static atomic_uint started;
static atomic_uint ended;

static void await_all_others(struct hk_task *task) {
    (void)task;
    started++;
    await_count(&started, hk_pool_size() + 2);
    ended++;
}

TEST(spare_threads_start_when_every_worker_is_stuck) {
    static struct hk_task tasks[HK_MAX_WORKERS + 2];
    for (unsigned i = 0; i < hk_pool_size() + 2; i++) {
        tasks[i].run = await_all_others;
        hk_pool_submit(&tasks[i]);
    }
    await_count(&ended, hk_pool_size() + 2);
}

static void hold_worker(struct hk_task *task) {
    (void)task;
    started++;
    await_count(&ended, 1);
    started--;
}

struct probe {
    struct hk_task task;
    pthread_t thread;
    atomic_uint ran;
};

static void note_thread(struct hk_task *task) {
    struct probe *probe = (struct probe *)task;
    probe->thread = pthread_self();
    probe->ran = 1;
}

static bool has_run(const void *probe) {
    return ((const struct probe *)probe)->ran;
}

static bool waiter_runs(struct hk_scope waiter, struct hk_scope work) {
    struct probe probe = {.task = {.run = note_thread, .scope = work}};
    hk_pool_submit(&probe.task);
    hk_pool_help(waiter, has_run, &probe);
    await_count(&probe.ran, 1);
    return pthread_equal(probe.thread, pthread_self());
}

TEST(a_waiter_runs_exactly_what_its_scope_covers) {
    static struct hk_task holders[HK_MAX_WORKERS];
    started = ended = 0;
    for (unsigned i = 0; i < hk_pool_size(); i++) {
        holders[i].run = hold_worker;
        hk_pool_submit(&holders[i]);
    }
    await_count(&started, hk_pool_size());

    const struct hk_scope work = {.group = holders, .rank = 5};
    assert_false(waiter_runs((struct hk_scope){.group = holders, .rank = 4}, work));
    assert_false(waiter_runs((struct hk_scope){.group = holders, .rank = 6, .exact = true}, work));
    assert_false(waiter_runs((struct hk_scope){.group = &work, .rank = 5}, work));
    assert_false(waiter_runs((struct hk_scope){0}, (struct hk_scope){0}));
    /* A spare thread may get there first now and then. */
    for (int tries = 0; !waiter_runs((struct hk_scope){.group = holders, .rank = 6}, work); tries++)
        assert_in_range(tries, 0, 100);
    ended = 1;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_from_several_threads_visit_each_index_once),
        cmocka_unit_test(loops_nest_deeper_than_there_are_slots),
        cmocka_unit_test(the_largest_ranges_do_not_overflow),
        cmocka_unit_test(an_index_may_wait_for_a_lower_one_when_in_order),
        cmocka_unit_test(every_worker_joins_and_starts_on_its_own_share),
        cmocka_unit_test(spare_threads_start_when_every_worker_is_stuck),
        cmocka_unit_test(a_waiter_runs_exactly_what_its_scope_covers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
