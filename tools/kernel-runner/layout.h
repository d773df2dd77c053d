/* The size, element type and shape of an argument. */
#pragma once

#include "argument.h"

/* Sets `array`, from the header, the parameter's type and a data file. For an argument that has data of its own. */
bool sim_lay_out(struct sim_argument *argument);

/* Refuses `hex` for a floating-point type. */
bool sim_check_notation(struct sim_notation notation, struct sim_place place);
