/* Building, compiling and linking. Each ends before its call returns, and then calls the application back. */
#include "clrt/program/program.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *notify_fn)(cl_program program, void *user_data);

struct job;

/* One of the three calls. */
struct action {
    enum dev_status (*make)(const struct job *job, const struct clrt_build *build, struct dev_program **out,
                            char **log);
    cl_int bad_options;
    cl_int failure;
    cl_int no_compiler;
};

struct job {
    const struct action *action;
    struct clrt_program *program;
    cl_uint device_count; /* 0: all of the program's. */
    const cl_device_id *devices;
    const char *options;
    notify_fn notify;
    void *user_data;

    struct kc_header *headers;
    cl_uint header_count;
    const cl_program *inputs;
    cl_uint input_count;
};

static enum dev_status compile_source(const struct job *job, bool executable, struct dev_program **out, char **log) {
    const struct kc_source source = {
        .text = job->program->source,
        .size = strlen(job->program->source),
        .options = job->options,
        .headers = job->headers,
        .header_count = job->header_count,
        .executable = executable,
    };
    return dev_program_compile(&source, out, log);
}

/* Another thread may set a specialisation constant meanwhile, so the build has its own copy of their values. */
static enum dev_status translate_il(const struct job *job, const struct dev_il *shared, bool executable,
                                    struct dev_program **out, char **log) {
    struct dev_il il = *shared;
    il.constants = calloc(il.constant_count + 1, sizeof *il.constants);
    if (!il.constants)
        return DEV_NO_MEMORY;
    pthread_mutex_lock(&job->program->lock);
    for (size_t i = 0; i < il.constant_count; i++)
        il.constants[i] = shared->constants[i];
    pthread_mutex_unlock(&job->program->lock);
    enum dev_status status = dev_program_translate(&il, job->options, executable, out, log);
    free(il.constants);
    return status;
}

static enum dev_status compile(const struct job *job, const struct clrt_build *build, bool executable,
                               struct dev_program **out, char **log) {
    const struct dev_il *il = clrt_build_il(job->program, build);
    return il ? translate_il(job, il, executable, out, log) : compile_source(job, executable, out, log);
}

/* Whether every device has source or an intermediate language. */
static bool can_compile(const struct clrt_program *program) {
    for (cl_uint i = 0; i < program->build_count && !program->source; i++)
        if (!clrt_build_il(program, &program->builds[i]))
            return false;
    return true;
}

static enum dev_status make_executable(const struct job *job, const struct clrt_build *build, struct dev_program **out,
                                       char **log) {
    if (build->binary)
        return dev_program_finish(build->binary, job->options, out, log);
    return compile(job, build, true, out, log);
}

static enum dev_status make_object(const struct job *job, const struct clrt_build *build, struct dev_program **out,
                                   char **log) {
    return compile(job, build, false, out, log);
}

/* A new reference to the input's object or library for the device, or NULL. */
static struct dev_program *take_unit(cl_program input, const struct clrt_device *device) {
    struct clrt_program *program = (struct clrt_program *)input;
    const struct clrt_build *build = clrt_program_find_serving(program, device);
    struct dev_program *unit = build ? clrt_program_take_binary(program, build) : NULL;
    if (unit && unit->kind == DEV_PROGRAM_EXECUTABLE) {
        dev_program_unref(unit);
        return NULL;
    }
    return unit;
}

/* Makes nothing for a device that the inputs were not compiled for. */
static enum dev_status make_linked(const struct job *job, const struct clrt_build *build, struct dev_program **out,
                                   char **log) {
    struct dev_program **units = calloc(job->input_count, sizeof(struct dev_program *));
    if (!units)
        return DEV_NO_MEMORY;
    cl_uint count = 0;
    while (count < job->input_count && (units[count] = take_unit(job->inputs[count], build->device)))
        count++;
    bool library = job->options && strstr(job->options, "-create-library");
    enum dev_status status = DEV_OK;
    if (count == job->input_count)
        status = dev_program_link(units, count, job->options, !library, out, log);
    while (count)
        dev_program_unref(units[--count]);
    free(units);
    return status;
}

static const struct action build_action = {make_executable, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE,
                                           CL_COMPILER_NOT_AVAILABLE};
static const struct action compile_action = {make_object, CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE,
                                             CL_COMPILER_NOT_AVAILABLE};
static const struct action link_action = {make_linked, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE,
                                          CL_LINKER_NOT_AVAILABLE};

static cl_int error_code(const struct action *action, enum dev_status status) {
    switch (status) {
    case DEV_OK:
        return CL_SUCCESS;
    case DEV_BAD_OPTIONS:
        return action->bad_options;
    case DEV_BAD_BINARY:
        return action == &build_action ? CL_INVALID_BINARY : action->failure;
    case DEV_NO_COMPILER:
        return action->no_compiler;
    case DEV_NO_MEMORY:
        return CL_OUT_OF_HOST_MEMORY;
    default:
        return action->failure;
    }
}

