/* What the parts of the generator share. Three things keep a kernel well defined:
 * - Every index carries its bounds, and is guarded or folded into its array where they do not fit.
 * - Every array has a mode, which says who may touch which element. Modes change only at barriers.
 * - Barriers appear only where all of a group's live work-items are known to arrive together.
 * Each function has a checksum, `h`, into which it folds the values that would otherwise be dead. */
#pragma once

#include "generator/generate.h"

enum { MAX_NAMES = 48, MAX_MODES = 12 };

/* An integer expression without side effects whose value is in [low, high]. It is an int if low < 0. */
struct index {
    const char *text;
    int64_t low, high;
    bool uniform; /* The same for a whole group. */
};

struct variable {
    const char *name;
    const struct type *type;
    bool uniform;
    bool writable;
};

enum layout {
    LAYOUT_PLANES,
    LAYOUT_INTERLEAVED,
    LAYOUT_SHIFTED,
    LAYOUT_REVERSED,
    LAYOUT_XOR,
    LAYOUT_ROTATED,
    LAYOUT_SCATTERED,
    LAYOUT_WRAPPED,
    LAYOUT_SPARSE,
    LAYOUT_SWIZZLED,
    LAYOUT_ONE_WRITER,
    LAYOUT_COUNT,
    LAYOUT_COLUMNS, /* Of the whole launch, so not for the arrays of a group. */
};

struct mode {
    enum { MODE_PRIVATE, MODE_READ_ONLY, MODE_OWNED, MODE_ATOMIC } kind;
    enum layout layout; /* MODE_OWNED: how work-items map to elements of their own. */
    int parameter;      /* Of the layout, or the number of the atomic operation. */
};

/* Entry 0 is MODE_PRIVATE. */
struct modes {
    struct mode of[MAX_MODES];
};

struct array {
    const char *name;
    const char *twin; /* Another array like it, which may be the same memory; or NULL. */
    const char *space;
    const struct type *type;
    struct index length;
    int mode;
    bool shared;  /* It belongs to one group, and its mode changes at barriers. */
    bool varying; /* It starts at another address for each work-item. */
};

enum jump_kind { JUMP_BREAK, JUMP_CONTINUE, JUMP_GOTO, JUMP_RETURN, JUMP_KINDS };

struct jump {
    const char *text; /* NULL where there is no such target. */
    bool convergent;  /* A group must take it as one, with the arrays in `modes`. */
    struct modes modes;
};

/* The work-item's ids come first among a scope's indices. */
enum { INDEX_ITEM, INDEX_X, INDEX_LOCAL_ITEM };

struct scope {
    struct index indices[MAX_NAMES];
    struct variable variables[MAX_NAMES];
    struct array arrays[MAX_NAMES];
    int index_count, variable_count, array_count;
    struct jump jumps[JUMP_KINDS];
    bool convergent;
    int depth;
    int trips; /* The most times that a work-item gets here. */
};

struct generator {
    struct kernel_case *test;
    uint64_t random;
    int statements_left;
    int expression_depth;
    int names_made;
    bool sees_group;
    const char *id_declarations;
    struct index ids[MAX_NAMES];
    int id_count;
    struct index line; /* Which line along dimension 0 the work-item is in. */
    bool portable;
    struct scope scope;
    struct modes modes;
    int mode_count;
    const char *helpers;
    const char *body; /* Of the function being written. */
};

#define FORMAT(gen, ...) case_format((gen)->test, __VA_ARGS__)
#define LINE(gen, ...) add_line(gen, FORMAT(gen, __VA_ARGS__))
#define PICK(gen, table) ((table)[below(gen, COUNT(table))])

/* generator.c. C leaves the order of arguments open, so no call has two arguments that draw random numbers. */
int below(struct generator *gen, int limit);
int between(struct generator *gen, int low, int high);
bool chance(struct generator *gen, int percent);
const char *new_name(struct generator *gen, const char *prefix);
void add_line(struct generator *gen, const char *text);
/* `guard` may be NULL. */
void open_brace(struct generator *gen, const char *guard);
void close_brace(struct generator *gen);
void add_index(struct generator *gen, struct index index);
void add_variable(struct generator *gen, struct variable variable);
void add_array(struct generator *gen, struct array array);
const struct type *random_type(struct generator *gen);
const struct type *random_memory_type(struct generator *gen);
/* Starts an empty body whose scope has the ids, the checksum and `near_wrap`, a uint just short of wrapping. */
void begin_function(struct generator *gen, bool convergent, int trips);

