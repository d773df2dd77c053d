/* A printf becomes a call to a writer for its argument types. Writers are cold, so that the vectorizer calls them lane
 * by lane rather than widening them. */
#include "compiler/builtins/call.h"
#include "compiler/containers.h"
#include "compiler/lowering.h"
#include "compiler/primitives.h"
#include "compiler/printf.h"
#include "compiler/spir.h"
#include "core/util.h"

/* The parameters of a writer. */
enum { STREAM, FORMAT, FIRST_ARGUMENT };

struct lowering {
    struct kc_job *job;
    LLVMModuleRef module;
    LLVMTypeRef i32;
    LLVMTypeRef i64;
    struct kc_map writers; /* By type. */
};

static LLVMValueRef call_import(struct lowering *lowering, const char *name, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *parameters = KC_NEW(lowering->job, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(lowering->module, name);
    if (!function)
        function = LLVMAddFunction(lowering->module, name, type);
    return LLVMBuildCall2(lowering->job->builder, type, function, arguments, count, "");
}

static struct kc_printf_arg describe(LLVMModuleRef module, LLVMTypeRef type) {
    LLVMTypeRef element = kc_ir_element_type(type);
    LLVMTypeKind kind = LLVMGetTypeKind(element);
    return (struct kc_printf_arg){
        .kind = kind == LLVMIntegerTypeKind   ? KC_PRINTF_INTEGER
                : kind == LLVMPointerTypeKind ? KC_PRINTF_POINTER
                                              : KC_PRINTF_FLOAT,
        .element_bytes = kc_spir_size_of(module, element),
        .element_count = kc_ir_elements(type),
    };
}

static void store_at(struct lowering *lowering, LLVMValueRef record, size_t offset, LLVMValueRef value) {
    LLVMBuilderRef builder = lowering->job->builder;
    LLVMValueRef index = LLVMConstInt(lowering->i64, offset, false);
    LLVMValueRef place = LLVMBuildGEP2(builder, LLVMInt8TypeInContext(lowering->job->context), record, &index, 1, "");
    LLVMSetAlignment(LLVMBuildStore(builder, value, place), KC_PRINTF_ALIGNMENT);
}

/* Stores the first eight bytes of a header. */
static void store_header(struct lowering *lowering, LLVMValueRef record, size_t offset, const void *header) {
    uint64_t bits;
    memcpy(&bits, header, sizeof bits);
    store_at(lowering, record, offset, LLVMConstInt(lowering->i64, bits, false));
}

static void fill_record(struct lowering *lowering, LLVMValueRef writer, LLVMValueRef record, uint32_t size) {
    struct kc_printf_record header = {.size = size, .arg_count = LLVMCountParams(writer) - FIRST_ARGUMENT};
    store_header(lowering, record, 0, &header);
    store_at(lowering, record, offsetof(struct kc_printf_record, format), LLVMGetParam(writer, FORMAT));
    size_t offset = sizeof header;
    for (unsigned i = FIRST_ARGUMENT; i < LLVMCountParams(writer); i++) {
        LLVMValueRef value = LLVMGetParam(writer, i);
        struct kc_printf_arg arg = describe(lowering->module, LLVMTypeOf(value));
        store_header(lowering, record, offset, &arg);
        store_at(lowering, record, offset + sizeof arg, value);
        offset += kc_printf_arg_size(arg);
    }
}

static uint32_t record_size(LLVMModuleRef module, LLVMValueRef writer) {
    uint32_t size = sizeof(struct kc_printf_record);
    for (unsigned i = FIRST_ARGUMENT; i < LLVMCountParams(writer); i++)
        size += kc_printf_arg_size(describe(module, LLVMTypeOf(LLVMGetParam(writer, i))));
    return size;
}

static void build_writer(struct lowering *lowering, LLVMValueRef writer) {
    LLVMContextRef context = lowering->job->context;
    LLVMBuilderRef builder = lowering->job->builder;
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, writer, "entry");
    LLVMBasicBlockRef write = LLVMAppendBasicBlockInContext(context, writer, "write");
    LLVMBasicBlockRef full = LLVMAppendBasicBlockInContext(context, writer, "full");
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
    uint32_t size = record_size(lowering->module, writer);

    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMValueRef request[] = {LLVMBuildIntToPtr(builder, LLVMGetParam(writer, STREAM), pointer, "stream"),
                              LLVMConstInt(lowering->i64, size, false)};
    LLVMValueRef record = call_import(lowering, KC_PRINTF_RESERVE_SYMBOL, pointer, request, 2);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, record, ""), full, write);

    LLVMPositionBuilderAtEnd(builder, write);
    fill_record(lowering, writer, record, size);
    LLVMBuildRet(builder, LLVMConstNull(lowering->i32));

    LLVMPositionBuilderAtEnd(builder, full);
    LLVMBuildRet(builder, LLVMConstAllOnes(lowering->i32));
}

static LLVMValueRef writer_for(struct lowering *lowering, LLVMValueRef call) {
    static const char *const attributes[] = {"cold", "noinline", "nounwind"};
    struct kc_job *job = lowering->job;
    unsigned count = FORMAT + LLVMGetNumArgOperands(call);
    LLVMTypeRef *parameters = KC_NEW(job, LLVMTypeRef, count);
    parameters[STREAM] = lowering->i64;
    for (unsigned i = FORMAT; i < count; i++)
        parameters[i] = LLVMTypeOf(LLVMGetOperand(call, i - FORMAT));
    LLVMTypeRef type = LLVMFunctionType(lowering->i32, parameters, count, false);
    LLVMValueRef writer = kc_map_get(&lowering->writers, type);
    if (writer)
        return writer;
    writer = LLVMAddFunction(lowering->module, KC_PRINTF_WRITER, type);
    kc_map_add(job, &lowering->writers, type, writer);
    LLVMSetLinkage(writer, LLVMInternalLinkage);
    for (size_t i = 0; i < HK_COUNT(attributes); i++)
        kc_ir_add_attribute(writer, attributes[i]);
    build_writer(lowering, writer);
    return writer;
}

static void lower_call(struct lowering *lowering, LLVMValueRef call) {
    LLVMBuilderRef builder = lowering->job->builder;
    LLVMValueRef writer = writer_for(lowering, call);
    unsigned count = LLVMCountParams(writer);
    LLVMValueRef *arguments = KC_NEW(lowering->job, LLVMValueRef, count);
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef query = LLVMConstInt(lowering->i32, KC_PRINTF_STREAM, false);
    arguments[STREAM] = call_import(lowering, "__kc_query", lowering->i64, &query, 1);
    for (unsigned i = FORMAT; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i - FORMAT);
    LLVMReplaceAllUsesWith(call, LLVMBuildCall2(builder, LLVMGlobalGetValueType(writer), writer, arguments, count, ""));
    LLVMInstructionEraseFromParent(call);
}

void kc_lower_printf(struct kc_job *job, LLVMModuleRef module) {
    LLVMValueRef declaration = LLVMGetNamedFunction(module, "printf");
    if (!declaration)
        return;
    struct lowering lowering = {
        .job = job,
        .module = module,
        .i32 = LLVMInt32TypeInContext(job->context),
        .i64 = LLVMInt64TypeInContext(job->context),
    };
    for (LLVMUseRef use; (use = LLVMGetFirstUse(declaration));) {
        if (!LLVMIsACallInst(LLVMGetUser(use)))
            kc_fail(job, KC_BAD_PROGRAM, "the address of printf cannot be taken");
        lower_call(&lowering, LLVMGetUser(use));
    }
    LLVMDeleteFunction(declaration);
}
