/* The process's thread pool: one pinned worker for each CPU that we may use, started on first need.
 * Workers have signals blocked, default floating-point modes and a stack of HK_WORKER_STACK_BYTES.
 * A forked child starts a fresh pool; work that was in flight at the fork never ends there. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum { HK_MAX_WORKERS = 1024, HK_WORKER_STACK_BYTES = 16 << 20 };

/* HK_THREADS, else the smaller of the affinity mask and the cgroup quota. Starts nothing and loads no topology. */
unsigned hk_pool_size(void);

/* Consecutive workers. They are numbered in topology order, so those that share a cache are neighbours. */
struct hk_workers {
    unsigned first;
    unsigned count; /* 0: the whole pool. */
};

enum hk_domain { HK_DOMAIN_NUMA, HK_DOMAIN_L4, HK_DOMAIN_L3, HK_DOMAIN_L2, HK_DOMAIN_L1 };

/* Splits `workers` by the domain that each runs in, writes up to `capacity` parts, and returns how many there are:
 * 0 if the machine has no such level. Loads the topology. */
unsigned hk_pool_split(struct hk_workers workers, enum hk_domain domain, struct hk_workers *parts, unsigned capacity);

struct hk_loop {
    /* Runs the indices [begin, end). `worker` is below hk_pool_size(), and no two threads share one within a loop.
     * Other loops run at the same time with the same numbers, so scratch memory must be the loop's or the thread's. */
    void (*body)(void *context, uint64_t begin, uint64_t end, unsigned worker);
    void *context;
    const char *name; /* For HK_TRACE; optional. */
    uint64_t count;
    uint64_t grain; /* The fewest indices worth a claim (a few microseconds of work); 0 means 1. */
    struct hk_workers workers;
    bool in_order; /* Claim one index at a time in rising order, so that an index may wait for a lower one. */
};

/* Runs a loop and returns when all of it has run. Any thread may call it, from a task or a loop body too.
 * The caller takes part, under default floating-point modes, in place of its CPU's worker. Each worker starts on the
 * same share of the range every time, then takes from the others. A loop of one grain never touches the pool.
 * It cannot fail: without threads, the caller runs everything. */
void hk_pool_for(const struct hk_loop *loop);

/* Says which work a waiting thread may take on: that of the same non-NULL group, with a rank up to its own.
 * It must not take on other work, which might spin until the waiter's next move. */
struct hk_scope {
    const void *group;
    uint64_t rank;
    bool exact; /* A waiter takes on only this very rank. */
};

static inline bool hk_scope_covers(struct hk_scope waiter, struct hk_scope work) {
    return waiter.group && waiter.group == work.group &&
           (waiter.exact ? work.rank == waiter.rank : work.rank <= waiter.rank);
}

struct hk_task {
    void (*run)(struct hk_task *task); /* May free the task. */
    struct hk_scope scope;             /* Loops that the task runs inherit it. */
    struct hk_task *next;              /* Private. */
};

/* Has another thread run the task soon. If every worker is stuck, a spare thread starts.
 * If no thread can be started at all, the task runs before this returns. */
void hk_pool_submit(struct hk_task *task);

/* For a running task to call last: this thread runs `next` as soon as the task returns, if it may; else as submit. */
void hk_pool_continue(struct hk_task *next);

/* Runs tasks and loops within `scope` until `done` holds, which gives true, or until none has turned up for a moment,
 * which gives false: time to sleep. */
bool hk_pool_help(struct hk_scope scope, bool (*done)(const void *context), const void *context);
