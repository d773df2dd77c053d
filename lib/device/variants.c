#include "device/variants.h"

#include "compiler/image.h"
#include "core/util.h"
#include "device/checker.h"
#include "device/compiler.h"
#include "device/program.h"

#include <stdlib.h>
#include <string.h>

enum {
    BASE_PROMISES = KC_SMALL_IDS | KC_SMALL_BUFFERS,
    /* Hot code is several times as fast, is cached for later runs, and a kernel that has run this long nearly always
     * runs again. So the first hot variant is made after this fraction of the quick compile's time. */
    FIRST_PRICE_DIVISOR = 16,
    /* Quick code is at its worst in large kernels, which are slow to compile. One that comes back waits no longer. */
    MAX_RETURNING_PRICE_NS = 300000,
    /* Checks make hot code slow to compile, and a checked program is often run only once. */
    CHECKED_PRICE_FACTOR = 2,
    LARGE_LAUNCH_ITEMS = 1 << 18, /* These would reach that price at once. */
    /* Looking in the disk cache costs some microseconds. It is done after this long, and each time that has doubled. */
    FIRST_PROBE_NS = 100000,
};

static uint32_t word_at(const struct dev_facts *facts, uint32_t offset) {
    uint32_t value;
    memcpy(&value, facts->args + offset, sizeof value);
    return value;
}

static void add_words(struct dev_words *words, uint32_t offset, uint32_t bytes) {
    if (words->count + (bytes / sizeof(uint32_t)) > KC_MAX_KNOWN_WORDS)
        return;
    for (uint32_t done = 0; done < bytes; done += sizeof(uint32_t))
        words->offsets[words->count++] = offset + done;
}

static void list_words(const struct dev_kernel *kernel, struct dev_words *words) {
    const struct kc_arg_info *end = kernel->args + kernel->info->arg_count;
    for (const struct kc_arg_info *arg = kernel->args; arg < end; arg++) {
        if (arg->kind == KC_ARG_IMAGE)
            add_words(words, arg->offset + offsetof(struct kc_image, format), 2 * sizeof(uint32_t));
        else if (arg->kind == KC_ARG_SAMPLER)
            add_words(words, arg->offset, arg->size);
    }
    words->format_count = words->count;
    for (const struct kc_arg_info *arg = kernel->args; arg < end; arg++)
        if ((arg->flags & KC_ARG_INTEGER) && arg->size <= sizeof(uint64_t))
            add_words(words, arg->offset, arg->size);
    /* Vectors and structures get what room is left. */
    for (const struct kc_arg_info *arg = kernel->args; arg < end; arg++)
        if ((arg->flags & KC_ARG_INTEGER) && arg->size > sizeof(uint64_t))
            add_words(words, arg->offset, arg->size);
}

/* Returns whether a word has changed for the first time. A race can only make a variant fix a word that it had better
 * not, and its guard still holds. */
static bool observe_words(struct dev_words *words, const struct dev_facts *facts) {
    bool seen = atomic_load_explicit(&words->seen, memory_order_acquire);
    uint32_t changed = 0;
    for (uint32_t i = words->format_count; i < words->count; i++) {
        uint32_t value = word_at(facts, words->offsets[i]);
        if (!seen)
            atomic_store_explicit(&words->first_values[i], value, memory_order_relaxed);
        else if (value != atomic_load_explicit(&words->first_values[i], memory_order_relaxed))
            changed |= UINT32_C(1) << i;
    }
    if (!seen)
        atomic_store_explicit(&words->seen, true, memory_order_release);
    if (!(changed & ~atomic_load_explicit(&words->changed, memory_order_relaxed)))
        return false;
    words->changed |= changed;
    return true;
}

void dev_variants_init(struct dev_kernel *kernel) {
    struct dev_variants *variants = &kernel->variants;
    variants->due_ns = FIRST_PROBE_NS;
    list_words(kernel, &variants->words);
}

static void destroy_list(struct dev_variant_list *list) {
    for (unsigned i = 0; i < list->count; i++)
        dev_code_destroy(list->codes[i]);
}

