/* Times appending and submitting commands on two queues. A gate holds both, so that all the commands are live at once.
 * Usage: zevalidate-commands SHAPE COMMANDS ROUNDS
 * Prints nanoseconds per command: to append and submit, and to run once the gate opens. They are means over the rounds,
 * after one more to warm up. The best round would favour small sizes, whose rounds fit between a machine's slow spells.
 */
#include "core/util.h"

#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) require((call) == ZE_RESULT_SUCCESS, #call)

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "zevalidate-commands: failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

struct round {
    ze_command_list_handle_t lists[2]; /* Submitted in this order. */
    ze_event_handle_t *events;
    uint32_t count; /* Of commands. */
};

static void append_signals(const struct round *round, int list) {
    for (uint32_t i = 0; i < round->count / 2; i++)
        OK(zeCommandListAppendSignalEvent(round->lists[list], round->events[i]));
}

static void append_waits(const struct round *round, int list) {
    for (uint32_t i = 0; i < round->count / 2; i++)
        OK(zeCommandListAppendWaitOnEvents(round->lists[list], 1, &round->events[i]));
}

static void signals_first(const struct round *round) {
    append_signals(round, 0);
    append_waits(round, 1);
}

static void waits_first(const struct round *round) {
    append_waits(round, 0);
    append_signals(round, 1);
}

/* Each command waits for the one before it, on the other queue, and signals. */
static void chain(const struct round *round) {
    for (uint32_t i = 0; i < round->count; i++)
        OK(zeCommandListAppendBarrier(round->lists[i % 2], round->events[i], i > 0, i ? &round->events[i - 1] : NULL));
}

static const struct shape {
    const char *name;
    void (*record)(const struct round *round);
} shapes[] = {{"signals-first", signals_first}, {"waits-first", waits_first}, {"chain", chain}};

static ze_device_handle_t device;
static ze_context_handle_t context;
static ze_command_queue_handle_t queues[2];

static void set_up(void) {
    ze_driver_handle_t driver;
    uint32_t one = 1;
    OK(zeInit(0));
    OK(zeDriverGet(&one, &driver));
    OK(zeDeviceGet(driver, &one, &device));
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    const ze_command_queue_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                          .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    for (int i = 0; i < 2; i++)
        OK(zeCommandQueueCreate(context, device, &desc, &queues[i]));
}

/* Adds to the two times. */
static void run_round(const struct shape *shape, uint32_t count, double *submitting, double *running) {
    const ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                       count + 1};
    ze_event_pool_handle_t pool;
    OK(zeEventPoolCreate(context, &desc, 1, &device, &pool));
    struct round round = {.events = calloc(count + 1, sizeof *round.events), .count = count};
    require(round.events, "calloc");
    for (uint32_t i = 0; i <= count; i++)
        OK(zeEventCreate(pool, &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .index = i}, &round.events[i]));
    ze_event_handle_t gate = round.events[count];
    for (int i = 0; i < 2; i++) {
        OK(zeCommandListCreate(context, device, &(ze_command_list_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC},
                               &round.lists[i]));
        OK(zeCommandListAppendWaitOnEvents(round.lists[i], 1, &gate));
    }

    const uint64_t start = hk_now_ns();
    shape->record(&round);
    for (int i = 0; i < 2; i++) {
        OK(zeCommandListClose(round.lists[i]));
        OK(zeCommandQueueExecuteCommandLists(queues[i], 1, &round.lists[i], NULL));
    }
    const uint64_t submitted = hk_now_ns();
    OK(zeEventHostSignal(gate));
    for (int i = 0; i < 2; i++)
        OK(zeCommandQueueSynchronize(queues[i], UINT64_MAX));
    *running += (double)(hk_now_ns() - submitted) / count;
    *submitting += (double)(submitted - start) / count;

    for (int i = 0; i < 2; i++)
        OK(zeCommandListDestroy(round.lists[i]));
    for (uint32_t i = 0; i <= count; i++)
        OK(zeEventDestroy(round.events[i]));
    OK(zeEventPoolDestroy(pool));
    free(round.events);
}

int main(int argc, char **argv) {
    require(argc == 4, "the arguments are SHAPE COMMANDS ROUNDS");
    const struct shape *shape = shapes;
    while (strcmp(shape->name, argv[1]) != 0)
        require(++shape < shapes + HK_COUNT(shapes), "the shape is signals-first, waits-first or chain");
    set_up();
    const uint32_t count = (uint32_t)strtoul(argv[2], NULL, 10);
    const int rounds = (int)strtol(argv[3], NULL, 10);
    run_round(shape, count, &(double){}, &(double){});
    double submitting = 0;
    double running = 0;
    for (int round = 0; round < rounds; round++)
        run_round(shape, count, &submitting, &running);
    printf("%.1f %.1f\n", submitting / rounds, running / rounds);
    for (int i = 0; i < 2; i++)
        OK(zeCommandQueueDestroy(queues[i]));
    OK(zeContextDestroy(context));
    return EXIT_SUCCESS;
}
