/* The memory in which a thread keeps the private and local data of the group that it runs. */
#pragma once

#include <stddef.h>

/* Page-aligned memory with any contents, for this thread alone, until it is returned. NULL if there is none. */
unsigned char *dev_arena_borrow(size_t bytes);

void dev_arena_return(unsigned char *memory, size_t bytes);
