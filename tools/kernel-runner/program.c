#include "program.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *directory_of(const char *path) {
    char *copy = sim_allocated(strdup(path));
    char *directory = sim_allocated(strdup(dirname(copy)));
    free(copy);
    return directory;
}

/* Looks beside the .sim file, and then in the current directory. */
static char *find_program(const struct sim_file *file) {
    const char *name = file->program.text;
    const char *slash = strrchr(file->path, '/');
    if (slash && name[0] != '/') {
        char *beside = sim_format("%.*s/%s", (int)(slash - file->path), file->path, name);
        if (access(beside, F_OK) == 0)
            return beside;
        free(beside);
    }
    if (name[0] == '/' || access(name, F_OK) == 0)
        return sim_allocated(strdup(name));
    sim_print_error(file->program.place, "cannot find the program '%s' beside this file or in the current directory",
                    name);
    return NULL;
}

/* Puts a backslash before each of the `special` characters. */
static char *escape(const char *text, const char *special) {
    char *escaped = sim_allocated(malloc((2 * strlen(text)) + 1));
    char *out = escaped;
    for (; *text; text++) {
        if (strchr(special, *text))
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
    return escaped;
}

static cl_program create_from_source(struct sim_session *session, const char *path, const char *source,
                                     struct sim_place place) {
    char *quoted = escape(path, "\\\"");
    char *naming = sim_format("#line 1 \"%s\"\n", quoted); /* So that diagnostics cite the user's file. */
    cl_int status;
    cl_program program =
        session->cl->clCreateProgramWithSource(session->context, 2, (const char *[]){naming, source}, NULL, &status);
    free(naming);
    free(quoted);
    return sim_session_check(session, status, place, "load the program") ? program : NULL;
}

static bool is_intermediate(struct sim_contents contents) {
    static const char *const magics[] = {"BC\xC0\xDE", "\xDE\xC0\x17\x0B", "\x03\x02\x23\x07", "\x07\x23\x02\x03"};
    for (size_t i = 0; i < HK_COUNT(magics); i++)
        if (strncmp(contents.bytes, magics[i], strlen(magics[i])) == 0)
            return true;
    return false;
}

/* The runtime takes both SPIR and SPIR-V as a binary. */
static cl_program create_program(struct sim_session *session, const char *path, struct sim_contents contents,
                                 struct sim_place place) {
    if (!is_intermediate(contents))
        return sim_check_text(path, contents) ? create_from_source(session, path, contents.bytes, place) : NULL;
    cl_int status;
    cl_program program = session->cl->clCreateProgramWithBinary(session->context, 1, &session->device, &contents.size,
                                                                (const unsigned char **)&contents.bytes, NULL, &status);
    return sim_session_check(session, status, place, "load the program") ? program : NULL;
}

static char *build_log(const struct sim_session *session, cl_program program) {
    size_t size = 0;
    session->cl->clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = sim_allocated(calloc(size + 1, 1));
    session->cl->clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size && log[size - 1] == '\n';)
        log[--size] = '\0';
    return log;
}

static bool build(struct sim_session *session, cl_program program, const char *path, const char *user_options) {
    char *directory = directory_of(path);
    char *quoted = escape(directory, "\"");
    char *options = sim_format("-cl-kernel-arg-info -I \"%s\" %s", quoted, user_options);
    const cl_int status = session->cl->clBuildProgram(program, 1, &session->device, options, NULL, NULL);
    free(options);
    free(quoted);
    free(directory);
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
    char *names = sim_allocated(calloc(size + 1, 1));
    session->cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    for (char *separator = names; (separator = strchr(separator, ';'));)
        *separator = ' ';
    sim_print_error(file->kernel.place, "'%s' has no kernel named '%s'%s%s", file->program.text, file->kernel.text,
                    *names ? "; its kernels are: " : ", nor any other", names);
    free(names);
    return NULL;
}

cl_kernel sim_build_kernel(struct sim_session *session, const struct sim_file *file, const char *build_options) {
    struct sim_contents contents = {0};
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    char *path = find_program(file);
    if (path && sim_read_file(path, file->program.place, &contents))
        program = create_program(session, path, contents, file->program.place);
    if (program && build(session, program, path, build_options))
        kernel = find_kernel(session, program, file);
    if (program)
        session->cl->clReleaseProgram(program);
    free(contents.bytes);
    free(path);
    return kernel;
}
