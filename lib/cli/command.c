#include "cli/command.h"

#include "cli/manual.h"

#include <assert.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 96, FIRST_LONG_CODE = 256, HELP = 'h', VERSION = 'v' };

struct parser {
    const struct hk_command *command;
    unsigned mode;
    size_t count;
    struct bound_flag {
        const struct hk_flag *flag;
        void *field;
        bool given;
    } flags[MAX_FLAGS];
    struct option long_options[MAX_FLAGS + 3];
    char letters[(2 * MAX_FLAGS) + sizeof "+hv"];
};

static void bind_flags(struct parser *parser, void *options) {
    char *letters = stpcpy(parser->letters, parser->command->modes[parser->mode].wraps ? "+hv" : "hv");
    HK_EACH_FLAG (flag, parser->command) {
        const size_t index = parser->count++;
        assert(index < MAX_FLAGS);
        parser->flags[index] = (struct bound_flag){flag, .field = (char *)options + flag_group->offset + flag->field};
        parser->long_options[index] = (struct option){flag->name, flag->value ? required_argument : no_argument, NULL,
                                                      flag->letter ? flag->letter : FIRST_LONG_CODE + (int)index};
        if (flag->letter)
            *letters++ = flag->letter;
        if (flag->letter && flag->value)
            *letters++ = ':';
    }
    parser->long_options[parser->count] = (struct option){"help", optional_argument, NULL, HELP};
    parser->long_options[parser->count + 1] = (struct option){"version", no_argument, NULL, VERSION};
}

/* `source` is the flag or the variable, as the user wrote it. */
static bool parse_number(struct bound_flag bound, const char *source, const char *text) {
    const struct hk_flag *flag = bound.flag;
    const bool whole = flag->type == HK_WHOLE;
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || !(number >= flag->least && number <= flag->most) || (whole && number != floor(number)))
        return hk_tool_say("%s takes a %snumber from %.15g to %.15g, not '%s'", source, whole ? "whole " : "",
                           flag->least, flag->most, text);
    if (whole)
        *(uint64_t *)bound.field = (uint64_t)number;
    else
        *(double *)bound.field = number;
    return true;
}

static bool set(struct bound_flag bound, const char *source, const char *text) {
    const struct hk_flag *flag = bound.flag;
    if (flag->parse)
        return flag->parse(bound.field, text);
    switch (flag->type) {
    case HK_SWITCH:
        *(bool *)bound.field = strcmp(text, "1") == 0;
        return true;
    case HK_TEXT:
    case HK_PATH:
        *(const char **)bound.field = text;
        return *text || flag->type == HK_TEXT || hk_tool_say("%s needs the name of a file", source);
    case HK_WHOLE:
    case HK_REAL:
        return parse_number(bound, source, text);
    default:
        return true;
    }
}

static bool is_of_mode(const struct parser *parser, const struct hk_flag *flag) {
    return !flag->modes || ((flag->modes >> parser->mode) & 1);
}

static bool take_flag(struct parser *parser, int code) {
    size_t index = 0;
    while (index < parser->count && parser->long_options[index].val != code)
        index++;
    if (index == parser->count)
        return hk_tool_say("--help lists the options"); /* getopt_long has named the fault. */
    struct bound_flag *bound = &parser->flags[index];
    const struct hk_flag *flag = bound->flag;
    const char *word = parser->command->modes[parser->mode].word;
    if (!is_of_mode(parser, flag))
        return hk_tool_say("--%s is not an option of %s", flag->name, word ? word : "a plain run");
    if (bound->given && flag->once)
        return hk_tool_say("--%s is given twice", flag->name);
    bound->given = true;
    char *source = hk_format("--%s", flag->name);
    const bool is_set = set(*bound, source, flag->value ? optarg : "1");
    free(source);
    return is_set;
}

static bool take_variables(const struct parser *parser) {
    for (const struct bound_flag *bound = parser->flags; bound < parser->flags + parser->count; bound++) {
        const char *variable = bound->flag->variable;
        const char *text = variable && !bound->given && is_of_mode(parser, bound->flag) ? getenv(variable) : NULL;
        if (text && *text && !set(*bound, variable, text))
            return false;
    }
    return true;
}

static bool answer(const struct hk_command *command, int code) {
    if (code == VERSION)
        printf("%s (hetkit) %s\n", hk_tool.name, HK_VERSION);
    else if (!optarg)
        hk_print_help(command);
    else if (strcmp(optarg, "man") == 0)
        hk_print_manual_page(command);
    else if (strcmp(optarg, "bash") == 0)
        hk_print_completion(command);
    else
        return hk_tool_say("--help takes nothing, =man or =bash, not '%s'", optarg);
    return hk_output_close(stdout, "the output");
}

struct hk_operands hk_command_parse(const struct hk_command *command, void *options, int argc, char **argv) {
    struct parser parser = {.command = command};
    for (unsigned mode = 1; argc > 1 && command->modes[mode].operands; mode++)
        if (strcmp(argv[1], command->modes[mode].word) == 0)
            parser.mode = mode;
    bind_flags(&parser, options);

    argv[0] = (char *)hk_tool.name; /* For getopt_long's messages. */
    optind = parser.mode ? 2 : 1;
    for (int code; (code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1;) {
        if (code == HELP || code == VERSION)
            exit(answer(command, code) ? HK_EXIT_CLEAN : HK_EXIT_ERROR);
        if (!take_flag(&parser, code))
            exit(HK_EXIT_ERROR);
    }
    if (!take_variables(&parser))
        exit(HK_EXIT_ERROR);

    const struct hk_mode *mode = &command->modes[parser.mode];
    const struct hk_operands operands = {parser.mode, argv + optind, argc - optind};
    if (operands.count < mode->least || operands.count > mode->most) {
        hk_tool_say("expected %s; --help shows the usage", mode->wanted);
        exit(HK_EXIT_ERROR);
    }
    return operands;
}
