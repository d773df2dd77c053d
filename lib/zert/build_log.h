/* The log of a build or a link. */
#pragma once

#include "zert/object.h"

/* Takes the text, which is from malloc. It and `out` may be NULL. */
void zert_log_hand_out(char *text, ze_module_build_log_handle_t *out, const void *site);
