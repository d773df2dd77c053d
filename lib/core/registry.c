/* Each slab holds objects of one type. A two-level map from address to type tells handles from other pointers, and a
 * reference count of zero marks a free slot. Free slots sit with the thread that freed them, and pass between threads
 * in batches through their type's depot. */
#include "core/registry.h"

#include "core/util.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

/* Present if the application has LeakSanitizer, which would otherwise miss the pointers that objects hold. */
[[gnu::weak]] void __lsan_register_root_region(const void *start, size_t bytes);

enum {
    SLAB_BITS = 18,
    LEAF_BITS = 15,
    ROOT_BITS = 15, /* Together, the 48 bits within which mmap stays unless asked otherwise. */
    SLAB_BYTES = 1 << SLAB_BITS,
    LEAF_SLABS = 1 << LEAF_BITS,
    BATCH = 64,
    CARVE_BYTES = 4096,
};

#define USER_REFERENCE (UINT64_C(1) << 32)

struct free_slots {
    struct hk_object *ready;
    struct hk_object *oldest_resting;
    struct hk_object *newest_resting;
    unsigned ready_count;
    unsigned resting_count;
};

static struct depot {
    alignas(HK_CACHE_LINE) _Atomic(struct hk_type *) type;
    pthread_mutex_t lock;
    struct free_slots slots;
    char *uncarved;
    size_t uncarved_bytes;
} depots[HK_MAX_TYPES];

/* A type's id is one more than the index of its depot; 0 in a leaf means that no slab is there. */
typedef _Atomic uint8_t slab_leaf;
static _Atomic(slab_leaf *) slab_map[1 << ROOT_BITS];

static thread_local struct thread_slots {
    struct free_slots of_type[HK_MAX_TYPES];
    bool flushed_at_exit;
} thread_slots;

static size_t stride_of(const struct hk_type *type) {
    return hk_align_up(type->size, HK_CACHE_LINE);
}

static void push_ready(struct free_slots *slots, struct hk_object *slot) {
    slot->next_free = slots->ready;
    slots->ready = slot;
    slots->ready_count++;
}

static struct hk_object *pop_ready(struct free_slots *slots) {
    struct hk_object *slot = slots->ready;
    slots->ready = slot->next_free;
    slots->ready_count--;
    return slot;
}

static struct hk_object *pop_resting(struct free_slots *slots) {
    struct hk_object *slot = slots->oldest_resting;
    slots->oldest_resting = slot->next_free;
    slots->resting_count--;
    return slot;
}

static void push_resting(struct free_slots *slots, struct hk_object *slot) {
    if (slots->resting_count++)
        slots->newest_resting->next_free = slot;
    else
        slots->oldest_resting = slot;
    slots->newest_resting = slot;
    if (slots->resting_count > HK_REUSE_DELAY)
        push_ready(slots, pop_resting(slots));
}

static void move_ready(struct free_slots *to, struct free_slots *from, unsigned limit) {
    while (from->ready && limit--)
        push_ready(to, pop_ready(from));
}

static void flush_thread_slots(void *argument) {
    struct thread_slots *mine = argument;
    for (unsigned i = 0; i < HK_MAX_TYPES; i++) {
        struct free_slots *slots = &mine->of_type[i];
        if (!slots->ready_count && !slots->resting_count)
            continue;
        pthread_mutex_lock(&depots[i].lock);
        move_ready(&depots[i].slots, slots, slots->ready_count);
        while (slots->resting_count)
            push_resting(&depots[i].slots, pop_resting(slots));
        pthread_mutex_unlock(&depots[i].lock);
    }
    mine->flushed_at_exit = false; /* A later destructor may still release objects. */
}

static void lock_depots(void) {
    for (unsigned i = 0; i < HK_MAX_TYPES; i++)
        pthread_mutex_lock(&depots[i].lock);
}

static void unlock_depots(void) {
    for (unsigned i = 0; i < HK_MAX_TYPES; i++)
        pthread_mutex_unlock(&depots[i].lock);
}

static pthread_key_t exit_key;
static bool have_exit_key;

static void set_up_process(void) {
    for (unsigned i = 0; i < HK_MAX_TYPES; i++)
        pthread_mutex_init(&depots[i].lock, NULL);
    have_exit_key = pthread_key_create(&exit_key, flush_thread_slots) == 0;
    pthread_atfork(lock_depots, unlock_depots, unlock_depots);
}

