#include "sim/terms.h"

const struct sim_term sim_orders[] = {
    {"r", CL_R, .elements = 1},
    {"a", CL_A, .elements = 1},
    {"rg", CL_RG, .elements = 2},
    {"ra", CL_RA, .elements = 2},
    {"rgb", CL_RGB, .elements = 3},
    {"rgba", CL_RGBA, .elements = 4},
    {"bgra", CL_BGRA, .elements = 4},
    {"argb", CL_ARGB, .elements = 4},
    {"abgr", CL_ABGR, .elements = 4},
    {"intensity", CL_INTENSITY, .elements = 1},
    {"luminance", CL_LUMINANCE, .elements = 1},
    {"depth", CL_DEPTH, .elements = 1},
    {"srgba", CL_sRGBA, .elements = 4},
    {"sbgra", CL_sBGRA, .elements = 4},
    {},
};

const struct sim_term sim_channel_types[] = {
    {"snorm_int8", CL_SNORM_INT8, .element = "char"},
    {"snorm_int16", CL_SNORM_INT16, .element = "short"},
    {"unorm_int8", CL_UNORM_INT8, .element = "uchar"},
    {"unorm_int16", CL_UNORM_INT16, .element = "ushort"},
    {"unorm_short_565", CL_UNORM_SHORT_565, 1, "ushort"},
    {"unorm_short_555", CL_UNORM_SHORT_555, 1, "ushort"},
    {"unorm_int_101010", CL_UNORM_INT_101010, 1, "uint"},
    {"signed_int8", CL_SIGNED_INT8, .element = "char"},
    {"signed_int16", CL_SIGNED_INT16, .element = "short"},
    {"signed_int32", CL_SIGNED_INT32, .element = "int"},
    {"unsigned_int8", CL_UNSIGNED_INT8, .element = "uchar"},
    {"unsigned_int16", CL_UNSIGNED_INT16, .element = "ushort"},
    {"unsigned_int32", CL_UNSIGNED_INT32, .element = "uint"},
    {"half_float", CL_HALF_FLOAT, .element = "half"},
    {"float", CL_FLOAT, .element = "float"},
    {},
};

const struct sim_term sim_addressing_modes[] = {
    {"clamp", .value = CL_ADDRESS_CLAMP},   {"clamp_to_edge", .value = CL_ADDRESS_CLAMP_TO_EDGE},
    {"repeat", .value = CL_ADDRESS_REPEAT}, {"mirrored_repeat", .value = CL_ADDRESS_MIRRORED_REPEAT},
    {"none", .value = CL_ADDRESS_NONE},     {},
};

const struct sim_term sim_filter_modes[] = {
    {"nearest", .value = CL_FILTER_NEAREST},
    {"linear", .value = CL_FILTER_LINEAR},
    {},
};
