#include "session.h"

#include "il.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *read_source(const struct row_class *class, const struct row *row) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%s.cl", KERNEL_DIRECTORY, class->name, row_kernel_name(row));
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&source, &capacity, '\0', file) < 0)
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    return source;
}

bool session_open(struct session *session, const struct device *device, const struct row_class *class,
                  const struct row *row, int data_file) {
    *session = (struct session){.device = device, .class = class, .row = row};
    if (!device->api->begin(session))
        return false;
    data_map(&session->data, row, data_file);
    for (int i = 0; i < MAX_ARGS; i++)
        if (row->args[i].role == ARG_INPUT || row->args[i].role == ARG_OUTPUT)
            device->api->add_memory(session, i);
    if (*row_kernel_name(row))
        session->source = read_source(class, row);
    if (!session->source || row->builds_itself || session_build(session))
        return true;
    session_close(session);
    return false;
}

void session_close(struct session *session) {
    if (session->release_state)
        session->release_state(session->state);
    session->device->api->end(session);
    data_unmap(&session->data);
    free(session->source);
}

bool session_build(struct session *session) {
    static int builds;
    const struct row *row = session->row;
    char *source = NULL;
    if (asprintf(&source, "#define SALT %d\n%s%s", ++builds, row->defines ? row->defines : "\n", session->source) < 0)
        err(EXIT_FAILURE, "asprintf");
    struct program_text text = {source, strlen(source), false};
    const char *command = session->class->kind == HOST_CLASS ? NULL : getenv(IL_COMMAND_VARIABLE);
    if (command) {
        text.bytes = il_compile(command, session->class, row, source, &text.size);
        text.is_spirv = true;
        free(source);
    }
    if (!text.bytes)
        return false;
    session->device->api->build(session, &text);
    free(text.bytes);
    return true;
}

void session_reset_outputs(const struct session *session) {
    for (int i = 0; i < MAX_ARGS; i++)
        if (session->row->args[i].role == ARG_OUTPUT)
            session->device->api->write_memory(session, i, session->data.initial[i].bytes);
}

static bool output_matches(const struct session *session, int number) {
    void *actual = malloc(arg_bytes(&session->row->args[number]));
    if (!actual)
        err(EXIT_FAILURE, "malloc");
    session->device->api->read_memory(session, number, actual);
    bool matches = data_matches(&session->data, number, (union value){.bytes = actual});
    free(actual);
    return matches;
}

bool session_outputs_match(const struct session *session) {
    for (int i = 0; i < MAX_ARGS; i++)
        if (session->row->args[i].role == ARG_OUTPUT && !output_matches(session, i))
            return false;
    return true;
}