void dev_variants_destroy(struct dev_kernel *kernel) {
    destroy_list(&kernel->variants.hot);
    destroy_list(&kernel->variants.base);
}

static bool keeps_promises(const struct kc_variant *variant, const struct dev_facts *facts) {
    if (variant->flags & ~(facts->flags | KC_HOT | KC_DEBUG))
        return false;
    if (variant->local_size[0] && memcmp(variant->local_size, facts->local_size, sizeof facts->local_size) != 0)
        return false;
    for (uint32_t i = 0; i < variant->known_word_count; i++)
        if (!((variant->open_words >> i) & 1) &&
            word_at(facts, variant->known_words[i].offset) != variant->known_words[i].value)
            return false;
    return true;
}

static struct dev_code *find_base(struct dev_variants *variants, const struct dev_facts *facts) {
    unsigned count = atomic_load_explicit(&variants->base.count, memory_order_acquire);
    for (unsigned i = 0; i < count; i++)
        if (keeps_promises(&variants->base.codes[i]->variant, facts))
            return variants->base.codes[i];
    return NULL;
}

static bool was_tuned_for(const struct dev_code *code, const struct dev_facts *facts) {
    for (int dim = code->info.suits_any_extent ? 1 : 0; dim < 3; dim++)
        if (code->variant.extent_hint[dim] != facts->extent_hint[dim])
            return false;
    return !((code->variant.flags ^ facts->flags) & (KC_LARGE_BUFFERS | KC_EXCEEDS_CACHE));
}

/* Code that was tuned for another kind of launch is right but may be slow, so only the last variant serves those. */
static struct dev_code *find_hot(struct dev_variants *variants, const struct dev_facts *facts) {
    unsigned count = atomic_load_explicit(&variants->hot.count, memory_order_acquire);
    for (unsigned i = 0; i < count; i++) {
        struct dev_code *code = variants->hot.codes[i];
        if ((i == DEV_MAX_VARIANTS - 1 || was_tuned_for(code, facts)) && keeps_promises(&code->variant, facts))
            return code;
    }
    return NULL;
}

/* Fixes the first `word_count` words, but for those that have changed. */
static struct kc_variant make_variant(const struct dev_kernel *kernel, const struct dev_facts *facts, uint32_t flags,
                                      uint32_t word_count) {
    const struct dev_tuning *tuning = &kernel->program->tuning;
    struct kc_variant variant = {.flags = flags, .lanes = tuning->lanes, .rows = tuning->rows};
    memcpy(variant.extent_hint, facts->extent_hint, sizeof variant.extent_hint);
    if (kernel->info->required_local_size[0])
        memcpy(variant.local_size, facts->local_size, sizeof variant.local_size);

    const struct dev_words *words = &kernel->variants.words;
    for (uint32_t i = 0; i < word_count; i++)
        variant.known_words[i] = (struct kc_known_word){words->offsets[i], word_at(facts, words->offsets[i])};
    variant.known_word_count = word_count;
    kc_leave_words_open(&variant, words->changed);
    return variant;
}

/* The last but one fixes no format, and the last serves every launch, as does a debug variant. */
static struct kc_variant next_base_variant(const struct dev_kernel *kernel, const struct dev_facts *facts) {
    if (kernel->program->tuning.tier == DEV_TIER_DEBUG)
        return (struct kc_variant){.flags = KC_DEBUG, .lanes = 1, .extent_hint = {1, 1, 1}};
    unsigned left = DEV_MAX_VARIANTS - kernel->variants.base.count;
    uint32_t flags = left > 1 ? facts->flags & BASE_PROMISES : 0;
    if (kernel->program->tuning.tier == DEV_TIER_HOT)
        flags |= KC_HOT;
    return make_variant(kernel, facts, flags, left > 2 ? kernel->variants.words.format_count : 0);
}

