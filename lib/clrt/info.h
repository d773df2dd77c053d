/* The size-and-copy protocol of every clGet*Info call. Each query states the type that the specification gives it. */
#pragma once

#include "clrt/object.h"

/* The last three arguments of a query, and whom to tell of a refusal. */
struct clrt_answer {
    const struct clrt_context *context;
    size_t capacity;
    void *value;
    size_t *size_ret;
};

cl_int clrt_answer_bytes(const struct clrt_answer *answer, const void *bytes, size_t size);

/* NULL reads as "". */
cl_int clrt_answer_string(const struct clrt_answer *answer, const char *text);

cl_int clrt_answer_properties(const struct clrt_answer *answer, const struct clrt_properties *properties);

/* One value or, given several, an array. */
#define CLRT_ANSWER(answer, type, ...) \
    clrt_answer_bytes(answer, (type const[]){__VA_ARGS__}, sizeof((type const[]){__VA_ARGS__}))

struct clrt_info {
    cl_uint name;
    size_t size;
    const void *constant; /* If NULL, and `function` too, the value is at `offset` in the object. */
    size_t offset;
    cl_int (*function)(const void *object, const struct clrt_answer *answer);
};

/* A member of the object. Refuses to compile if it has another type. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses.
#define CLRT_INFO_FIELD(query, type, owner, member) \
    {.name = (query), .size = sizeof(type), .offset = _Generic(((owner *)0)->member, type: offsetof(owner, member))}
// NOLINTEND(bugprone-macro-parentheses)

/* A member that points to another API object. */
#define CLRT_INFO_HANDLE(query, owner, member) \
    {.name = (query), .size = sizeof(void *), .offset = offsetof(owner, member)}

/* One value or, given several, an array. */
#define CLRT_INFO_CONST(query, type, ...)                                                          \
    {                                                                                              \
        .name = (query), .size = sizeof((type const[]){__VA_ARGS__}), .constant = (type const[]) { \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

#define CLRT_INFO_STRING(query, literal) {.name = (query), .size = sizeof(literal), .constant = (literal)}
#define CLRT_INFO_EMPTY(query) {.name = (query), .constant = ""}
#define CLRT_INFO_FUNC(query, callback) {.name = (query), .function = (callback)}

/* For CLRT_INFO_FUNC: the *_REFERENCE_COUNT of any object. */
cl_int clrt_info_references(const void *object, const struct clrt_answer *answer);

/* A name that is not in the table gets CL_INVALID_VALUE. */
cl_int clrt_info_answer(const struct clrt_info *table, size_t count, const void *object, cl_uint name,
                        const struct clrt_answer *answer);

#define CLRT_INFO_ANSWER(table, object, name, context, capacity, value, size_ret) \
    clrt_info_answer(table, HK_COUNT(table), object, name, &(struct clrt_answer){context, capacity, value, size_ret})
