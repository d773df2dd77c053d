#include "session.h"

#include <stdio.h>

static void CL_CALLBACK note_reason(const char *reason, const void *details, size_t size, void *session) {
    (void)details, (void)size;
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

bool sim_session_open(struct sim_session *session) {
    *session = (struct sim_session){0};
    cl_platform_id platform;
    cl_int status = clIcdGetPlatformIDsKHR(1, &platform, NULL);
    if (status == CL_SUCCESS) {
        session->cl = *(const cl_icd_dispatch **)platform;
        status = session->cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session->device, NULL);
    }
    if (status == CL_SUCCESS)
        session->context = session->cl->clCreateContext(NULL, 1, &session->device, note_reason, session, &status);
    if (status == CL_SUCCESS)
        session->queue = session->cl->clCreateCommandQueue(session->context, session->device, 0, &status);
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

void *sim_session_map(struct sim_session *session, cl_mem buffer, size_t size, cl_map_flags flags,
                      struct sim_place place) {
    cl_int status;
    void *mapped =
        session->cl->clEnqueueMapBuffer(session->queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &status);
    return sim_session_check(session, status, place, "map the buffer") ? mapped : NULL;
}

bool sim_session_unmap(struct sim_session *session, cl_mem buffer, void *mapped, struct sim_place place) {
    const cl_int status = session->cl->clEnqueueUnmapMemObject(session->queue, buffer, mapped, 0, NULL, NULL);
    return sim_session_check(session, status, place, "unmap the buffer");
}
