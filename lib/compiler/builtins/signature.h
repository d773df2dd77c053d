/* The name and OpenCL C parameter types of a function, which LLVM's own types do not tell: they have no sign. */
#pragma once

#include <llvm-c/Core.h>
#include <stddef.h>

enum { KC_MAX_BUILTIN_PARAMS = 8, KC_MAX_BUILTIN_NAME = 64, KC_MAX_BUILTIN_KEY = 768, KC_MAX_VECTOR_ELEMENTS = 16 };

/* Name, Itanium mangling and width. Each signed type is followed by its unsigned one. */
#define KC_SCALARS(X)            \
    X(VOID, "void", "v", 0)      \
    X(CHAR, "char", "c", 8)      \
    X(UCHAR, "uchar", "h", 8)    \
    X(SHORT, "short", "s", 16)   \
    X(USHORT, "ushort", "t", 16) \
    X(INT, "int", "i", 32)       \
    X(UINT, "uint", "j", 32)     \
    X(LONG, "long", "l", 64)     \
    X(ULONG, "ulong", "m", 64)   \
    X(HALF, "half", "Dh", 16)    \
    X(FLOAT, "float", "f", 32)   \
    X(DOUBLE, "double", "d", 64)

enum kc_scalar {
#define KC_SCALAR_ENUMERATOR(id, name, mangling, bits) KC_SCALAR_##id,
    KC_SCALARS(KC_SCALAR_ENUMERATOR)
#undef KC_SCALAR_ENUMERATOR
        KC_SCALAR_OPAQUE, /* An image, sampler, event or structure. */
};

/* Qualifiers, address spaces and _Atomic are dropped, and the memory order and scope enumerations are int. */
struct kc_cl_type {
    enum kc_scalar scalar;
    unsigned elements; /* 1 for a scalar. */
    bool pointer;      /* To that type. Never set for an opaque type, which is always held by reference. */
    const char *name;  /* Of an opaque type, without its access qualifier. Not terminated. */
    size_t name_length;
};

struct kc_signature {
    char name[KC_MAX_BUILTIN_NAME];
    unsigned param_count;
    struct kc_cl_type params[KC_MAX_BUILTIN_PARAMS];
};

/* What the library's functions and declarations start with, so that none binds to a function of the program. */
#define KC_LIBRARY_PREFIX "kc."

/* False if no built-in could be declared as `function` is. The signature borrows from the function's name. */
bool kc_signature_read(LLVMValueRef function, struct kc_signature *signature);

/* The name of the library's definition of `signature`, such as "kc.frexp(float,int*)". */
void kc_signature_key(const struct kc_signature *signature, char key[static KC_MAX_BUILTIN_KEY]);

const char *kc_scalar_name(enum kc_scalar scalar);
unsigned kc_scalar_bits(enum kc_scalar scalar);

/* The type of a value of `type`, or of what it points to. Needs an arithmetic type. */
LLVMTypeRef kc_cl_type_lower(LLVMContextRef context, struct kc_cl_type type);

static inline bool kc_scalar_is_integer(enum kc_scalar scalar) {
    return scalar >= KC_SCALAR_CHAR && scalar <= KC_SCALAR_ULONG;
}

static inline bool kc_scalar_is_signed(enum kc_scalar scalar) {
    return kc_scalar_is_integer(scalar) && (scalar - KC_SCALAR_CHAR) % 2 == 0;
}

static inline bool kc_scalar_is_floating(enum kc_scalar scalar) {
    return scalar >= KC_SCALAR_HALF && scalar <= KC_SCALAR_DOUBLE;
}

static inline bool kc_scalar_is_arithmetic(enum kc_scalar scalar) {
    return kc_scalar_is_integer(scalar) || kc_scalar_is_floating(scalar);
}
