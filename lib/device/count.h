/* Counts bytes for the loops that the compiler has recognised. */
#pragma once

#include "compiler/count_abi.h"

kc_count_bytes_fn dev_count_bytes;
