#include "selection.h"

#include "cli/tool.h"

#include <stdlib.h>
#include <string.h>

bool hist_selection_has(const struct hist_selection *selection, const struct hist_design *design) {
    for (unsigned knob = 0; knob < selection->space->knob_count; knob++)
        if ((selection->excluded[knob] >> design->choices[knob]) & 1)
            return false;
    return true;
}

/* Appends a name to a message from malloc. */
static char *append(char *message, const char *name) {
    char *longer = hk_format("%s %s", message, name);
    free(message);
    return longer;
}

static int knob_of(const struct hist_space *space, const char *word) {
    char *name = hk_allocated(strndup(word, strcspn(word, "=")));
    const int knob = hist_knob_find(space, name);
    free(name);
    return knob;
}

static const char *guess_space(char *const *words, unsigned word_count) {
    const struct hist_space *best = &hist_spector;
    unsigned most_known = 0;
    for (struct hist_space *const *space = hist_spaces; *space; space++) {
        unsigned known = 0;
        for (unsigned i = 0; i < word_count; i++)
            known += knob_of(*space, words[i]) >= 0;
        if (known > most_known) {
            most_known = known;
            best = *space;
        }
    }
    return best->name;
}

/* The choices that "VALUE" or "LOW..HIGH" names; none if it is neither. */
static uint32_t parse_choices(const struct hist_knob *knob, const char *text) {
    const int exact = hist_value_find(knob, text);
    if (exact >= 0)
        return 1U << exact;
    char *end;
    const unsigned long low = strtoul(text, &end, 10);
    if (!hist_knob_is_numeric(knob) || strncmp(end, "..", 2) != 0 || strchr(text, '-'))
        return 0;
    const unsigned long high = strtoul(end + 2, &end, 10);
    uint32_t choices = 0;
    for (unsigned choice = 0; knob->values[choice] && !*end; choice++) {
        const unsigned long value = strtoul(knob->values[choice], NULL, 10);
        choices |= (uint32_t)(low <= value && value <= high) << choice;
    }
    return choices;
}

static char *parse_list(const struct hist_knob *knob, const char *list, uint32_t *choices) {
    char *copy = hk_allocated(strdup(list));
    char *problem = NULL;
    for (char *rest = copy; rest && !problem;) {
        const char *text = strsep(&rest, ",");
        const uint32_t named = parse_choices(knob, text);
        *choices |= named;
        if (named)
            continue;
        problem = hk_format("%s cannot be '%s'; its values are", knob->name, text);
        for (const char *const *value = knob->values; *value; value++)
            problem = append(problem, *value);
    }
    free(copy);
    return problem;
}

static char *apply_word(struct hist_selection *selection, const char *word) {
    const struct hist_space *space = selection->space;
    const char *equals = strchr(word, '=');
    if (!equals)
        return hk_format("'%s' is not KNOB=VALUE", word);
    const int knob = knob_of(space, word);
    if (knob < 0) {
        char *problem = hk_format("unknown knob '%.*s'; the %s space has", (int)(equals - word), word, space->name);
        for (unsigned i = 0; i < space->knob_count; i++)
            problem = append(problem, space->knobs[i].name);
        return problem;
    }
    if (selection->excluded[knob])
        return hk_format("%s is given twice", space->knobs[knob].name);
    uint32_t choices = 0;
    char *problem = parse_list(&space->knobs[knob], equals + 1, &choices);
    selection->excluded[knob] = ~choices;
    selection->has_range |= __builtin_popcount(choices) > 1;
    return problem;
}

/* The rules that the closest of the selected combinations breaks. */
static char *explain_emptiness(const struct hist_selection *selection) {
    struct hist_verdict closest = {.broken = UINT32_MAX};
    struct hist_design design = {.space = selection->space};
    do {
        if (!hist_selection_has(selection, &design))
            continue;
        const struct hist_verdict verdict = hist_design_judge(&design);
        if (__builtin_popcount(verdict.broken) < __builtin_popcount(closest.broken))
            closest = verdict;
    } while (hist_design_advance(&design));

    char *problem = hk_format("no %s design has these knobs:", selection->space->name);
    for (uint32_t broken = closest.broken; broken; broken &= broken - 1) {
        if (broken != closest.broken)
            problem = append(problem, "and");
        problem = append(problem, closest.rules[__builtin_ctz(broken)]);
    }
    return problem;
}

char *hist_select(struct hist_selection *selection, const char *space_name, char *const *words, unsigned word_count) {
    const struct hist_space *space = hist_space_open(space_name ? space_name : guess_space(words, word_count));
    *selection = (struct hist_selection){.space = space};
    if (!space) {
        char *problem = hk_format("unknown space '%s'; the spaces are", space_name);
        for (struct hist_space *const *known = hist_spaces; *known; known++)
            problem = append(problem, (*known)->name);
        return problem;
    }
    for (unsigned i = 0; i < word_count; i++) {
        char *problem = apply_word(selection, words[i]);
        if (problem)
            return problem;
    }
    for (unsigned id = 0; id < space->design_count && !selection->first; id++)
        if (hist_selection_has(selection, &space->designs[id]))
            selection->first = &space->designs[id];
    return selection->first ? NULL : explain_emptiness(selection);
}