/* The last promises no more than a base variant. */
static struct kc_variant next_hot_variant(const struct dev_kernel *kernel, const struct dev_facts *facts) {
    const struct dev_words *words = &kernel->variants.words;
    if (kernel->variants.hot.count == DEV_MAX_VARIANTS - 1)
        return make_variant(kernel, facts, (facts->flags & BASE_PROMISES) | KC_HOT, words->format_count);
    struct kc_variant variant = make_variant(kernel, facts, facts->flags | KC_HOT, words->count);
    memcpy(variant.local_size, facts->local_size, sizeof variant.local_size);
    return variant;
}

static void drop_ignored_promises(struct dev_code *code) {
    struct kc_variant *variant = &code->variant;
    if (code->info.suits_any_extent)
        memset(variant->local_size, 0, sizeof variant->local_size);
    kc_leave_words_open(variant, code->info.ignored_words);
}

static bool has_local_memory(const struct dev_kernel *kernel) {
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (kernel->args[i].kind == KC_ARG_LOCAL)
            return true;
    return kernel->info->local_bytes;
}

/* It is made now, while programs expect delays. Work-items that share local memory may omit barriers, as on a GPU, and
 * must then at least behave the same in every launch. */
static void add_rival(const struct dev_kernel *kernel, struct dev_code *code, bool cached_only) {
    if (!code->info.is_doubtful || dev_checker || has_local_memory(kernel))
        return;
    struct kc_variant variant = code->variant;
    variant.lanes = 1;
    char *reason = NULL;
    if (dev_code_create(kernel, &variant, cached_only, &code->rival, &reason) == DEV_OK)
        code->contest.winner = DEV_UNDECIDED;
    free(reason);
}

static enum dev_status add_variant(struct dev_kernel *kernel, struct dev_variant_list *list, struct kc_variant variant,
                                   bool cached_only, struct dev_code **out, char **reason) {
    uint32_t checks = dev_checker ? dev_checker->variant_flags : 0;
    variant.flags |= checks;
    enum dev_status status = dev_code_create(kernel, &variant, cached_only, out, reason);
    if (status)
        return status;
    (*out)->variant.flags &= ~checks; /* They are no promise. */
    drop_ignored_promises(*out);
    add_rival(kernel, *out, cached_only);
    (*out)->final = (variant.flags & (KC_HOT | KC_DEBUG)) || kernel->program->tuning.tier == DEV_TIER_QUICK;
    list->codes[list->count] = *out;
    list->count++;
    kernel->variants.missed = false;
    return DEV_OK;
}

/* NULL if the list is full or the variant cannot be had, which only costs speed. */
static struct dev_code *try_hot_variant(struct dev_kernel *kernel, const struct dev_facts *facts, bool cached_only) {
    struct dev_variants *variants = &kernel->variants;
    struct dev_code *code = find_hot(variants, facts);
    if (code || variants->hot.count == DEV_MAX_VARIANTS)
        return code;
    char *reason = NULL;
    add_variant(kernel, &variants->hot, next_hot_variant(kernel, facts), cached_only, &code, &reason);
    free(reason);
    return code;
}

static enum dev_status obtain_base(struct dev_kernel *kernel, const struct dev_facts *facts, bool cached_only,
                                   struct dev_code **out, char **reason) {
    struct dev_variants *variants = &kernel->variants;
    if ((*out = find_base(variants, facts)))
        return DEV_OK;
    return add_variant(kernel, &variants->base, next_base_variant(kernel, facts), cached_only, out, reason);
}

/* For a launch that no loaded code serves. An earlier process may have left the hot variant in the cache. */
static enum dev_status obtain(struct dev_kernel *kernel, const struct dev_facts *facts, bool cached_only,
                              struct dev_code **out, char **reason) {
    enum dev_tier tier = kernel->program->tuning.tier;
    bool may_be_hot = tier == DEV_TIER_AUTOMATIC || tier == DEV_TIER_HOT;
    bool starts_hot = may_be_hot && (tier == DEV_TIER_HOT || (facts->items >= LARGE_LAUNCH_ITEMS && !dev_checker));
    if (may_be_hot && (*out = try_hot_variant(kernel, facts, cached_only || !starts_hot)))
        return DEV_OK;
    return starts_hot && cached_only ? DEV_NO_COMPILER : obtain_base(kernel, facts, cached_only, out, reason);
}

