#include "space.h"

#include "cli/tool.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct hist_space *const hist_spaces[] = {&hist_spector, &hist_extended, NULL};

void hist_require(struct hist_verdict *verdict, bool holds, const char *rule) {
    assert(verdict->rule_count < HIST_MAX_RULES);
    verdict->broken |= (uint32_t)!holds << verdict->rule_count;
    verdict->rules[verdict->rule_count++] = rule;
}

struct hist_verdict hist_design_judge(const struct hist_design *design) {
    struct hist_verdict verdict = {};
    design->space->judge(design, &verdict);
    return verdict;
}

bool hist_design_advance(struct hist_design *design) {
    for (unsigned knob = design->space->knob_count; knob-- > 0;) {
        if (design->space->knobs[knob].values[++design->choices[knob]])
            return true;
        design->choices[knob] = 0;
    }
    return false;
}

static void enumerate(struct hist_space *space) {
    assert(space->knob_count <= HIST_MAX_KNOBS);
    size_t capacity = 0;
    struct hist_design design = {.space = space};
    do {
        if (hist_design_judge(&design).broken)
            continue;
        if (design.id == capacity) {
            capacity = (2 * capacity) + 1;
            space->designs = hk_allocated(reallocarray(space->designs, capacity, sizeof design));
        }
        space->designs[design.id] = design;
        design.id++;
    } while (hist_design_advance(&design));
    space->design_count = design.id;
}

const struct hist_space *hist_space_open(const char *name) {
    struct hist_space *const *space = hist_spaces;
    while (*space && strcmp((*space)->name, name) != 0)
        space++;
    if (*space && !(*space)->designs)
        enumerate(*space);
    return *space;
}

static int compare_choices(const void *choices, const void *design) {
    return memcmp(choices, ((const struct hist_design *)design)->choices, HIST_MAX_KNOBS);
}

const struct hist_design *hist_design_find(const struct hist_space *space, const uint8_t choices[HIST_MAX_KNOBS]) {
    return bsearch(choices, space->designs, space->design_count, sizeof *space->designs, compare_choices);
}

int hist_knob_find(const struct hist_space *space, const char *name) {
    static const char spector_prefix[] = "KNOB_";
    if (strncasecmp(name, spector_prefix, strlen(spector_prefix)) == 0)
        name += strlen(spector_prefix);
    for (unsigned knob = 0; knob < space->knob_count; knob++)
        if (strcasecmp(space->knobs[knob].name, name) == 0)
            return knob;
    return -1;
}

int hist_value_find(const struct hist_knob *knob, const char *value) {
    for (int choice = 0; knob->values[choice]; choice++)
        if (strcasecmp(knob->values[choice], value) == 0)
            return choice;
    return -1;
}

bool hist_knob_is_numeric(const struct hist_knob *knob) {
    return isdigit((unsigned char)knob->values[0][0]);
}

const char *hist_value(const struct hist_design *design, unsigned knob) {
    return design->space->knobs[knob].values[design->choices[knob]];
}

unsigned hist_number(const struct hist_design *design, unsigned knob) {
    return strtoul(hist_value(design, knob), NULL, 10);
}

bool hist_is(const struct hist_design *design, unsigned knob, const char *word) {
    return strcmp(hist_value(design, knob), word) == 0;
}

unsigned hist_on_chip_bytes(const struct hist_design *design) {
    const struct hist_plan plan = design->space->plan(design, 1);
    return plan.local_bytes + plan.private_bytes;
}

void hist_design_write(const struct hist_design *design, FILE *file) {
    for (unsigned knob = 0; knob < design->space->knob_count; knob++)
        fprintf(file, "%s%s=%s", knob ? " " : "", design->space->knobs[knob].name, hist_value(design, knob));
}

void hist_space_write_columns(const struct hist_space *space, FILE *file) {
    fputs("ID", file);
    for (unsigned knob = 0; knob < space->knob_count; knob++)
        fprintf(file, ",%s", space->knobs[knob].name);
}

void hist_design_write_columns(const struct hist_design *design, FILE *file) {
    fprintf(file, "%u", design->id);
    for (unsigned knob = 0; knob < design->space->knob_count; knob++)
        fprintf(file, ",%s", hist_value(design, knob));
}