static struct free_slots *my_slots(unsigned id) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct thread_slots *mine = &thread_slots;
    if (!mine->flushed_at_exit) {
        pthread_once(&once, set_up_process);
        mine->flushed_at_exit = have_exit_key && pthread_setspecific(exit_key, mine) == 0;
    }
    return &mine->of_type[id - 1];
}

static unsigned register_type(struct hk_type *type) {
    assert(type->size >= sizeof(struct hk_object) && type->size <= HK_MAX_OBJECT_SIZE);
    unsigned index = 0;
    for (;; index++) {
        assert(index < HK_MAX_TYPES);
        struct hk_type *holder = NULL;
        if (atomic_compare_exchange_strong(&depots[index].type, &holder, type) || holder == type)
            break;
    }
    type->id = index + 1;
    return index + 1;
}

static void *map_zeroed(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool record_slab(const char *slab, unsigned id) {
    const uintptr_t number = (uintptr_t)slab >> SLAB_BITS;
    _Atomic(slab_leaf *) *root = &slab_map[number >> LEAF_BITS];
    slab_leaf *leaf = *root;
    if (!leaf) {
        slab_leaf *fresh = map_zeroed(LEAF_SLABS);
        if (!fresh)
            return false;
        if (atomic_compare_exchange_strong(root, &leaf, fresh))
            leaf = fresh;
        else
            munmap((void *)fresh, LEAF_SLABS);
    }
    leaf[number % LEAF_SLABS] = id;
    return true;
}

static char *map_slab(unsigned id) {
    char *area = map_zeroed(2 * SLAB_BYTES);
    if (!area)
        return NULL;
    const size_t lead = hk_align_up((uintptr_t)area, SLAB_BYTES) - (uintptr_t)area;
    char *slab = area + lead;
    if (lead)
        munmap(area, lead);
    munmap(slab + SLAB_BYTES, SLAB_BYTES - lead);
    if (!record_slab(slab, id)) {
        munmap(slab, SLAB_BYTES);
        return NULL;
    }
    if (__lsan_register_root_region)
        __lsan_register_root_region(slab, SLAB_BYTES);
    return slab;
}

/* About a page at a time, so that a type with few objects touches little memory. */
static void carve(struct depot *depot, struct free_slots *slots) {
    const struct hk_type *type = depot->type;
    const size_t stride = stride_of(type);
    if (depot->uncarved_bytes < stride) {
        depot->uncarved = map_slab(type->id);
        depot->uncarved_bytes = depot->uncarved ? SLAB_BYTES : 0;
    }
    for (size_t carved = 0; carved < CARVE_BYTES && depot->uncarved_bytes >= stride; carved += stride) {
        struct hk_object *slot = (struct hk_object *)depot->uncarved;
        slot->dispatch = type->dispatch;
        push_ready(slots, slot);
        depot->uncarved += stride;
        depot->uncarved_bytes -= stride;
    }
}

static struct hk_object *take_slot(struct hk_type *type) {
    unsigned id = atomic_load_explicit(&type->id, memory_order_acquire);
    if (!id)
        id = register_type(type);
    struct free_slots *slots = my_slots(id);
    if (!slots->ready) {
        struct depot *depot = &depots[id - 1];
        pthread_mutex_lock(&depot->lock);
        move_ready(slots, &depot->slots, BATCH);
        if (!slots->ready)
            carve(depot, slots);
        pthread_mutex_unlock(&depot->lock);
    }
    return slots->ready ? pop_ready(slots) : NULL;
}

static void free_slot(struct hk_object *slot, unsigned id) {
    struct free_slots *slots = my_slots(id);
    push_resting(slots, slot);
    if (slots->ready_count >= 2 * BATCH) {
        struct depot *depot = &depots[id - 1];
        pthread_mutex_lock(&depot->lock);
        move_ready(&depot->slots, slots, BATCH);
        pthread_mutex_unlock(&depot->lock);
    }
}

const void *(*hk_registry_locate)(void);

static void *create(struct hk_type *type, struct hk_object *parent, const void *site, uint64_t references) {
    struct hk_object *object = take_slot(type);
    if (!object)
        return NULL;
    ASAN_UNPOISON_MEMORY_REGION(object + 1, type->size - sizeof *object);
    memset(object + 1, 0, type->size - sizeof *object);
    object->parent = parent;
    object->site = hk_registry_locate ? hk_registry_locate() : site;
    if (parent)
        hk_object_ref(parent);
    atomic_store_explicit(&object->references, references, memory_order_release);
    return object;
}

void *hk_object_create(struct hk_type *type, struct hk_object *parent, const void *site) {
    return create(type, parent, site, USER_REFERENCE);
}

void *hk_object_create_internal(struct hk_type *type, struct hk_object *parent, const void *site) {
    return create(type, parent, site, 1);
}

static unsigned slab_type_id(const void *address) {
    const uintptr_t number = (uintptr_t)address >> SLAB_BITS;
    if (number >> LEAF_BITS >= HK_COUNT(slab_map))
        return 0;
    const slab_leaf *leaf = atomic_load_explicit(&slab_map[number >> LEAF_BITS], memory_order_acquire);
    return leaf ? atomic_load_explicit(&leaf[number % LEAF_SLABS], memory_order_acquire) : 0;
}

/* `address` lies in a slab of `type`. The slab's unused tail reads as a free slot. */
static bool is_live_slot(const void *address, const struct hk_type *type) {
    const uint32_t offset = (uintptr_t)address % SLAB_BYTES;
    const struct hk_object *object = address;
    return offset % (uint32_t)stride_of(type) == 0 && atomic_load_explicit(&object->references, memory_order_acquire);
}

void *hk_object_check(const void *handle, const struct hk_type *type) {
    const unsigned id = slab_type_id(handle);
    const bool valid = id && id == atomic_load_explicit(&type->id, memory_order_relaxed) && is_live_slot(handle, type);
    return valid ? (void *)handle : NULL;
}

const struct hk_type *hk_object_type(const void *handle) {
    const unsigned id = slab_type_id(handle);
    const struct hk_type *type = id ? depots[id - 1].type : NULL;
    return type && is_live_slot(handle, type) ? type : NULL;
}

static bool drop_internal_reference(struct hk_object *object) {
    const uint64_t before = atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel);
    assert((uint32_t)before != 0);
    return before == 1;
}

