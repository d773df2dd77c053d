/* Saves and restores the buffers that a kernel has as arguments. Images and shared virtual memory are not covered. */
#pragma once

#include <CL/cl.h>

struct snapshot;

struct snapshot *snapshot_take(cl_command_queue queue, cl_kernel kernel);

/* Waits for the queue before and after. */
void snapshot_restore(const struct snapshot *snapshot);

void snapshot_free(struct snapshot *snapshot);
