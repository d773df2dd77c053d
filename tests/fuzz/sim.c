/* .sim files, up to the data of their arguments. No kernel is built: each argument gets parameters that may suit it. */
#include "expect.h"
#include "fuzz.h"
#include "generate.h"
#include "layout.h"
#include "simfile.h"

enum { MAX_DATA_BYTES = 1 << 16 };

static const struct parameter {
    enum sim_argument_kind kind;
    const char *type;
} parameters[] = {
    {SIM_GLOBAL, "int*"},     {SIM_GLOBAL, "float4*"},        {SIM_CONSTANT, "half*"}, {SIM_GLOBAL, "struct pair*"},
    {SIM_BY_VALUE, "ulong"},  {SIM_BY_VALUE, "double"},       {SIM_LOCAL, "char*"},    {SIM_IMAGE, "image1d_t"},
    {SIM_IMAGE, "image2d_t"}, {SIM_IMAGE, "image2d_array_t"},
};

static void generate(struct sim_argument *argument) {
    const struct sim_array *array = &argument->array;
    if (!array->size || array->size > MAX_DATA_BYTES || argument->kind == SIM_LOCAL)
        return;
    FUZZ_REQUIRE(array->size % array->type->size == 0);
    char *data = malloc(array->size);
    argument->memory = (cl_mem)data; /* Only its presence counts. */
    if (sim_generate(argument->header, sim_notation_of(argument), array->size, data) && argument->header->expectation)
        sim_expectation_read(argument);
    free(argument->expected);
    free(data);
}

static void try_parameter(const struct sim_header *header, struct parameter parameter) {
    struct sim_argument argument = {
        .header = header, .name = "argument", .declared_type = (char *)parameter.type, .kind = parameter.kind};
    if (sim_header_check(header, argument.kind, argument.name) && !sim_header_has(header, SIM_SAME) &&
        !sim_header_has(header, SIM_NULL) && sim_lay_out(&argument))
        generate(&argument);
}

/* Such a name might be that of any file on the machine. Data files have a target of their own. */
static bool names_a_file(const struct sim_header *header) {
    return header && (sim_header_has(header, SIM_FILE) || names_a_file(header->expectation));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct sim_file file;
    if (sim_file_load(&file, fuzz_file("input.sim", data, size))) {
        FUZZ_REQUIRE(*file.program.text && *file.kernel.text && file.global.size[0]);
        for (size_t i = 0; i < file.header_count; i++)
            for (size_t choice = 0; choice < HK_COUNT(parameters) && !names_a_file(&file.headers[i]); choice++)
                try_parameter(&file.headers[i], parameters[choice]);
    }
    sim_file_free(&file);
    return 0;
}