/* Destroys the object, and each ancestor that only its child kept alive. */
static void destroy(struct hk_object *object) {
    do {
        const unsigned id = slab_type_id(object);
        assert(id != 0);
        const struct hk_type *type = depots[id - 1].type;
        if (type->destroy)
            type->destroy(object);
        struct hk_object *parent = object->parent;
        ASAN_POISON_MEMORY_REGION(object + 1, type->size - sizeof *object);
        free_slot(object, id);
        object = parent;
    } while (object && drop_internal_reference(object));
}

bool hk_object_retain(struct hk_object *object) {
    uint64_t seen = atomic_load_explicit(&object->references, memory_order_relaxed);
    do {
        if (!seen || seen >> 32 == UINT32_MAX)
            return false;
    } while (!atomic_compare_exchange_weak(&object->references, &seen, seen + USER_REFERENCE));
    return true;
}

bool hk_object_release(struct hk_object *object) {
    uint64_t seen = atomic_load_explicit(&object->references, memory_order_relaxed);
    do {
        if (seen < USER_REFERENCE)
            return false;
    } while (!atomic_compare_exchange_weak(&object->references, &seen, seen - USER_REFERENCE));
    if (seen == USER_REFERENCE)
        destroy(object);
    return true;
}

bool hk_object_try_ref(struct hk_object *object) {
    uint64_t seen = atomic_load_explicit(&object->references, memory_order_relaxed);
    do {
        if (!seen)
            return false;
    } while (!atomic_compare_exchange_weak(&object->references, &seen, seen + 1));
    return true;
}

void hk_object_unref(struct hk_object *object) {
    if (object && drop_internal_reference(object))
        destroy(object);
}

struct walk {
    void (*visit)(struct hk_object *object, const struct hk_type *type, void *context);
    void *context;
    size_t count;
};

static void walk_slab(uintptr_t slab, const struct hk_type *type, struct walk *walk) {
    for (size_t offset = 0; offset < SLAB_BYTES; offset += stride_of(type)) {
        struct hk_object *slot = (struct hk_object *)(slab + offset);
        if (!is_live_slot(slot, type))
            continue;
        walk->count++;
        if (walk->visit)
            walk->visit(slot, type, walk->context);
    }
}

size_t hk_registry_walk(void (*visit)(struct hk_object *object, const struct hk_type *type, void *context),
                        void *context) {
    struct walk walk = {.visit = visit, .context = context};
    for (uintptr_t root = 0; root < HK_COUNT(slab_map); root++) {
        const slab_leaf *leaf = slab_map[root];
        for (uintptr_t i = 0; leaf && i < LEAF_SLABS; i++) {
            const unsigned id = leaf[i];
            if (id)
                walk_slab(((root << LEAF_BITS) + i) << SLAB_BITS, depots[id - 1].type, &walk);
        }
    }
    return walk.count;
}
