/* A lock for long work, which is free in a forked child, whoever held it in the parent. So what it guards must be
 * whole at every moment, as it is when work only ends by publishing its result. Zero is a free lock. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct hk_lock {
    _Atomic uint32_t word;
};

bool hk_lock_try(struct hk_lock *lock);
void hk_lock_take(struct hk_lock *lock);
void hk_lock_release(struct hk_lock *lock);
