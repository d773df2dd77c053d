/* What a kernel compiled as C knows of the work-item that it runs as. */
#pragma once

#include <stddef.h>

struct work_item {
    size_t global_id[3];
    size_t local_id[3];
    size_t group_id[3];
    size_t global_size[3];
    size_t global_offset[3];
    size_t local_size[3];
    size_t num_groups[3];
    void (*wait_at_barrier)(struct work_item *item);
};
