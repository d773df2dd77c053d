/* Files, and the tokens of a .sim file. */
#pragma once

#include "error.h"

struct sim_contents {
    char *bytes; /* From malloc, with a NUL after the end. */
    size_t size;
};

/* Reads a whole file or pipe, less a UTF-8 byte order mark. A failure is blamed on `place`. */
bool sim_read_file(const char *path, struct sim_place place, struct sim_contents *out);

/* Refuses what is not 8-bit text. */
bool sim_check_text(const char *path, struct sim_contents contents);

/* A word, "<" or ">". Its length is 0 at the end of the text. */
struct sim_token {
    const char *text;
    size_t length;
    struct sim_place place;
};

/* The arguments of "%.*s" that quote a token, cut short if it is absurdly long. */
#define SIM_QUOTE(token) (int)HK_MIN((token).length, 80), (token).text

struct sim_cursor {
    const char *next;
    struct sim_place place;
};

struct sim_token sim_next_token(struct sim_cursor *cursor);

/* The next token if it is a word. Otherwise an empty one, and the cursor stays. */
struct sim_token sim_next_word(struct sim_cursor *cursor);

bool sim_token_is(struct sim_token token, const char *text);

/* Returns what precedes the first `separator`, and leaves what follows it. With none, `rest->text` becomes NULL. */
struct sim_token sim_token_split(struct sim_token *rest, char separator);
