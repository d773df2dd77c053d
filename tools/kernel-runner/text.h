/* Files, and the tokens of a .sim file. */
#pragma once

#include "error.h"

struct sim_contents {
    char *bytes; /* From malloc, with a NUL after the end. */
    size_t size;
};

/* Reads a whole file or pipe, less a UTF-8 byte order mark. A failure is blamed on `place`. */
bool sim_read_file(const char *path, struct sim_place place, struct sim_contents *out);

/* The path of a file that a .sim file names at `place`: beside that, or else in the current directory. From malloc. */
char *sim_find_file(const char *name, struct sim_place place);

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

/* What is left of the cursor's line, less a comment. Here that starts only after a blank, and outside quotes. */
struct sim_token sim_rest_of_line(struct sim_cursor *cursor);

/* For a token that the cursor has just passed and that starts with a quote: makes it the text up to the next quote on
 * its line. Leaves any other as it is. */
bool sim_unquote(struct sim_cursor *cursor, struct sim_token *token);

/* From malloc. */
char *sim_token_text(struct sim_token token);

bool sim_token_is(struct sim_token token, const char *text);

/* Returns what precedes the first `separator`, and leaves what follows it. With none, `rest->text` becomes NULL. */
struct sim_token sim_token_split(struct sim_token *rest, char separator);
