/* From a return address in this process to a place in the source. Any thread may call these. */
#pragma once

struct hk_source {
    const char *module;    /* The path of the program or library. NULL if unknown, as the next three may be. */
    const char *function;  /* As written, or the symbol if there is no debug information. */
    const char *signature; /* In C++, the function with its scopes and parameters. */
    const char *file;
    int line;
    const char *text; /* "FILE:LINE in FUNCTION", or the nearest to that. */
};

/* Slow the first time for each module. The result lasts as long as the process. */
const struct hk_source *hk_source_resolve(const void *return_address);

/* Cheap. Keeps the address resolvable even if its library is unloaded before the report. */
void hk_source_remember(const void *return_address);
