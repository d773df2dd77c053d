/* Programs that tests drive with arguments, or watch while they run. */
#include "stage.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t number(int index) {
    return strtoull(arguments[index], NULL, 10);
}

/* How often a thread has gone to sleep, or -1 if it is not asleep now. */
static long sleeps_of(const char *status_path) {
    static const char label[] = "\nvoluntary_ctxt_switches:";
    char text[8192] = "";
    FILE *file = fopen(status_path, "r");
    const bool is_asleep = file && fread(text, 1, sizeof text - 1, file) && strstr(text, "\nState:\tS");
    if (file)
        fclose(file);
    return is_asleep ? strtol(strstr(text, label) + strlen(label), NULL, 10) : -1;
}

/* The same for all the other threads together. */
static long sleeps_of_others(void) {
    glob_t paths;
    REQUIRE(glob("/proc/self/task/*/status", 0, NULL, &paths) == 0);
    long total = 0;
    for (size_t i = 0; i < paths.gl_pathc && total >= 0; i++) {
        if (strtol(strpbrk(paths.gl_pathv[i], "123456789"), NULL, 10) == gettid())
            continue;
        const long sleeps = sleeps_of(paths.gl_pathv[i]);
        total = sleeps < 0 ? -1 : total + sleeps;
    }
    globfree(&paths);
    return total;
}

/* Waits for a queue, or for event z if that is NULL. A time-out alone proves nothing, since the process may have been
 * starved or stopped. The work hangs only if the driver's threads have slept all through the wait. */
static bool ends(ze_command_queue_handle_t queue, uint64_t timeout_ns) {
    for (long before = -1;;) {
        if ((queue ? zeCommandQueueSynchronize(queue, timeout_ns) : zeEventHostSynchronize(event('z'), timeout_ns)) ==
            ZE_RESULT_SUCCESS)
            return true;
        const long after = sleeps_of_others();
        if (after >= 0 && after == before)
            return false;
        before = after;
    }
}

static bool finishes(ze_command_list_handle_t immediate, uint64_t timeout_ns) {
    append(immediate, ">z");
    if (!ends(NULL, timeout_ns))
        return false;
    host_reset('z');
    for (int queue = 0; queue < QUEUES; queue++)
        if (!ends(queues[queue], timeout_ns))
            return false;
    return true;
}

/* TIMEOUT_NS STEP...: a step is 0SCRIPT to 3SCRIPT for a queue, iSCRIPT for an immediate list, +EVENT and -EVENT for
 * the host's signal and reset, or w to wait for everything. Prints "hangs" if that can never end. */
PROGRAM(steps, SPECIAL) {
    ze_command_list_handle_t immediate = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    for (char **step = arguments + 1; *step; step++) {
        const char *rest = *step + 1;
        if (**step == '+') {
            host_signal(*rest);
        } else if (**step == '-') {
            host_reset(*rest);
        } else if (**step == 'i') {
            append(immediate, rest);
        } else if (**step != 'w') {
            submit(**step - '0', rest);
        } else if (!finishes(immediate, number(0))) {
            dprintf(STDOUT_FILENO, "hangs\n");
            _exit(0);
        }
    }
    OK(zeCommandListDestroy(immediate));
}

static void *signal_on_input(void *gate) {
    getchar();
    OK(zeEventHostSignal(gate));
    return NULL;
}

/* HOW: waits in that way for something that is signaled once stdin has a byte or ends. */
PROGRAM(hang, SPECIAL) {
    ze_command_list_handle_t immediate = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    submit(0, "a=b");
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, signal_on_input, event('a')) == 0);
    if (strcmp(arguments[0], "append") == 0)
        append(immediate, "b=");
    while (strcmp(arguments[0], "poll") == 0 && zeEventQueryStatus(event('b')) != ZE_RESULT_SUCCESS)
        usleep(1000);
    synchronize(0);
    pthread_join(thread, NULL);
    OK(zeCommandListDestroy(immediate));
}

PROGRAM(leak_and_fail, SPECIAL) {
    exit(7);
}

PROGRAM(time_out_and_crash, SPECIAL) {
    zeEventHostSynchronize(event('a'), SHORT_NS);
    abort();
}

struct worker {
    pthread_t thread;
    ze_event_handle_t start;
    ze_command_queue_handle_t shared_queue;
    uint64_t rounds;
};

enum { CALLS_PER_ROUND = 20 };

/* Creates, records, submits a waiter ahead of its signaler, waits and destroys. */
static void run_round(const struct worker *worker, ze_event_pool_handle_t pool, ze_command_list_handle_t immediate) {
    ze_event_handle_t events[] = {new_event(pool, 0), new_event(pool, 1), new_event(pool, 2), worker->start};
    char *memory = new_memory(128);
    ze_command_list_handle_t list = new_list();
    OK(zeCommandListAppendMemoryFill(list, memory, "x", 1, 64, events[0], 1, &events[3]));
    OK(zeCommandListClose(list));
    OK(zeCommandListAppendMemoryCopy(immediate, memory + 64, memory, 64, events[1], 1, &events[0]));
    OK(zeCommandListAppendEventReset(immediate, events[0]));
    OK(zeCommandListAppendBarrier(immediate, events[2], 0, NULL));
    OK(zeCommandQueueExecuteCommandLists(worker->shared_queue, 1, &list, NULL));
    OK(zeEventHostSynchronize(events[2], FOREVER));
    OK(zeEventQueryStatus(events[1]));
    OK(zeEventHostReset(events[1]));
    OK(zeEventHostSignal(events[0]));
    for (int i = 0; i < 3; i++)
        OK(zeEventDestroy(events[i]));
    OK(zeCommandListDestroy(list));
    OK(zeMemFree(context, memory));
}

