/* From OpenCL C to the portable IR. */
#include "compiler/bounds.h"
#include "compiler/clang.h"
#include "compiler/dump.h"
#include "compiler/extensions.h"
#include "compiler/options.h"
#include "compiler/spir.h"
#include "compiler/stages.h"
#include "core/util.h"
#include "embedded_headers.h"

#include <stdalign.h>
#include <xxhash.h>

#define INTEL_PREFIX "intel_sub_group_"
#define PRELUDE_PATH "/.hetkit/prelude.h"

/* Clang defines only the extensions that it knows, and only for the language versions that it expects them in. */
#define DEFINE_EXTENSION(name, ...) "#define " #name " 1\n"
static const char extension_macros[] = KC_EXTENSIONS(DEFINE_EXTENSION);

static const char *const fixed_arguments[] = {
    "-triple=spir64-unknown-unknown",
    "-xcl",
    "-O2", /* No pass runs; this keeps lifetime markers and the bodies of inline functions. */
    "-ffp-contract=on",
    "-complex-range=improved", /* Needs no run-time library. */
    "-relaxed-aliasing",
    "-fno-strict-float-cast-overflow", /* See cheapen_casts. */
    "-cl-kernel-arg-info",
    (KC_CLANG_EXTENSION_OPTION ",+__cl_clang_variadic_functions"), /* For printf in OpenCL C 1.1. */
    "-nostdsysteminc",
    "-nobuiltininc",
    "-disable-pragma-debug-crash",
    "-fno-ident",
    "-fdebug-compilation-dir=.",
    /* Together these call the language C. In OpenCL C, gdb 13 inverts the result of && in a breakpoint's condition. */
    "-dwarf-version=4",
    "-gstrict-dwarf",
    "-ferror-limit",
    "100",
    "-Wno-unknown-warning-option",
    "-I.", /* Where the headers of clCompileProgram appear, ahead of the caller's directories. */
    "-include",
    PRELUDE_PATH,
    KC_SOURCE_PATH,
};

struct build {
    struct kc_job *job;
    const char *source_name;
    struct kc_buffer dependencies;
    bool declares_intel; /* The functions with INTEL_PREFIX, which are too many to declare in every program. */
    bool misses_intel;
};

static void on_log(void *user, const char *text, size_t size) {
    struct build *build = user;
    build->misses_intel = !build->declares_intel && memmem(text, size, INTEL_PREFIX, strlen(INTEL_PREFIX));
    if (!size || build->misses_intel)
        return;
    const char *end = text + size;
    struct kc_buffer log = {};
    for (const char *name; (name = memmem(text, end - text, KC_SOURCE_PATH ":", strlen(KC_SOURCE_PATH ":")));) {
        kc_append(build->job, &log, text, name - text);
        kc_append(build->job, &log, build->source_name, strlen(build->source_name));
        text = name + strlen(KC_SOURCE_PATH);
    }
    kc_append(build->job, &log, text, end - text);
    kc_log(build->job, "%.*s", (int)log.size - 1, log.data);
}

static void on_dependency(void *user, const char *path, const char *text, size_t size) {
    struct build *build = user;
    size_t record_size = hk_align_up(sizeof(struct kc_dependency) + strlen(path) + 1, alignof(struct kc_dependency));
    size_t offset = kc_append(build->job, &build->dependencies, NULL, record_size);
    struct kc_dependency *record = (struct kc_dependency *)(build->dependencies.data + offset);
    record->record_size = record_size;
    record->found = text != NULL;
    memcpy(record->path, path, strlen(path) + 1);
    if (text) {
        XXH128_hash_t hash = XXH3_128bits(text, size);
        record->content_hash[0] = hash.low64;
        record->content_hash[1] = hash.high64;
    }
}

static struct kc_clang_file text_file(const char *path, const char *text) {
    return (struct kc_clang_file){path, text, strlen(text)};
}

/* A source is often several files joined, each perhaps with its byte order mark, and its length often counts a
 * terminator. */
static struct kc_clang_file source_file(struct kc_job *job, const struct kc_source *source) {
    const size_t mark_size = strlen(KC_BYTE_ORDER_MARK);
    char *text = kc_alloc(job, source->size + 1, 1);
    size_t size = 0;
    for (size_t i = 0; i < source->size; i++) {
        bool starts_line = size == 0 || text[size - 1] == '\n';
        if (starts_line && source->size - i >= mark_size && !memcmp(source->text + i, KC_BYTE_ORDER_MARK, mark_size))
            i += mark_size - 1;
        else if (source->text[i])
            text[size++] = source->text[i];
    }
    return (struct kc_clang_file){KC_SOURCE_PATH, text, size};
}

