/* The routine that kernels call in place of a loop that counts bytes. Needs no LLVM. */
#pragma once

#include <stdint.h>

enum { KC_BYTE_VALUES = 256, KC_MAX_CHANNELS = 4 };

/* Imported by kernel objects. Byte i belongs to channel i % channels. Sets `channels` rows of `counts`. */
#define KC_COUNT_BYTES_SYMBOL "__kc_count_bytes"
typedef void kc_count_bytes_fn(const uint8_t *bytes, uint64_t length, uint32_t channels,
                               uint64_t counts[][KC_BYTE_VALUES]);
