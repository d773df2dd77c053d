#include "compiler/arguments.h"

#include "compiler/bounds.h"
#include "compiler/containers.h"
#include "compiler/image.h"
#include "compiler/spir.h"
#include "core/util.h"

#include <llvm-c/Target.h>

/* Follows one pointer argument through the unoptimised IR, to learn whether anything may write through it. */
struct trace {
    struct kc_job *job;
    struct kc_map seen;
    struct kc_buffer pending; /* LLVMValueRef: values that may hold the pointer. */
};

static void follow(struct trace *trace, LLVMValueRef value) {
    if (kc_map_add(trace->job, &trace->seen, value, value))
        kc_append(trace->job, &trace->pending, &value, sizeof(LLVMValueRef));
}

/* The three functions below return false if they lose track of the pointer, or see a write. */
static bool follow_store(struct trace *trace, LLVMValueRef store, LLVMValueRef pointer) {
    LLVMValueRef slot = LLVMGetOperand(store, 1);
    if (slot == pointer)
        return false;
    if (!kc_map_add(trace->job, &trace->seen, slot, slot))
        return LLVMIsAAllocaInst(slot);
    if (!kc_spir_is_plain_slot(slot))
        return false;
    KC_EACH_USE (use, slot) {
        if (LLVMIsALoadInst(LLVMGetUser(use)))
            follow(trace, LLVMGetUser(use));
    }
    return true;
}

static bool builtin_only_reads(const char *name, unsigned parameter) {
    if (kc_starts_with(name, "llvm.memcpy") || kc_starts_with(name, "llvm.memmove") || kc_starts_with(name, "async_"))
        return parameter == 1;
    return kc_starts_with(name, "vload") || kc_starts_with(name, "atomic_load") || strstr(name, "prefetch") ||
           strstr(name, "block_read") || strcmp(name, "printf") == 0 || strcmp(name, "get_fence") == 0;
}

static bool follow_call(struct trace *trace, LLVMValueRef call, LLVMValueRef pointer) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (LLVMGetOperand(call, i) != pointer)
            continue;
        if (!LLVMIsDeclaration(callee) && i < LLVMCountParams(callee))
            follow(trace, LLVMGetParam(callee, i));
        else if (!builtin_only_reads(kc_spir_source_name(trace->job, callee), i))
            return false;
    }
    return true;
}

static bool follow_user(struct trace *trace, LLVMValueRef user, LLVMValueRef pointer) {
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMLoad:
    case LLVMICmp:
        return true;
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMSelect:
    case LLVMPHI:
        follow(trace, user);
        return true;
    case LLVMRet:
        KC_EACH_USE (use, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user))) {
            if (LLVMIsACallInst(LLVMGetUser(use)))
                follow(trace, LLVMGetUser(use));
        }
        return true;
    case LLVMStore:
        return follow_store(trace, user, pointer);
    case LLVMCall:
        return follow_call(trace, user, pointer);
    default:
        return false;
    }
}

static bool is_never_written(struct kc_job *job, LLVMValueRef parameter) {
    struct trace trace = {.job = job};
    follow(&trace, parameter);
    for (size_t i = 0; i < trace.pending.size / sizeof(LLVMValueRef); i++) {
        LLVMValueRef pointer = ((LLVMValueRef *)trace.pending.data)[i];
        KC_EACH_USE (use, pointer) {
            if (!follow_user(&trace, LLVMGetUser(use), pointer))
                return false;
        }
    }
    return true;
}

const char **kc_argument_strings(struct kc_job *job, LLVMValueRef kernel, const char *kind) {
    unsigned count;
    LLVMValueRef *operands = kc_spir_metadata(job, kernel, kind, &count);
    const char **strings = KC_NEW(job, const char *, LLVMCountParams(kernel));
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        unsigned length = 0;
        const char *text = i < count && operands[i] ? LLVMGetMDString(operands[i], &length) : NULL;
        strings[i] = length ? kc_format(job, "%.*s", (int)length, text) : "";
    }
    return strings;
}

struct slot {
    enum kc_arg_kind kind;
    unsigned flags;
    uint64_t size;
    uint64_t alignment;
};

static struct slot word_slot(enum kc_arg_kind kind, unsigned flags) {
    return (struct slot){kind, flags, sizeof(uint64_t), alignof(uint64_t)};
}

static bool is_wide_integer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) >= 32;
}

static struct slot value_slot(LLVMValueRef kernel, LLVMTypeRef type) {
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    uint64_t size = kc_spir_size_of(module, type);
    bool integer = size % sizeof(uint32_t) == 0 && kc_spir_type_holds(is_wide_integer, type);
    unsigned alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type);
    return (struct slot){KC_ARG_VALUE, integer ? KC_ARG_INTEGER : 0, size, alignment};
}

