/* Queries on programs. Answers are copied out under the lock and given after it, since a refusal calls the
 * application. */
#include "clrt/info.h"
#include "clrt/program/program.h"
#include "device/binary.h"

#include <stdlib.h>
#include <string.h>

static cl_int answer_source(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_string(answer, ((const struct clrt_program *)object)->source);
}

static cl_int answer_il(const void *object, const struct clrt_answer *answer) {
    const struct dev_il *il = ((const struct clrt_program *)object)->il;
    return clrt_answer_bytes(answer, il ? il->original.data : "", il ? il->original.size : 0);
}

/* Answers with one word for each device. */
static cl_int answer_per_device(const void *object, const struct clrt_answer *answer,
                                uintptr_t (*word_of)(struct clrt_program *, const struct clrt_build *)) {
    struct clrt_program *program = (struct clrt_program *)object;
    uintptr_t *words = calloc(program->build_count, sizeof *words);
    if (!words)
        return clrt_no_memory(answer->context);
    for (cl_uint i = 0; i < program->build_count; i++)
        words[i] = word_of(program, &program->builds[i]);
    cl_int status = clrt_answer_bytes(answer, words, program->build_count * sizeof *words);
    free(words);
    return status;
}

static uintptr_t device_of(struct clrt_program *program, const struct clrt_build *build) {
    (void)program;
    return (uintptr_t)build->device;
}

static uintptr_t binary_size_of(struct clrt_program *program, const struct clrt_build *build) {
    struct dev_program *binary = clrt_program_take_binary(program, build);
    size_t size = binary ? dev_binary_size(binary) : 0;
    if (!binary && build->portable_binary)
        size = build->portable_binary->original.size;
    dev_program_unref(binary);
    return size;
}

static cl_int answer_devices(const void *object, const struct clrt_answer *answer) {
    return answer_per_device(object, answer, device_of);
}

static cl_int answer_binary_sizes(const void *object, const struct clrt_answer *answer) {
    return answer_per_device(object, answer, binary_size_of);
}

/* The value is an input: the application's pointers, through which the binaries are written. */
static cl_int answer_binaries(const void *object, const struct clrt_answer *answer) {
    struct clrt_program *program = (struct clrt_program *)object;
    unsigned char **targets = answer->value;
    size_t size = program->build_count * sizeof *targets;
    if (targets && answer->capacity < size)
        return clrt_fail(answer->context, CL_INVALID_VALUE, "param_value_size is %zu, too little for %u pointers",
                         answer->capacity, program->build_count);
    for (cl_uint i = 0; targets && i < program->build_count; i++) {
        struct dev_program *binary = clrt_program_take_binary(program, &program->builds[i]);
        const struct dev_il *portable = program->builds[i].portable_binary;
        if (binary && targets[i])
            dev_binary_write(binary, targets[i]);
        else if (portable && targets[i])
            memcpy(targets[i], portable->original.data, portable->original.size);
        dev_program_unref(binary);
    }
    if (answer->size_ret)
        *answer->size_ret = size;
    return CL_SUCCESS;
}

static cl_int answer_kernel_count(const void *object, const struct clrt_answer *answer) {
    struct dev_program *executable;
    cl_int status = clrt_program_take_executable((struct clrt_program *)object, &executable);
    if (status == CL_SUCCESS)
        status = CLRT_ANSWER(answer, size_t, executable->info->kernel_count);
    dev_program_unref(executable);
    return status;
}

static char *join_kernel_names(const struct dev_program *executable) {
    size_t size = 1;
    for (size_t i = 0; i < executable->info->kernel_count; i++)
        size += strlen(executable->kernels[i].name) + 1;
    char *names = calloc(size, 1);
    char *end = names;
    for (size_t i = 0; names && i < executable->info->kernel_count; i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), executable->kernels[i].name);
    return names;
}

/* `text` is NULL if there was no memory for it. */
static cl_int answer_and_free(const struct clrt_answer *answer, char *text) {
    cl_int status = text ? clrt_answer_string(answer, text) : clrt_no_memory(answer->context);
    free(text);
    return status;
}

static cl_int answer_kernel_names(const void *object, const struct clrt_answer *answer) {
    struct dev_program *executable;
    cl_int status = clrt_program_take_executable((struct clrt_program *)object, &executable);
    if (status == CL_SUCCESS)
        status = answer_and_free(answer, join_kernel_names(executable));
    dev_program_unref(executable);
    return status;
}

