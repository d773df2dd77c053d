/* The script needs nothing of the bash-completion package but to be loaded. */
#include "cli/manual.h"

/* Prints the arm of a `case` on the previous word, for the flags that take a path or for those that take other text. */
static void print_value_arm(const struct hk_command *command, bool paths, const char *action) {
    const char *separator = "    ";
    HK_EACH_FLAG (flag, command) {
        if (!flag->value || (flag->type == HK_PATH) != paths)
            continue;
        printf("%s--%s", separator, flag->name);
        if (flag->letter)
            printf("|-%c", flag->letter);
        separator = "|";
    }
    if (*separator == '|')
        printf(") %s ;;\n", action);
}

static void print_mode_arm(const struct hk_command *command, unsigned index) {
    const struct hk_mode *mode = &command->modes[index];
    printf("    %s) flags='--help --version", mode->word ? mode->word : "*");
    HK_EACH_FLAG (flag, command)
        if (flag->help && (!flag->modes || ((flag->modes >> index) & 1)))
            printf(" --%s", flag->name);
    if (mode->wraps)
        puts("' operands=(-c -f) ;;");
    else if (mode->most)
        printf("' operands=(-o plusdirs -f -X '!*%s') ;;\n", mode->suffix ? mode->suffix : "");
    else
        puts("' operands=(-W '') ;;");
}

void hk_print_completion(const struct hk_command *command) {
    printf("# bash completion for %1$s\n_hetkit_%1$s() {\n", hk_tool.name);
    puts("    local flags operands\n    COMPREPLY=()\n    case $3 in");
    print_value_arm(command, true, "mapfile -t COMPREPLY < <(compgen -f -- \"$2\"); return");
    print_value_arm(command, false, "return");
    puts("    esac\n    case ${COMP_WORDS[1]} in");
    for (unsigned index = 1; command->modes[index].operands; index++)
        print_mode_arm(command, index);
    print_mode_arm(command, 0);
    puts("    esac\n    [[ $2 != -* ]] || operands=(-W \"$flags\")");
    if (command->modes[1].operands) {
        fputs("    [[ $2 == -* || $COMP_CWORD != 1 ]] || operands+=(-W '", stdout);
        for (const struct hk_mode *mode = command->modes + 1; mode->operands; mode++)
            printf(" %s", mode->word);
        puts("')");
    }
    puts("    mapfile -t COMPREPLY < <(compgen \"${operands[@]}\" -- \"$2\")\n}");
    printf("complete -o filenames -F _hetkit_%1$s %1$s\n", hk_tool.name);
}
