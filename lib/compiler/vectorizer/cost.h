/* Estimates how fast a plan would run. */
#pragma once

#include "compiler/vectorizer/shape.h"

/* Cycles for one step. */
double kc_step_cycles(const struct kc_shapes *shapes);
