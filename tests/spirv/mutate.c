/* Stands in for libFuzzer, with seeded mutations of one module: mutate-spirv SEED COUNT < MODULE */
#include "fuzz_target.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1 << 18 };

int main(int argc, char **argv) {
    static uint8_t module[MAX_BYTES];
    alignas(uint32_t) static uint8_t mutant[MAX_BYTES];
    size_t size = fread(module, 1, sizeof module, stdin);
    if (argc != 3 || !feof(stdin))
        errx(EXIT_FAILURE, "usage: mutate-spirv SEED COUNT < MODULE, with a module of less than %d bytes", MAX_BYTES);
    unsigned seed = strtoul(argv[1], NULL, 10);
    for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--) {
        memcpy(mutant, module, size);
        LLVMFuzzerTestOneInput(mutant, LLVMFuzzerCustomMutator(mutant, size, sizeof mutant, rand_r(&seed)));
    }
    return EXIT_SUCCESS;
}
