#include "clrt/info.h"

#include <string.h>

cl_int clrt_answer_bytes(const struct clrt_answer *answer, const void *bytes, size_t size) {
    if (answer->value && answer->capacity < size)
        return clrt_fail(answer->context, CL_INVALID_VALUE, "param_value_size is %zu, but the answer has %zu bytes",
                         answer->capacity, size);
    if (answer->value && size)
        memcpy(answer->value, bytes, size);
    if (answer->size_ret)
        *answer->size_ret = size;
    return CL_SUCCESS;
}

cl_int clrt_answer_string(const struct clrt_answer *answer, const char *text) {
    if (!text)
        text = "";
    return clrt_answer_bytes(answer, text, strlen(text) + 1);
}

cl_int clrt_answer_properties(const struct clrt_answer *answer, const struct clrt_properties *properties) {
    return clrt_answer_bytes(answer, properties->words, properties->count * sizeof properties->words[0]);
}

cl_int clrt_info_references(const void *object, const struct clrt_answer *answer) {
    return CLRT_ANSWER(answer, cl_uint, hk_object_user_count(object));
}

cl_int clrt_info_answer(const struct clrt_info *table, size_t count, const void *object, cl_uint name,
                        const struct clrt_answer *answer) {
    for (const struct clrt_info *info = table; info < table + count; info++) {
        if (info->name != name)
            continue;
        if (info->function)
            return info->function(object, answer);
        const void *bytes = info->constant ? info->constant : (const char *)object + info->offset;
        return clrt_answer_bytes(answer, bytes, info->size);
    }
    return clrt_fail(answer->context, CL_INVALID_VALUE, "param_name %#x is not a query of this call", name);
}