static void expect_file_size(struct kc_job *job, const char *name, size_t size) {
    if (size > KC_MAX_FILE_BYTES)
        kc_fail(job, KC_TOO_LARGE, "%s has %zu bytes; the limit is %d", name, size, KC_MAX_FILE_BYTES);
}

static struct kc_buffer list_files(struct kc_job *job, const struct kc_source *source, bool declares_intel) {
    const struct kc_clang_file own[] = {
        source_file(job, source),
        text_file(PRELUDE_PATH, KC_PRELUDE_TEXT),
        text_file("/.hetkit/extensions.h", extension_macros),
        text_file("/.hetkit/opencl-c-base.h", KC_CLANG_BASE_TEXT),
        text_file("/.hetkit/intel_sub_groups.h", declares_intel ? KC_INTEL_SUB_GROUPS_TEXT : ""),
    };
    struct kc_buffer files = {0};
    kc_append(job, &files, own, sizeof own);
    for (size_t i = 0; i < source->header_count; i++) {
        struct kc_clang_file header = text_file(source->headers[i].name, source->headers[i].text);
        if (!*header.path)
            continue; /* Nothing can include it. */
        expect_file_size(job, header.path, header.size);
        kc_append(job, &files, &header, sizeof header);
    }
    return files;
}

static LLVMModuleRef run_clang(struct kc_job *job, const struct kc_source *source, bool declares_intel) {
    struct kc_buffer arguments = {0};
    kc_append(job, &arguments, fixed_arguments, sizeof fixed_arguments);
    const char *source_name = kc_translate_compile_options(job, source->options, &arguments);
    struct kc_buffer files = list_files(job, source, declares_intel);

    struct build build = {.job = job, .source_name = source_name, .declares_intel = declares_intel};
    struct kc_clang_call call = {
        .arguments = (const char **)arguments.data,
        .argument_count = arguments.size / sizeof *call.arguments,
        .files = (struct kc_clang_file *)files.data,
        .file_count = files.size / sizeof *call.files,
        .user = &build,
        .log = on_log,
        .depend = on_dependency,
    };
    job->inside_llvm = true;
    LLVMModuleRef module = kc_clang_compile(&call, job->context);
    job->inside_llvm = false;
    /* A header or a macro may name what the source does not. */
    if (build.misses_intel)
        return run_clang(job, source, true);
    job->out->uncacheable = call.used_clock;
    kc_publish(job, &job->out->dependencies, build.dependencies.data, build.dependencies.size);
    return module;
}

/* In OpenCL C, (int)FLT_MAX has some one value. LLVM folds it to poison, which takes the code that uses it away. So
 * Clang is asked to saturate, and that is kept only for such constants, since it is costly at run time. */
static void cheapen_casts(struct kc_job *job, LLVMValueRef saturation, LLVMOpcode opcode) {
    for (LLVMUseRef use = LLVMGetFirstUse(saturation), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call))
            continue;
        LLVMPositionBuilderBefore(job->builder, call);
        LLVMValueRef cast = LLVMBuildCast(job->builder, opcode, LLVMGetOperand(call, 0), LLVMTypeOf(call), "");
        if (LLVMIsPoison(cast))
            continue;
        LLVMReplaceAllUsesWith(call, cast);
        LLVMInstructionEraseFromParent(call);
    }
}

static void define_casts(struct kc_job *job, LLVMModuleRef module) {
    KC_EACH_FUNCTION (function, module) {
        if (kc_starts_with(kc_spir_symbol(function), "llvm.fptosi.sat."))
            cheapen_casts(job, function, LLVMFPToSI);
        else if (kc_starts_with(kc_spir_symbol(function), "llvm.fptoui.sat."))
            cheapen_casts(job, function, LLVMFPToUI);
    }
}

void kc_run_compile(struct kc_job *job, const void *request) {
    const struct kc_source *source = request;
    expect_file_size(job, "the source", source->size);
    LLVMModuleRef module =
        run_clang(job, source, memmem(source->text, source->size, INTEL_PREFIX, strlen(INTEL_PREFIX)));
    kc_dump_program(job, source, module);
    if (!module)
        kc_end(job, KC_BAD_PROGRAM);

    kc_spir_keep_inline_definitions(module);
    /* Some of Clang's __builtin_* functions assume C's integer sizes, and yield nonsense here. */
    kc_verify(job, module, "the front end", KC_BAD_PROGRAM);
    define_casts(job, module);
    kc_checkpoint(job, module, "the front end");
    kc_finish_program(job, module, source->executable);
}
