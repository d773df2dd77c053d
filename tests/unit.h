/* cmocka, after the headers that it needs and does not include. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* `*state` is what the group's set-up left there. */
#define TEST(name) static void name([[maybe_unused]] void **state)