/* Gives the build the status, texts and result of `next`. */
static void replace_build(struct clrt_program *program, struct clrt_build *build, struct clrt_build next) {
    pthread_mutex_lock(&program->lock);
    const struct clrt_build old = *build;
    build->status = next.status;
    build->options = next.options;
    build->log = next.log;
    build->result = next.result;
    pthread_mutex_unlock(&program->lock);
    free(old.options);
    free(old.log);
    dev_program_unref(old.result);
}

static cl_int build_for_device(const struct job *job, struct clrt_build *build) {
    replace_build(job->program, build, (struct clrt_build){.status = CL_BUILD_IN_PROGRESS});
    struct clrt_build next = {.options = strdup(job->options ? job->options : "")};
    enum dev_status status = next.options ? job->action->make(job, build, &next.result, &next.log) : DEV_NO_MEMORY;
    if (status)
        next.status = CL_BUILD_ERROR;
    else
        next.status = next.result ? CL_BUILD_SUCCESS : CL_BUILD_NONE;
    replace_build(job->program, build, next);

    /* No other thread can replace the log while the build is claimed. */
    cl_int code = error_code(job->action, status);
    if (code != CL_SUCCESS)
        clrt_report(job->program->context, code, "the build failed:\n%s", next.log ? next.log : "no memory");
    return code;
}

/* The builds that the job is for, one by one; NULL after the last. */
static struct clrt_build *build_of(const struct job *job, cl_uint index) {
    if (job->device_count)
        return index < job->device_count ? clrt_program_build_for(job->program, job->devices[index]) : NULL;
    return index < job->program->build_count ? &job->program->builds[index] : NULL;
}

/* Needs the lock. */
static void set_claims(const struct job *job, bool claimed) {
    struct clrt_build *build;
    for (cl_uint i = 0; (build = build_of(job, i)); i++)
        build->claimed = claimed;
}

static cl_int claim_builds(const struct job *job) {
    struct clrt_program *program = job->program;
    const struct clrt_build *build;
    bool busy = false;
    pthread_mutex_lock(&program->lock);
    for (cl_uint i = 0; (build = build_of(job, i)); i++)
        busy |= build->claimed;
    size_t kernel_count = program->kernel_count;
    if (!busy && !kernel_count)
        set_claims(job, true);
    pthread_mutex_unlock(&program->lock);
    if (busy)
        return clrt_fail(program->context, CL_INVALID_OPERATION, "program is already being built for that device");
    if (kernel_count)
        return clrt_fail(program->context, CL_INVALID_OPERATION, "program still has %zu kernels", kernel_count);
    return CL_SUCCESS;
}

static cl_int build_all(const struct job *job) {
    cl_int first_error = CL_SUCCESS;
    struct clrt_build *build;
    for (cl_uint i = 0; (build = build_of(job, i)); i++) {
        cl_int status = build_for_device(job, build);
        if (first_error == CL_SUCCESS)
            first_error = status;
    }
    return first_error;
}

static void call_back(const struct job *job) {
    if (job->notify)
        job->notify((cl_program)job->program, job->user_data);
}

static cl_int run_job(const struct job *job) {
    cl_int status = claim_builds(job);
    if (status != CL_SUCCESS)
        return status;
    status = build_all(job);
    pthread_mutex_lock(&job->program->lock);
    set_claims(job, false);
    pthread_mutex_unlock(&job->program->lock);
    call_back(job);
    return status;
}

static cl_int check_job(const struct clrt_context *context, const struct job *job) {
    if (!job->notify && job->user_data)
        return clrt_fail(context, CL_INVALID_VALUE, "user_data is given, but pfn_notify is NULL");
    cl_int status = clrt_program_check_devices(context, job->device_count, job->devices);
    for (cl_uint i = 0; job->program && i < job->device_count && status == CL_SUCCESS; i++)
        if (!clrt_program_build_for(job->program, job->devices[i]))
            status = clrt_fail(context, CL_INVALID_DEVICE, "device_list[%u] is not a device of the program", i);
    return status;
}

cl_int CL_API_CALL clrt_BuildProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
                                     const char *options, notify_fn notify, void *user_data) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    const struct job job = {&build_action, program, num_devices, device_list, options, notify, .user_data = user_data};
    cl_int status = check_job(program->context, &job);
    if (status != CL_SUCCESS)
        return status;
    if (!program->source && !program->builds[0].binary && !clrt_build_il(program, &program->builds[0]))
        return clrt_fail(program->context, CL_INVALID_OPERATION, "program was made by clLinkProgram");
    return run_job(&job);
}

