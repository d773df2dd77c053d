/* Reads the part of the Itanium C++ ABI's name mangling that built-in functions use. */
#include "compiler/builtins/signature.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A parameter offers at most four types for later ones to refer to: vector, atomic, qualified and pointer. */
enum { MAX_SUBSTITUTIONS = 4 * KC_MAX_BUILTIN_PARAMS };

static const struct {
    const char *name;
    const char *mangling;
    unsigned bits;
} scalars[] = {
#define SCALAR_ROW(id, name, mangling, bits) {name, mangling, bits},
    KC_SCALARS(SCALAR_ROW)
#undef SCALAR_ROW
};

struct reader {
    const char *next;
    struct kc_cl_type substitutions[MAX_SUBSTITUTIONS];
    unsigned substitution_count;
};

const char *kc_scalar_name(enum kc_scalar scalar) {
    return scalars[scalar].name;
}

unsigned kc_scalar_bits(enum kc_scalar scalar) {
    return scalars[scalar].bits;
}

LLVMTypeRef kc_cl_type_lower(LLVMContextRef context, struct kc_cl_type type) {
    LLVMTypeRef element;
    if (type.scalar == KC_SCALAR_HALF)
        element = LLVMHalfTypeInContext(context);
    else if (type.scalar == KC_SCALAR_FLOAT)
        element = LLVMFloatTypeInContext(context);
    else if (type.scalar == KC_SCALAR_DOUBLE)
        element = LLVMDoubleTypeInContext(context);
    else
        element = LLVMIntTypeInContext(context, kc_scalar_bits(type.scalar));
    return type.elements > 1 ? LLVMVectorType(element, type.elements) : element;
}

static bool accept(struct reader *reader, const char *text) {
    size_t length = strlen(text);
    if (strncmp(reader->next, text, length) != 0)
        return false;
    reader->next += length;
    return true;
}

static unsigned long read_number(struct reader *reader) {
    if (!isdigit((unsigned char)*reader->next))
        return 0;
    char *end;
    unsigned long number = strtoul(reader->next, &end, 10);
    reader->next = end;
    return number;
}

static bool read_name(struct reader *reader, const char **name, size_t *length) {
    *length = read_number(reader);
    if (*length == 0 || *length >= KC_MAX_BUILTIN_NAME || strnlen(reader->next, *length) < *length)
        return false;
    *name = reader->next;
    reader->next += *length;
    return true;
}

static bool remember(struct reader *reader, const struct kc_cl_type *type) {
    if (reader->substitution_count == MAX_SUBSTITUTIONS)
        return false;
    reader->substitutions[reader->substitution_count++] = *type;
    return true;
}

static bool read_substitution(struct reader *reader, struct kc_cl_type *type) {
    unsigned long index = isdigit((unsigned char)*reader->next) ? read_number(reader) + 1 : 0;
    if (!accept(reader, "_") || index >= reader->substitution_count)
        return false;
    *type = reader->substitutions[index];
    return true;
}

static bool read_scalar(struct reader *reader, struct kc_cl_type *type) {
    for (enum kc_scalar scalar = KC_SCALAR_VOID; scalar < KC_SCALAR_OPAQUE; scalar++) {
        if (accept(reader, scalars[scalar].mangling)) {
            *type = (struct kc_cl_type){.scalar = scalar, .elements = 1};
            return true;
        }
    }
    return false;
}

static bool read_vector(struct reader *reader, struct kc_cl_type *type) {
    unsigned long elements = read_number(reader);
    if (elements < 2 || elements > KC_MAX_VECTOR_ELEMENTS || !accept(reader, "_") || !read_scalar(reader, type))
        return false;
    type->elements = (unsigned)elements;
    return kc_scalar_is_arithmetic(type->scalar);
}

static bool name_ends_with(const struct kc_cl_type *type, const char *suffix) {
    size_t length = strlen(suffix);
    return type->name_length >= length && memcmp(type->name + type->name_length - length, suffix, length) == 0;
}

static bool read_named(struct reader *reader, struct kc_cl_type *type) {
    if (accept(reader, "12memory_order") || accept(reader, "12memory_scope")) {
        *type = (struct kc_cl_type){.scalar = KC_SCALAR_INT, .elements = 1};
        return true;
    }
    *type = (struct kc_cl_type){.scalar = KC_SCALAR_OPAQUE, .elements = 1};
    if (!read_name(reader, &type->name, &type->name_length))
        return false;
    if (name_ends_with(type, "_ro") || name_ends_with(type, "_wo") || name_ends_with(type, "_rw"))
        type->name_length -= strlen("_ro");
    return true;
}

