/* Matches a signature against the rows of the emitter tables. */
#include "compiler/builtins/emitters/emitter.h"

#include <string.h>

static const struct kc_emitter *const tables[] = {
    kc_work_item_emitters,  kc_floating_emitters, kc_integer_emitters, kc_conversion_emitters,
    kc_relational_emitters, kc_transfer_emitters, kc_atomic_emitters,  NULL,
};

struct match {
    struct kc_overload overload;
    unsigned repeated_params; /* A bit for each. */
};

static bool skip(const char **text, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool skip_scalar(const char **name, enum kc_scalar *scalar) {
    for (*scalar = KC_SCALAR_CHAR; *scalar <= KC_SCALAR_DOUBLE; (*scalar)++) {
        if (skip(name, kc_scalar_name(*scalar)))
            return true;
    }
    return false;
}

static unsigned skip_vector_size(const char **name) {
    static const char *const sizes[KC_MAX_VECTOR_ELEMENTS + 1] = {[2] = "2", "3", "4", [8] = "8", [16] = "16"};
    for (unsigned size = 2; size <= KC_MAX_VECTOR_ELEMENTS; size++) {
        if (sizes[size] && skip(name, sizes[size]))
            return size;
    }
    return 1;
}

static enum kc_rounding skip_rounding(const char **name) {
    static const char *const suffixes[] = {
        [KC_ROUND_EVEN] = "_rte", [KC_ROUND_ZERO] = "_rtz", [KC_ROUND_UP] = "_rtp", [KC_ROUND_DOWN] = "_rtn"};
    for (enum kc_rounding rounding = KC_ROUND_EVEN; rounding <= KC_ROUND_DOWN; rounding++) {
        if (skip(name, suffixes[rounding]))
            return rounding;
    }
    return KC_ROUND_DEFAULT;
}

static bool match_name(const char *name, struct kc_overload *overload) {
    for (const char *pattern = overload->row->name; *pattern; pattern++) {
        switch (*pattern) {
        case '@':
            if (!skip_scalar(&name, &overload->named_type.scalar))
                return false;
            break;
        case '#':
            overload->named_type.elements = skip_vector_size(&name);
            break;
        case '$':
            overload->saturate = skip(&name, "_sat");
            break;
        case '~':
            overload->rounding = skip_rounding(&name);
            break;
        case '^':
            if (!skip(&name, "atom_") && !skip(&name, "atomic_"))
                return false;
            break;
        case '!':
            skip(&name, "_explicit");
            break;
        default:
            if (*name++ != *pattern)
                return false;
        }
    }
    return *name == '\0';
}

static bool fits_letter(struct kc_cl_type type, char letter, struct kc_cl_type generic) {
    bool integer = kc_scalar_is_integer(type.scalar);
    switch (letter) {
    case 'I':
    case 'V':
        return integer;
    case 'F':
        return kc_scalar_is_floating(type.scalar);
    case 'G':
        return type.scalar == KC_SCALAR_FLOAT || type.scalar == KC_SCALAR_DOUBLE;
    case 'A':
        return kc_scalar_is_arithmetic(type.scalar);
    case 'T':
        return type.scalar == generic.scalar && type.elements == generic.elements;
    case 'S':
        return type.scalar == generic.scalar && (type.elements == generic.elements || type.elements == 1);
    case 'E':
        return type.scalar == generic.scalar && type.elements == 1;
    case 'U':
        return integer && type.elements == generic.elements &&
               kc_scalar_bits(type.scalar) == kc_scalar_bits(generic.scalar);
    case 'i':
        return integer && type.elements == 1;
    case 'h':
        return type.scalar == KC_SCALAR_HALF && type.elements == 1;
    default:
        return type.scalar == KC_SCALAR_OPAQUE;
    }
}

static bool match_params(const struct kc_signature *signature, struct match *match) {
    char letters[KC_MAX_BUILTIN_PARAMS];
    const char *pattern = match->overload.row->params;
    bool optional = false;
    for (unsigned i = 0; i < signature->param_count; i++) {
        optional |= skip(&pattern, "?");
        if (skip(&pattern, "*") != signature->params[i].pointer || !*pattern)
            return false;
        if (skip(&pattern, "1") && signature->params[i].elements != 1)
            return false;
        letters[i] = *pattern++;
        if (strchr("IFGA", letters[i]))
            match->overload.type = signature->params[i];
        if (letters[i] == 'S')
            match->repeated_params |= 1U << i;
    }
    if (*pattern && *pattern != '?' && !optional)
        return false;
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (!fits_letter(signature->params[i], letters[i], match->overload.type))
            return false;
    }
    return true;
}

static bool find_match(const struct kc_signature *signature, struct match *match) {
    for (const struct kc_emitter *const *table = tables; *table; table++) {
        for (const struct kc_emitter *row = *table; row->name; row++) {
            *match = (struct match){.overload.row = row};
            if (match_name(signature->name, &match->overload) && match_params(signature, match))
                return true;
        }
    }
    return false;
}

bool kc_emitter_exists(const struct kc_signature *signature) {
    struct match match;
    return find_match(signature, &match);
}

LLVMValueRef kc_emitter_run(const struct kc_call *call) {
    struct match match;
    if (!find_match(&call->signature, &match))
        kc_call_refuse(call);
    struct kc_call matched = *call;
    for (unsigned i = 0; i < call->signature.param_count; i++) {
        if (match.repeated_params & (1U << i))
            matched.args[i] =
                kc_ir_splat(call, call->args[i], kc_cl_type_lower(call->job->context, match.overload.type));
    }
    return match.overload.row->emit(&matched, &match.overload);
}

LLVMValueRef kc_emit_intrinsic(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef operands[KC_MAX_BUILTIN_PARAMS];
    memcpy((void *)operands, (const void *)call->args, sizeof operands);
    return kc_ir_intrinsic(call, overload->row->intrinsic, operands, call->signature.param_count);
}
