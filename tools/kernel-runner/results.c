#include "results.h"

#include "datafile.h"
#include "dump.h"
#include "expect.h"
#include "memory.h"

static bool show(struct sim_session *session, const struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    if (!sim_header_has(header, SIM_DUMP) && !sim_header_has(header, SIM_SAVE) && !argument->expected)
        return true;
    if (!argument->memory) { /* Its size is 0. */
        sim_dump_elements(argument, NULL);
        return true;
    }
    unsigned char *data = sim_memory_borrow(session, argument);
    if (!data)
        return false;
    if (sim_header_has(header, SIM_DUMP))
        sim_dump_elements(argument, data);
    if (argument->expected)
        sim_expectation_verify(argument, data);
    const bool saved =
        !sim_header_has(header, SIM_SAVE) || sim_data_save(header->words[SIM_SAVE], &argument->array, data);
    return sim_memory_give_back(session, argument, data) && saved;
}

static bool dump_global_memory(struct sim_session *session, const struct sim_arguments *arguments) {
    fputs("\nGlobal Memory:\n", stdout);
    uint64_t buffer_number = 0;
    for (const struct sim_argument *argument = arguments->items; argument < arguments->items + arguments->count;
         argument++) {
        if (!argument->memory)
            continue;
        unsigned char *data = sim_memory_borrow(session, argument);
        if (!data)
            return false;
        sim_dump_bytes(argument, ++buffer_number, data);
        if (!sim_memory_give_back(session, argument, data))
            return false;
    }
    putchar('\n');
    return true;
}

bool sim_show_results(struct sim_session *session, const struct sim_arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        if (!show(session, &arguments->items[i]))
            return false;
    return !session->options->global_memory || dump_global_memory(session, arguments);
}
