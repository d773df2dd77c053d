/* Gives the fuzz target seeded mutations of a module: mutate-spirv SEED COUNT < MODULE
 * They keep the module's division into instructions, and so get past the device to the reader. */
#include "compiler/compiler.h"
#include "compiler/spirv/words.h"
#include "core/util.h"
#include "fuzz_target.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORDS = 1 << 16, MAX_CHANGES = 3 };

struct module {
    uint32_t words[MAX_WORDS];
    size_t count;
    size_t starts[MAX_WORDS]; /* Of the instructions. */
    size_t instruction_count;
};

static uint32_t below(size_t limit) {
    return (uint32_t)(lrand48() % limit);
}

static void mutate(const struct module *module, uint32_t *words) {
    static const uint32_t edges[] = {0, 1, 2, 3, 16, 17, 64, 65, UINT16_MAX, INT32_MAX, 1U << 31, UINT32_MAX};
    uint32_t *instruction = &words[module->starts[below(module->instruction_count)]];
    const uint32_t *other = &module->words[module->starts[below(module->instruction_count)]];
    unsigned place = below(kc_spirv_length(instruction));
    if (!place) {
        *instruction = (*instruction & ~SpvOpCodeMask) | kc_spirv_opcode(other);
        return;
    }
    uint32_t choices[] = {edges[below(HK_COUNT(edges))], other[below(kc_spirv_length(other))],
                          below(((const struct kc_spirv_header *)words)->bound), instruction[place] + 1,
                          instruction[place] - 1};
    instruction[place] = choices[below(HK_COUNT(choices))];
}

int main(int argc, char **argv) {
    static struct module module;
    static uint32_t words[MAX_WORDS];
    module.count = fread(module.words, sizeof *words, MAX_WORDS, stdin);
    if (argc != 3 || module.count <= KC_SPIRV_HEADER_WORDS || !feof(stdin))
        errx(EXIT_FAILURE, "usage: mutate-spirv SEED COUNT < MODULE, with a valid module of less than %d words",
             MAX_WORDS);
    const struct kc_blob code = {module.words, module.count * sizeof *words};
    KC_SPIRV_EACH (at, code)
        module.starts[module.instruction_count++] = at - module.words;
    srand48(strtol(argv[1], NULL, 10));
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        memcpy(words, code.data, code.size);
        for (unsigned changes = 1 + below(MAX_CHANGES); changes; changes--)
            mutate(&module, words);
        LLVMFuzzerTestOneInput((const uint8_t *)words, code.size);
    }
    return EXIT_SUCCESS;
}
