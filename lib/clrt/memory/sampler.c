#include "clrt/memory/sampler.h"

#include "clrt/info.h"
#include "clrt/memory/call.h"

CLRT_DEFINE_TYPE(clrt_sampler, "cl_sampler", CL_INVALID_SAMPLER, NULL);

/* Indexed from CL_ADDRESS_NONE. */
static const unsigned addressing_bits[] = {
    KC_SAMPLER_ADDRESS_NONE, KC_SAMPLER_CLAMP_TO_EDGE, KC_SAMPLER_CLAMP, KC_SAMPLER_REPEAT, KC_SAMPLER_MIRRORED_REPEAT,
};

static struct clrt_sampler *create_sampler(struct clrt_call *call, cl_properties normalized, cl_properties addressing,
                                           cl_properties filter, const void *site) {
    struct clrt_context *context = call->context;
    struct clrt_sampler *sampler = NULL;
    if (normalized != CL_FALSE && normalized != CL_TRUE)
        call->status = clrt_fail(context, CL_INVALID_VALUE, "normalized_coords (%lu) is not a cl_bool", normalized);
    else if (addressing - CL_ADDRESS_NONE >= HK_COUNT(addressing_bits))
        call->status = clrt_fail(context, CL_INVALID_VALUE, "addressing_mode (%#lx) is unknown", addressing);
    else if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
        call->status = clrt_fail(context, CL_INVALID_VALUE, "filter_mode (%#lx) is unknown", filter);
    else if (!(sampler = hk_object_create(&clrt_sampler_type.core, &context->base, site)))
        call->status = clrt_no_memory(context);
    if (!sampler)
        return NULL;
    sampler->context = context;
    sampler->normalized = normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    sampler->bits = (normalized ? KC_SAMPLER_NORMALIZED : 0) | addressing_bits[addressing - CL_ADDRESS_NONE] |
                    (filter == CL_FILTER_LINEAR ? KC_SAMPLER_LINEAR : KC_SAMPLER_NEAREST);
    return sampler;
}

cl_sampler clrt_CreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                              cl_filter_mode filter, cl_int *errcode_ret) {
    struct clrt_call call = {0};
    struct clrt_sampler *sampler = NULL;
    if (clrt_call_on_context(&call, context))
        sampler = create_sampler(&call, normalized, addressing, filter, HK_CALLER());
    return clrt_created(sampler, call.status, errcode_ret);
}

cl_sampler clrt_CreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list,
                                            cl_int *errcode_ret) {
    static const cl_properties known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                          CL_SAMPLER_FILTER_MODE, 0};
    struct clrt_call call = {0};
    struct clrt_properties properties;
    if (!clrt_call_on_context(&call, context) ||
        (call.status = clrt_properties_read(call.context, list, known, CL_INVALID_VALUE, &properties)))
        return clrt_created(NULL, call.status, errcode_ret);
    struct clrt_sampler *sampler =
        create_sampler(&call, clrt_properties_get(&properties, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                       clrt_properties_get(&properties, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                       clrt_properties_get(&properties, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), HK_CALLER());
    if (sampler)
        sampler->properties = properties;
    return clrt_created(sampler, call.status, errcode_ret);
}

cl_int clrt_RetainSampler(cl_sampler sampler) {
    return clrt_retain(&clrt_sampler_type, sampler);
}

cl_int clrt_ReleaseSampler(cl_sampler sampler) {
    return clrt_release(&clrt_sampler_type, sampler);
}

static cl_int answer_properties(const void *object, const struct clrt_answer *answer) {
    const struct clrt_sampler *sampler = object;
    return clrt_answer_properties(answer, &sampler->properties);
}

static const struct clrt_info sampler_info[] = {
    CLRT_INFO_FUNC(CL_SAMPLER_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_HANDLE(CL_SAMPLER_CONTEXT, struct clrt_sampler, context),
    CLRT_INFO_FIELD(CL_SAMPLER_NORMALIZED_COORDS, cl_bool, struct clrt_sampler, normalized),
    CLRT_INFO_FIELD(CL_SAMPLER_ADDRESSING_MODE, cl_addressing_mode, struct clrt_sampler, addressing),
    CLRT_INFO_FIELD(CL_SAMPLER_FILTER_MODE, cl_filter_mode, struct clrt_sampler, filter),
    CLRT_INFO_FUNC(CL_SAMPLER_PROPERTIES, answer_properties),
};

cl_int clrt_GetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_sampler *sampler = clrt_sampler_from_handle(handle);
    if (!sampler)
        return clrt_bad_handle(NULL, &clrt_sampler_type, "sampler", handle);
    return CLRT_INFO_ANSWER(sampler_info, sampler, name, sampler->context, capacity, value, size_ret);
}
