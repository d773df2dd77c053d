#include "device/program.h"

#include "core/env.h"
#include "device/build.h"
#include "device/cache.h"
#include "device/checker.h"
#include "device/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool create_kernels(struct dev_program *program) {
    const struct kc_program_info *info = program->info;
    program->kernels = calloc(info->kernel_count + 1, sizeof *program->kernels);
    if (!program->kernels)
        return false;
    for (size_t i = 0; i < info->kernel_count; i++) {
        struct dev_kernel *kernel = &program->kernels[i];
        kernel->program = program;
        kernel->info = &info->kernels[i];
        kernel->name = kc_info_string(info, kernel->info->name);
        kernel->args = kc_info_args(info, kernel->info);
        dev_variants_init(kernel);
    }
    return true;
}

struct dev_program *dev_program_create(enum dev_program_kind kind, struct dev_tuning tuning, struct kc_output *output) {
    struct dev_program *program = malloc(sizeof *program);
    if (!program)
        return NULL;
    *program = (struct dev_program){
        .references = 1,
        .kind = kind,
        .tuning = tuning,
        .ir = output->ir,
        .ir_hash = dev_hash_bytes(output->ir.data, output->ir.size),
        .info = output->info.data,
        .info_size = output->info.size,
    };
    output->ir = output->info = (struct kc_blob){0};
    if (program->info && !create_kernels(program)) {
        dev_program_unref(program);
        return NULL;
    }
    return program;
}

void dev_program_unref(struct dev_program *program) {
    if (!program || atomic_fetch_sub_explicit(&program->references, 1, memory_order_acq_rel) > 1)
        return;
    for (size_t i = 0; program->kernels && i < program->info->kernel_count; i++)
        dev_variants_destroy(&program->kernels[i]);
    dev_object_destroy(program->variables);
    free(program->kernels);
    free(program->info);
    free(program->ir.data);
    free(program);
}

/* Hands over the log and, unless the build failed, the program. */
static enum dev_status hand_over(enum dev_status status, enum dev_program_kind kind, struct dev_tuning tuning,
                                 struct kc_output *output, struct dev_program **out, char **log) {
    if (!status && !(*out = dev_program_create(kind, tuning, output)))
        status = DEV_NO_MEMORY;
    if (status == DEV_BAD_PROGRAM && output->unresolved)
        status = DEV_UNRESOLVED;
    *log = output->log;
    output->log = NULL;
    dev_compiler_free_output(output);
    return status;
}

/* As dev_tuning_extract(), with HK_BUILD_OPTIONS added. Only a compile gets those of them that are the compiler's. */
static enum dev_status read_options(const char *options, bool compiling, struct dev_tuning *tuning, char **rest,
                                    char **log) {
    char *added = NULL;
    enum dev_status status = dev_tuning_extract(options, tuning, rest, log);
    if (!status)
        status = dev_tuning_extract(hk_env()->build_options, tuning, &added, log);
    if (!status && compiling && (added[0] || dev_checker)) {
        char *own = *rest;
        if (asprintf(rest, "%s %s%s", own, added, dev_checker ? " -gembed-source" : "") < 0) {
            *rest = NULL;
            status = DEV_NO_MEMORY;
        }
        free(own);
    }
    free(added);
    return status;
}

/* A debugger lists source only from a file. The option goes first, so that the application's own overrides it. */
static void name_source_file(const struct kc_source *source, char **options) {
    char *path = dev_cache_write_text((struct kc_blob){(void *)source->text, source->size});
    char *named;
    if (path && !strpbrk(path, "\"\\") && asprintf(&named, "-s \"%s\" %s", path, *options) >= 0) {
        free(*options);
        *options = named;
    }
    free(path);
}

enum dev_status dev_program_compile(const struct kc_source *source, struct dev_program **out, char **log) {
    struct kc_output output = {0};
    struct dev_tuning tuning = {0};
    char *options;
    enum dev_status status = read_options(source->options, true, &tuning, &options, &output.log);
    if (!status) {
        if (tuning.tier == DEV_TIER_DEBUG)
            name_source_file(source, &options);
        struct kc_source request = *source;
        request.options = options;
        status = dev_build_source(&request, &output);
    }
    free(options);
    return hand_over(status, source->executable ? DEV_PROGRAM_EXECUTABLE : DEV_PROGRAM_OBJECT, tuning, &output, out,
                     log);
}

enum dev_status dev_program_translate(const struct dev_il *il, const char *options, bool executable,
                                      struct dev_program **out, char **log) {
    struct kc_output output = {0};
    struct dev_tuning tuning = {0};
    char *rest;
    enum dev_status status = read_options(options, true, &tuning, &rest, &output.log);
    if (!status)
        status = dev_build_il(
            &(struct kc_il){il->format, il->code, il->constants, il->constant_count, rest, executable}, &output);
    free(rest);
    return hand_over(status, executable ? DEV_PROGRAM_EXECUTABLE : DEV_PROGRAM_OBJECT, tuning, &output, out, log);
}

/* An executable keeps its IR, by which its machine code is found in the cache. */
static enum dev_status finish_unit(const struct dev_program *program, struct kc_output *output) {
    if (!program->info)
        return dev_build_link(
            &(struct kc_link){.units = &program->ir, .unit_count = 1, .options = "", .executable = true}, output);
    bool copied = dev_blob_copy(program->ir, &output->ir) &&
                  dev_blob_copy((struct kc_blob){program->info, program->info_size}, &output->info);
    return copied ? DEV_OK : DEV_NO_MEMORY;
}

enum dev_status dev_program_finish(const struct dev_program *program, const char *options, struct dev_program **out,
                                   char **log) {
    struct kc_output output = {0};
    struct dev_tuning tuning = {0};
    char *ignored;
    enum dev_status status = read_options(options, false, &tuning, &ignored, &output.log);
    if (!status)
        status = finish_unit(program, &output);
    free(ignored);
    return hand_over(status, DEV_PROGRAM_EXECUTABLE, tuning, &output, out, log);
}

enum dev_status dev_program_link(struct dev_program *const *units, size_t count, const char *options, bool executable,
                                 struct dev_program **out, char **log) {
    struct kc_output output = {0};
    struct dev_tuning tuning = units[0]->tuning;
    char *rest = NULL;
    struct kc_blob *blobs = calloc(count, sizeof *blobs);
    enum dev_status status = blobs ? read_options(options, false, &tuning, &rest, &output.log) : DEV_NO_MEMORY;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            blobs[i] = units[i]->ir;
        status = dev_build_link(&(struct kc_link){blobs, count, rest, executable}, &output);
    }
    free(rest);
    free(blobs);
    return hand_over(status, executable ? DEV_PROGRAM_EXECUTABLE : DEV_PROGRAM_LIBRARY, tuning, &output, out, log);
}

struct dev_kernel *dev_program_find_kernel(const struct dev_program *program, const char *name) {
    for (size_t i = 0; i < program->info->kernel_count; i++)
        if (strcmp(program->kernels[i].name, name) == 0)
            return &program->kernels[i];
    return NULL;
}
