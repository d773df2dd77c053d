/* The help and the manual page are one text in two styles. */
#include "cli/manual.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MEANING_COLUMN = 30 };

struct style {
    void (*heading)(const char *title);
    void (*lines)(const char *text, bool verbatim);
    void (*item)(const char *term, const char *meaning);
    bool names_variables;
};

static void plain_heading(const char *title) {
    printf("\n%s:\n", title);
}

static void plain_lines(const char *text, bool verbatim) {
    printf("%s%s\n", verbatim ? "\n" : "", text);
}

static void plain_item(const char *term, const char *meaning) {
    const int width = printf("  %s", term);
    if (width + 2 > MEANING_COLUMN)
        printf("\n%*s%s\n", MEANING_COLUMN, "", meaning);
    else
        printf("%*s%s\n", MEANING_COLUMN - width, "", meaning);
}

static void roff_line(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (strchr("\\-'", *at))
            fputs(*at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : "\\e", stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void roff_heading(const char *title) {
    fputs(".SH ", stdout);
    for (; *title; title++)
        putchar(toupper((unsigned char)*title));
    putchar('\n');
}

static void roff_lines(const char *text, bool verbatim) {
    puts(verbatim ? ".PP\n.nf" : ".PP");
    roff_line(text);
    if (verbatim)
        puts(".fi");
}

static void roff_item(const char *term, const char *meaning) {
    puts(".TP\n.B");
    roff_line(term + strspn(term, " "));
    roff_line(meaning);
}

static void print_flag(const struct style *style, const struct hk_flag *flag) {
    char letter[] = "    ";
    if (flag->letter)
        snprintf(letter, sizeof letter, "-%c, ", flag->letter);
    char *term = hk_format("%s--%s%s%s", letter, flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
    char *meaning = flag->variable && style->names_variables
                        ? hk_format("%s (or set %s%s)", flag->help, flag->variable, flag->value ? "" : "=1")
                        : hk_format("%s", flag->help);
    style->item(term, meaning);
    free(meaning);
    free(term);
}

static void print_body(const struct style *style, const struct hk_command *command) {
    style->lines(command->description, false);
    for (const struct hk_flag_group *group = command->groups; group->flags; group++) {
        style->heading(group->title);
        for (const struct hk_flag *flag = group->flags; flag->name; flag++)
            if (flag->help)
                print_flag(style, flag);
    }
    style->heading("About this command");
    style->item("-h, --help", "print the help; --help=man and --help=bash give the manual and completion");
    style->item("-v, --version", "print the version");
    if (hk_tool.kind_count)
        style->heading("Findings");
    for (size_t i = 0; i < hk_tool.kind_count; i++)
        style->item(hk_tool.kinds[i].name, hk_tool.kinds[i].meaning);
    style->heading("Examples");
    for (const struct hk_example *example = command->examples; example->text; example++)
        style->item(example->text, example->meaning);
    if (command->notes)
        style->lines(command->notes, true);
    style->heading("Exit status");
    style->lines(command->exit_status, false);
}

static char *usage_of(const struct hk_mode *mode) {
    return hk_format("%s%s%s [OPTION...]%s%s", hk_tool.name, mode->word ? " " : "", mode->word ? mode->word : "",
                     *mode->operands ? " " : "", mode->operands);
}

void hk_print_help(const struct hk_command *command) {
    for (const struct hk_mode *mode = command->modes; mode->operands; mode++) {
        char *usage = usage_of(mode);
        printf("%-7s%s\n", mode == command->modes ? "Usage:" : "", usage);
        free(usage);
    }
    print_body(&(struct style){plain_heading, plain_lines, plain_item, .names_variables = false}, command);
}

void hk_print_manual_page(const struct hk_command *command) {
    printf(".TH %s 1 \"\" \"hetkit %s\"\n", hk_tool.name, HK_VERSION);
    roff_heading("Name");
    char *name = hk_format("%s - %s", hk_tool.name, command->purpose);
    roff_line(name);
    free(name);
    roff_heading("Synopsis");
    for (const struct hk_mode *mode = command->modes; mode->operands; mode++) {
        char *usage = usage_of(mode);
        roff_lines(usage, false);
        free(usage);
    }
    roff_heading("Description");
    print_body(&(struct style){roff_heading, roff_lines, roff_item, .names_variables = true}, command);
    roff_heading("Environment");
    roff_item("NO_COLOR", "print no colours, even on a terminal");
    roff_item("HK_DEBUG=help", "list the variables of hetkit's runtimes");
}
