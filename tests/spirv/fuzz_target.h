/* libFuzzer's entry points for the SPIR-V reader. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Aborts unless the module is built, or is refused with a reason. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Changes a few words, but keeps the division into instructions, so that the mutant gets as far as the reader. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
