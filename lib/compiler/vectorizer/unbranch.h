#pragma once

#include "compiler/vectorizer/ir.h"

/* Removes unpredictable branches around a few accesses. Needs: no SROA afterwards, which would bring them back. */
void kc_unbranch_accesses(const struct kc_ir *ir);
