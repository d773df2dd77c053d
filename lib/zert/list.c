#include "zert/list.h"

#include "core/log.h"

static void clear(struct zert_list *list) {
    if (list->script)
        hk_object_unref(&list->script->base);
    list->script = NULL;
    list->closed = false;
}

static void destroy(struct hk_object *object) {
    struct zert_list *list = (struct zert_list *)object;
    clear(list);
    if (list->immediate)
        zert_stream_destroy(&list->stream);
}

struct hk_type zert_list_type = {.name = "command list", .size = sizeof(struct zert_list), .destroy = destroy};

static struct zert_list *create(struct zert_context *context, uint32_t ordinal, const void *site) {
    struct zert_list *list = hk_object_create(&zert_list_type, &context->base, site);
    if (list) {
        list->context = context;
        list->ordinal = ordinal;
    }
    return list;
}

ze_result_t zert_CommandListCreate(ze_context_handle_t handle, ze_device_handle_t device,
                                   const ze_command_list_desc_t *desc, ze_command_list_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_TRY(zert_check_ordinal(desc->commandQueueGroupOrdinal));
    struct zert_list *list = create(context, desc->commandQueueGroupOrdinal, HK_CALLER());
    if (!list)
        return zert_no_memory();
    list->flags = desc->flags;
    return ZERT_ANSWER(out, (ze_command_list_handle_t)list);
}

ze_result_t zert_CommandListCreateImmediate(ze_context_handle_t handle, ze_device_handle_t device,
                                            const ze_command_queue_desc_t *desc, ze_command_list_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_stream_check_desc(device, desc));
    ZERT_REQUIRE(out);
    struct zert_list *list = create(context, desc->ordinal, HK_CALLER());
    if (!list)
        return zert_no_memory();
    list->immediate = true;
    list->flags = desc->flags & HK_ZE_QUEUE_FLAG_IN_ORDER ? HK_ZE_LIST_FLAG_IN_ORDER : 0;
    zert_stream_init(&list->stream, context, desc);
    return ZERT_ANSWER(out, (ze_command_list_handle_t)list);
}

ze_result_t zert_CommandListDestroy(ze_command_list_handle_t handle) {
    return zert_destroy(&zert_list_type, handle);
}