static struct dev_code *find_loaded(struct dev_variants *variants, const struct dev_facts *facts) {
    struct dev_code *code = find_hot(variants, facts);
    if (code)
        return code;
    /* That asks for another hot variant, which an earlier process may have left in the cache. */
    if (observe_words(&variants->words, facts))
        variants->due_ns = 0;
    return find_base(variants, facts);
}

enum dev_status dev_variants_find(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code **out,
                                  char **reason) {
    struct dev_variants *variants = &kernel->variants;
    if ((*out = find_loaded(variants, facts)) || !hk_lock_try(&variants->lock))
        return DEV_OK;
    /* Thousands of launches may be enqueued before the first runs, and need not all look on disk. */
    char *ignored = NULL;
    bool missed = variants->missed = variants->missed || obtain(kernel, facts, true, out, &ignored);
    hk_lock_release(&variants->lock);
    free(ignored);
    /* On this thread, since a worker would wait for ever for the dynamic linker if we are in a library's constructor.
     */
    const struct kc_module *compiler;
    return missed ? dev_compiler_load(&compiler, reason) : DEV_OK;
}

enum dev_status dev_variants_select(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code **out,
                                    char **reason) {
    if ((*out = find_loaded(&kernel->variants, facts)))
        return DEV_OK;
    hk_lock_take(&kernel->variants.lock);
    enum dev_status status = obtain(kernel, facts, false, out, reason);
    hk_lock_release(&kernel->variants.lock);
    return status;
}

enum dev_status dev_variants_select_base(struct dev_kernel *kernel, const struct dev_facts *facts,
                                         struct dev_code **out, char **reason) {
    hk_lock_take(&kernel->variants.lock);
    enum dev_status status = obtain_base(kernel, facts, false, out, reason);
    hk_lock_release(&kernel->variants.lock);
    return status;
}

static uint64_t spent_ns(const struct dev_variants *variants, uint64_t running_ns) {
    return atomic_load_explicit(&variants->spent_ns, memory_order_relaxed) + running_ns;
}

static bool is_due(const struct dev_variants *variants, uint64_t running_ns) {
    return spent_ns(variants, running_ns) >= atomic_load_explicit(&variants->due_ns, memory_order_relaxed);
}

/* A kernel whose launches keep changing must run four times as long for each further variant. */
static uint64_t price_ns(const struct dev_variants *variants, const struct dev_code *base) {
    uint64_t price = dev_checker ? base->compile_ns * CHECKED_PRICE_FACTOR : base->compile_ns / FIRST_PRICE_DIVISOR;
    if (!dev_checker && !variants->hot.count && spent_ns(variants, 0))
        return HK_MIN(price, MAX_RETURNING_PRICE_NS);
    return price << (2 * variants->hot.count);
}

bool dev_variants_compile_is_due(const struct dev_variants *variants, const struct dev_code *code) {
    return !code->final && is_due(variants, 0) && spent_ns(variants, 0) >= price_ns(variants, code);
}

struct dev_code *dev_variants_improve(struct dev_kernel *kernel, const struct dev_facts *facts, struct dev_code *code,
                                      uint64_t running_ns) {
    struct dev_variants *variants = &kernel->variants;
    struct dev_code *hot = find_hot(variants, facts);
    /* While one thread compiles, the others carry on. */
    if (hot || !is_due(variants, running_ns) || !hk_lock_try(&variants->lock))
        return hot ? hot : code;

    uint64_t spent = spent_ns(variants, running_ns);
    bool compile = spent >= price_ns(variants, code);
    hot = try_hot_variant(kernel, facts, !compile);
    if (hot) {
        variants->spent_ns = 0;
        variants->due_ns = FIRST_PROBE_NS;
    } else {
        variants->due_ns = compile ? UINT64_MAX : HK_MIN(HK_MAX(2 * spent, FIRST_PROBE_NS), price_ns(variants, code));
    }
    hk_lock_release(&variants->lock);
    return hot ? hot : code;
}
