#include "compiler/builtins/derive.h"

/* The elements that all vector parameters have; 1 if there are none or they differ. */
static unsigned common_elements(const struct kc_signature *signature) {
    unsigned elements = 1;
    for (unsigned i = 0; i < signature->param_count; i++) {
        unsigned own = signature->params[i].elements;
        if (own > 1 && elements > 1 && own != elements)
            return 1;
        if (own > 1)
            elements = own;
    }
    return elements;
}

bool kc_signature_to_scalar(struct kc_signature *signature) {
    if (common_elements(signature) == 1)
        return false;
    for (unsigned i = 0; i < signature->param_count; i++) {
        struct kc_cl_type *type = &signature->params[i];
        if (!kc_scalar_is_arithmetic(type->scalar) || (type->pointer && type->elements == 1))
            return false;
        type->elements = 1;
    }
    return true;
}

bool kc_signature_to_float(struct kc_signature *signature) {
    bool changed = false;
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (signature->params[i].scalar == KC_SCALAR_HALF) {
            signature->params[i].scalar = KC_SCALAR_FLOAT;
            changed = true;
        }
    }
    return changed;
}

static LLVMTypeRef param_type(const struct kc_call *call, unsigned param) {
    return kc_cl_type_lower(call->job->context, call->signature.params[param]);
}

static LLVMValueRef load_output(const struct kc_call *call, unsigned param) {
    return LLVMBuildLoad2(call->builder, param_type(call, param), call->args[param], "");
}

LLVMValueRef kc_derive_from_scalar(const struct kc_call *call) {
    const struct kc_signature *signature = &call->signature;
    unsigned elements = common_elements(signature);
    if (kc_ir_elements(call->result_type) != elements)
        kc_call_refuse(call);
    struct kc_call scalar = *call;
    kc_signature_to_scalar(&scalar.signature);
    scalar.result_type = LLVMGetElementType(call->result_type);

    LLVMValueRef outputs[KC_MAX_BUILTIN_PARAMS] = {0};
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (signature->params[i].pointer) {
            scalar.args[i] = LLVMBuildAlloca(call->builder, param_type(&scalar, i), "");
            outputs[i] = LLVMGetPoison(param_type(call, i));
        }
    }
    LLVMValueRef result = LLVMGetPoison(call->result_type);
    for (unsigned element = 0; element < elements; element++) {
        for (unsigned i = 0; i < signature->param_count; i++) {
            if (!outputs[i])
                scalar.args[i] = kc_ir_extract(call, call->args[i], element);
        }
        result = kc_ir_insert(call, result, kc_call_emit(&scalar), element);
        for (unsigned i = 0; i < signature->param_count; i++) {
            if (outputs[i])
                outputs[i] = kc_ir_insert(call, outputs[i], load_output(&scalar, i), element);
        }
    }
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (outputs[i])
            LLVMBuildStore(call->builder, outputs[i], call->args[i]);
    }
    return result;
}

LLVMValueRef kc_derive_from_float(const struct kc_call *call) {
    const struct kc_signature *signature = &call->signature;
    struct kc_call wide = *call;
    kc_signature_to_float(&wide.signature);
    bool returns_half = LLVMGetTypeKind(kc_ir_element_type(call->result_type)) == LLVMHalfTypeKind;
    if (returns_half)
        wide.result_type = kc_ir_reshape(LLVMFloatTypeInContext(call->job->context), call->result_type);

    for (unsigned i = 0; i < signature->param_count; i++) {
        if (signature->params[i].scalar != KC_SCALAR_HALF)
            continue;
        LLVMTypeRef type = param_type(&wide, i);
        wide.args[i] = signature->params[i].pointer ? LLVMBuildAlloca(call->builder, type, "")
                                                    : LLVMBuildFPExt(call->builder, call->args[i], type, "");
    }
    LLVMValueRef result = kc_call_emit(&wide);
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (signature->params[i].scalar == KC_SCALAR_HALF && signature->params[i].pointer) {
            LLVMValueRef output = LLVMBuildFPTrunc(call->builder, load_output(&wide, i), param_type(call, i), "");
            LLVMBuildStore(call->builder, output, call->args[i]);
        }
    }
    return returns_half ? LLVMBuildFPTrunc(call->builder, result, call->result_type, "") : result;
}
