/* A space is a table of knobs and the rules between them. Its designs are the combinations that break no rule, numbered
 * from 0 with the last knob changing fastest. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum { HIST_BINS = 256, HIST_MAX_KNOBS = 16, HIST_MAX_VALUES = 16, HIST_MAX_RULES = 32 };

enum hist_knob_role {
    HIST_IN_CODE,
    HIST_AT_LAUNCH, /* Designs that differ only in such knobs share a program, except on an FPGA. */
};

struct hist_knob {
    const char *name;
    enum hist_knob_role role;
    const char *meaning;
    const char *values[HIST_MAX_VALUES + 1]; /* All numbers or all words, up to a NULL. */
};

/* A space lists its knobs once, as X(NAME, role, meaning, values...), and expands the list with each of these. */
#define HIST_KNOB_INDEX(name, ...) name,
#define HIST_KNOB_ROW(name, role, meaning, ...) {#name, role, meaning, {__VA_ARGS__}},

struct hist_design {
    const struct hist_space *space;
    unsigned id;
    uint8_t choices[HIST_MAX_KNOBS]; /* Indices into each knob's values. */
};

/* How a design is launched. It has no padding, so that it can be part of a key. */
struct hist_plan {
    unsigned items; /* In a group. */
    unsigned groups;
    unsigned units;         /* Of the sub-device to run on; 0 for the whole device. */
    unsigned partials;      /* Histograms that `count` writes. More than one need the kernel `merge`. */
    unsigned merge_items;   /* The global size of that. */
    unsigned adds_to_bins;  /* Whether `count` needs zeroed bins, and takes the next launch's as a fourth argument. */
    unsigned local_bytes;   /* Of a group's tables. */
    unsigned private_bytes; /* Likewise. */
};

struct hist_verdict {
    const char *rules[HIST_MAX_RULES];
    unsigned rule_count;
    uint32_t broken; /* A bit for each rule. */
};

struct hist_space {
    const char *name;
    const struct hist_knob *knobs;
    unsigned knob_count;
    uint64_t default_input_size;
    /* Calls hist_require for every rule, in the same order each time. */
    void (*judge)(const struct hist_design *design, struct hist_verdict *verdict);
    struct hist_plan (*plan)(const struct hist_design *design, unsigned device_units);
    /* Writes its templates, which see the knobs as macros. */
    void (*write_count_kernel)(const struct hist_design *design, FILE *source);
    const char *merge_kernel; /* For plans with several partials. It uses no knob. */

    struct hist_design *designs; /* Indexed by ID, once the space has been opened. */
    unsigned design_count;
};

extern struct hist_space hist_spector, hist_extended;
extern struct hist_space *const hist_spaces[]; /* Up to a NULL. */

/* NULL if there is none of that name. */
const struct hist_space *hist_space_open(const char *name);

void hist_require(struct hist_verdict *verdict, bool holds, const char *rule);
struct hist_verdict hist_design_judge(const struct hist_design *design);

/* Steps through all combinations, valid or not. Returns false after the last. */
bool hist_design_advance(struct hist_design *design);

/* NULL if the choices break a rule. */
const struct hist_design *hist_design_find(const struct hist_space *space, const uint8_t choices[HIST_MAX_KNOBS]);

/* Both ignore case, and give -1 for what is not there. */
int hist_knob_find(const struct hist_space *space, const char *name);
int hist_value_find(const struct hist_knob *knob, const char *value);

bool hist_knob_is_numeric(const struct hist_knob *knob);
const char *hist_value(const struct hist_design *design, unsigned knob);
unsigned hist_number(const struct hist_design *design, unsigned knob);
bool hist_is(const struct hist_design *design, unsigned knob, const char *word);

/* The bytes of a work-group's tables, in local and private memory. */
unsigned hist_on_chip_bytes(const struct hist_design *design);

/* "KNOB=VALUE KNOB=VALUE ...", as a command line takes it. */
void hist_design_write(const struct hist_design *design, FILE *file);

/* The first columns of a CSV file: the ID and the knobs. */
void hist_space_write_columns(const struct hist_space *space, FILE *file);
void hist_design_write_columns(const struct hist_design *design, FILE *file);
