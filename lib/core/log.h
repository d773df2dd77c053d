/* Messages on stderr. Each is written whole, as "hetkit: TEXT\n" or "hetkit: FLAG: TEXT\n". */
#pragma once

#include "core/env.h"
#include "core/util.h"

void hk_log(const char *format, ...) HK_PRINTF(1, 2);

/* Says nothing unless HK_DEBUG holds the flag. */
void hk_debug(enum hk_debug_flag flag, const char *format, ...) HK_PRINTF(2, 3);
