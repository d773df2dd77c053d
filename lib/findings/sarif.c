#include "findings/sarif.h"

#include "cli/tool.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static json_t *uri_of(const char *path) {
    char *uri = hk_allocated(malloc(sizeof "file://" + (3 * strlen(path))));
    char *end = stpcpy(uri, *path == '/' ? "file://" : "");
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        end += sprintf(end, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    json_t *string = json_string(uri);
    free(uri);
    return string;
}

static json_t *location_of(const json_t *place) {
    json_t *location = json_pack("{s{sO}}", "message", "text", json_object_get(place, "role"));
    const char *file = json_string_value(json_object_get(place, "file"));
    json_t *line = json_object_get(place, "line");
    json_t *function = json_object_get(place, "function");
    if (file) {
        json_t *region = json_integer_value(line) ? json_pack("{sO}", "startLine", line) : NULL;
        json_object_set_new(location, "physicalLocation",
                            json_pack("{s{so} so*}", "artifactLocation", "uri", uri_of(file), "region", region));
    }
    if (function)
        json_object_set_new(location, "logicalLocations", json_pack("[{sO ss}]", "name", function, "kind", "function"));
    return location;
}

static json_t *result_of(const json_t *finding) {
    json_t *primary = json_array();
    json_t *related = json_array();
    const json_t *places = json_object_get(finding, "places");
    for (size_t i = 0; i < json_array_size(places); i++) {
        json_t *location = location_of(json_array_get(places, i));
        json_object_set_new(location, "id", json_integer((json_int_t)i));
        json_array_append_new(i ? related : primary, location);
    }
    return json_pack("{sO ss s{sO} sO so so}", "ruleId", json_object_get(finding, "kind"), "level", "error", "message",
                     "text", json_object_get(finding, "text"), "occurrenceCount", json_object_get(finding, "count"),
                     "locations", primary, "relatedLocations", related);
}

json_t *hk_sarif_log(const json_t *findings) {
    json_t *rules = json_array();
    for (const struct hk_kind *kind = hk_tool.kinds; kind < hk_tool.kinds + hk_tool.kind_count; kind++)
        json_array_append_new(rules,
                              json_pack("{ss s{ss}}", "id", kind->name, "shortDescription", "text", kind->meaning));
    json_t *results = json_array();
    for (size_t i = 0; i < json_array_size(findings); i++)
        json_array_append_new(results, hk_allocated(result_of(json_array_get(findings, i))));
    return hk_allocated(json_pack("{ss ss s[{s{s{ss ss so}} so}]}", "$schema",
                                  "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                                  "driver", "name", hk_tool.name, "version", HK_VERSION, "rules", rules, "results",
                                  results));
}

bool hk_sarif_write(FILE *file, const char *path, json_t *log) {
    json_dumpf(log, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(log);
    return hk_output_close(file, path);
}
