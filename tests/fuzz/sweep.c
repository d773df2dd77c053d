/* A sweep's results. An input is results.meta.json on one line, and then results.csv. What can be read can be reported,
 * and a sweep that resumes it must lose nothing. */
#include "fuzz.h"
#include "page.h"
#include "t4.h"

#include <string.h>

static void report(const struct hist_store *store) {
    hist_page_write(store, fuzz_sink());
    hist_t4_write(&store->results, hist_conditions_to_json(&store->conditions), fuzz_sink());
}

/* Adds a result for the first design that has none. */
static void resume(struct hist_store *store) {
    hist_store_join(store, fuzz_folder(), "results", NULL, NULL);
    for (unsigned id = 0; id < store->results.space->design_count; id++) {
        if (store->results.by_id[id].status == HIST_UNTRIED) {
            hist_store_add(store, id, &(struct hist_result){.status = HIST_CORRECT, .ns = 1});
            return;
        }
    }
}

static void require_stored(const struct hist_results *wanted) {
    struct hist_store store = {};
    FUZZ_REQUIRE(hist_store_load(&store, fuzz_folder()));
    for (unsigned id = 0; id < wanted->space->design_count; id++)
        FUZZ_REQUIRE(store.results.by_id[id].status == wanted->by_id[id].status &&
                     store.results.by_id[id].ns == wanted->by_id[id].ns);
    hist_store_close(&store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\n', size);
    if (!end)
        return -1;
    fuzz_file("results.meta.json", data, end - data);
    fuzz_file("results.csv", end + 1, data + size - end - 1);
    struct hist_store store = {};
    if (hist_store_load(&store, fuzz_folder())) {
        report(&store);
        resume(&store);
        require_stored(&store.results);
    }
    hist_store_close(&store);
    return 0;
}