/* index.c */
struct index index_constant(struct generator *gen, int64_t value);
/* The same value, but the compiler cannot tell. */
struct index index_hidden(struct generator *gen, struct index index);
/* `symbol` is +, - or *; or one of / % & ^ with operands that are not negative. A divisor is a constant. */
struct index index_combine(struct generator *gen, struct index left, char symbol, struct index right);
struct index random_index(struct generator *gen, bool uniform);
/* Masks and shifts of an id. */
struct index patterned_index(struct generator *gen);
/* These two give an index in [0, length). */
struct index index_folded(struct generator *gen, struct index index, struct index length);
struct index random_index_below(struct generator *gen, struct index length, bool uniform);
/* A condition under which `index` is in [0, length), or NULL if it always is. */
const char *index_guard(struct generator *gen, struct index index, struct index length);

/* expression.c */
const char *random_value(struct generator *gen, const struct type *type, bool uniform);
const char *random_leaf(struct generator *gen, const struct type *type, bool uniform);
const char *random_constant(struct generator *gen, const struct type *type);
const char *random_condition(struct generator *gen, bool uniform);
const char *convert(struct generator *gen, const char *text, const struct type *from, const struct type *to);
void fold_into_checksum(struct generator *gen, const char *text, const struct type *type);

/* memory.c */
struct mode random_owned_mode(struct generator *gen);
struct mode random_atomic_mode(struct generator *gen);
/* The elements that an array in an owned mode needs for no access to be guarded. */
int64_t owned_length(struct generator *gen, const struct array *array);
const char *either_name(struct generator *gen, const struct array *array);
/* Declares the index of an element that the work-item may use, and adds to *guard what must hold for that. */
struct index settled_index(struct generator *gen, const struct array *array, const char **guard);
/* NULL if the array that was drawn may not be read. */
const char *random_load(struct generator *gen, const struct type *type, bool uniform);
void access_array(struct generator *gen, const struct array *array);
void barrier_into(struct generator *gen, const struct modes *modes);

/* Statements return false, having written nothing, where they do not fit. */
bool access_statement(struct generator *gen);
bool barrier_statement(struct generator *gen);
bool reduction_statement(struct generator *gen);

/* neighbours.c */
bool fields_statement(struct generator *gen);
bool row_walk_statement(struct generator *gen);
bool stencil_statement(struct generator *gen);

/* idioms.c */
bool pattern_statement(struct generator *gen);
bool column_statement(struct generator *gen);
bool difference_statement(struct generator *gen);
bool join_statement(struct generator *gen);
bool detour_statement(struct generator *gen);
bool twin_statement(struct generator *gen);
bool table_statement(struct generator *gen);
bool retry_statement(struct generator *gen);
/* For an array that nothing else uses. */
void write_output(struct generator *gen, const struct array *array);

/* fixed.c */
struct argument random_value_argument(struct generator *gen);
void use_value_argument(struct generator *gen, const struct argument *argument);

/* declaration.c */
/* Evaluates `index` once, so that it keeps its value when the data that it came from changes. */
struct index declare_index(struct generator *gen, struct index index);
bool variable_statement(struct generator *gen);
bool index_statement(struct generator *gen);
bool private_array_statement(struct generator *gen);
bool struct_statement(struct generator *gen);
bool pointer_statement(struct generator *gen);
bool assignment_statement(struct generator *gen);

/* control.c */
bool if_statement(struct generator *gen);
bool range_guard_statement(struct generator *gen);
bool domain_guard_statement(struct generator *gen);
bool loop_statement(struct generator *gen);
bool switch_statement(struct generator *gen);
bool goto_statement(struct generator *gen);
bool jump_statement(struct generator *gen);
bool call_statement(struct generator *gen);
/* Writes at most `limit` statements, one level deeper. Leaves the scope and the modes as they were. */
void write_block(struct generator *gen, int limit);
void set_jump(struct generator *gen, enum jump_kind kind, const char *text);
