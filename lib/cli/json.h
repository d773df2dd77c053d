/* For the commands that use Jansson, which takes only UTF-8. */
#pragma once

#include "cli/tool.h"

#include <jansson.h>
#include <stdlib.h>

/* Text that is not UTF-8, as a file name may be, loses its other bytes. */
static inline json_t *hk_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = hk_format("%s", text);
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c > 0x7f)
            *c = '?';
    string = hk_allocated(json_string(ascii));
    free(ascii);
    return string;
}
