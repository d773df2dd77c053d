/* Text that users wrote. */
#pragma once

#include <stdio.h>

/* The length of the UTF-8 byte order mark that the text starts with, or 0. */
size_t hk_mark_length(const char *text);

/* Writes text so that it stays text in HTML or XML, in an element or an attribute. */
void hk_write_markup(FILE *file, const char *text, size_t length);
