/* SPIR-V. A module is built, or is refused with a reason. Its seeds are the modules of tests/spirv. */
#include "compiler/cpu.h"
#include "compiler/spirv/words.h"
#include "device/compiler.h"
#include "device/hash.h"
#include "device/il.h"
#include "fuzz.h"

#include <string.h>

/* Machine code costs a hundred times what reading does. */
enum { MODULES_FOR_EACH_CODEGEN = 16 };

enum { MAX_CHANGES = 3, CORE_OPCODES = SpvOpPtrDiff + 1, NEAR = 4, MUTANTS_FOR_EACH_BLIND = 8 };

/* KC_BAD_IR is what the compiler says of IR that is its own fault. */
static void expect_reason(enum kc_status status, struct kc_output *out) {
    if (status == KC_BAD_IR || status == KC_NO_MEMORY || (status && !strstr(out->log, "error: "))) {
        fprintf(stderr, "status %d, with the log:\n%s", status, out->log);
        abort();
    }
}

static void generate_code(const struct kc_module *compiler, const struct kc_output *program) {
    const struct kc_program_info *info = program->info.data;
    if (!info->kernel_count)
        return;
    const struct kc_codegen request = {
        .ir = program->ir, .kernel = kc_info_string(info, info->kernels[0].name), .cpu_features = kc_cpu_features()};
    struct kc_output out;
    expect_reason(compiler->codegen(&request, &out), &out);
    dev_compiler_free_output(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct kc_module *compiler;
    struct dev_il *il = NULL;
    char *reason = NULL;
    if (dev_compiler_load(&compiler, &reason)) {
        fputs(reason, stderr);
        abort();
    }
    if (dev_il_format(data, size) == KC_IL_SPIRV && dev_il_create(data, size, &il, &reason) == DEV_OK) {
        struct kc_output out;
        enum kc_status status = compiler->translate(
            &(struct kc_il){il->format, il->code, il->constants, il->constant_count, .executable = true}, &out);
        expect_reason(status, &out);
        if (!status && dev_hash_bytes(data, size).low % MODULES_FOR_EACH_CODEGEN == 0)
            generate_code(compiler, &out);
        dev_compiler_free_output(&out);
    }
    dev_il_destroy(il);
    free(reason);
    return 0;
}

/* NULL if there is no whole instruction. */
static uint32_t *choose_instruction(uint32_t *words, size_t count, unsigned *seed) {
    uint32_t *chosen = NULL;
    size_t seen = 0;
    for (size_t at = KC_SPIRV_HEADER_WORDS; at < count; at += kc_spirv_length(&words[at])) {
        if (!kc_spirv_length(&words[at]) || kc_spirv_length(&words[at]) > count - at)
            break;
        if (fuzz_below(++seen, seed) == 0)
            chosen = &words[at];
    }
    return chosen;
}

static void change_word(uint32_t *instruction, const uint32_t *other, uint32_t bound, unsigned *seed) {
    static const uint32_t edges[] = {0, 1, 2, 3, 8, 16, 17, 64, 65, UINT16_MAX, INT32_MAX, 1U << 31, UINT32_MAX};
    unsigned place = fuzz_below(kc_spirv_length(instruction), seed);
    uint32_t nearby = instruction[place] + fuzz_below((2 * NEAR) + 1, seed) - NEAR;
    const uint32_t opcodes[] = {nearby, other[0], fuzz_below(CORE_OPCODES, seed)};
    const uint32_t operands[] = {nearby, other[fuzz_below(kc_spirv_length(other), seed)],
                                 fuzz_below(bound + 1ULL, seed), edges[fuzz_below(HK_COUNT(edges), seed)]};
    if (place)
        instruction[place] = operands[fuzz_below(HK_COUNT(operands), seed)];
    else
        instruction[0] =
            (instruction[0] & ~SpvOpCodeMask) | (opcodes[fuzz_below(HK_COUNT(opcodes), seed)] & SpvOpCodeMask);
}

/* Mostly keeps the division into instructions, so that the mutant gets as far as the reader. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (fuzz_below(MUTANTS_FOR_EACH_BLIND, &seed) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    uint32_t *words = (uint32_t *)data;
    for (unsigned changes = 1 + fuzz_below(1 + fuzz_below(MAX_CHANGES, &seed), &seed); changes; changes--) {
        uint32_t *instruction = choose_instruction(words, size / sizeof *words, &seed);
        if (instruction)
            change_word(instruction, choose_instruction(words, size / sizeof *words, &seed),
                        ((struct kc_spirv_header *)words)->bound, &seed);
    }
    return size;
}
