/* An argument's header: the words between < and >. */
#pragma once

#include "values.h"

enum sim_word {
    SIM_SIZE,
    SIM_FILL,
    SIM_RANGE,
    SIM_NOINIT,
    SIM_NULL,
    SIM_DUMP,
    SIM_HEX,
    SIM_READ_ONLY,
    SIM_WRITE_ONLY,
    SIM_FILE,
    SIM_SAVE,
    SIM_SAME,
    SIM_IMAGE_SIZE,
    SIM_ORDER,
    SIM_CHANNEL,
    SIM_IS_SAMPLER,
    SIM_NORMALIZED,
    SIM_ADDRESS,
    SIM_FILTER,
    SIM_EXPECT,
    SIM_ABSOLUTE,
    SIM_RELATIVE,
    SIM_ULPS,
    SIM_TYPE,
    SIM_WORD_COUNT,
};

/* What a header stands for. */
enum sim_argument_kind { SIM_GLOBAL, SIM_CONSTANT, SIM_LOCAL, SIM_BY_VALUE, SIM_IMAGE, SIM_SAMPLER, SIM_EXPECTATION };

/* An argument as the file describes it. Its data is read later, when the kernel has given it a type. */
struct sim_header {
    struct sim_place place;
    struct sim_token words[SIM_WORD_COUNT]; /* For NAME=VALUE, the value. The text is NULL if the word is absent. */
    size_t size;                            /* 0 if it is not given. */
    struct sim_cursor values;               /* What follows the header. */
    size_t value_count;
    struct sim_header *expectation; /* The <expect> that follows, or NULL. */
};

static inline bool sim_header_has(const struct sim_header *header, enum sim_word word) {
    return header->words[word].text != NULL;
}

/* Reads on from just after a "<", up to the end of the argument's values. */
bool sim_header_parse(struct sim_cursor *cursor, struct sim_header *header);

/* Refuses words and values that this kind of argument cannot have, and asks for those that it needs. */
bool sim_header_check(const struct sim_header *header, enum sim_argument_kind kind, const char *name);
