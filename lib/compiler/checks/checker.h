/* What the passes that insert checks share. Once the kernel is flat, none of them changes the control flow. */
#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/check_abi.h"
#include "compiler/checks/checks.h"
#include "compiler/primitives.h"

/* What is known of a pointer at run time. All but the offset are as in struct kc_check_object. */
enum kc_field { KC_NUMBER, KC_READABLE, KC_WRITABLE, KC_FLAGS, KC_SHADOW, KC_OFFSET, KC_FIELD_COUNT };

/* A longer copy is cut short, rather than sent to harmless memory. */
enum { KC_MAX_STEERED_BYTES = 1 << 20 };

/* An argument's memory, or a variable. */
struct kc_object {
    LLVMValueRef root;
    const char *name;
    LLVMMetadataRef declaration;
    enum kc_spir_space space;
    uint64_t size;
    bool is_argument;
    uint8_t grains;                      /* As in struct kc_check_variable. */
    unsigned number_plus_one, origin;    /* Both are given on demand. */
    LLVMValueRef fields[KC_FIELD_COUNT]; /* Of `root`, once they are needed. */
    /* A private variable gets room after its end, where refused accesses go. */
    uint64_t padded_size, zero_bytes;
    unsigned alignment;
    bool has_lifetime;
};

struct kc_pointee {
    LLVMValueRef fields[KC_FIELD_COUNT];
    struct kc_object *object; /* NULL if only the run can tell. */
    bool is_trusted;          /* The library's own memory, or the argument block. It has no fields. */
    uint64_t alignment;       /* Divides the offset. */
    uint64_t element_size;    /* As the source first indexed it; 0 if it has not. */
};

/* One pointer operand of an instruction. */
struct kc_access {
    LLVMValueRef instr;
    unsigned operand;
    LLVMValueRef length; /* An i64. */
    unsigned alignment;
    bool writes;
    /* kc_check_bounds fills these in. */
    LLVMValueRef pointer; /* As it was. */
    const struct kc_pointee *pointee;
    LLVMValueRef allowed;
    LLVMValueRef strays; /* Whether it leaves its object; NULL unless unset values are checked. */
    LLVMValueRef shadow; /* Its address; NULL if there is none. */
};

struct kc_checker {
    const struct kc_ir *ir;
    struct kc_job *job;
    LLVMBuilderRef builder;
    LLVMValueRef kernel;
    const struct kc_arg_info *args;
    LLVMValueRef prologue; /* Follows the allocas. What the whole kernel may use goes before it. */
    LLVMValueRef state;    /* The address of the struct kc_check_state, as an i64. */

    struct kc_list variables; /* struct kc_object, as the metadata of allocas numbers them. */
    struct kc_list numbered;  /* struct kc_object, as the table numbers them. */
    struct kc_map objects, pointees, roots;
    unsigned origin_count;
    bool locates;                /* Some pointer is known only by its value. */
    struct kc_map uses;          /* From an instruction to its struct kc_access[2]; a copy's second is its source. */
    struct kc_map pixels;        /* From an image function's call to its struct kc_access. */
    struct kc_map block_shadows; /* From a read of an image's block to the shadow of its result. */
    struct kc_list spent; /* Instructions that a check has replaced, to be erased once all passes are done with them. */

    struct kc_map suspects, shadows; /* See shadows.h. */

    struct kc_check_table table;
    struct kc_buffer lists[KC_CHECK_LIST_COUNT];
    struct kc_map places, texts, line_starts;
};

static inline bool kc_checks(const struct kc_checker *checker, enum kc_variant_flags flag) {
    return checker->ir->variant->flags & flag;
}

