/* The header words of images and samplers. */
#pragma once

#include "argument.h"
#include "session.h"

/* Sets `format`, `image` and `array`, whose elements are the channels as they are stored. The layers of an image array
 * are also given as its height or depth, which OpenCL ignores there. */
bool sim_image_describe(struct sim_argument *argument);

/* Sets `sampler`. */
bool sim_sampler_create(struct sim_session *session, struct sim_argument *argument);
