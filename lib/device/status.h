/* Why the device refused. Each API translates these to its own codes. */
#pragma once

enum dev_status {
    DEV_OK,
    DEV_BAD_OPTIONS,
    DEV_BAD_PROGRAM,
    DEV_UNRESOLVED, /* An executable lacks a function or variable that it uses. */
    DEV_BAD_BINARY,
    DEV_NO_COMPILER,
    DEV_NO_RESOURCES,
    DEV_NO_MEMORY,
};

/* Replaces the malloc'ed text at `*reason`, leaving NULL if there is no memory for it, and returns `status`. */
enum dev_status dev_fail(char **reason, enum dev_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
