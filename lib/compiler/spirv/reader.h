/* What the files of the SPIR-V reader share. Each has a table of the instructions that it translates.
 *
 * LLVM is built without assertions and folds constants as it is given them, so a handler checks every operand before
 * it builds anything. The dispatcher checks the type of what the handler returns. */
#pragma once

#include "compiler/containers.h"
#include "compiler/spir.h"
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/words.h"
#include "core/util.h"

/* The rows of the tables end where they have no more to say. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum {
    SPV_MAX_TYPE_DEPTH = 255,
    SPV_MAX_TYPE_NODES = 1 << 16,    /* In a type written out in full, which is how LLVM walks it. */
    SPV_MAX_VALUE_SCALARS = 1 << 12, /* Of a value outside memory. */
    SPV_MAX_EXPRESSION_NODES = 256,  /* In a constant that is computed from addresses. */
    SPV_MAX_PARAMETERS = 4096,
    SPV_MAX_PHI_OPERANDS = 1 << 24,  /* In a module, counting one for each edge. */
    SPV_MAX_KERNEL_TRAITS = 1 << 20, /* Parameters and execution modes, of all kernels. */
    SPV_MAX_ALIGNMENT = 1 << 20,
};

/* What an operand may be. The first three include vectors, unless SPV_SCALAR or SPV_VECTOR is given too. */
enum spv_class {
    SPV_BOOL = 1 << 0,
    SPV_INT = 1 << 1,
    SPV_FLOAT = 1 << 2,
    SPV_POINTER = 1 << 3,
    SPV_AGGREGATE = 1 << 4,
    SPV_IMAGE = 1 << 5,
    SPV_SAMPLER = 1 << 6,
    SPV_SAMPLED_IMAGE = 1 << 7,
    SPV_EVENT = 1 << 8,
    SPV_SCALAR = 1 << 9,
    SPV_VECTOR = 1 << 10,

    SPV_NUMBER = SPV_INT | SPV_FLOAT,
    SPV_ANY = SPV_SCALAR - 1,
};

struct spv_image_shape {
    const char *name; /* In OpenCL C, without "_t". */
    SpvDim dim;
    bool arrayed, depth;
    unsigned axes;        /* Without the layer. */
    unsigned coordinates; /* That OpenCL C's functions take. */
};

/* An image is a global pointer, a sampler its CLK_* bits, and an event a private pointer. */
struct spv_type {
    SpvOp opcode;
    unsigned class; /* 0 for a type that no value has: void, a function or an opaque structure. */
    LLVMTypeRef ir;
    const char *name;
    /* Also what a pointer points to, a function's result and a sampled image's image. */
    const struct spv_type *element;
    const struct spv_type **members; /* Also a function's parameters. */
    uint64_t count;
    SpvStorageClass storage;
    const struct spv_image_shape *shape;
    SpvAccessQualifier access;
    uint64_t scalars;
    unsigned nodes, depth;
};

#define SPV_DECORATIONS(X) \
    X(Alignment)           \
    X(AlignmentId)         \
    X(BuiltIn)             \
    X(Constant)            \
    X(CPacked)             \
    X(FPFastMathMode)      \
    X(FPRoundingMode)      \
    X(FuncParamAttr)       \
    X(LinkageAttributes)   \
    X(NoContraction) X(NoSignedWrap) X(NoUnsignedWrap) X(Restrict) X(SaturatedConversion) X(SpecId) X(Volatile)

/* The decorations that change the IR. */
enum spv_decoration {
#define SPV_DECORATION_ENUMERATOR(name) SPV_##name,
    SPV_DECORATIONS(SPV_DECORATION_ENUMERATOR)
#undef SPV_DECORATION_ENUMERATOR
        SPV_DECORATION_COUNT,
};

struct spv_decorations {
    uint32_t present; /* A bit for each. */
    /* That of FuncParamAttr has a bit for each attribute. That of LinkageAttributes is the type of linkage. */
    uint32_t operands[SPV_DECORATION_COUNT];
    const char *linkage_name;
};

enum spv_kind {
    SPV_UNDEFINED,
    SPV_TYPE,
    SPV_VALUE,
    SPV_BUILT_IN, /* A variable, which becomes a value in each function that uses it. */
    SPV_FUNCTION,
    SPV_LABEL,
    SPV_STRING,
    SPV_GROUP,
    SPV_OPENCL_STD,
    SPV_NON_SEMANTIC, /* An instruction set without effect, or the result of one of its instructions. */
};

