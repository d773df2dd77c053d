/* The best design known for a device: the winner of its sweeps, else one that suits its kind. */
#pragma once

#include "device.h"

/* `space` is NULL for any. */
const struct hist_design *hist_known_design(const struct hist_device *device, const struct hist_space *space);

/* In the user's cache, if that can be written. */
void hist_known_remember(const struct hist_device *device, const struct hist_design *design);
