/* Built-ins that are written as IR from tables. One row stands for all types and vector sizes of a function. */
#pragma once

#include "compiler/builtins/call.h"

enum kc_rounding { KC_ROUND_DEFAULT, KC_ROUND_EVEN, KC_ROUND_ZERO, KC_ROUND_UP, KC_ROUND_DOWN };

/* What a table row matched. */
struct kc_overload {
    const struct kc_emitter *row;
    struct kc_cl_type type; /* The generic type T. */
    /* From the name: */
    struct kc_cl_type named_type;
    bool saturate;
    enum kc_rounding rounding;
};

typedef LLVMValueRef kc_emit_fn(const struct kc_call *call, const struct kc_overload *overload);

/* In `name`, these stand for a part that varies:
 *   @  a scalar type      #  a vector size, or nothing      $  "_sat", or nothing
 *   ~  a rounding mode such as "_rtz", or nothing           !  "_explicit", or nothing
 *   ^  "atom_" or "atomic_"
 *
 * `params` has a letter for each parameter, after a '*' if it is a pointer and a '1' if it cannot be a vector.
 * Those after a '?' may be left out.
 * These choose the generic type T, a scalar or a vector:
 *   I  integer      F  floating      G  float or double      A  any of those
 * and these follow from it:
 *   T  T itself                  S  T, or its element, which the emitter receives repeated
 *   E  the element of T          U  integers of the shape and width of T
 *   V  integers of any shape
 * The rest are fixed:
 *   i  a scalar integer          h  half          o  an opaque object
 *
 * The emitter of a void function returns a void instruction or NULL. */
struct kc_emitter {
    const char *name;
    const char *params;
    kc_emit_fn *emit;
    int detail;            /* For an emitter that serves several rows. */
    const char *intrinsic; /* Likewise. */
};

/* Each ends with a row that has no name. */
extern const struct kc_emitter kc_atomic_emitters[];
extern const struct kc_emitter kc_conversion_emitters[];
extern const struct kc_emitter kc_floating_emitters[];
extern const struct kc_emitter kc_integer_emitters[];
extern const struct kc_emitter kc_relational_emitters[];
extern const struct kc_emitter kc_transfer_emitters[];
extern const struct kc_emitter kc_work_item_emitters[];

bool kc_emitter_exists(const struct kc_signature *signature);
LLVMValueRef kc_emitter_run(const struct kc_call *call);

/* Passes the arguments to the row's intrinsic. */
kc_emit_fn kc_emit_intrinsic;

/* Converts between two floating types. */
LLVMValueRef kc_convert_floating(const struct kc_call *call, LLVMValueRef value, LLVMTypeRef type,
                                 enum kc_rounding rounding);

/* Converts between two integer types, clamping the value to the range of `to`. */
LLVMValueRef kc_saturate_integer(const struct kc_call *call, LLVMValueRef value, bool is_signed, enum kc_scalar to);

/* NaN gives `low`. */
LLVMValueRef kc_clamp_floating(const struct kc_call *call, LLVMValueRef value, LLVMValueRef low, LLVMValueRef high);

/* Takes each bit from `set` where `mask` has a one, else from `clear`. */
LLVMValueRef kc_select_bits(const struct kc_call *call, LLVMValueRef clear, LLVMValueRef set, LLVMValueRef mask);
