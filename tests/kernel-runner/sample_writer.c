/* Saves a launch with every kind of argument, and with the result that its kernel must give. */
#include "cli/tool.h"
#include "sim/write.h"

#include <string.h>

const struct hk_tool hk_tool = {.name = "sample-writer"};

static const char program[] =
    "typedef struct { char a, b, c; } triple;\n"
    "kernel void all(global uint *out, global uint *alias, constant triple *table, global int *none, local int *tile,\n"
    "                float2 reals, float nan, read_only image2d_t image, sampler_t sampler) {\n"
    "    *tile = LOCAL;\n"
    "    vstore8((uint8)(get_global_id(0), out == alias, table->c, !none, *tile, as_uint(reals.y), as_uint(nan),\n"
    "                    read_imageui(image, sampler, (float2)(1.75f, 0)).x), 0, out);\n"
    "}\n";

int main(int argc, char **argv) {
    const uint32_t reals[] = {0, 0x3f800001};
    const uint32_t nan = 0x7fc01234;
    const uint32_t result[] = {5, 1, 3, 1, 9, reals[1], nan, 20};
    const struct sim_saved_argument arguments[] = {
        {SIM_SAVED_BUFFER, "out", "uint*", sizeof result, .result = result, .flags = CL_MEM_WRITE_ONLY},
        {SIM_SAVED_SAME, "alias", .same = 0},
        {SIM_SAVED_BUFFER, "table", "triple*", 3, .data = "\1\2\3"},
        {SIM_SAVED_NULL, .name = "none"},
        {SIM_SAVED_LOCAL, "tile", .size = 4},
        {SIM_SAVED_VALUE, "reals", "float2", sizeof reals, .data = reals},
        {SIM_SAVED_VALUE, "nan", "float", sizeof nan, .data = &nan},
        {SIM_SAVED_IMAGE, "image", .size = 2, .data = (uint8_t[]){10, 20}, .format = {CL_R, CL_UNSIGNED_INT8},
         .extent = {2, 1}},
        {SIM_SAVED_SAMPLER, "sampler", .normalized = true, .addressing = CL_ADDRESS_REPEAT,
         .filter = CL_FILTER_NEAREST},
    };
    const struct sim_launch launch = {
        .program = program,
        .program_size = strlen(program),
        .program_suffix = ".cl",
        .options = "-w\n-DLOCAL=9",
        .kernel = "all",
        .dimensions = 1,
        .global = {1},
        .offset = {5},
        .arguments = arguments,
        .argument_count = HK_COUNT(arguments),
    };
    return argc == 2 && sim_write(argv[1], &launch) ? HK_EXIT_CLEAN : HK_EXIT_ERROR;
}
