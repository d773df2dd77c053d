/* Vector loads and stores, asynchronous copies and prefetch. */
#include "compiler/builtins/emitters/emitter.h"
#include "compiler/builtins/library.h"
#include "compiler/spir.h"

#include <limits.h>

/* Whether vectors of three lie back to back, or each takes the room of four. */
enum packing { PACKED, PADDED };

static unsigned room_for(unsigned elements, enum packing packing) {
    return elements == 3 && packing == PADDED ? 4 : elements;
}

/* The last two arguments are an offset in vectors and a pointer to elements. */
static struct kc_cl_type type_in_memory(const struct kc_call *call, const struct kc_overload *overload) {
    return (struct kc_cl_type){.scalar = call->signature.params[call->signature.param_count - 1].scalar,
                               .elements = overload->named_type.elements};
}

static LLVMValueRef vector_address(const struct kc_call *call, const struct kc_overload *overload, LLVMTypeRef type) {
    const LLVMValueRef *args = &call->args[call->signature.param_count - 2];
    LLVMTypeRef slot = LLVMArrayType2(kc_ir_element_type(type), room_for(kc_ir_elements(type), overload->row->detail));
    LLVMValueRef offset = args[0];
    return LLVMBuildInBoundsGEP2(call->builder, slot, args[1], &offset, 1, "");
}

static LLVMValueRef align_to_element(LLVMValueRef access, LLVMTypeRef type) {
    LLVMSetAlignment(access, kc_ir_bits(type) / CHAR_BIT);
    return access;
}

static LLVMValueRef emit_load(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMTypeRef type = kc_cl_type_lower(call->job->context, type_in_memory(call, overload));
    return align_to_element(LLVMBuildLoad2(call->builder, type, vector_address(call, overload, type), ""), type);
}

static LLVMValueRef emit_load_half(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef halves = emit_load(call, overload);
    LLVMTypeRef floats = kc_ir_reshape(LLVMFloatTypeInContext(call->job->context), LLVMTypeOf(halves));
    return LLVMBuildFPExt(call->builder, halves, floats, "");
}

static LLVMValueRef emit_store(const struct kc_call *call, const struct kc_overload *overload) {
    if (overload->type.elements != overload->named_type.elements)
        kc_call_refuse(call);
    LLVMTypeRef type = kc_cl_type_lower(call->job->context, type_in_memory(call, overload));
    LLVMValueRef value = call->args[0];
    if (LLVMTypeOf(value) != type)
        value = kc_convert_floating(call, value, type, overload->rounding);
    return align_to_element(LLVMBuildStore(call->builder, value, vector_address(call, overload, type)), type);
}

/* Leaves the work to a library function that knows only the size of an element. */
static LLVMValueRef emit_async_copy(const struct kc_call *call, const struct kc_overload *overload) {
    const struct kc_cl_type bytes = {.scalar = KC_SCALAR_UCHAR, .elements = 1, .pointer = true};
    const struct kc_cl_type size = {.scalar = KC_SCALAR_ULONG, .elements = 1};
    LLVMTypeRef size_type = kc_cl_type_lower(call->job->context, size);
    unsigned element_size =
        room_for(overload->type.elements, PADDED) * kc_scalar_bits(overload->type.scalar) / CHAR_BIT;
    bool strided = call->signature.param_count == 5;
    bool to_global = LLVMGetPointerAddressSpace(LLVMTypeOf(call->args[0])) == KC_SPIR_GLOBAL;
    LLVMValueRef one = kc_ir_int(size_type, 1);
    LLVMValueRef stride = strided ? call->args[3] : one;

    struct kc_call copy = {
        .job = call->job,
        .module = call->module,
        .builder = call->builder,
        .signature = {"__kc_group_copy", 6, {bytes, bytes, size, size, size, size}},
        .args = {call->args[0], call->args[1], call->args[2], kc_ir_int(size_type, element_size),
                 to_global ? stride : one, to_global ? one : stride},
        .result_type = LLVMVoidTypeInContext(call->job->context),
    };
    kc_library_call(&copy);
    return call->args[call->signature.param_count - 1];
}

/* The CPU's own prefetcher does better than a hint from each work-item. */
static LLVMValueRef emit_prefetch(const struct kc_call *call, const struct kc_overload *overload) {
    (void)call;
    (void)overload;
    return NULL;
}

const struct kc_emitter kc_transfer_emitters[] = {
    {"vload#", "i*A", emit_load, .detail = PACKED},
    {"vload_half#", "i*h", emit_load_half, .detail = PACKED},
    {"vloada_half#", "i*h", emit_load_half, .detail = PADDED},
    {"vstore#", "Ai*E", emit_store, .detail = PACKED},
    {"vstore_half#~", "Gi*h", emit_store, .detail = PACKED},
    {"vstorea_half#~", "Gi*h", emit_store, .detail = PADDED},
    {"async_work_group_copy", "*A*Tio", .emit = emit_async_copy},
    {"async_work_group_strided_copy", "*A*Tiio", .emit = emit_async_copy},
    {"prefetch", "*Ai", .emit = emit_prefetch},
    {0},
};