static cl_int collect_headers(struct job *job, cl_uint count, const cl_program *programs, const char **names) {
    const struct clrt_context *context = job->program->context;
    if (!count != !programs || !count != !names)
        return clrt_fail(context, CL_INVALID_VALUE, "input_headers and header_include_names do not fit a count of %u",
                         count);
    job->headers = calloc((size_t)count + 1, sizeof *job->headers);
    if (!job->headers)
        return clrt_no_memory(context);
    job->header_count = count;
    for (cl_uint i = 0; i < count; i++) {
        const struct clrt_program *header = clrt_program_from_handle(programs[i]);
        if (!header)
            return clrt_bad_handle(context, &clrt_program_type, "an entry of input_headers", programs[i]);
        if (header->context != context)
            return clrt_fail(context, CL_INVALID_CONTEXT, "input_headers[%u] belongs to another context", i);
        if (!header->source)
            return clrt_fail(context, CL_INVALID_OPERATION, "input_headers[%u] has no source", i);
        if (!names[i])
            return clrt_fail(context, CL_INVALID_VALUE, "header_include_names[%u] is NULL", i);
        job->headers[i] = (struct kc_header){names[i], header->source};
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL clrt_CompileProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
                                       const char *options, cl_uint num_input_headers, const cl_program *input_headers,
                                       const char **header_include_names, notify_fn notify, void *user_data) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    struct job job = {&compile_action, program, num_devices, device_list, options, notify, .user_data = user_data};
    cl_int status = check_job(program->context, &job);
    if (status == CL_SUCCESS && !program->il)
        status = collect_headers(&job, num_input_headers, input_headers, header_include_names);
    if (status == CL_SUCCESS)
        status = can_compile(program) ? run_job(&job)
                                      : clrt_fail(program->context, CL_INVALID_OPERATION,
                                                  "program has neither source nor an intermediate language");
    free(job.headers);
    return status;
}

static cl_int check_inputs(const struct clrt_context *context, const struct job *job) {
    if (!job->input_count || !job->inputs)
        return clrt_fail(context, CL_INVALID_VALUE, "num_input_programs is 0 or input_programs is NULL");
    for (cl_uint i = 0; i < job->input_count; i++) {
        const struct clrt_program *input = clrt_program_from_handle(job->inputs[i]);
        if (!input)
            return clrt_bad_handle(context, &clrt_program_type, "an entry of input_programs", job->inputs[i]);
        if (input->context != context)
            return clrt_fail(context, CL_INVALID_CONTEXT, "input_programs[%u] belongs to another context", i);
    }
    return CL_SUCCESS;
}

/* For each device either all inputs or none have something to link, and for some device they do. */
static cl_int check_units(const struct job *job) {
    const struct clrt_program *program = job->program;
    bool any = false;
    for (cl_uint device = 0; device < program->build_count; device++) {
        cl_uint count = 0;
        for (cl_uint i = 0; i < job->input_count; i++) {
            struct dev_program *unit = take_unit(job->inputs[i], program->builds[device].device);
            count += unit != NULL;
            dev_program_unref(unit);
        }
        if (count && count < job->input_count)
            return clrt_fail(program->context, CL_INVALID_OPERATION,
                             "only %u of the %u input_programs hold a compiled object or library", count,
                             job->input_count);
        any |= count > 0;
    }
    if (!any)
        return clrt_fail(program->context, CL_INVALID_OPERATION, "input_programs hold no compiled object or library");
    return CL_SUCCESS;
}

cl_program CL_API_CALL clrt_LinkProgram(cl_context handle, cl_uint num_devices, const cl_device_id *device_list,
                                        const char *options, cl_uint num_input_programs,
                                        const cl_program *input_programs, notify_fn notify, void *user_data,
                                        cl_int *errcode_ret) {
    struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_context_type, "context", handle), errcode_ret);
    struct job job = {&link_action, NULL, num_devices, device_list, options, notify, .user_data = user_data};
    job.inputs = input_programs;
    job.input_count = num_input_programs;
    cl_int status = check_job(context, &job);
    if (status == CL_SUCCESS)
        status = check_inputs(context, &job);
    if (status == CL_SUCCESS) {
        job.program = clrt_program_create(context, num_devices, device_list, HK_CALLER());
        status = job.program ? check_units(&job) : clrt_no_memory(context);
    }
    if (status == CL_SUCCESS) /* Nobody else knows the program yet, so it needs no claim. */
        status = build_all(&job);
    if (status != CL_SUCCESS && status != CL_LINK_PROGRAM_FAILURE)
        return clrt_created(job.program, status, errcode_ret);

    /* A link that fails still yields its program, through which the log is read. */
    call_back(&job);
    if (errcode_ret)
        *errcode_ret = status;
    return (cl_program)job.program;
}

/* Both are hints. The compiler stays, since a kernel may yet need another variant. */
cl_int CL_API_CALL clrt_UnloadCompiler(void) {
    return CL_SUCCESS;
}

cl_int CL_API_CALL clrt_UnloadPlatformCompiler(cl_platform_id platform) {
    if (!platform)
        return clrt_fail(NULL, CL_INVALID_PLATFORM, "platform is NULL");
    return clrt_platform_check(platform);
}
