#include "compiler/info.h"

#include "compiler/arguments.h"
#include "compiler/cpu.h"
#include "compiler/spir.h"
#include "compiler/survey.h"
#include "compiler/variables.h"
#include "core/util.h"

#include <stdlib.h>

static uint32_t add_string(struct kc_job *job, struct kc_buffer *block, const char *text) {
    return kc_append(job, block, text, strlen(text) + 1);
}

/* Clang spells a vector whose typedefs are resolved as "float __attribute__((ext_vector_type(4)))". */
static const char *with_short_vector_name(struct kc_job *job, const char *type) {
    static const char opening[] = " __attribute__((ext_vector_type(";
    const char *attribute = strstr(type, opening);
    if (!attribute)
        return type;
    char *rest;
    unsigned long width = strtoul(attribute + strlen(opening), &rest, 10);
    return kc_format(job, "%.*s%lu%s", (int)(attribute - type), type, width, rest + strspn(rest, ")"));
}

static void describe_arguments(struct kc_job *job, struct kc_buffer *block, LLVMValueRef kernel,
                               struct kc_kernel_info *info) {
    struct kc_arg_info *args = kc_lay_out_arguments(job, kernel, &info->arg_block_size);
    const char **names = kc_argument_strings(job, kernel, "kernel_arg_name");
    const char **types = kc_argument_strings(job, kernel, "kernel_arg_type");
    const char **base_types = kc_argument_strings(job, kernel, "kernel_arg_base_type");
    info->arg_count = LLVMCountParams(kernel);
    for (unsigned i = 0; i < info->arg_count; i++) {
        args[i].name = add_string(job, block, names[i]);
        args[i].type_name = add_string(job, block, types[i]);
        args[i].base_type_name = add_string(job, block, with_short_vector_name(job, base_types[i]));
        if (args[i].kind == KC_ARG_LOCAL)
            info->flags |= KC_KERNEL_SEES_GROUP;
    }
    kc_append(job, block, NULL, hk_align_up(block->size, alignof(struct kc_arg_info)) - block->size);
    info->args = kc_append(job, block, args, info->arg_count * sizeof *args);
}

static void add_attribute(struct kc_job *job, struct kc_buffer *list, const char *name, const char *value) {
    const char *text = kc_format(job, "%s%s(%s)", list->size ? " " : "", name, value);
    kc_append(job, list, text, strlen(text));
}

/* For an attribute of one number or of three. Leaves `numbers` alone if the kernel lacks it. */
static void read_numbers(struct kc_job *job, struct kc_buffer *list, LLVMValueRef kernel, const char *name,
                         uint32_t *numbers, unsigned wanted) {
    unsigned count;
    LLVMValueRef *operands = kc_spir_metadata(job, kernel, name, &count);
    if (count != wanted)
        return;
    const char *text = "";
    for (unsigned i = 0; i < count; i++) {
        numbers[i] = LLVMConstIntGetZExtValue(operands[i]);
        text = kc_format(job, "%s%s%u", text, i ? "," : "", numbers[i]);
    }
    add_attribute(job, list, name, text);
}

static const char *scalar_name(LLVMTypeRef type, bool is_signed) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return "half";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(type);
        const char *name = bits <= 8 ? "uchar" : bits == 16 ? "ushort" : bits == 32 ? "uint" : "ulong";
        return is_signed ? name + 1 : name;
    }
    default:
        return "double";
    }
}

static void read_type_hint(struct kc_job *job, struct kc_buffer *list, LLVMValueRef kernel) {
    unsigned count;
    LLVMValueRef *operands = kc_spir_metadata(job, kernel, "vec_type_hint", &count);
    if (count != 2)
        return;
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    const char *name = scalar_name(is_vector ? LLVMGetElementType(type) : type, !LLVMIsNull(operands[1]));
    add_attribute(job, list, "vec_type_hint", is_vector ? kc_format(job, "%s%u", name, LLVMGetVectorSize(type)) : name);
}

static const char *read_attributes(struct kc_job *job, LLVMValueRef kernel, struct kc_kernel_info *info) {
    struct kc_buffer list = {0};
    uint32_t hint[3];
    read_type_hint(job, &list, kernel);
    read_numbers(job, &list, kernel, "work_group_size_hint", hint, 3);
    read_numbers(job, &list, kernel, "reqd_work_group_size", info->required_local_size, 3);
    read_numbers(job, &list, kernel, "intel_reqd_sub_group_size", &info->required_sub_group_size, 1);
    return list.size ? list.data : "";
}

static void check_sub_group_size(struct kc_job *job, LLVMValueRef kernel, uint32_t required) {
    static const uint32_t sizes[] = {KC_SUB_GROUP_SIZES};
    const char *allowed = "";
    for (size_t i = 0; i < HK_COUNT(sizes); i++) {
        if (!required || sizes[i] == required)
            return;
        allowed = kc_format(job, "%s%s%u", allowed, i ? ", " : "", sizes[i]);
    }
    kc_error(job, "kernel '%s' requires a sub-group size of %u; the sizes are %s", kc_spir_symbol(kernel), required,
             allowed);
}

static struct kc_kernel_info describe_kernel(struct kc_survey *survey, struct kc_buffer *block, LLVMValueRef kernel) {
    struct kc_job *job = survey->job;
    struct kc_kernel_info info = {.flags = kc_spir_needs_whole_groups(kernel) ? KC_KERNEL_NEEDS_WHOLE_GROUPS : 0};
    info.name = add_string(job, block, kc_spir_symbol(kernel));
    info.attributes = add_string(job, block, read_attributes(job, kernel, &info));
    check_sub_group_size(job, kernel, info.required_sub_group_size);
    kc_survey_kernel(survey, kernel, &info);
    describe_arguments(job, block, kernel, &info);
    return info;
}

void kc_publish_program_info(struct kc_job *job, LLVMModuleRef module) {
    size_t assembly_size;
    LLVMGetModuleInlineAsm(module, &assembly_size);
    if (assembly_size)
        kc_error(job, "inline assembly is not supported");

    struct kc_program_info header = {.global_variable_bytes = kc_check_variables(job, module)};
    KC_EACH_FUNCTION (function, module) {
        header.kernel_count += kc_spir_is_kernel(function);
    }
    struct kc_buffer block = {0};
    kc_append(job, &block, &header, sizeof header);
    size_t place = kc_append(job, &block, NULL, header.kernel_count * sizeof(struct kc_kernel_info));
    struct kc_survey survey = {.job = job, .module = module};
    KC_EACH_FUNCTION (function, module) {
        if (!kc_spir_is_kernel(function))
            continue;
        struct kc_kernel_info info = describe_kernel(&survey, &block, function);
        memcpy(block.data + place, &info, sizeof info);
        place += sizeof info;
    }
    kc_stop_on_error(job, KC_BAD_PROGRAM);
    kc_publish(job, &job->out->info, block.data, block.size);
}
