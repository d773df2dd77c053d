/* The host functions that generated code may call. */
#pragma once

/* NULL if there is none of that name. */
void *dev_import_find(const char *name);
