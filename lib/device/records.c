#include "device/records.h"

#include "compiler/bounds.h"
#include "compiler/image.h"

#include <string.h>

struct block {
    const struct kc_program_info *program;
    size_t size;
    size_t strings_end; /* A string that starts before this ends within the block. */
};

static bool has_size_of_its_kind(const struct kc_arg_info *arg) {
    if (arg->flags & KC_ARG_INTEGER)
        return arg->kind == KC_ARG_VALUE && arg->size % sizeof(uint32_t) == 0;
    if (arg->kind == KC_ARG_VALUE)
        return true;
    return arg->kind <= KC_ARG_SAMPLER &&
           arg->size == (arg->kind == KC_ARG_IMAGE ? sizeof(struct kc_image) : sizeof(uint64_t));
}

static bool args_are_sound(const struct block *block, const struct kc_kernel_info *kernel) {
    const struct kc_arg_info *args = kc_info_args(block->program, kernel);
    uint64_t end = 0;
    for (const struct kc_arg_info *arg = args; arg < args + kernel->arg_count; arg++) {
        if (arg->name >= block->strings_end || arg->type_name >= block->strings_end ||
            arg->base_type_name >= block->strings_end || !has_size_of_its_kind(arg) || arg->offset < end)
            return false;
        end = (uint64_t)arg->offset + arg->size;
    }
    return end == kernel->arg_block_size && end <= KC_MAX_ARG_BLOCK_BYTES;
}

static bool kernel_is_sound(const struct block *block, const struct kc_kernel_info *kernel) {
    return kernel->name < block->strings_end && kernel->attributes < block->strings_end &&
           kernel->args % alignof(struct kc_arg_info) == 0 &&
           kernel->args + ((uint64_t)kernel->arg_count * sizeof(struct kc_arg_info)) <= block->size &&
           args_are_sound(block, kernel);
}

bool dev_info_is_sound(struct kc_blob info) {
    const struct kc_program_info *program = info.data;
    if (info.size < sizeof *program || program->kernel_count > (info.size - sizeof *program) / sizeof *program->kernels)
        return false;
    const char *last_zero = memrchr(info.data, '\0', info.size);
    const struct block block = {program, info.size, last_zero ? last_zero + 1 - (char *)info.data : 0};
    for (size_t i = 0; i < program->kernel_count; i++)
        if (!kernel_is_sound(&block, &program->kernels[i]))
            return false;
    return true;
}

const struct kc_dependency *dev_dependency_at(struct kc_blob records, size_t offset) {
    const struct kc_dependency *record = (const struct kc_dependency *)((char *)records.data + offset);
    const size_t left = records.size - offset;
    if (left < sizeof *record || record->record_size > left || record->record_size <= sizeof *record ||
        record->record_size % alignof(struct kc_dependency))
        return NULL;
    return memchr(record->path, '\0', record->record_size - sizeof *record) ? record : NULL;
}
