/* Calls of features that the device does not have: pipes, device-side queues, graphics sharing and the predecessor of
 * sub-devices. An ICD loader jumps through their slots unchecked, so each answers with its specification's error. */
#include "clrt/queue.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

/* `owner` is whichever object the call takes first; its context hears of the refusal. */
static cl_int refuse(const void *owner, cl_int code, const char *feature) {
    const struct hk_object *object = hk_object_type(owner) ? owner : NULL;
    while (object && !clrt_context_from_handle(object))
        object = object->parent;
    return clrt_fail((const struct clrt_context *)object, code, "the device does not support %s", feature);
}

cl_mem clrt_CreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size, cl_uint pipe_max_packets,
                       const cl_pipe_properties *properties, cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_OPERATION, "pipes"), errcode_ret);
}

cl_int clrt_GetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret) {
    return refuse(pipe, CL_INVALID_MEM_OBJECT, "pipes");
}

cl_int clrt_SetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue command_queue) {
    return refuse(context, CL_INVALID_OPERATION, "device-side queues");
}

cl_mem clrt_CreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_CONTEXT, "OpenGL sharing"), errcode_ret);
}

CLRT_ALIAS(CreateFromGLRenderbuffer, CreateFromGLBuffer);

cl_mem clrt_CreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                                cl_GLuint texture, cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_CONTEXT, "OpenGL sharing"), errcode_ret);
}

CLRT_ALIAS(CreateFromGLTexture2D, CreateFromGLTexture);
CLRT_ALIAS(CreateFromGLTexture3D, CreateFromGLTexture);

cl_int clrt_GetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name) {
    return refuse(memobj, CL_INVALID_GL_OBJECT, "OpenGL sharing");
}

cl_int clrt_GetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
    return refuse(memobj, CL_INVALID_GL_OBJECT, "OpenGL sharing");
}

cl_int clrt_GetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
    return refuse(NULL, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "OpenGL sharing");
}

cl_event clrt_CreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_CONTEXT, "OpenGL sharing"), errcode_ret);
}

cl_int clrt_EnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return refuse(command_queue, CL_INVALID_CONTEXT, "OpenGL sharing");
}

CLRT_ALIAS(EnqueueReleaseGLObjects, EnqueueAcquireGLObjects);

cl_mem clrt_CreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay, CLeglImageKHR eglimage,
                                  cl_mem_flags flags, const cl_egl_image_properties_khr *properties,
                                  cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_OPERATION, "EGL sharing"), errcode_ret);
}

cl_event clrt_CreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                        cl_int *errcode_ret) {
    return clrt_created(NULL, refuse(context, CL_INVALID_OPERATION, "EGL sharing"), errcode_ret);
}

cl_int clrt_EnqueueAcquireEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                        cl_event *event) {
    return refuse(command_queue, CL_INVALID_OPERATION, "EGL sharing");
}

CLRT_ALIAS(EnqueueReleaseEGLObjectsKHR, EnqueueAcquireEGLObjectsKHR);

cl_int clrt_CreateSubDevicesEXT(cl_device_id in_device, const cl_device_partition_property_ext *properties,
                                cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices) {
    return refuse(in_device, CL_INVALID_OPERATION, "cl_ext_device_fission");
}

cl_int clrt_RetainDeviceEXT(cl_device_id device) {
    return refuse(device, CL_INVALID_OPERATION, "cl_ext_device_fission");
}

CLRT_ALIAS(ReleaseDeviceEXT, RetainDeviceEXT);

// NOLINTEND(misc-unused-parameters)
