#pragma once

#include "compiler/vectorizer/ir.h"

/* For emitted code of one lane. Keeps: the control-flow graph. */
void kc_hoist_index_loads(const struct kc_ir *ir);
