/* The contract between generated kernel code and the device that runs it. */
#pragma once

#include <stdint.h>

#define KC_ENTRY_SYMBOL "__kc_entry"
#define KC_CODE_INFO_SYMBOL "__kc_code_info"
/* The symbol of a program's variable is this, a number, a dot and its name. */
#define KC_VARIABLE_PREFIX "cl."

enum {
    KC_MAX_GROUP_ITEMS = 4096,
    KC_MAX_LANES = 64,
    KC_ARENA_ALIGNMENT = 128,
    /* Masked accesses to local memory run unmasked, so this much must be writable on both sides of it. */
    KC_ARENA_SLACK = 8192,
};

/* Unused dimensions have a size of 1 and an offset of 0. The last group of a dimension may be short. */
struct kc_launch {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t local_size[3];
    uint64_t group_count[3];
    uint64_t work_dim;
    void *printf_stream;
    struct kc_check_state *check_state;
};

/* Runs the groups [first_group, end_group), numbered with dimension 0 fastest.
 * `args` is laid out by the kernel's kc_arg_info. A local pointer argument is a uint64_t offset into `local_args`.
 * `arena` holds kc_arena_bytes(). It follows `local_args` in one allocation, which belongs to one thread
 * and needs no clearing. */
typedef void kc_entry_fn(const struct kc_launch *launch, const void *args, void *arena, void *local_args,
                         uint64_t first_group, uint64_t end_group);

/* What the compiler chose for one variant. A step runs `lanes * rows` work-items together. */
struct kc_code_info {
    uint64_t fixed_bytes;    /* Arena bytes for the whole group. */
    uint64_t step_bytes;     /* Arena bytes for each step of a group. */
    uint32_t step_extent[3]; /* The box of work-items in one step. All 0: consecutive linear ids. */
    uint32_t lanes;
    uint32_t rows;
    uint32_t ignored_words;   /* A bit for each listed word of the variant that is not worth fixing. */
    uint8_t lane_dim;         /* Memory is best walked along it. */
    uint8_t transposes;       /* But some of it across. */
    uint8_t is_doubtful;      /* One lane may well be faster. */
    uint8_t suits_any_extent; /* It relies on no local size, and is as good for any other first extent_hint. */
    uint32_t
        item_cost; /* Rough cycles per work-item; UINT32_MAX if it has a loop or a long call, which nothing bounds. */
};

static inline uint64_t kc_arena_bytes(const struct kc_code_info *code, const uint64_t local_size[3]) {
    uint64_t items = 1;
    uint64_t steps = 1;
    for (int dim = 0; dim < 3; dim++) {
        items *= local_size[dim];
        if (code->step_extent[dim])
            steps *= (local_size[dim] + code->step_extent[dim] - 1) / code->step_extent[dim];
    }
    if (!code->step_extent[0])
        steps = (items + code->lanes - 1) / code->lanes;
    return code->fixed_bytes + (code->step_bytes * steps);
}

enum kc_variant_flags {
    /* Promises, which the device checks at each launch. */
    KC_SMALL_IDS = 1 << 0,        /* Offset plus size is below KC_SMALL_LIMIT in every dimension. */
    KC_SMALL_BUFFERS = 1 << 1,    /* Every allocation that the kernel can reach is below KC_SMALL_LIMIT bytes. */
    KC_DISJOINT_BUFFERS = 1 << 2, /* No buffer that the kernel writes overlaps that of another argument. */
    KC_WHOLE_GROUPS = 1 << 3,     /* The local size divides the global size. */
    KC_ZERO_OFFSET = 1 << 4,
    /* Choices. */
    KC_HOT = 1 << 5,           /* Spend compile time on speed. */
    KC_EXCEEDS_CACHE = 1 << 6, /* The buffers are too large to stay in the last-level cache. */
    KC_LARGE_BUFFERS = 1 << 7, /* They are too large for a core's own caches. */
    KC_DEBUG = 1 << 8,         /* Keep the source's lines and variables for a debugger. Not with KC_HOT. */
    /* Checks, for which check_abi.h is the contract. The others need the first. */
    KC_CHECKED = 1 << 9,
    KC_CHECK_RACES = 1 << 10,
    KC_CHECK_UNSET = 1 << 11,
    KC_COUNT_INSTRUCTIONS = 1 << 12,
};

#define KC_SMALL_LIMIT ((UINT64_C(1) << 31) - 65536)
enum { KC_MAX_KNOWN_WORDS = 32 };

/* A promise that the 32 bits at `offset` of the argument block hold `value`. */
struct kc_known_word {
    uint32_t offset;
    uint32_t value;
};

/* One specialisation of a kernel. Its code is right for every launch that keeps its promises.
 * It has no padding and unused entries are zero, so that it can be hashed and compared as bytes. */
struct kc_variant {
    uint32_t flags;
    uint32_t lanes;         /* 0: the compiler's choice. */
    uint32_t rows;          /* 0: the compiler's choice. */
    uint32_t local_size[3]; /* A promise; 0: any. */
    /* A hint: the local size, or the global size of a kernel that cannot see its group, rounded down to a power of
     * two and capped at KC_MAX_LANES. */
    uint32_t extent_hint[3];
    uint32_t known_word_count;
    uint32_t open_words; /* A bit for each listed word that is not promised after all. Its value is zero. */
    struct kc_known_word known_words[KC_MAX_KNOWN_WORDS];
};

static inline void kc_leave_words_open(struct kc_variant *variant, uint32_t words) {
    for (uint32_t i = 0; i < variant->known_word_count; i++) {
        if ((words >> i) & 1) {
            variant->open_words |= UINT32_C(1) << i;
            variant->known_words[i].value = 0;
        }
    }
}