static cl_int answer_absent_from_executable(const void *object, const struct clrt_answer *answer) {
    struct dev_program *executable;
    const cl_int status = clrt_program_take_executable((struct clrt_program *)object, &executable);
    dev_program_unref(executable);
    return status == CL_SUCCESS ? CLRT_ANSWER(answer, cl_bool, CL_FALSE) : status;
}

static const struct clrt_info program_info[] = {
    CLRT_INFO_FUNC(CL_PROGRAM_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_HANDLE(CL_PROGRAM_CONTEXT, struct clrt_program, context),
    CLRT_INFO_FIELD(CL_PROGRAM_NUM_DEVICES, cl_uint, struct clrt_program, build_count),
    CLRT_INFO_FUNC(CL_PROGRAM_DEVICES, answer_devices),
    CLRT_INFO_FUNC(CL_PROGRAM_SOURCE, answer_source),
    CLRT_INFO_FUNC(CL_PROGRAM_IL, answer_il),
    CLRT_INFO_FUNC(CL_PROGRAM_BINARY_SIZES, answer_binary_sizes),
    CLRT_INFO_FUNC(CL_PROGRAM_BINARIES, answer_binaries),
    CLRT_INFO_FUNC(CL_PROGRAM_NUM_KERNELS, answer_kernel_count),
    CLRT_INFO_FUNC(CL_PROGRAM_KERNEL_NAMES, answer_kernel_names),
    CLRT_INFO_FUNC(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, answer_absent_from_executable),
    CLRT_INFO_FUNC(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, answer_absent_from_executable),
};

cl_int CL_API_CALL clrt_GetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *value,
                                       size_t *size_ret) {
    const struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    return CLRT_INFO_ANSWER(program_info, program, name, program->context, capacity, value, size_ret);
}

/* A build at one moment. Its texts are copied only for the query that asks for one. */
struct build_view {
    struct clrt_program *program;
    const struct clrt_build *build;
    cl_build_status status;
    cl_program_binary_type binary_type;
    size_t variable_bytes;
};

static struct build_view view_build(struct clrt_program *program, const struct clrt_build *build) {
    static const cl_program_binary_type types[] = {
        [DEV_PROGRAM_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [DEV_PROGRAM_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [DEV_PROGRAM_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    cl_program_binary_type unbuilt =
        build->portable_binary ? CL_PROGRAM_BINARY_TYPE_INTERMEDIATE : CL_PROGRAM_BINARY_TYPE_NONE;
    pthread_mutex_lock(&program->lock);
    const struct dev_program *binary = build->result ? build->result : build->binary;
    const struct build_view view = {
        .program = program,
        .build = build,
        .status = build->status,
        .binary_type = binary ? types[binary->kind] : unbuilt,
        .variable_bytes = binary && binary->info ? binary->info->global_variable_bytes : 0,
    };
    pthread_mutex_unlock(&program->lock);
    return view;
}

static cl_int answer_build_text(struct clrt_program *program, char *const *text, const struct clrt_answer *answer) {
    pthread_mutex_lock(&program->lock);
    char *copy = strdup(*text ? *text : "");
    pthread_mutex_unlock(&program->lock);
    return answer_and_free(answer, copy);
}

static cl_int answer_options(const void *object, const struct clrt_answer *answer) {
    const struct build_view *view = object;
    return answer_build_text(view->program, &view->build->options, answer);
}

static cl_int answer_log(const void *object, const struct clrt_answer *answer) {
    const struct build_view *view = object;
    return answer_build_text(view->program, &view->build->log, answer);
}

static const struct clrt_info build_info[] = {
    CLRT_INFO_FIELD(CL_PROGRAM_BUILD_STATUS, cl_build_status, struct build_view, status),
    CLRT_INFO_FUNC(CL_PROGRAM_BUILD_OPTIONS, answer_options),
    CLRT_INFO_FUNC(CL_PROGRAM_BUILD_LOG, answer_log),
    CLRT_INFO_FIELD(CL_PROGRAM_BINARY_TYPE, cl_program_binary_type, struct build_view, binary_type),
    CLRT_INFO_FIELD(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, size_t, struct build_view, variable_bytes),
};

cl_int CL_API_CALL clrt_GetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                            size_t capacity, void *value, size_t *size_ret) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    const struct clrt_build *build = clrt_program_find_serving(program, device);
    if (!build)
        return clrt_fail(program->context, CL_INVALID_DEVICE, "device is not one of the program's");
    const struct build_view view = view_build(program, build);
    return CLRT_INFO_ANSWER(build_info, &view, name, program->context, capacity, value, size_ret);
}
