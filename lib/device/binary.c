#include "device/binary.h"

#include "device/bundle.h"
#include "device/compiler.h"
#include "device/records.h"

#include <string.h>

enum { SECTION_KIND, SECTION_IR, SECTION_COMPILER, SECTION_INFO, SECTION_COUNT };

static const struct dev_bundle_format format = {"HKPROG", 1, SECTION_COUNT};

struct contents {
    uint32_t kind;
    struct dev_hash compiler;
    struct kc_blob sections[SECTION_COUNT];
};

/* The info saves loading the compiler, but its layout is private to the build that made it. */
static void describe(const struct dev_program *program, struct contents *contents) {
    *contents = (struct contents){
        .kind = program->kind,
        .sections = {[SECTION_KIND] = {&contents->kind, sizeof contents->kind}, [SECTION_IR] = program->ir},
    };
    if (program->info && dev_compiler_identify(&contents->compiler)) {
        contents->sections[SECTION_COMPILER] = (struct kc_blob){&contents->compiler, sizeof contents->compiler};
        contents->sections[SECTION_INFO] = (struct kc_blob){program->info, program->info_size};
    }
}

size_t dev_binary_size(const struct dev_program *program) {
    struct contents contents;
    describe(program, &contents);
    return dev_bundle_size(&format, contents.sections);
}

void dev_binary_write(const struct dev_program *program, void *out) {
    struct contents contents;
    describe(program, &contents);
    dev_bundle_pack(&format, contents.sections, out);
}

static bool is_our_compiler(struct kc_blob section) {
    struct dev_hash build;
    return dev_compiler_identify(&build) && section.size == sizeof build &&
           memcmp(section.data, &build, sizeof build) == 0;
}

enum dev_status dev_binary_read(const void *data, size_t size, struct dev_program **out, char **reason) {
    struct kc_blob sections[SECTION_COUNT];
    const char *fault = dev_bundle_unpack(&format, (struct kc_blob){(void *)data, size}, sections);
    if (fault)
        return dev_fail(reason, DEV_BAD_BINARY, "%s", fault);
    uint32_t kind = 0;
    if (sections[SECTION_KIND].size == sizeof kind)
        memcpy(&kind, sections[SECTION_KIND].data, sizeof kind);
    if (kind < DEV_PROGRAM_OBJECT || kind > DEV_PROGRAM_EXECUTABLE || !sections[SECTION_IR].size)
        return dev_fail(reason, DEV_BAD_BINARY, "it holds no object, library or executable");

    struct kc_output output = {0};
    bool copied = dev_blob_copy(sections[SECTION_IR], &output.ir) &&
                  (!is_our_compiler(sections[SECTION_COMPILER]) || dev_blob_copy(sections[SECTION_INFO], &output.info));
    enum dev_status status = DEV_OK;
    if (output.info.size && !dev_info_is_sound(output.info))
        status = dev_fail(reason, DEV_BAD_BINARY, "its description of the kernels is malformed");
    else if (!copied || !(*out = dev_program_create(kind, (struct dev_tuning){0}, &output)))
        status = DEV_NO_MEMORY;
    dev_compiler_free_output(&output);
    return status;
}
