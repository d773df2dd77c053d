/* The contract between checked kernel code and the checker that it calls. */
#pragma once

#include <stdint.h>

#define KC_CHECK_TABLE_SYMBOL "__kc_check_table"

enum {
    KC_MAX_CHECK_SITES = 1 << 19,
    KC_NO_OBJECT = INT32_MAX, /* The number of what a null or wild pointer leads to. */
    /* A shadow has a byte for each byte of data: 0 once that is set, and else the origin of the unset value. */
    KC_ORIGIN_BAD_READ = 253,
    KC_ORIGIN_UNKNOWN = 254,
    KC_ORIGIN_GLOBAL = 255,
};

enum kc_object_flags {
    KC_OBJECT_WATCHED = 1 << 0, /* For races. */
    KC_OBJECT_GLOBAL = 1 << 1,
};

/* A buffer or a variable. The kernel's arguments have the first numbers. */
struct kc_check_object {
    uint64_t number;
    uint64_t readable; /* Its size, or 0. */
    uint64_t writable;
    uint64_t flags;
    unsigned char *shadow;
    uint64_t start; /* 0 where only the code knows it. */
    uint64_t size;
};

enum kc_fence { KC_FENCE_LOCAL, KC_FENCE_GLOBAL, KC_FENCE_IMAGE, KC_FENCE_COUNT }; /* The bits of cl_mem_fence_flags. */

/* What kc_launch.check_state points to. It belongs to one thread. */
struct kc_check_state {
    const unsigned char *zeros; /* A refused access goes to one of these. */
    unsigned char *sink;
    unsigned char *shadow_sink;
    uint64_t *block_runs;
    /* These start as 0 in each group. Barriers take turns to count arrivals, so that one count rests while it is read.
     */
    uint64_t arrivals[2];
    uint64_t fences[KC_FENCE_COUNT]; /* Changes at each barrier that names this memory. */
    struct kc_check_object objects[];
};

enum kc_site_kind {
    /* Accesses. A fault's value is the offset, and `detail` is the size of the object's elements. */
    KC_SITE_READ,
    KC_SITE_WRITE,
    KC_SITE_ATOMIC_READ,
    KC_SITE_ATOMIC_WRITE,
    KC_SITE_MISALIGNED, /* `detail` is the alignment. */
    /* A fault's value is an index that must be below its limit. For an image, `detail` is the axis. */
    KC_SITE_ARRAY_READ,
    KC_SITE_ARRAY_WRITE,
    KC_SITE_IMAGE_READ,
    KC_SITE_IMAGE_WRITE,
    KC_SITE_BARRIER,   /* The low half of a fault's value is minus the number of work-items that are missing. */
    KC_SITE_SUB_GROUP, /* A fault's value is the number of work-items that came, and its limit that of all. */
    KC_SITE_TRAP,      /* `detail` is an enum kc_trap. */
    /* A fault's value is a shadow. */
    KC_SITE_UNSET_BRANCH,
    KC_SITE_UNSET_ADDRESS,
    KC_SITE_UNSET_STORED,
    /* An asynchronous copy has these three sites, and is known by the first. Its wait is at the kernel's end, in case
     * there is no other. `detail` is an element's size less its padding. */
    KC_SITE_COPY_READ,
    KC_SITE_COPY_WRITE,
    KC_SITE_WAIT,
};

enum kc_trap { KC_TRAPPED, KC_UNREACHABLE, KC_FALSE_ASSUMPTION };

enum kc_site_flags {
    KC_SITE_ACQUIRES = 1 << 0,
    KC_SITE_OF_VECTOR = 1 << 1,
    KC_SITE_UPDATES = 1 << 2, /* It reads too, and the site before it is that of the read. */
};

struct kc_check_site {
    uint16_t kind;
    uint16_t flags;
    uint32_t place;
    uint32_t size; /* 0 if it is known only at run time. */
    uint32_t detail;
};

/* Texts are offsets from the start of the table's strings. Text 0 is empty, and place 0 is unknown. */
struct kc_check_place {
    uint32_t function, file, source_line;
    uint32_t line, column;
    uint32_t caller;
};

struct kc_check_variable {
    uint64_t size; /* 0 for an argument. */
    uint32_t name;
    uint32_t place;
    uint8_t space;  /* enum kc_check_space */
    uint8_t origin; /* 0 if it has none. */
    uint8_t grains; /* The bitwise or of the sizes and alignments of its accesses, which its lowest bit divides. */
};

enum kc_check_space { KC_IN_PRIVATE, KC_IN_GLOBAL, KC_IN_CONSTANT, KC_IN_LOCAL };

