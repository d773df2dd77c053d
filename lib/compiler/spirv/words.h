/* The framing of a SPIR-V module, which the device checks before the compiler is loaded. Needs no LLVM. */
#pragma once

#include "compiler/spirv/support.h"

#include <stdint.h>

enum {
    KC_SPIRV_MAX_BOUND = 0x3FFFFF, /* The specification's own limit. */
};

struct kc_spirv_header {
    uint32_t magic;
    uint32_t version;
    uint32_t generator;
    uint32_t bound; /* Every id is less. */
    uint32_t schema;
};

enum { KC_SPIRV_HEADER_WORDS = sizeof(struct kc_spirv_header) / sizeof(uint32_t) };

static inline SpvOp kc_spirv_opcode(const uint32_t *instruction) {
    return instruction[0] & SpvOpCodeMask;
}

static inline unsigned kc_spirv_length(const uint32_t *instruction) {
    return instruction[0] >> SpvWordCountShift;
}

/* For a module whose framing has been checked. */
#define KC_SPIRV_EACH(at, blob)                                                        \
    for (const uint32_t *(at) = (const uint32_t *)(blob).data + KC_SPIRV_HEADER_WORDS; \
         (char *)(at) < (char *)(blob).data + (blob).size; (at) += kc_spirv_length(at))
