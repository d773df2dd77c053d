/* Creating kernels. */
#include "clrt/program/kernel.h"

#include <stdlib.h>
#include <string.h>

static bool is_being_built(const struct clrt_program *program) {
    for (cl_uint i = 0; i < program->build_count; i++)
        if (program->builds[i].claimed)
            return true;
    return false;
}

/* Keeps the program from being rebuilt until it is undone by unpin(). */
static cl_int pin(struct clrt_program *program) {
    pthread_mutex_lock(&program->lock);
    bool usable = !is_being_built(program) && clrt_program_executable(program);
    program->kernel_count += usable;
    pthread_mutex_unlock(&program->lock);
    if (!usable)
        return clrt_fail(program->context, CL_INVALID_PROGRAM_EXECUTABLE,
                         "program has no successfully built executable");
    return CL_SUCCESS;
}

static void unpin(struct clrt_program *program) {
    pthread_mutex_lock(&program->lock);
    program->kernel_count--;
    pthread_mutex_unlock(&program->lock);
}

static void destroy_kernel(struct hk_object *object) {
    struct clrt_kernel *kernel = (struct clrt_kernel *)object;
    dev_args_destroy(&kernel->values);
    free(kernel->args);
    free(kernel->compiled);
    if (kernel->program)
        unpin(kernel->program);
}

CLRT_DEFINE_TYPE(clrt_kernel, "cl_kernel", CL_INVALID_KERNEL, destroy_kernel);

/* Each device may have been built with other options. */
static cl_int find_definitions(struct clrt_kernel *kernel, const char *name, struct dev_kernel **first) {
    const struct clrt_program *program = kernel->program;
    bool differs = false;
    *first = NULL;
    for (cl_uint i = 0; i < program->build_count; i++) {
        const struct dev_program *executable = clrt_build_executable(&program->builds[i]);
        if (!executable)
            continue;
        struct dev_kernel *found = kernel->compiled[i] = dev_program_find_kernel(executable, name);
        if (!*first)
            *first = found;
        differs |= !found || !dev_args_interchangeable(*first, found);
    }
    if (!*first)
        return clrt_fail(kernel->context, CL_INVALID_KERNEL_NAME, "program has no kernel named '%s'", name);
    if (differs)
        return clrt_fail(kernel->context, CL_INVALID_KERNEL_DEFINITION,
                         "kernel '%s' does not have the same arguments on every device", name);
    return CL_SUCCESS;
}

static cl_int init_kernel(struct clrt_kernel *kernel, struct clrt_program *program, const char *name) {
    cl_int status = pin(program);
    if (status != CL_SUCCESS)
        return status;
    kernel->program = program;
    kernel->context = program->context;
    if (!name)
        return clrt_fail(kernel->context, CL_INVALID_VALUE, "kernel_name is NULL");
    kernel->compiled = calloc(program->build_count, sizeof(struct dev_kernel *));
    if (!kernel->compiled)
        return clrt_no_memory(kernel->context);
    struct dev_kernel *first;
    status = find_definitions(kernel, name, &first);
    if (status != CL_SUCCESS)
        return status;
    kernel->arg_count = first->info->arg_count;
    kernel->args = calloc((size_t)kernel->arg_count + 1, sizeof *kernel->args);
    return kernel->args && dev_args_init(&kernel->values, first) ? CL_SUCCESS : clrt_no_memory(kernel->context);
}

static struct clrt_kernel *create_kernel(struct clrt_program *program, const char *name, const void *site,
                                         cl_int *errcode_ret) {
    struct clrt_kernel *kernel = hk_object_create(&clrt_kernel_type.core, &program->base, site);
    cl_int status = kernel ? init_kernel(kernel, program, name) : clrt_no_memory(program->context);
    return clrt_created(kernel, status, errcode_ret);
}

cl_kernel CL_API_CALL clrt_CreateKernel(cl_program handle, const char *kernel_name, cl_int *errcode_ret) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_program_type, "program", handle), errcode_ret);
    return (cl_kernel)create_kernel(program, kernel_name, HK_CALLER(), errcode_ret);
}

static bool is_on_every_device(const struct clrt_program *program, const struct dev_kernel *kernel) {
    for (cl_uint i = 0; i < program->build_count; i++) {
        const struct dev_program *executable = clrt_build_executable(&program->builds[i]);
        if (!executable || executable == kernel->program)
            continue;
        const struct dev_kernel *other = dev_program_find_kernel(executable, kernel->name);
        if (!other || !dev_args_interchangeable(kernel, other))
            return false;
    }
    return true;
}

/* Counts the kernels, and creates them if `kernels` is not NULL. A failure leaves none. */
static cl_int create_all(struct clrt_program *program, cl_kernel *kernels, const void *site, cl_uint *count) {
    const struct dev_program *executable = clrt_program_executable(program);
    *count = 0;
    for (size_t i = 0; i < executable->info->kernel_count; i++) {
        if (!is_on_every_device(program, &executable->kernels[i]))
            continue;
        cl_int status;
        if (kernels &&
            !(kernels[*count] = (cl_kernel)create_kernel(program, executable->kernels[i].name, site, &status))) {
            while (*count)
                clrt_ReleaseKernel(kernels[--*count]);
            return status;
        }
        ++*count;
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL clrt_CreateKernelsInProgram(cl_program handle, cl_uint num_kernels, cl_kernel *kernels,
                                               cl_uint *num_kernels_ret) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    cl_int status = pin(program);
    if (status != CL_SUCCESS)
        return status;
    cl_uint count;
    status = create_all(program, NULL, NULL, &count);
    if (kernels && num_kernels < count)
        status = clrt_fail(program->context, CL_INVALID_VALUE, "num_kernels is %u, but the program has %u", num_kernels,
                           count);
    else if (kernels)
        status = create_all(program, kernels, HK_CALLER(), &count);
    unpin(program);
    if (status == CL_SUCCESS && num_kernels_ret)
        *num_kernels_ret = count;
    return status;
}

cl_kernel CL_API_CALL clrt_CloneKernel(cl_kernel handle, cl_int *errcode_ret) {
    const struct clrt_kernel *source = clrt_kernel_from_handle(handle);
    if (!source)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_kernel_type, "source_kernel", handle), errcode_ret);
    struct clrt_kernel *clone = create_kernel(source->program, clrt_kernel_name(source), HK_CALLER(), errcode_ret);
    if (clone) {
        dev_args_copy(&clone->values, &source->values);
        memcpy(clone->args, source->args, source->arg_count * sizeof *source->args);
    }
    return (cl_kernel)clone;
}

cl_int CL_API_CALL clrt_RetainKernel(cl_kernel handle) {
    return clrt_retain(&clrt_kernel_type, handle);
}

cl_int CL_API_CALL clrt_ReleaseKernel(cl_kernel handle) {
    return clrt_release(&clrt_kernel_type, handle);
}

struct dev_kernel *clrt_kernel_for_device(const struct clrt_kernel *kernel, const void *device) {
    const struct clrt_build *build = clrt_program_build_serving(kernel->program, device);
    return build ? kernel->compiled[build - kernel->program->builds] : NULL;
}
