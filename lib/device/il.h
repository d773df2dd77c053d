/* A module in an intermediate language, SPIR-V or SPIR 1.2 bitcode, with the values of its specialisation constants.
 * Creating one loads no compiler. dev_program_translate() builds it. */
#pragma once

#include "compiler/compiler.h"
#include "device/status.h"

struct dev_il {
    enum kc_il_format format;
    struct kc_blob original;
    struct kc_blob code;           /* The same in the host's byte order. */
    struct kc_constant *constants; /* In the order of their ids. */
    size_t constant_count;
};

/* Tells the format from the first bytes. */
enum kc_il_format dev_il_format(const void *bytes, size_t size);

/* Copies the module. DEV_BAD_BINARY if its header or its division into instructions is wrong; all else that is wrong
 * shows when it is built. `*reason` starts as NULL, and the caller frees it. */
enum dev_status dev_il_create(const void *bytes, size_t size, struct dev_il **out, char **reason);

/* Accepts NULL. */
void dev_il_destroy(struct dev_il *il);

/* The bytes of the constant with this SpecId, 1 for a Boolean. 0 if the module has none. */
size_t dev_il_constant_size(const struct dev_il *il, uint32_t id);

/* Reads dev_il_constant_size() bytes, for later builds. Does nothing if the module has no such constant. */
void dev_il_set_constant(struct dev_il *il, uint32_t id, const void *value);
