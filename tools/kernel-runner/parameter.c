#include "parameter.h"

#include "clrt/private_queries.h"

#include <stdlib.h>
#include <string.h>

struct parameter {
    const cl_icd_dispatch *cl;
    cl_kernel kernel;
    cl_uint index;
};

/* NULL if the runtime has no answer. */
static char *query_text(struct parameter parameter, cl_kernel_arg_info name) {
    size_t size;
    if (parameter.cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = hk_allocated(calloc(size + 1, 1));
    parameter.cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, size, text, NULL);
    return text;
}

static cl_uint query_number(struct parameter parameter, cl_kernel_arg_info name) {
    cl_uint number = 0;
    parameter.cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, sizeof number, &number, NULL);
    return number;
}

static enum sim_argument_kind kind_of(struct parameter parameter, const char *type) {
    if (query_number(parameter, CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE)
        return SIM_IMAGE;
    if (strcmp(type, "sampler_t") == 0)
        return SIM_SAMPLER;
    switch (query_number(parameter, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return SIM_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return SIM_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return SIM_LOCAL;
    default:
        return SIM_BY_VALUE;
    }
}

static cl_mem_flags access_of(struct parameter parameter) {
    switch (query_number(parameter, CL_KERNEL_ARG_ACCESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ACCESS_READ_ONLY:
        return CL_MEM_READ_ONLY;
    case CL_KERNEL_ARG_ACCESS_WRITE_ONLY:
        return CL_MEM_WRITE_ONLY;
    default:
        return CL_MEM_READ_WRITE;
    }
}

bool sim_parameter_describe(const struct sim_session *session, cl_kernel kernel, struct sim_argument *argument) {
    const struct parameter parameter = {session->cl, kernel, argument->index};
    argument->name = query_text(parameter, CL_KERNEL_ARG_NAME);
    if (!argument->name || !*argument->name) { /* A compiled program need not keep the names. */
        free(argument->name);
        argument->name = hk_format("arg%u", argument->index);
    }
    argument->declared_type = query_text(parameter, sim_session_is_hetkit(session) ? CL_KERNEL_ARG_BASE_TYPE_NAME_HK
                                                                                   : CL_KERNEL_ARG_TYPE_NAME);
    if (!argument->declared_type)
        return SIM_FAIL(SIM_NOWHERE, "the runtime does not describe the kernel's argument %u", argument->index);
    argument->kind = kind_of(parameter, argument->declared_type);
    argument->access = access_of(parameter);
    return true;
}
