/* Refusals. The reason names the argument at fault, and goes to the context's callback and to HK_DEBUG=api. */
#pragma once

#include "clrt/api.h"
#include "core/util.h"

struct clrt_context;

/* `context` is NULL if the call has none, or none that is valid. Runs the application's code, so hold no lock. */
void clrt_report(const struct clrt_context *context, cl_int code, const char *format, ...) HK_PRINTF(3, 4)
    __attribute__((cold));

/* For a checker to set, to hear of every refusal. */
extern void (*clrt_on_refusal)(cl_int code, const char *reason);

/* Reports, and yields `code`, which it evaluates twice. */
#define clrt_fail(context, code, ...) (clrt_report(context, code, __VA_ARGS__), (code))

#define clrt_no_memory(context) clrt_fail(context, CL_OUT_OF_HOST_MEMORY, "an allocation failed")
