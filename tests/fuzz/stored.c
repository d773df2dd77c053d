#include "stored.h"

#include "compiler/image.h"
#include "device/args.h"
#include "device/compiler.h"

#include <string.h>

enum { CHECKSUM_OFFSET = 16, BODY_OFFSET = 32 };

void fuzz_seal(struct kc_blob container) {
    if (container.size < BODY_OFFSET)
        return;
    const struct dev_hash checksum = dev_hash_bytes((char *)container.data + BODY_OFFSET, container.size - BODY_OFFSET);
    memcpy((char *)container.data + CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

static void set_argument(struct dev_args *args, uint32_t index) {
    const struct kc_arg_info *arg = &args->kernel->args[index];
    if (arg->kind == KC_ARG_LOCAL) {
        dev_args_set_local(args, index, 1);
    } else if (arg->kind == KC_ARG_IMAGE) {
        dev_args_set_memory(args, index, &(struct kc_image){}, DEV_EXTENT_UNKNOWN);
    } else if (arg->kind == KC_ARG_VALUE) {
        void *value = calloc(1, arg->size);
        dev_args_set_value(args, index, value);
        free(value);
    } else {
        dev_args_set_value(args, index, &(uint64_t){});
    }
}

static void use_kernel(struct dev_kernel *kernel) {
    const struct kc_program_info *info = kernel->program->info;
    FUZZ_REQUIRE(dev_program_find_kernel(kernel->program, kernel->name));
    fputs(kc_info_string(info, kernel->info->attributes), fuzz_sink());
    struct dev_args args;
    FUZZ_REQUIRE(dev_args_init(&args, kernel));
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        const struct kc_arg_info *arg = &kernel->args[i];
        fprintf(fuzz_sink(), "%s %s %s", kc_info_string(info, arg->name), kc_info_string(info, arg->type_name),
                kc_info_string(info, arg->base_type_name));
        set_argument(&args, i);
    }
    dev_args_destroy(&args);
}

void fuzz_use_program(struct dev_program *program) {
    for (size_t i = 0; program->info && i < program->info->kernel_count; i++)
        use_kernel(&program->kernels[i]);
}

static enum kc_status refuse_source([[maybe_unused]] const struct kc_source *source,
                                    [[maybe_unused]] struct kc_output *out) {
    return KC_BAD_PROGRAM;
}

static enum kc_status refuse_code([[maybe_unused]] const struct kc_codegen *request,
                                  [[maybe_unused]] struct kc_output *out) {
    return KC_BAD_PROGRAM;
}

static struct kc_gdb_entry *keep_object(struct kc_blob elf) {
    return elf.data;
}

static void free_object(struct kc_gdb_entry *entry) {
    free(entry);
}

/* The linker sends the device's calls here. */
// NOLINTBEGIN(misc-use-internal-linkage)
typeof(dev_compiler_identify) __wrap_dev_compiler_identify;
typeof(dev_compiler_load) __wrap_dev_compiler_load;

bool __wrap_dev_compiler_identify(struct dev_hash *build) {
    *build = (struct dev_hash){};
    return true;
}

enum dev_status __wrap_dev_compiler_load(const struct kc_module **module, [[maybe_unused]] char **reason) {
    static const struct kc_module stand_in = {
        .compile = refuse_source, .codegen = refuse_code, .show_to_gdb = keep_object, .hide_from_gdb = free_object};
    *module = &stand_in;
    return DEV_OK;
}
// NOLINTEND(misc-use-internal-linkage)
