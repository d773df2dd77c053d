#include "session.h"

#include "clrt/private_queries.h"
#include "findings/launch.h"

#include <dlfcn.h>
#include <stdlib.h>

static void CL_CALLBACK note_reason(const char *reason, const void *, size_t, void *session) {
    struct sim_session *noted = session;
    snprintf(noted->reason, sizeof noted->reason, "%s", reason);
}

bool sim_session_check(struct sim_session *session, cl_int status, struct sim_place place, const char *action) {
    if (status != CL_SUCCESS && session->reason[0])
        sim_print_error(place, "cannot %s: %s", action, session->reason);
    else if (status != CL_SUCCESS)
        sim_print_error(place, "cannot %s: OpenCL error %d", action, status);
    session->reason[0] = '\0';
    return status == CL_SUCCESS;
}

/* Every OpenCL object starts with it. */
static const cl_icd_dispatch *dispatch_of(const void *object) {
    return *(const cl_icd_dispatch *const *)object;
}

/* clrt is not linked, since its entry points would stand in for those of the other platforms' libraries. */
static cl_device_id load_own_device(const struct sim_options *options) {
    char *path = hk_launch_find("libclrt.so", "lib/clrt", "");
    if (!path)
        return NULL;
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    if (!library) {
        sim_print_error(SIM_NOWHERE, "cannot load the runtime: %s", dlerror());
        return NULL;
    }
    cl_platform_id platform;
    ((typeof(&clIcdGetPlatformIDsKHR))dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    const cl_icd_dispatch *cl = dispatch_of(platform);
    if (!options->unchecked) {
        struct chk_options checks = chk_flags_options(&options->shared);
        checks.at_once = options->interactive;
        ((clrt_set_checker_fn *)cl->clGetExtensionFunctionAddress(CLRT_SET_CHECKER))(chk_start(&checks));
    }
    cl_device_id device = NULL;
    cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

bool sim_session_open(struct sim_session *session, const struct sim_options *options) {
    *session = (struct sim_session){.options = options};
    session->device = sim_session_is_hetkit(session) ? load_own_device(options) : hk_device_pick(options->device);
    if (!session->device)
        return false;
    session->cl = dispatch_of(session->device);
    cl_int status;
    session->context = session->cl->clCreateContext(NULL, 1, &session->device, note_reason, session, &status);
    if (status == CL_SUCCESS)
        session->queue = session->cl->clCreateCommandQueue(session->context, session->device,
                                                           options->timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    return sim_session_check(session, status, SIM_NOWHERE, "open the OpenCL device");
}

void sim_session_close(struct sim_session *session) {
    if (session->queue) {
        session->cl->clFinish(session->queue);
        session->cl->clReleaseCommandQueue(session->queue);
    }
    if (session->context)
        session->cl->clReleaseContext(session->context);
}

cl_ulong sim_session_limit(const struct sim_session *session, cl_device_info name) {
    cl_ulong limit = 0;
    session->cl->clGetDeviceInfo(session->device, name, sizeof limit, &limit, NULL);
    return limit;
}
