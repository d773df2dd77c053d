/* Preloaded into histogram-sweep, this makes the OpenCL runtime misbehave as the environment says.
 * FAULT_name=TEXT applies that fault to programs whose source holds TEXT. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT [[gnu::visibility("default")]]
#define NEXT(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

static _Atomic int builds_in_progress;

static bool applies(const char *fault, const char *source) {
    const char *text = getenv(fault);
    return text && strstr(source, text);
}

static bool applies_to_program(const char *fault, cl_program program) {
    char source[1 << 15] = "";
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
    return applies(fault, source);
}

static void log_call(const char *text) {
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", text);
        fclose(log);
    }
}

EXPORT cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                            const size_t *lengths, cl_int *errcode_ret) {
    const char *texts[] = {"", strings[0]};
    if (applies("FAULT_SYNTAX", strings[0]))
        texts[0] = "#error <b>broken\n";
    if (applies("FAULT_MISCOUNT", strings[0]))
        texts[0] = "#define get_global_size(dimension) (get_global_size(dimension) + 1)\n";
    if (count != 1 || lengths)
        abort();
    return NEXT(clCreateProgramWithSource)(context, 2, texts, NULL, errcode_ret);
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                             const char *options, void (*pfn_notify)(cl_program, void *), void *user_data) {
    if (applies_to_program("FAULT_BUILD_CRASH", program))
        raise(SIGKILL);
    log_call("build");
    builds_in_progress++;
    const cl_int error = NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    builds_in_progress--;
    return error;
}

EXPORT cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                     const size_t *global_work_offset, const size_t *global_work_size,
                                     const size_t *local_work_size, cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event) {
    cl_program program;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    const bool is_timed = gettid() == getpid() && global_work_size[0] == 2; /* One group has been launched before. */
    if (builds_in_progress && is_timed)
        log_call("overlap");
    if (applies_to_program("FAULT_CRASH", program) && is_timed)
        raise(SIGKILL);
    if (applies_to_program("FAULT_KILL_SWEEP", program) && is_timed)
        kill(getppid(), SIGKILL);
    if (applies_to_program("FAULT_HANG", program) && is_timed)
        pause();
    if (applies_to_program("FAULT_ERROR", program))
        return CL_OUT_OF_RESOURCES;
    return NEXT(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}

/* FAULT_CLOCK=N makes every launch take N nanoseconds. */
EXPORT cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size,
                                      void *param_value, size_t *param_value_size_ret) {
    const char *duration = getenv("FAULT_CLOCK");
    if (!duration)
        return NEXT(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
    *(cl_ulong *)param_value = param_name == CL_PROFILING_COMMAND_START ? 0 : strtoull(duration, NULL, 10);
    return CL_SUCCESS;
}

/* FAULT_MEMORY=N gives the machine N bytes. */
EXPORT long sysconf(int name) {
    const char *bytes = getenv("FAULT_MEMORY");
    return bytes && name == _SC_PHYS_PAGES ? strtol(bytes, NULL, 10) / getpagesize() : NEXT(sysconf)(name);
}

/* FAULT_NAME=TEXT renames the device.
 * FAULT_SMALL_DEVICE leaves room for 4 KiB in a buffer and 32 KiB in all, and for 64 work-items in a group. */
EXPORT cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                              void *param_value, size_t *param_value_size_ret) {
    const cl_int error = NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    const char *name = getenv("FAULT_NAME");
    if (name && param_name == CL_DEVICE_NAME)
        snprintf(param_value, param_value_size, "%s", name);
    if (!getenv("FAULT_SMALL_DEVICE"))
        return error;
    if (param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        *(cl_ulong *)param_value = 4 << 10;
    if (param_name == CL_DEVICE_GLOBAL_MEM_SIZE)
        *(cl_ulong *)param_value = 32 << 10;
    if (param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        *(size_t *)param_value = 64;
    return error;
}
