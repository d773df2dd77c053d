#include "t4.h"

static double to_ms(uint64_t ns) {
    return (double)ns / 1e6;
}

static json_t *configuration_of(const struct hist_design *design) {
    json_t *configuration = json_object();
    for (unsigned i = 0; i < design->space->knob_count; i++) {
        const struct hist_knob *knob = &design->space->knobs[i];
        json_object_set_new(configuration, knob->name,
                            hist_knob_is_numeric(knob) ? json_integer(hist_number(design, i))
                                                       : json_string(hist_value(design, i)));
    }
    return configuration;
}

static json_t *measurement(const char *name, json_t *value, const char *unit) {
    return json_pack("{ss so ss}", "name", name, "value", value, "unit", unit);
}

static json_t *entry_of(const struct hist_results *results, unsigned id) {
    const struct hist_design *design = &results->space->designs[id];
    const struct hist_result *result = &results->by_id[id];
    json_t *runs = json_array();
    for (unsigned i = 0; i < result->run_count; i++)
        json_array_append_new(runs, json_real(to_ms(result->runs[i])));

    /* Kernel Tuner takes the objective from the first measurement, and a word there for a failure. */
    json_t *time =
        result->status == HIST_CORRECT ? json_real(to_ms(result->ns)) : json_string(hist_statuses[result->status].name);
    json_t *measurements = json_pack("[o o o]", measurement("time", time, "ms"),
                                     measurement("on_chip_memory", json_integer(hist_on_chip_bytes(design)), "B"),
                                     measurement("id", json_integer(id), ""));
    const bool is_verified = result->status == HIST_CORRECT || result->status == HIST_ABANDONED;
    return json_pack("{so* so s{sf so} ss si so s[s]}", "timestamp", json_string(result->timestamp), "configuration",
                     configuration_of(design), "times", "compilation_time", to_ms(result->build_ns), "runtimes", runs,
                     "invalidity", hist_statuses[result->status].invalidity, "correctness", is_verified, "measurements",
                     measurements, "objectives", "time");
}

void hist_t4_write(const struct hist_results *results, json_t *metadata, FILE *file) {
    json_t *entries = json_array();
    for (unsigned id = 0; id < results->space->design_count; id++)
        if (results->by_id[id].status != HIST_UNTRIED)
            json_array_append_new(entries, entry_of(results, id));
    json_object_set_new(metadata, "timeunit", json_string("milliseconds"));
    json_t *root = json_pack("{ss so so}", "schema_version", "1.0.0", "metadata", metadata, "results", entries);
    json_dumpf(root, file, JSON_COMPACT | JSON_REAL_PRECISION(12));
    fputc('\n', file);
    json_decref(root);
}
