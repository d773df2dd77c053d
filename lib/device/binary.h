/* Program binaries, which load on any CPU and in later releases. docs/formats.md gives their layout. */
#pragma once

#include "device/program.h"

size_t dev_binary_size(const struct dev_program *program);

void dev_binary_write(const struct dev_program *program, void *out);

/* Checks the binary and copies it. Finish the result to run its kernels. */
enum dev_status dev_binary_read(const void *data, size_t size, struct dev_program **out, char **reason);