struct spv_block {
    struct spv_id *label;
    const uint32_t *start;
    LLVMBasicBlockRef first, last;
    struct kc_list predecessors; /* One for each edge. */
    unsigned rank;               /* From 1, in the order of translation; 0 while nothing leads here. */
    struct spv_block *dominator;
    LLVMValueRef phi, phi_operand; /* What the phi being finished gets from this block. */
};

struct spv_function {
    const struct spv_id *id;
    LLVMValueRef ir;
    const struct spv_type *type;
    const uint32_t *start;
    struct spv_id **parameters;
    LLVMBasicBlockRef prologue; /* Holds the variables, and leads to the first block. */
    struct kc_list labels;      /* The blocks in the module's order. */
    struct kc_list blocks;      /* Those that can be reached, by rank. */
    struct kc_list callees;
    struct kc_buffer far_uses; /* struct spv_use */
    LLVMMetadataRef scope;     /* NULL if it has no lines. */
    const struct spv_id *scope_file;
    uint32_t line;
    unsigned reached_by; /* See contraction.c. */
};

/* A use of a value outside the block that defines it. */
struct spv_use {
    const uint32_t *instruction;
    const struct spv_id *value;
    const struct spv_block *block;
};

struct spv_id {
    uint32_t number;
    enum spv_kind kind;
    const char *name; /* From OpName, or a string's text. */
    struct spv_decorations *decorations;
    struct spv_type *type; /* Of a value, or the type itself. */
    LLVMValueRef value;
    struct spv_function *function; /* The function itself, or the one that a value or a label belongs to. */
    struct spv_block *block;       /* A label's, or the one that defines a value. */
    LLVMMetadataRef file;
    struct kc_list modes; /* A function's execution modes. */
};

struct spv_reader {
    struct kc_job *job;
    const struct kc_il *il;
    LLVMFastMathFlags math_flags;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef none, i1, i32, i64;
    struct spv_dispatch *dispatch; /* By opcode. */
    uint32_t bound;
    struct spv_id **ids;

    /* The instruction being translated. Its operands are counted from the one after the result. */
    const uint32_t *instruction;
    const struct spv_row *row;
    struct spv_type *type;
    struct spv_id *result;
    const uint32_t *operands;
    unsigned count;

    struct spv_function *function; /* NULL outside one. */
    struct spv_block *block;
    struct kc_list functions, phis;
    uint64_t phi_operands, kernel_traits;
    struct kc_map exact_operations, contractible_operations;
    bool has_memory_model;
    struct kc_list entry_points;
    struct kc_map argument_notes; /* See kernels.c. */
    LLVMDIBuilderRef lines;       /* NULL if the module has none. */
};

/* Returns the result, or NULL if the instruction has none that is a value. */
typedef LLVMValueRef spv_handler(struct spv_reader *r);

enum spv_place { SPV_IN_BLOCK, SPV_IN_MODULE, SPV_ANYWHERE };

/* What the last three members mean is up to the handler. */
struct spv_row {
    SpvOp opcode;
    spv_handler *handler;
    unsigned class;
    int detail;
    const char *name;
    enum spv_place place;
};

/* Each ends with a row that has no handler. */
extern const struct spv_row spv_annotation_rows[], spv_arithmetic_rows[], spv_atomic_rows[], spv_composite_rows[],
    spv_constant_rows[], spv_conversion_rows[], spv_flow_rows[], spv_function_rows[], spv_group_rows[],
    spv_image_rows[], spv_kernel_rows[], spv_line_rows[], spv_memory_rows[], spv_opencl_std_rows[], spv_type_rows[],
    spv_variable_rows[];

/* reader.c */
[[noreturn]] void spv_fail(struct spv_reader *r, const char *format, ...) HK_PRINTF(2, 3);
/* The number itself if the table lacks it. */
const char *spv_name_in(struct spv_reader *r, const struct spv_name *table, uint32_t number);
/* Makes the instruction the current one. */
void spv_decode(struct spv_reader *r, const uint32_t *instruction);
void spv_translate(struct spv_reader *r, const uint32_t *instruction);
/* Runs the handler of `opcode` on the current operands. */
LLVMValueRef spv_evaluate(struct spv_reader *r, SpvOp opcode);
/* NULL after the last. */
const uint32_t *spv_next(const struct spv_reader *r, const uint32_t *instruction);
/* Gives the current instruction's result its kind. */
struct spv_id *spv_define(struct spv_reader *r, enum spv_kind kind);
spv_handler spv_ignore;

