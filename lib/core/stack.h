/* The calling thread's stack, which belongs to the application and may be tiny. */
#pragma once

#include <stddef.h>

/* Bytes left below the caller's frame; a few nanoseconds after a thread's first call.
 * SIZE_MAX on a stack that we know nothing about, such as a coroutine's. */
size_t hk_stack_remaining(void);

/* Calls `function` on this thread, on a guarded stack of at least `bytes`. Only the pages it touches cost memory.
 * The thread keeps a stack of up to 32 MiB until it ends, so that later calls take nanoseconds.
 * Returns 0, or -ENOMEM without having called it. */
int hk_stack_call(size_t bytes, void (*function)(void *argument), void *argument);