static void *work(void *argument) {
    const struct worker *worker = argument;
    ze_event_pool_handle_t pool = new_pool(3, 0, NULL);
    ze_command_list_handle_t immediate = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    for (uint64_t round = 0; round < worker->rounds; round++)
        run_round(worker, pool, immediate);
    OK(zeCommandListDestroy(immediate));
    OK(zeEventPoolDestroy(pool));
    return NULL;
}

/* ROUNDS: sixteen threads that share queues and an event. */
PROGRAM(threads, SPECIAL) {
    struct worker workers[16];
    for (int i = 0; i < 16; i++) {
        workers[i] = (struct worker){.start = event('a'), .shared_queue = queues[i % QUEUES], .rounds = number(0)};
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    host_signal('a');
    for (int i = 0; i < 16; i++)
        pthread_join(workers[i].thread, NULL);
}

static long resident_kb(void) {
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtol(strchr(text, ' '), NULL, 10) * (getpagesize() / 1024);
}

/* CALLS: prints resident memory after half of them and after all. A quarter go to a list that is never awaited. */
PROGRAM(steady_loop, SPECIAL) {
    host_signal('a');
    struct worker worker = {
        .start = event('a'), .shared_queue = queues[0], .rounds = number(0) * 3 / 8 / CALLS_PER_ROUND};
    ze_command_list_handle_t unawaited = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    for (int half = 0; half < 2; half++) {
        work(&worker);
        for (uint64_t call = 0; call < number(0) / 8; call += 3)
            append(unawaited, "a>b b> !b");
        printf("%ld\n", resident_kb());
    }
    append(unawaited, ">c");
    host_wait('c');
    OK(zeCommandListDestroy(unawaited));
}

/* LENGTH AWAITED: a chain through that many lists, in which each copies after the two before it. Prints how much
 * resident memory each half adds. Then waits for one of the lists, and frees what they all copy to. */
PROGRAM(long_chain, SPECIAL) {
    const uint32_t length = (uint32_t)number(0);
    ze_event_pool_handle_t pool = new_pool(length, 0, NULL);
    ze_event_handle_t *events = calloc(length, sizeof *events);
    REQUIRE(events);
    for (uint32_t half = 0, i = 0; half < 2; half++) {
        const long before = resident_kb();
        for (; i < (half + 1) * length / 2; i++) {
            const uint32_t waits = i < 2 ? i : 2;
            events[i] = new_event(pool, i);
            OK(zeCommandListAppendMemoryCopy(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), target, source, 1,
                                             events[i], waits, events + i - waits));
        }
        dprintf(STDOUT_FILENO, "%ld\n", resident_kb() - before);
    }
    OK(zeEventHostSynchronize(events[number(1)], FOREVER));
    OK(zeMemFree(context, target));
    _exit(0);
}

/* LENGTH: a deadlock through that many events, back and forth between two queues. */
PROGRAM(long_cycle, SPECIAL) {
    const uint32_t length = (uint32_t)number(0);
    ze_event_pool_handle_t pool = new_pool(length, 0, NULL);
    ze_command_list_handle_t lists[] = {new_list(), new_list()};
    ze_event_handle_t first = new_event(pool, 0);
    ze_event_handle_t awaited = first;
    for (uint32_t i = 1; i <= length; i++) {
        ze_event_handle_t signaled = i < length ? new_event(pool, i) : first;
        OK(zeCommandListAppendBarrier(lists[i % 2], signaled, 1, &awaited));
        awaited = signaled;
    }
    for (int i = 0; i < 2; i++) {
        OK(zeCommandListClose(lists[i]));
        execute(i, lists[i]);
    }
    _exit(0);
}

static pthread_barrier_t all_ready;

static void *destroy_pool(void *pool) {
    pthread_barrier_wait(&all_ready);
    OK(zeEventPoolDestroy(pool));
    return NULL;
}

PROGRAM(destroy_together, SPECIAL) {
    pthread_t destroyers[16];
    pthread_barrier_init(&all_ready, NULL, 16);
    for (int i = 0; i < 16; i++)
        REQUIRE(pthread_create(&destroyers[i], NULL, destroy_pool, new_pool(1, 0, NULL)) == 0);
    for (int i = 0; i < 16; i++)
        pthread_join(destroyers[i], NULL);
}

/* app::cache::fill(), as a C++ compiler names it. */
void fill(void) __asm__("_ZN3app5cache4fillEv"); // NOLINT(misc-use-internal-linkage): it needs a symbol.

void fill(void) {
    ze_context_handle_t leaked;
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &leaked));
}

PROGRAM(leak_in_a_method, SPECIAL) {
    fill();
}

PROGRAM(free_much_memory, SPECIAL) {
    void *memory = new_memory(40 << 20);
    memset(memory, 1, 40 << 20);
    submit(0, "= =a");
    synchronize(0);
    OK(zeMemFree(context, memory));
}
