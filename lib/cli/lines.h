/* Reads a file line by line, whichever of LF, CRLF and CR ends them. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

struct hk_lines {
    const char *path;
    FILE *file;
    bool has_failed;

    /* Of the last line that was read, even once there are no more. */
    char *text; /* Without a byte order mark or an ending. */
    size_t length, capacity;
    size_t number; /* From 1. */
    off_t start, end;
    bool is_ended;
};

/* Says why it fails, and then leaves nothing to close. */
bool hk_lines_open(struct hk_lines *lines, const char *path);

/* False at the end, or after saying what is wrong. */
bool hk_lines_next(struct hk_lines *lines);

/* Returns false if reading has failed. */
bool hk_lines_close(struct hk_lines *lines);