static bool read_unqualified(struct reader *reader, struct kc_cl_type *type) {
    if (accept(reader, "S"))
        return read_substitution(reader, type);
    if (accept(reader, "Dv"))
        return read_vector(reader, type) && remember(reader, type);
    if (accept(reader, "U7_Atomic"))
        return read_scalar(reader, type) && remember(reader, type);
    if (isdigit((unsigned char)*reader->next))
        return read_named(reader, type) && remember(reader, type);
    return read_scalar(reader, type);
}

static bool read_pointer(struct reader *reader, struct kc_cl_type *type) {
    if (accept(reader, "U3AS"))
        reader->next += isdigit((unsigned char)*reader->next) ? 1 : 0;
    reader->next += strspn(reader->next, "rVK");
    /* The private address space has no spelling, yet it too makes a qualified type that can be referred to. */
    if (!read_unqualified(reader, type) || type->pointer || !remember(reader, type))
        return false;
    type->pointer = type->scalar != KC_SCALAR_OPAQUE;
    return remember(reader, type);
}

static bool read_mangled(struct reader *reader, struct kc_signature *signature) {
    const char *name;
    size_t length;
    if (!read_name(reader, &name, &length))
        return false;
    memcpy(signature->name, name, length);
    if (strcmp(reader->next, "v") == 0)
        return true;
    while (*reader->next) {
        if (signature->param_count == KC_MAX_BUILTIN_PARAMS)
            return false;
        struct kc_cl_type *type = &signature->params[signature->param_count++];
        if (!(accept(reader, "P") ? read_pointer(reader, type) : read_unqualified(reader, type)))
            return false;
    }
    return true;
}

static bool is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* Clang calls a few functions of one parameter, such as __to_global, by an unmangled name. */
static bool read_unmangled(LLVMValueRef function, const char *name, struct kc_signature *signature) {
    size_t length = strlen(name);
    if (strncmp(name, "__", 2) != 0 || length >= KC_MAX_BUILTIN_NAME || LLVMCountParams(function) != 1)
        return false;
    memcpy(signature->name, name, length);
    bool pointer = is_pointer(LLVMGetParam(function, 0));
    signature->param_count = 1;
    signature->params[0] =
        (struct kc_cl_type){.scalar = pointer ? KC_SCALAR_VOID : KC_SCALAR_INT, .elements = 1, .pointer = pointer};
    return true;
}

static bool param_agrees(LLVMValueRef param, struct kc_cl_type type) {
    if (type.pointer)
        return is_pointer(param);
    if (!kc_scalar_is_arithmetic(type.scalar))
        return type.scalar == KC_SCALAR_OPAQUE;
    return LLVMTypeOf(param) == kc_cl_type_lower(LLVMGetValueContext(param), type);
}

bool kc_signature_read(LLVMValueRef function, struct kc_signature *signature) {
    *signature = (struct kc_signature){0};
    size_t length;
    struct reader reader = {.next = LLVMGetValueName2(function, &length)};
    if (length == 0)
        return false;
    accept(&reader, KC_LIBRARY_PREFIX);
    bool read =
        accept(&reader, "_Z") ? read_mangled(&reader, signature) : read_unmangled(function, reader.next, signature);
    if (!read || LLVMCountParams(function) != signature->param_count)
        return false;
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (!param_agrees(LLVMGetParam(function, i), signature->params[i]))
            return false;
    }
    return true;
}

void kc_signature_key(const struct kc_signature *signature, char key[static KC_MAX_BUILTIN_KEY]) {
    static_assert(KC_MAX_BUILTIN_KEY >= (KC_MAX_BUILTIN_PARAMS + 1) * (KC_MAX_BUILTIN_NAME + 8), "any key fits");
    char *end = key + sprintf(key, KC_LIBRARY_PREFIX "%s(", signature->name);
    for (unsigned i = 0; i < signature->param_count; i++) {
        const struct kc_cl_type *type = &signature->params[i];
        if (i > 0)
            *end++ = ',';
        if (type->scalar == KC_SCALAR_OPAQUE)
            end = mempcpy(end, type->name, type->name_length);
        else
            end = stpcpy(end, kc_scalar_name(type->scalar));
        if (type->elements > 1)
            end += sprintf(end, "%u", type->elements);
        if (type->pointer)
            *end++ = '*';
    }
    stpcpy(end, ")");
}