/* operands.c */
uint32_t spv_word(struct spv_reader *r, unsigned operand);
/* Advances `*operand` past the text. */
const char *spv_text(struct spv_reader *r, unsigned *operand);
/* An id that may not be defined yet. */
struct spv_id *spv_id(struct spv_reader *r, uint32_t number);
struct spv_id *spv_operand(struct spv_reader *r, unsigned operand, enum spv_kind kind);
/* `what` starts the error's sentence. */
void spv_expect_class(struct spv_reader *r, const struct spv_type *type, unsigned class, const char *what);
void spv_expect_type(struct spv_reader *r, LLVMTypeRef type, LLVMTypeRef wanted, const char *what);
void spv_expect_in_registers(struct spv_reader *r, const struct spv_type *type);
LLVMTypeRef spv_result_type(struct spv_reader *r, unsigned class);
const struct spv_id *spv_typed_value(struct spv_reader *r, unsigned operand, unsigned class);
LLVMValueRef spv_value(struct spv_reader *r, unsigned operand, unsigned class);
LLVMValueRef spv_value_of(struct spv_reader *r, unsigned operand, LLVMTypeRef type);
/* With as many components as `shape` has. */
LLVMValueRef spv_value_like(struct spv_reader *r, unsigned operand, unsigned class, LLVMTypeRef shape);
/* A scalar integer, cut or extended with zeros. */
LLVMValueRef spv_integer(struct spv_reader *r, unsigned operand, LLVMTypeRef type);
uint64_t spv_constant(struct spv_reader *r, unsigned operand);
/* A literal as wide as `type`, which takes one word or two. Advances `*operand`. */
uint64_t spv_literal(struct spv_reader *r, unsigned *operand, LLVMTypeRef type);
/* Returns its argument, which is 0 for none. */
unsigned spv_alignment(struct spv_reader *r, uint64_t alignment);

static inline LLVMValueRef spv_i32(const struct spv_reader *r, uint32_t number) {
    return LLVMConstInt(r->i32, number, false);
}

/* Equal texts give the same pointer. */
static inline LLVMMetadataRef spv_intern(const struct spv_reader *r, const char *text, size_t length) {
    return LLVMMDStringInContext2(r->job->context, text, length);
}

static inline bool spv_has(const struct spv_id *id, enum spv_decoration decoration) {
    return id->decorations && (id->decorations->present >> decoration & 1);
}

/* 0 if the id lacks it. */
static inline uint32_t spv_decoration(const struct spv_id *id, enum spv_decoration decoration) {
    return id->decorations ? id->decorations->operands[decoration] : 0;
}

static inline bool spv_has_attribute(const struct spv_id *parameter, SpvFunctionParameterAttribute attribute) {
    return spv_decoration(parameter, SPV_FuncParamAttr) >> attribute & 1;
}

static inline bool spv_is_restricted(const struct spv_id *parameter) {
    return spv_has(parameter, SPV_Restrict) || spv_has_attribute(parameter, SpvFunctionParameterAttributeNoAlias);
}

static inline bool spv_is_imported(const struct spv_id *id) {
    return spv_decoration(id, SPV_LinkageAttributes) == SpvLinkageTypeImport;
}

/* annotations.c: 0 if the pointer has none. */
unsigned spv_declared_alignment(struct spv_reader *r, const struct spv_id *pointer);
/* Names the current result's new function or variable, and gives it its linkage. Returns it, or deletes it and returns
 * an earlier import of the same. */
LLVMValueRef spv_apply_linkage(struct spv_reader *r, LLVMValueRef global);
void spv_name_global(struct spv_reader *r, LLVMValueRef global, const char *name);

/* types.c: what a pointer points to, which must have a size. */
const struct spv_type *spv_pointee(struct spv_reader *r, const struct spv_type *pointer);
/* The type of a composite's member or element. */
const struct spv_type *spv_member(struct spv_reader *r, const struct spv_type *type, uint64_t index);
/* Appends the operands of the instructions that continue the current one. */
void spv_join_continuations(struct spv_reader *r, SpvOp opcode);

/* composites.c: cuts a vector, or pads it with zeros. */
LLVMValueRef spv_resize(struct spv_reader *r, LLVMValueRef vector, unsigned count);

