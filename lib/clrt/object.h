/* What every API object shares. Its struct starts with `struct hk_object base`, and its address is its handle. */
#pragma once

#include "clrt/error.h"
#include "core/registry.h"

struct clrt_type {
    struct hk_type core;
    cl_int invalid; /* The error for a handle that is not of this type. */
};

/* In a header: declares NAME_type, and NAME_from_handle(), which gives NULL for a dead, foreign or wrong-typed one. */
#define CLRT_DECLARE_TYPE(name)          \
    extern struct clrt_type name##_type; \
    HK_DEFINE_HANDLE_CAST(name, name##_type.core)

/* `destructor` takes the struct hk_object, and must cope with one that is half built. */
#define CLRT_DEFINE_TYPE(tag, api_name, invalid_code, destructor)                                                      \
    struct clrt_type tag##_type = {                                                                                    \
        .core = {.name = (api_name), .size = sizeof(struct tag), .dispatch = &clrt_dispatch, .destroy = (destructor)}, \
        .invalid = (invalid_code),                                                                                     \
    }

/* Reports that the argument is no live object of the type, and returns the type's error. */
static inline cl_int clrt_bad_handle(const struct clrt_context *context, const struct clrt_type *type,
                                     const char *argument, const void *handle) {
    const cl_int code = type->invalid;
    if (code >= CL_SUCCESS)
        __builtin_unreachable();
    return clrt_fail(context, code, "%s (%p) is not a live %s", argument, handle, type->core.name);
}

/* The whole of clRetainFoo and clReleaseFoo. */
cl_int clrt_retain(const struct clrt_type *type, const void *handle);
cl_int clrt_release(const struct clrt_type *type, const void *handle);

/* The last line of clCreateFoo: stores `status` and returns `object`, or on failure releases it and returns NULL.
 * `object` and `errcode_ret` may be NULL. */
void *clrt_created(void *object, cl_int status, cl_int *errcode_ret);

/* Destructor callbacks: a stack that any thread may push on. Zero is empty. */
struct clrt_destructors {
    _Atomic(struct clrt_destructor *) top;
};

/* Each API type has its own callback type, which differs only in the type of the handle. */
typedef void(CL_CALLBACK *clrt_destructor_fn)(void *handle, void *user_data);

/* The whole of clSetFooDestructorCallback, once the handle is checked. */
cl_int clrt_destructors_push(const struct clrt_context *context, struct clrt_destructors *stack,
                             clrt_destructor_fn notify, void *user_data);

/* Calls them, the newest first, and frees them. */
void clrt_destructors_run(struct clrt_destructors *stack, void *handle);

/* A copy of the zero-terminated (name, value) list that an object was created with, for its *_PROPERTIES query. */
struct clrt_properties {
    size_t count;            /* Of words, with the terminator; 0 if the list was NULL. */
    cl_properties words[15]; /* No object knows more than seven names. */
};

/* Copies `list`, which may be NULL. A name that is repeated or not in the zero-terminated `known` gets `error`. */
cl_int clrt_properties_read(const struct clrt_context *context, const cl_properties *list, const cl_properties *known,
                            cl_int error, struct clrt_properties *out);

cl_properties clrt_properties_get(const struct clrt_properties *properties, cl_properties name, cl_properties fallback);
