#pragma once

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. Aborts unless the module is built, or is refused with a reason. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