/* An alignment attribute of the source shows on the parameter, not in the structure's type. */
static struct slot structure_slot(LLVMValueRef kernel, unsigned index, LLVMTypeRef type) {
    struct slot slot = value_slot(kernel, type);
    LLVMAttributeRef align = LLVMGetEnumAttributeAtIndex(kernel, index + 1, kc_spir_attribute_kind("align"));
    if (align)
        slot.alignment = HK_MAX(slot.alignment, LLVMGetEnumAttributeValue(align));
    return slot;
}

static struct slot pointer_slot(struct kc_job *job, LLVMValueRef parameter) {
    switch (kc_spir_space_of(parameter)) {
    case KC_SPIR_LOCAL:
        return word_slot(KC_ARG_LOCAL, 0);
    case KC_SPIR_CONSTANT:
        return word_slot(KC_ARG_CONSTANT, KC_ARG_NEVER_WRITTEN);
    default:
        return word_slot(KC_ARG_GLOBAL, is_never_written(job, parameter) ? KC_ARG_NEVER_WRITTEN : 0);
    }
}

static struct slot image_slot(const char *access) {
    unsigned flags = strstr(access, "read") ? KC_ARG_READ_ACCESS : 0;
    flags |= strstr(access, "write") ? KC_ARG_WRITE_ACCESS : KC_ARG_NEVER_WRITTEN;
    return (struct slot){KC_ARG_IMAGE, flags, sizeof(struct kc_image), alignof(struct kc_image)};
}

static bool names_image(const char *type) {
    return kc_starts_with(type, "image") && !strchr(type, '*');
}

/* An intermediate language gives an image as a pointer and a sampler as an integer or a pointer, so only their names
 * tell them. */
static struct slot classify(struct kc_job *job, LLVMValueRef kernel, unsigned index, const char *access,
                            const char *type_name) {
    LLVMValueRef parameter = LLVMGetParam(kernel, index);
    LLVMTypeRef type = LLVMTypeOf(parameter);
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(kernel, index + 1, kc_spir_attribute_kind("byval"));
    if (by_value)
        return structure_slot(kernel, index, LLVMGetTypeAttributeValue(by_value));
    if (strcmp(type_name, "sampler_t") == 0 && (type == LLVMInt32TypeInContext(job->context) ||
                                                type == LLVMPointerTypeInContext(job->context, KC_SPIR_CONSTANT)))
        return word_slot(KC_ARG_SAMPLER, 0);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return names_image(type_name) ? image_slot(access) : pointer_slot(job, parameter);
    if (LLVMGetTypeKind(type) != LLVMTargetExtTypeKind)
        return value_slot(kernel, type);
    if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Image") == 0)
        return image_slot(access);
    if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Sampler") != 0)
        kc_error(job, "argument %u of kernel '%s': the device has no pipes and no device-side queues", index,
                 kc_spir_symbol(kernel));
    return word_slot(KC_ARG_SAMPLER, 0);
}

static unsigned qualifier_flags(const char *qualifiers) {
    return (strstr(qualifiers, "const") ? KC_ARG_CONST : 0) | (strstr(qualifiers, "restrict") ? KC_ARG_RESTRICT : 0) |
           (strstr(qualifiers, "volatile") ? KC_ARG_VOLATILE : 0);
}

struct kc_arg_info *kc_lay_out_arguments(struct kc_job *job, LLVMValueRef kernel, uint32_t *block_size) {
    const char **access = kc_argument_strings(job, kernel, "kernel_arg_access_qual");
    const char **qualifiers = kc_argument_strings(job, kernel, "kernel_arg_type_qual");
    const char **types = kc_argument_strings(job, kernel, "kernel_arg_base_type");
    struct kc_arg_info *args = KC_NEW(job, struct kc_arg_info, LLVMCountParams(kernel));
    uint64_t end = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        struct slot slot = classify(job, kernel, i, access[i], types[i]);
        uint64_t offset = hk_align_up(end, HK_MIN(slot.alignment, KC_ARENA_ALIGNMENT));
        end = offset + slot.size;
        if (end > KC_MAX_ARG_BLOCK_BYTES)
            kc_fail(job, KC_TOO_LARGE, "the arguments of kernel '%s' take more than %d bytes", kc_spir_symbol(kernel),
                    KC_MAX_ARG_BLOCK_BYTES);
        args[i] = (struct kc_arg_info){.kind = slot.kind,
                                       .flags = slot.flags | qualifier_flags(qualifiers[i]),
                                       .offset = offset,
                                       .size = slot.size};
    }
    *block_size = end;
    return args;
}
