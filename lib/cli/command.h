/* A command line. One description gives its parser, --help, --version, its manual page and its bash completion. */
#pragma once

#include "cli/tool.h"

/* What a flag sets. */
enum hk_flag_type {
    HK_SWITCH,  /* A bool. */
    HK_TEXT,    /* A const char *. */
    HK_PATH,    /* The same, not empty. The shell completes it. */
    HK_WHOLE,   /* A uint64_t, from `least` to `most`. */
    HK_REAL,    /* A double, likewise. */
    HK_IGNORED, /* Nothing. */
};

struct hk_flag {
    const char *name;
    enum hk_flag_type type;
    size_t field;      /* Its offset in the group's structure. */
    const char *value; /* The name of what it takes, such as "FILE". NULL if it takes nothing. */
    const char *help;  /* NULL hides the flag. */
    char letter;
    double least, most;
    const char *variable; /* Read if the flag is absent. "1" turns a switch on. */
    unsigned modes;       /* A bit for each mode that has the flag. 0: all have. */
    bool once;            /* Refuse a second one, which would otherwise replace the first. */
    /* Takes the place of the type's parser, and says what is wrong if it fails. */
    bool (*parse)(void *field, const char *text);
};

/* Commands may share a group, by holding its structure in their own. */
struct hk_flag_group {
    const char *title;
    const struct hk_flag *flags; /* Up to one without a name. */
    size_t offset;               /* Of the group's structure in the command's. */
};

/* A way to call the command. The first has no word. */
struct hk_mode {
    const char *word;
    const char *operands; /* As the usage shows them. */
    const char *wanted;   /* The same in a sentence, such as "two CSV files". */
    size_t least, most;   /* How many. */
    const char *suffix;   /* Of the files that the shell should offer. */
    bool wraps;           /* The operands are another command, whose options are its own. */
};

struct hk_example {
    const char *text;
    const char *meaning;
};

struct hk_command {
    const char *purpose;                /* Follows "NAME - ". */
    const char *description;            /* In lines of up to 100 columns, as are the notes. */
    const struct hk_mode *modes;        /* Up to one without operands. Use "" if it has none. */
    const struct hk_flag_group *groups; /* Up to one without flags. --help and --version are added. */
    const struct hk_example *examples;  /* Up to one without text. */
    const char *notes;                  /* Shown as they are, after the examples. May be NULL. */
    const char *exit_status;
};

struct hk_operands {
    unsigned mode;
    char **words; /* Ends with NULL. */
    size_t count;
};

/* Sets the fields of `options` that are given. Ends the process after --help, --version and bad usage. */
struct hk_operands hk_command_parse(const struct hk_command *command, void *options, int argc, char **argv);

/* Declares `flag`, and beside it flag_group. */
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name that is declared.
#define HK_EACH_FLAG(flag, command)                                                                         \
    for (const struct hk_flag_group *flag##_group = (command)->groups; flag##_group->flags; flag##_group++) \
        for (const struct hk_flag *flag = flag##_group->flags; flag->name; flag++)
// NOLINTEND(bugprone-macro-parentheses)
