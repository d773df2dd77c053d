#include "junit.h"

#include "cli/json.h"
#include "cli/text.h"
#include "cli/tool.h"

#include <string.h>

static void write_text(FILE *file, const json_t *string, bool first_line_only) {
    const char *text = json_string_value(string);
    hk_write_markup(file, text, strcspn(text, first_line_only ? "\n" : ""));
}

static void write_error(FILE *file, const json_t *error) {
    fputs("    <error message=\"", file);
    write_text(file, error, true);
    fputs("\">", file);
    write_text(file, error, false);
    fputs("</error>\n", file);
}

/* Most readers show only one failure of a test case, so this holds all its findings. */
static void write_failure(FILE *file, const json_t *findings) {
    const json_t *first = json_array_get(findings, 0);
    fprintf(file, "    <failure type=\"%s\" message=\"", json_string_value(json_object_get(first, "kind")));
    write_text(file, json_object_get(first, "text"), true);
    fputs("\">", file);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        fprintf(file, "%s: ", json_string_value(json_object_get(finding, "kind")));
        write_text(file, json_object_get(finding, "text"), false);
        fputc('\n', file);
    }
    fputs("</failure>\n", file);
}

static void write_case(FILE *file, const struct sim_result *result) {
    json_t *name = hk_json_text(result->path);
    fprintf(file, "  <testcase classname=\"%s\" time=\"%.3f\" name=\"", hk_tool.name, result->seconds);
    write_text(file, name, false);
    fputs("\">\n", file);
    json_decref(name);
    if (result->error)
        write_error(file, result->error);
    else if (json_array_size(result->findings))
        write_failure(file, result->findings);
    fputs("  </testcase>\n", file);
}

bool sim_junit_write(FILE *file, const char *path, const struct sim_result *results, struct sim_totals totals) {
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
            hk_tool.name, totals.files, totals.failures, totals.errors, totals.seconds);
    for (size_t i = 0; i < totals.files; i++)
        write_case(file, &results[i]);
    fputs("</testsuite>\n", file);
    return hk_output_close(file, path);
}
