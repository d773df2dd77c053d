#include "program.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Puts a backslash before each of the `special` characters. */
static char *escape(const char *text, const char *special) {
    char *escaped = hk_allocated(malloc((2 * strlen(text)) + 1));
    char *out = escaped;
    for (; *text; text++) {
        if (strchr(special, *text))
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
    return escaped;
}

/* So that diagnostics cite the user's file. hetkit is told by an option, and then quotes its lines in findings too. */
static cl_program create_from_source(const struct sim_session *session, const char *path, const char *source,
                                     cl_int *status) {
    char *quoted = escape(path, "\\\"");
    char *naming = sim_session_is_hetkit(session) ? hk_format("%s", "") : hk_format("#line 1 \"%s\"\n", quoted);
    cl_program program =
        session->cl->clCreateProgramWithSource(session->context, 2, (const char *[]){naming, source}, NULL, status);
    free(naming);
    free(quoted);
    return program;
}

enum form { SOURCE, BINARY, SPIR_V };

static enum form form_of(struct sim_contents contents) {
    static const struct {
        const char *magic;
        enum form form;
    } forms[] = {{"BC\xC0\xDE", BINARY},
                 {"\xDE\xC0\x17\x0B", BINARY},
                 {"HKPROG", BINARY},
                 {"\x03\x02\x23\x07", SPIR_V},
                 {"\x07\x23\x02\x03", SPIR_V}};
    for (size_t i = 0; i < HK_COUNT(forms); i++)
        if (strncmp(contents.bytes, forms[i].magic, strlen(forms[i].magic)) == 0)
            return forms[i].form;
    return SOURCE;
}

/* The dispatch table of a platform before OpenCL 2.1 ends short of the call. */
static bool takes_spir_v(const struct sim_session *session) {
    size_t size = 0;
    session->cl->clGetDeviceInfo(session->device, CL_DEVICE_IL_VERSION, 0, NULL, &size);
    return size > 1;
}

static cl_program create_program(struct sim_session *session, const char *path, struct sim_contents contents,
                                 struct sim_place place) {
    const enum form form = form_of(contents);
    cl_program program = NULL;
    cl_int status = CL_SUCCESS;
    if (form == BINARY)
        program = session->cl->clCreateProgramWithBinary(session->context, 1, &session->device, &contents.size,
                                                         (const unsigned char **)&contents.bytes, NULL, &status);
    else if (form == SPIR_V && takes_spir_v(session))
        program = session->cl->clCreateProgramWithIL(session->context, contents.bytes, contents.size, &status);
    else if (form == SPIR_V)
        sim_print_error(place, "'%s' is SPIR-V, which this device does not take", path);
    else if (sim_check_text(path, contents))
        program = create_from_source(session, path, contents.bytes, &status);
    return sim_session_check(session, status, place, "load the program") ? program : NULL;
}

static char *build_log(const struct sim_session *session, cl_program program) {
    size_t size = 0;
    session->cl->clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = hk_allocated(calloc(size + 1, 1));
    session->cl->clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size && log[size - 1] == '\n';)
        log[--size] = '\0';
    return log;
}

/* Not every platform knows quotes, so only a path that needs them gets them. */
static void write_path_option(FILE *stream, const char *option, const char *path) {
    char *escaped = escape(path, "\"");
    fprintf(stream, strpbrk(path, " \t\n\"'\\") ? "%s \"%s\" " : "%s %s ", option, escaped);
    free(escaped);
}

/* The command line's come last, to override the file's. */
static char *options_for(const struct sim_session *session, const struct sim_file *file, const char *path) {
    const struct sim_options *options = session->options;
    char *text = NULL;
    size_t length;
    FILE *stream = hk_allocated(open_memstream(&text, &length));
    char *copy = hk_format("%s", path);
    write_path_option(stream, "-cl-kernel-arg-info -I", dirname(copy));
    free(copy);
    if (sim_session_is_hetkit(session))
        write_path_option(stream, "-s", path);
    if (options->interactive)
        fputs("-g ", stream);
    else if (options->timed && sim_session_is_hetkit(session))
        fputs("-hk-hot ", stream); /* Or the time could include a compile in the middle of the launch. */
    fprintf(stream, "%s %s", file->build_options ? file->build_options : "",
            options->shared.build_options ? options->shared.build_options : "");
    fclose(stream);
    return hk_allocated(text);
}

static bool build(struct sim_session *session, cl_program program, const struct sim_file *file, const char *path) {
    char *options = options_for(session, file, path);
    const cl_int status = session->cl->clBuildProgram(program, 1, &session->device, options, NULL, NULL);
    free(options);
    if (status == CL_SUCCESS)
        return true;

    const struct sim_place place = {.path = path};
    char *log = build_log(session, program);
    if (*log)
        sim_print_error(place, "the build failed:\n%s", log);
    else
        sim_session_check(session, status, place, "build the program");
    free(log);
    return false;
}

static cl_kernel find_kernel(struct sim_session *session, cl_program program, const struct sim_file *file) {
    cl_int status;
    cl_kernel kernel = session->cl->clCreateKernel(program, file->kernel.text, &status);
    if (status != CL_INVALID_KERNEL_NAME)
        return sim_session_check(session, status, file->kernel.place, "create the kernel") ? kernel : NULL;

    size_t size = 0;
    session->cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = hk_allocated(calloc(size + 1, 1));
    session->cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    for (char *separator = names; (separator = strchr(separator, ';'));)
        *separator = ' ';
    sim_print_error(file->kernel.place, "'%s' has no kernel named '%s'%s%s", file->program.text, file->kernel.text,
                    *names ? "; its kernels are: " : ", nor any other", names);
    free(names);
    return NULL;
}

cl_kernel sim_build_kernel(struct sim_session *session, const struct sim_file *file) {
    struct sim_contents contents = {0};
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    char *path = sim_find_file(file->program.text, file->program.place);
    if (path && sim_read_file(path, file->program.place, &contents))
        program = create_program(session, path, contents, file->program.place);
    if (program && build(session, program, file, path))
        kernel = find_kernel(session, program, file);
    if (program)
        session->cl->clReleaseProgram(program);
    free(contents.bytes);
    free(path);
    return kernel;
}
