/* Cuts a range of work-items into groups. */
#pragma once

#include "compiler/abi.h"

/* The local size for a launch that names none. It depends on the range alone, so that a kernel that can see its group
 * gives the same result on every machine and in every variant. */
void dev_shape_choose_group(const uint64_t global_size[3], bool must_divide, uint64_t local_size[3]);

/* The tile for a kernel that cannot see its group, which cuts the range into about `wanted` tiles. Where that would
 * make tiles too small for the code to run at its best, it gives fewer, but not under `needed` while a tile holds more
 * than one step. */
void dev_shape_choose_tile(const uint64_t global_size[3], const struct kc_code_info *code, uint64_t wanted,
                           uint64_t needed, uint64_t tile[3]);
