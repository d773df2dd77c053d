/* What it takes to stand between a program and the ICD loader. */
#pragma once

#include <CL/cl.h>
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#define INTERPOSED __attribute__((visibility("default")))

/* The definition that ours hides. */
#define REAL(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

/* For the timer's own calls: once one has failed, no figure can be trusted. */
static inline void must(cl_int status, const char *action) {
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "kernel-timer: cannot %s: OpenCL error %d", action, status);
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        err(EXIT_FAILURE, "kernel-timer");
    return memory;
}
