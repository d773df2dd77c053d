/* Chooses, for each launch, which specialisation of a kernel to run, and when another is worth compiling.
 * A base variant promises little and is made at first use. A hot one promises all that it can, and is made for a large
 * launch, or once the kernel has run for a fraction of its base variant's compile time. All calls are thread-safe. */
#pragma once

#include "core/lock.h"
#include "device/code.h"

enum { DEV_MAX_VARIANTS = 6 }; /* In each of the two tiers. */

/* What is true of one launch. */
struct dev_facts {
    uint32_t flags;         /* The kc_variant_flags that it could promise. */
    uint32_t local_size[3]; /* 0 for a kernel that cannot see its group. */
    uint32_t extent_hint[3];
    uint64_t items;
    const unsigned char *args;
};

/* Only grows, so that launches read it without a lock. */
struct dev_variant_list {
    atomic_uint count;
    struct dev_code *codes[DEV_MAX_VARIANTS];
};

/* The words of the argument block that a variant may fix. */
struct dev_words {
    uint32_t count;
    uint32_t format_count; /* The first ones: image formats and samplers. The others are integers. */
    uint32_t offsets[KC_MAX_KNOWN_WORDS];
    _Atomic uint32_t first_values[KC_MAX_KNOWN_WORDS];
    _Atomic uint32_t changed; /* A bit for each word that has had another value since. */
    atomic_bool seen;
};

struct dev_variants {
    struct dev_variant_list hot;
    struct dev_variant_list base;
    _Atomic uint64_t spent_ns; /* On base variants, since the last hot one was made. */
    _Atomic uint64_t due_ns;   /* The value of spent_ns at which to look for a hot variant again. */
    struct dev_words words;
    bool missed;         /* dev_variants_find has looked on disk in vain, and no variant has been made since. */
    struct hk_lock lock; /* Held while making a variant. */
};

void dev_variants_init(struct dev_kernel *kernel);
void dev_variants_destroy(struct dev_kernel *kernel);

/* The best code for a launch that can be had at once, or NULL. Fails if there is none and no compiler either. */
enum dev_status dev_variants_find(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code **out,
                                  char **reason);

/* The best code that there is for a launch, compiled now if there is none. */
enum dev_status dev_variants_select(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code **out,
                                    char **reason);

/* The same among the base variants. */
enum dev_status dev_variants_select_base(struct dev_kernel *kernel, const struct dev_facts *facts,
                                         struct dev_code **out, char **reason);

/* Whether the next launch on `code` would start by compiling. */
bool dev_variants_compile_is_due(const struct dev_variants *variants, const struct dev_code *code);

/* For a launch that has run for `running_ns` on `code`, which is not final: returns a hot variant, made now if one is
 * due, or else `code`. */
struct dev_code *dev_variants_improve(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code *code,
                                      uint64_t running_ns);

/* Counts the time that a launch spent on code that is not final. Racing launches may lose some, which does no harm. */
static inline void dev_variants_charge(struct dev_variants *variants, uint64_t ns) {
    uint64_t spent = atomic_load_explicit(&variants->spent_ns, memory_order_relaxed);
    atomic_store_explicit(&variants->spent_ns, spent + ns, memory_order_relaxed);
}