/* One instruction of a block. */
struct kc_check_instruction {
    uint32_t block;
    uint32_t name;
    uint32_t bytes; /* That it loads or stores. */
};

enum kc_check_list { KC_SITES, KC_PLACES, KC_VARIABLES, KC_INSTRUCTIONS, KC_STRINGS, KC_CHECK_LIST_COUNT };

enum kc_table_flags {
    KC_TABLE_MEETS = 1 << 0,        /* The work-items of a group meet, at barriers or copies. */
    KC_TABLE_RELEASES = 1 << 1,     /* It has a fence, or an atomic that includes one. */
    KC_TABLE_HIDES_PIXELS = 1 << 2, /* It may write an image without telling the checker. */
};

/* All variants of a kernel number its sites, objects and blocks alike. */
struct kc_check_table {
    uint64_t largest_access;
    uint16_t flags;
    uint16_t grains; /* As for a variable, of the accesses that may be to any object. */
    uint32_t block_count;
    struct {
        uint32_t offset, bytes;
    } lists[KC_CHECK_LIST_COUNT];
};

/* The checker's functions. Each name follows KC_CHECK_PREFIX. Code calls those that start with an unused word only for
 * some work-items: see vectorizer/emit_unless.c. `item` is a local linear id. */
#define KC_CHECK_PREFIX "__kc_check_"
#define KC_CHECK_UNLESS_PREFIX KC_CHECK_PREFIX "unless_"
// clang-format off
#define KC_CHECK_CALLS(X)                                                                  \
    X(fault) X(remember) X(locate) X(string_bytes) X(copy) X(wait) X(sub_group_barrier)    \
    X(block_element) X(unless_release) X(unless_access) X(unless_store) X(unless_copy) X(unless_pixel)
// clang-format on

typedef void kc_check_fault_fn(struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t value,
                               uint64_t limit, uint64_t x, uint64_t y, uint64_t z);
/* A pointer is about to be stored, or to become an integer. */
typedef void kc_check_remember_fn(struct kc_check_state *state, uint64_t pointer, uint64_t object, uint64_t offset,
                                  uint64_t readable, uint64_t writable, uint64_t flags, unsigned char *shadow);
typedef const struct kc_check_object *kc_check_locate_fn(struct kc_check_state *state, uint64_t pointer);
/* How much printf will read of a string, as far as its object's `readable` bytes tell. */
typedef uint64_t kc_check_string_bytes_fn(struct kc_check_state *state, const char *text, uint64_t offset,
                                          uint64_t readable, uint64_t precision);
/* Starts an asynchronous copy, and returns its event. */
typedef uint64_t kc_check_copy_fn(struct kc_check_state *state, uint64_t site, uint64_t item, uint64_t to_object,
                                  uint64_t to_offset, unsigned char *to, uint64_t from_object, uint64_t from_offset,
                                  unsigned char *from, uint64_t count, uint64_t to_stride, uint64_t from_stride,
                                  uint64_t event);
/* Follows a wait's barrier. `meeting` counts the group's earlier barriers. */
typedef void kc_check_wait_fn(struct kc_check_state *state, uint64_t site, uint64_t item, uint64_t meeting,
                              const uint64_t *events, uint64_t bytes);
/* One element of an image's block is about to be read or written. `x` counts bytes, and both coordinates are of 32
 * bits. Returns whether any of it is unset. */
typedef uint64_t kc_check_block_element_fn(struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t item,
                                           uint64_t x, uint64_t y, uint64_t bits);
typedef void kc_check_sub_group_barrier_fn(struct kc_check_state *state, uint64_t item, uint64_t fences, uint64_t size);
typedef void kc_check_unless_release_fn(uint64_t unused, struct kc_check_state *state);
/* For races: any access but a plain write, then a plain write of a repeated pattern, and one of other memory. */
typedef void kc_check_unless_access_fn(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object,
                                       uint64_t offset, uint64_t item, uint64_t size);
typedef void kc_check_unless_store_fn(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object,
                                      uint64_t offset, uint64_t item, uint64_t size, unsigned char *to,
                                      uint64_t pattern);
typedef void kc_check_unless_copy_fn(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object,
                                     uint64_t offset, uint64_t item, uint64_t size, unsigned char *to,
                                     const unsigned char *from);
/* A pixel is about to be written, with four channels of 32 bits. */
typedef void kc_check_unless_pixel_fn(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object,
                                      uint64_t offset, uint64_t item, uint64_t red_green, uint64_t blue_alpha);
