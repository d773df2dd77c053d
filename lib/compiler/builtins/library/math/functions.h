/* Everything that float and double have in common. */
#pragma once

#include "exp.h"
#include "inverse_trig.h"
#include "log.h"
#include "parts.h"
#include "pow.h"
#include "remainder.h"
#include "special.h"
#include "trig.h"
