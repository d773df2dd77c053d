/* Estimates how fast a plan would run. */
#pragma once

#include "compiler/vectorizer/shape.h"

/* Cycles for one step. */
double kc_step_cycles(const struct kc_shapes *shapes);

/* Whether data decide which items of a step enter some loop, or how long they stay. */
bool kc_has_uneven_loop(const struct kc_shapes *shapes);

/* Of the loop at `header`: exact for a counter that goes from one constant to another, and otherwise a guess. */
double kc_expected_rounds(const struct kc_shapes *shapes, int header);
