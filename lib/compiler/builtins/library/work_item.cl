/* Linear ids. */
#include "compiler/builtins/library/library.h"

BUILTIN size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static size_t global_position(uint dim) {
    return get_global_id(dim) - get_global_offset(dim);
}

BUILTIN size_t get_global_linear_id(void) {
    return (global_position(2) * get_global_size(1) + global_position(1)) * get_global_size(0) + global_position(0);
}
