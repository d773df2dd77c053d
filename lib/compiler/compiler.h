/* All that the device knows of the compiler, which is a module loaded only on a cache miss. */
#pragma once

#include "compiler/abi.h"

#include <stddef.h>
#include <stdlib.h>

#define KC_MODULE_FILE "libhetkit-compiler.so"
#define KC_MODULE_SYMBOL "kc_module"

struct kc_blob {
    void *data;
    size_t size;
};

enum kc_arg_kind { KC_ARG_VALUE, KC_ARG_GLOBAL, KC_ARG_CONSTANT, KC_ARG_LOCAL, KC_ARG_IMAGE, KC_ARG_SAMPLER };

enum kc_arg_flags {
    KC_ARG_CONST = 1 << 0,
    KC_ARG_RESTRICT = 1 << 1,
    KC_ARG_VOLATILE = 1 << 2,
    KC_ARG_READ_ACCESS = 1 << 3, /* An image's access qualifier. */
    KC_ARG_WRITE_ACCESS = 1 << 4,
    KC_ARG_INTEGER = 1 << 5,       /* It holds integers of 32 or 64 bits, which a variant may fix. */
    KC_ARG_NEVER_WRITTEN = 1 << 6, /* No store or atomic can go through this pointer. */
};

/* A kernel's place for one argument: a value's bytes, a pointer, a local offset, a struct kc_image, or the 64-bit
 * CLK_* bits of a sampler. Names are offsets from the start of the kc_program_info. */
struct kc_arg_info {
    uint32_t name;
    uint32_t type_name;
    uint32_t base_type_name; /* Typedefs resolved. */
    uint32_t kind;
    uint32_t flags;
    uint32_t offset;
    uint32_t size;
};

enum kc_kernel_flags {
    /* Uses local or group ids or sizes, local memory, a barrier or polling. Any local size runs others alike. */
    KC_KERNEL_SEES_GROUP = 1 << 0,
    KC_KERNEL_POLLS = 1 << 1, /* A loop reads atomic or volatile global memory: claim groups singly, in order. */
    KC_KERNEL_PRINTS = 1 << 2,
    KC_KERNEL_NEEDS_WHOLE_GROUPS = 1 << 3, /* OpenCL C 1.x, or -cl-uniform-work-group-size. */
    KC_KERNEL_LOADS_POINTERS = 1 << 4,     /* May reach memory that is not one of its arguments. */
    KC_KERNEL_FLUSHES_DENORMALS = 1 << 5,  /* All its functions were compiled with -cl-denorms-are-zero. */
};

struct kc_kernel_info {
    uint32_t name;
    uint32_t attributes;
    uint32_t flags;
    uint32_t arg_count;
    uint32_t args;           /* Offset of kc_arg_info[arg_count]. */
    uint32_t arg_block_size; /* The block is aligned to KC_ARENA_ALIGNMENT. */
    uint32_t required_local_size[3];
    uint32_t required_sub_group_size;
    uint64_t local_bytes; /* Of local variables. */
    uint64_t private_bytes;
};

/* One block without pointers, so that the cache stores it as it is. */
struct kc_program_info {
    uint64_t global_variable_bytes;
    uint64_t kernel_count;
    struct kc_kernel_info kernels[];
};

static inline const char *kc_info_string(const struct kc_program_info *program, uint32_t offset) {
    return (const char *)program + offset;
}

static inline const struct kc_arg_info *kc_info_args(const struct kc_program_info *program,
                                                     const struct kc_kernel_info *kernel) {
    return (const struct kc_arg_info *)((const char *)program + kernel->args);
}

/* A path that a build looked at. The blob holds these back to back, each padded to `record_size`. */
struct kc_dependency {
    uint32_t record_size;
    uint32_t found;
    uint64_t content_hash[2]; /* XXH3-128, low half first. */
    char path[];
};

struct kc_header {
    const char *name;
    const char *text;
};

struct kc_source {
    const char *text;
    size_t size;
    const char *options;
    const struct kc_header *headers;
    size_t header_count;
    bool executable; /* Also link it, alone. */
};

enum kc_il_format { KC_IL_NONE, KC_IL_SPIRV, KC_IL_BITCODE };

enum { KC_MAX_IL_BYTES = 256 << 20 };

/* A specialisation constant. It has no padding, so that its bytes can be hashed. */
struct kc_constant {
    uint32_t id;
    uint16_t size;
    uint16_t is_set; /* Else it keeps the module's default. */
    uint64_t bits;
};

static inline int kc_constant_compare(const void *left, const void *right) {
    uint32_t left_id = ((const struct kc_constant *)left)->id;
    uint32_t right_id = ((const struct kc_constant *)right)->id;
    return (left_id > right_id) - (left_id < right_id);
}

/* In a list in the order of ids, or NULL. If an id is there twice, the same one is found each time. */
static inline struct kc_constant *kc_constant_find(struct kc_constant *constants, size_t count, uint32_t id) {
    const struct kc_constant wanted = {.id = id};
    return count ? bsearch(&wanted, constants, count, sizeof wanted, kc_constant_compare) : NULL;
}

/* SPIR-V comes in the host's byte order, with its header and framing checked. */
struct kc_il {
    enum kc_il_format format;
    struct kc_blob code;
    struct kc_constant *constants;
    size_t constant_count;
    const char *options;
    bool executable; /* Also link it, alone. */
};

struct kc_link {
    const struct kc_blob *units;
    size_t unit_count;
    const char *options;
    bool executable; /* Else a library. */
};

struct kc_codegen {
    struct kc_blob ir;  /* Of an executable. */
    const char *kernel; /* NULL: the object that defines the program's variables, which kernel objects import. */
    struct kc_variant variant;
    uint64_t cpu_features; /* enum kc_cpu_feature */
};

enum kc_status { KC_OK, KC_BAD_OPTIONS, KC_BAD_PROGRAM, KC_BAD_IR, KC_TOO_LARGE, KC_NO_MEMORY };

/* The caller frees every member with free(), whatever the status. */
struct kc_output {
    char *log;
    struct kc_blob ir;           /* Portable bitcode, before built-ins are linked. */
    struct kc_blob info;         /* struct kc_program_info, for an executable. */
    struct kc_blob dependencies; /* struct kc_dependency records. */
    struct kc_blob object;       /* Relocatable ELF. */
    uint32_t ignored_words;      /* As in the object's kc_code_info. */
    bool unresolved;             /* Among the errors is a function or variable that another unit might define. */
    bool uncacheable;            /* Depends on the time of the build. */
};

/* Any number of threads may call these at once. */
struct kc_module {
    enum kc_status (*compile)(const struct kc_source *source, struct kc_output *out);
    enum kc_status (*translate)(const struct kc_il *il, struct kc_output *out);
    enum kc_status (*link)(const struct kc_link *link, struct kc_output *out);
    enum kc_status (*codegen)(const struct kc_codegen *request, struct kc_output *out);
    /* Shows gdb a malloc'ed object, which it takes, and whose section headers hold the addresses that they were loaded
     * at. NULL if there is no memory. */
    struct kc_gdb_entry *(*show_to_gdb)(struct kc_blob elf);
    void (*hide_from_gdb)(struct kc_gdb_entry *entry);
};