/* build.c. The logical operations fold constants, so that a check that cannot fail leaves no code. */
LLVMValueRef kc_word(const struct kc_checker *checker, uint64_t number);
/* A pointer's address, or an integer without its sign, as an i64. */
LLVMValueRef kc_as_word(const struct kc_checker *checker, LLVMValueRef value);
LLVMValueRef kc_and(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef kc_or_not(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef kc_pick(const struct kc_checker *checker, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef kc_has_bits(const struct kc_checker *checker, LLVMValueRef value, uint64_t bits);
bool kc_is_true(LLVMValueRef condition);
/* Of a member of the state that the code may change. */
LLVMValueRef kc_state_address(const struct kc_checker *checker, LLVMValueRef offset);
/* Loads a member that nothing changes, of the structure at the i64 `address`. */
LLVMValueRef kc_load_member(const struct kc_checker *checker, LLVMValueRef address, size_t offset, LLVMTypeRef type);
LLVMValueRef kc_local_item(const struct kc_checker *checker);
/* As the library asks it: kc_build_query knows nothing of sub-groups. */
LLVMValueRef kc_sub_group_query(const struct kc_checker *checker, enum kc_query what);
/* Calls one of KC_CHECK_CALLS, whose result is an i64. `skip` is its first argument or NULL; the state comes next. */
LLVMValueRef kc_call_checker(const struct kc_checker *checker, const char *name, LLVMValueRef skip,
                             const LLVMValueRef *args, unsigned count);
#define KC_CALL_CHECKER(checker, name, skip, ...)                       \
    kc_call_checker(checker, name, skip, (LLVMValueRef[]){__VA_ARGS__}, \
                    sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

/* What a fault reports. Any member may be NULL. */
struct kc_evidence {
    LLVMValueRef object, value, limit;
};

/* Reports a fault at `instr` unless the condition holds. */
void kc_require(struct kc_checker *checker, LLVMValueRef condition, LLVMValueRef instr, struct kc_check_site site,
                struct kc_evidence evidence);
/* Sets every byte of a private variable's `size` bytes, in pieces that suit its type. */
void kc_fill(const struct kc_checker *checker, LLVMValueRef pointer, LLVMTypeRef type, uint64_t size, uint8_t byte);
/* False unless this is a call to a built-in function. */
bool kc_called_builtin(LLVMValueRef instr, struct kc_signature *signature);
bool kc_is_aggregate(LLVMTypeRef type);
bool kc_is_copy(LLVMValueRef instr);
/* An atomic that both reads and writes. */
bool kc_is_update(LLVMValueRef instr);

/* table.c */
uint32_t kc_table_text(struct kc_checker *checker, const char *text);
uint32_t kc_table_site(struct kc_checker *checker, LLVMValueRef instr, struct kc_check_site site);
unsigned kc_object_number(struct kc_checker *checker, struct kc_object *object);
unsigned kc_object_origin(struct kc_checker *checker, struct kc_object *object);
const char *kc_debug_variable_name(const struct kc_checker *checker, LLVMMetadataRef variable);
void kc_table_define(struct kc_checker *checker);

/* flatten.c: makes one function of the program, with its scalar variables in registers. */
void kc_flatten(struct kc_checker *checker);
/* The variable of an alloca, or that whose first value this is; else NULL. */
struct kc_object *kc_variable_of(const struct kc_checker *checker, LLVMValueRef instr);
bool kc_is_library_memory(const struct kc_checker *checker, LLVMValueRef alloca);

/* promises.c */
void kc_drop_promises(const struct kc_checker *checker);
void kc_return_at_traps(const struct kc_checker *checker);
void kc_check_promise(struct kc_checker *checker, LLVMValueRef instr);

/* components.c */
void kc_narrow_component_accesses(const struct kc_checker *checker);

/* pointee.c. These move the builder. */
void kc_number_arguments(struct kc_checker *checker);
const struct kc_pointee *kc_pointee_of(struct kc_checker *checker, LLVMValueRef pointer);
/* For a pointer that is known to lead into an argument's memory. It leaves the builder where it is. */
const struct kc_pointee *kc_pointee_within(struct kc_checker *checker, struct kc_object *argument,
                                           LLVMValueRef pointer);
void kc_remember_pointers(struct kc_checker *checker, const struct kc_list *instrs);
/* Of an instruction or a constant expression; 0 for any other value. */
LLVMOpcode kc_operator_of(LLVMValueRef value);

/* bounds.c. Leaves the builder before the instruction. */
void kc_check_bounds(struct kc_checker *checker, struct kc_access *access);
/* Needs `pointer` and `pointee`. Returns whether the access may go ahead, given whether it lies `inside`. */
LLVMValueRef kc_check_alignment(struct kc_checker *checker, const struct kc_access *access, LLVMValueRef inside);
/* Sets `shadow`, for memory that is not a known private variable. */
void kc_find_shadow(const struct kc_checker *checker, struct kc_access *access);
struct kc_check_site kc_access_site(const struct kc_access *access);
void kc_finish_private_variables(struct kc_checker *checker);

/* images.c: whether this calls read_image* or write_image*. */
bool kc_is_image_access(LLVMValueRef instr, struct kc_signature *signature);
/* The same for Intel's block reads and writes. */
bool kc_is_block_access(LLVMValueRef instr);

/* races.c: memory is watched in the largest pieces that no access splits. `size` is 0 if only the run can tell. */
void kc_note_grain(struct kc_checker *checker, const struct kc_pointee *pointee, uint32_t size, unsigned alignment);

/* The others take each instruction of the flattened kernel. */
void kc_check_operands(struct kc_checker *checker, LLVMValueRef instr);
void kc_check_image_call(struct kc_checker *checker, LLVMValueRef instr);
void kc_check_group_calls(struct kc_checker *checker, const struct kc_list *instrs);
void kc_watch_for_races(struct kc_checker *checker, LLVMValueRef instr);
void kc_count_instructions(struct kc_checker *checker);
void kc_check_unset_values(struct kc_checker *checker, const struct kc_list *instrs);
