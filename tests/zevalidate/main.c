/* Small Level Zero programs in one executable. Runs the one that is named, or lists them all with their verdicts. */
#include "stage.h"

#include <stdio.h>
#include <string.h>

extern const struct program *const programs_begin[] __asm__("__start_programs");
extern const struct program *const programs_end[] __asm__("__stop_programs");

char **arguments;

int main(int argc, char **argv) {
    for (const struct program *const *program = programs_begin; program != programs_end; program++) {
        if (argc < 2) {
            printf("%s %s\n", (*program)->name, (*program)->verdict);
        } else if (strcmp(argv[1], (*program)->name) == 0) {
            arguments = argv + 2;
            set_up();
            (*program)->run();
            tear_down();
            return 0;
        }
    }
    REQUIRE(argc < 2);
    return 0;
}
