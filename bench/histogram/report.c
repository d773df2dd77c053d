#include "commands.h"
#include "files.h"
#include "page.h"

#include <err.h>

static void write_files(const struct hist_store *store, const char *directory) {
    if (!hist_make_directory(directory))
        err(HK_EXIT_ERROR, "cannot create %s", directory);
    hist_store_export_csv(store, directory, "report");
    hist_store_export_t4(store, directory, "report");
    const struct hist_draft draft = hist_draft_start(directory, "report", ".html");
    hist_page_write(store, draft.file);
    hist_draft_commit(draft);
}

/* Returns the exit status. */
static int summarise(const struct hist_results *results, const char *directory) {
    const struct hist_design *best = hist_results_best(results);
    if (best)
        hist_print_speed(best, results->input_size, results->by_id[best->id].ns);
    else
        puts("no design has a verified time");
    printf("%s/report.html\n", directory);
    unsigned wrong = 0;
    for (unsigned id = 0; id < results->space->design_count; id++)
        wrong += results->by_id[id].status == HIST_WRONG;
    if (wrong)
        hk_tool_say("%u design%s counted wrongly", wrong, hk_plural(wrong));
    return wrong ? HK_EXIT_FINDINGS : HK_EXIT_CLEAN;
}

int hist_report(const struct hist_options *options) {
    const char *directory = options->out ? options->out : options->operands.words[0];
    struct hist_store store = {};
    bool is_loaded = hist_store_load(&store, options->operands.words[0]);
    for (size_t i = 1; i < options->operands.count && is_loaded; i++)
        is_loaded = hist_store_load(&store, options->operands.words[i]);
    if (is_loaded)
        write_files(&store, directory);
    const int status = is_loaded ? summarise(&store.results, directory) : HK_EXIT_ERROR;
    hist_store_close(&store);
    return status;
}