/* variables.c */
LLVMValueRef spv_new_variable(struct spv_reader *r, LLVMTypeRef type);
/* Gives a built-in variable its value in the current function. */
void spv_load_built_in(struct spv_reader *r, struct spv_id *variable);

/* calls.c: calls of OpenCL C's built-in functions. */
struct spv_arg {
    LLVMValueRef value;
    bool is_unsigned;
    LLVMTypeRef pointee; /* Of a pointer to numbers. */
    const char *opaque;  /* The name of any other type, such as "image2d". */
};

LLVMValueRef spv_call(struct spv_reader *r, const char *name, LLVMTypeRef result, const struct spv_arg *args,
                      unsigned count);
#define SPV_CALL(r, name, result, ...) \
    spv_call(r, name, result, (struct spv_arg[]){__VA_ARGS__}, HK_COUNT(((struct spv_arg[]){__VA_ARGS__})))
/* Calls a function whose name is not mangled. Only printf is variadic. */
LLVMValueRef spv_call_symbol(struct spv_reader *r, const char *symbol, LLVMTypeRef type, LLVMValueRef *args,
                             unsigned count);
/* One that is overloaded on the type of its first operand. */
LLVMValueRef spv_intrinsic(struct spv_reader *r, const char *name, LLVMValueRef *operands, unsigned count);
/* OpenCL C's name for a scalar or vector type, or NULL. */
const char *spv_type_name(struct spv_reader *r, LLVMTypeRef type, bool is_unsigned);
/* Such as "_rte". */
const char *spv_rounding_suffix(struct spv_reader *r, uint32_t mode);

static inline struct spv_arg spv_signed(LLVMValueRef value) {
    return (struct spv_arg){.value = value};
}

static inline struct spv_arg spv_unsigned(LLVMValueRef value) {
    return (struct spv_arg){.value = value, .is_unsigned = true};
}

/* functions.c: translates every function, from the first OpFunction on. */
void spv_translate_functions(struct spv_reader *r, const uint32_t *first);
/* Decodes the next instruction of a function that has any effect. */
void spv_advance(struct spv_reader *r);
/* Without a name. */
LLVMValueRef spv_add_function(struct spv_reader *r, LLVMTypeRef type);
LLVMValueRef spv_build_call(struct spv_reader *r, LLVMValueRef function, LLVMValueRef *args, unsigned count);
/* Gives a function's parameter the attributes that the decorations of `parameter` stand for. */
void spv_qualify_pointer(struct spv_reader *r, LLVMValueRef function, unsigned index, const struct spv_id *parameter);
void spv_pass_by_value(LLVMValueRef function, unsigned parameter, LLVMTypeRef type);

/* flow.c: translates the current function's blocks. */
void spv_translate_blocks(struct spv_reader *r);

/* dominance.c: fails at a use that its value's definition does not dominate, if there is one. */
void spv_check_dominance(struct spv_reader *r, const struct spv_function *function);

/* contraction.c */
/* Gives a new instruction the flags of the current result and of the build options, and returns it. */
LLVMValueRef spv_with_math_flags(struct spv_reader *r, LLVMValueRef value);
void spv_note_entry_point(struct spv_reader *r, struct spv_function *function, bool contracts);
void spv_contract(struct spv_reader *r);

/* stores.c: needs a verified module. */
void spv_part_stores(struct spv_reader *r);

/* opencl_std.c: whether this is an OpExtInst without effect. */
bool spv_is_non_semantic(const struct spv_reader *r, const uint32_t *instruction);

/* groups.c: whether the operand is the scope of a sub-group, rather than that of a work-group. */
bool spv_is_sub_group(struct spv_reader *r, unsigned operand);

/* images.c */
struct spv_arg spv_image_arg(struct spv_reader *r, unsigned operand);

/* kernels.c */
/* Keeps a string if it describes a kernel's arguments. */
void spv_note_arguments(struct spv_reader *r, const char *text);
void spv_define_kernels(struct spv_reader *r);

/* lines.c */
/* For the current function. */
void spv_begin_lines(struct spv_reader *r);
/* Gives a kernel, and what is built next, the first line of the function that it calls. */
void spv_locate_kernel(struct spv_reader *r, LLVMValueRef kernel, const char *name, const struct spv_function *body);
void spv_forget_line(struct spv_reader *r);
void spv_close_lines(struct spv_reader *r);