ze_result_t zert_CommandListClose(ze_command_list_handle_t handle) {
    ZERT_OBJECT(list, handle);
    list->closed = !list->immediate;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListReset(ze_command_list_handle_t handle) {
    ZERT_OBJECT(list, handle);
    clear(list);
    return ZE_RESULT_SUCCESS;
}

/* The conformance tests expect success, but it is a fault that nothing else would show. */
static ze_result_t drop_command(const struct zert_list *list) {
    static atomic_flag said;
    if (!atomic_flag_test_and_set(&said))
        hk_log("command list %p is closed, so what is appended to it will not run (said only once)",
               (const void *)list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_list_append(struct zert_list *list, const struct zert_work *work, HK_ZE_EVENTS) {
    struct zert_command command;
    ZERT_TRY(zert_command_init(&command, work, signal, wait_count, waits));
    if (list->immediate) {
        struct zert_submission submission = zert_submission_begin(&list->stream);
        zert_submit_command(&submission, &command);
        return zert_submission_end(&submission);
    }
    if (list->closed)
        return drop_command(list);
    if (!list->script && !(list->script = zert_script_create(list->context)))
        return zert_no_memory();
    return zert_script_add(list->script, &command);
}

static ze_result_t check_executable(const struct zert_stream *stream, ze_command_list_handle_t handle) {
    ZERT_OBJECT(list, handle);
    if (list->immediate)
        return zert_fail(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "command list %p is immediate", (void *)list);
    if (list->context != stream->context)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "command list %p is of another context", (void *)list);
    if (list->ordinal != stream->desc.ordinal)
        return zert_fail(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "command list %p is for queue group %u, not %u",
                         (void *)list, list->ordinal, stream->desc.ordinal);
    if (!list->closed)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "command list %p has not been closed", (void *)list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_lists_execute(struct zert_stream *stream, uint32_t count, const ze_command_list_handle_t *lists,
                               const struct zert_command *before, const struct zert_command *after) {
    ZERT_REQUIRE(lists);
    if (!count)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "numCommandLists is 0");
    for (uint32_t i = 0; i < count; i++)
        ZERT_TRY(check_executable(stream, lists[i]));
    struct zert_submission submission = zert_submission_begin(stream);
    zert_submit_command(&submission, before);
    for (uint32_t i = 0; i < count; i++) {
        struct zert_script *script = ((struct zert_list *)lists[i])->script;
        if (script)
            zert_submit_script(&submission, script);
    }
    zert_submit_command(&submission, after);
    return zert_submission_end(&submission);
}

static ze_result_t find_stream(ze_command_list_handle_t handle, struct zert_stream **stream) {
    ZERT_OBJECT(list, handle);
    if (!list->immediate)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "command list %p is not immediate", (void *)list);
    *stream = &list->stream;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListImmediateAppendCommandListsExp(ze_command_list_handle_t handle, uint32_t count,
                                                           ze_command_list_handle_t *lists, HK_ZE_EVENTS) {
    struct zert_stream *stream;
    struct zert_command before;
    struct zert_command after;
    ZERT_TRY(find_stream(handle, &stream));
    ZERT_TRY(zert_command_init(&before, NULL, NULL, wait_count, waits));
    ZERT_TRY(zert_command_init(&after, NULL, signal, 0, NULL));
    return zert_lists_execute(stream, count, lists, &before, &after);
}

ze_result_t zert_CommandListImmediateAppendCommandListsWithParameters(ze_command_list_handle_t handle, uint32_t count,
                                                                      ze_command_list_handle_t *lists, const void *next,
                                                                      HK_ZE_EVENTS) {
    ZERT_REQUIRE_NO_EXTENSION(next);
    return zert_CommandListImmediateAppendCommandListsExp(handle, count, lists, signal, wait_count, waits);
}

ze_result_t zert_CommandListHostSynchronize(ze_command_list_handle_t handle, uint64_t timeout) {
    struct zert_stream *stream;
    ZERT_TRY(find_stream(handle, &stream));
    return zert_stream_wait(stream, timeout);
}

ze_result_t zert_CommandListGetDeviceHandle(ze_command_list_handle_t handle, ze_device_handle_t *device) {
    ZERT_OBJECT(list, handle);
    return ZERT_ANSWER(device, zert_device());
}

ze_result_t zert_CommandListGetContextHandle(ze_command_list_handle_t handle, ze_context_handle_t *context) {
    ZERT_OBJECT(list, handle);
    return ZERT_ANSWER(context, (ze_context_handle_t)list->context);
}

ze_result_t zert_CommandListGetOrdinal(ze_command_list_handle_t handle, uint32_t *ordinal) {
    ZERT_OBJECT(list, handle);
    return ZERT_ANSWER(ordinal, list->ordinal);
}

ze_result_t zert_CommandListGetFlags(ze_command_list_handle_t handle, uint32_t *flags) {
    ZERT_OBJECT(list, handle);
    return ZERT_ANSWER(flags, list->flags);
}

ze_result_t zert_CommandListIsImmediate(ze_command_list_handle_t handle, ze_bool_t *answer) {
    ZERT_OBJECT(list, handle);
    return ZERT_ANSWER(answer, list->immediate);
}

ze_result_t zert_CommandListImmediateGetIndex(ze_command_list_handle_t handle, uint32_t *index) {
    struct zert_stream *stream;
    ZERT_TRY(find_stream(handle, &stream));
    return ZERT_ANSWER(index, stream->desc.index);
}

ze_result_t zert_CommandListImmediateGetFlags(ze_command_list_handle_t handle, uint32_t *flags) {
    struct zert_stream *stream;
    ZERT_TRY(find_stream(handle, &stream));
    return ZERT_ANSWER(flags, stream->desc.flags);
}

ze_result_t zert_CommandListImmediateGetMode(ze_command_list_handle_t handle, ze_command_queue_mode_t *mode) {
    struct zert_stream *stream;
    ZERT_TRY(find_stream(handle, &stream));
    return ZERT_ANSWER(mode, stream->desc.mode);
}

ze_result_t zert_CommandListImmediateGetPriority(ze_command_list_handle_t handle,
                                                 ze_command_queue_priority_t *priority) {
    struct zert_stream *stream;
    ZERT_TRY(find_stream(handle, &stream));
    return ZERT_ANSWER(priority, stream->desc.priority);
}
