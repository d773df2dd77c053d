/* What grammar.py takes from the specification's grammar. Each table ends with a row that has no name. */
#pragma once

#include <stdint.h>

struct spv_opcode {
    uint32_t number;
    const char *name;
    bool has_type;
    bool has_result;
};

struct spv_name {
    uint32_t number;
    const char *name;
};

extern const struct spv_opcode spv_opcodes[];
extern const struct spv_name spv_opencl_std_names[];
extern const struct spv_name spv_built_in_names[];
extern const struct spv_name spv_execution_mode_names[];
extern const struct spv_name spv_storage_class_names[];
