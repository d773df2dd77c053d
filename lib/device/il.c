#include "device/il.h"

#include "compiler/spirv/words.h"
#include "device/compiler.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BITCODE_MAGIC = 0xDEC04342, WRAPPED_BITCODE_MAGIC = 0x0B17C0DE };

enum kc_il_format dev_il_format(const void *bytes, size_t size) {
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    if (magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber)
        return KC_IL_SPIRV;
    return magic == BITCODE_MAGIC || magic == WRAPPED_BITCODE_MAGIC ? KC_IL_BITCODE : KC_IL_NONE;
}

static bool take_host_order(struct dev_il *il) {
    if (*(uint32_t *)il->original.data == SpvMagicNumber)
        return true;
    if (!dev_blob_copy(il->original, &il->code))
        return false;
    uint32_t *words = il->code.data;
    for (size_t i = 0; i < il->code.size / sizeof *words; i++)
        words[i] = __builtin_bswap32(words[i]);
    return true;
}

static enum dev_status check_header(const struct kc_spirv_header *header, char **reason) {
    unsigned major = header->version >> 16;
    unsigned minor = (header->version >> 8) & UINT8_MAX;
    if (major != 1 || minor > KC_SPIRV_NEWEST_MINOR)
        return dev_fail(reason, DEV_BAD_BINARY, "it is SPIR-V %u.%u, and the device takes 1.0 to 1.%d", major, minor,
                        KC_SPIRV_NEWEST_MINOR);
    if (header->bound > KC_SPIRV_MAX_BOUND)
        return dev_fail(reason, DEV_BAD_BINARY, "its bound on ids is %u, and the limit is %d", header->bound,
                        KC_SPIRV_MAX_BOUND);
    return DEV_OK;
}

static enum dev_status check_framing(struct kc_blob code, char **reason) {
    const uint32_t *words = code.data;
    size_t count = code.size / sizeof *words;
    for (size_t at = KC_SPIRV_HEADER_WORDS; at < count; at += kc_spirv_length(&words[at])) {
        unsigned length = kc_spirv_length(&words[at]);
        if (!length || length > count - at)
            return dev_fail(reason, DEV_BAD_BINARY, "the instruction at word %zu, opcode %u, has %u words, of %zu left",
                            at, kc_spirv_opcode(&words[at]), length, count - at);
    }
    return DEV_OK;
}

/* Gives each scalar type, and each specialisation constant, its size. Returns how many SpecIds there are. */
static size_t measure_ids(struct kc_blob code, uint8_t *sizes, uint32_t bound) {
    size_t count = 0;
    KC_SPIRV_EACH (at, code) {
        SpvOp opcode = kc_spirv_opcode(at);
        unsigned length = kc_spirv_length(at);
        count += opcode == SpvOpDecorate && length > 3 && at[2] == SpvDecorationSpecId;
        if (length < 2 || at[1] >= bound)
            continue;
        if (opcode == SpvOpTypeBool)
            sizes[at[1]] = 1;
        else if ((opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) && length > 2 && at[2] <= 64)
            sizes[at[1]] = at[2] / CHAR_BIT;
        else if (opcode >= SpvOpSpecConstantTrue && opcode <= SpvOpSpecConstant && length > 2 && at[2] < bound)
            sizes[at[2]] = sizes[at[1]];
    }
    return count;
}

/* A decoration group stands for the constant that it is applied to. */
static void measure_groups(struct kc_blob code, uint8_t *sizes, uint32_t bound) {
    KC_SPIRV_EACH (at, code) {
        for (unsigned i = 2; kc_spirv_opcode(at) == SpvOpGroupDecorate && i < kc_spirv_length(at); i++)
            if (at[1] < bound && at[i] < bound && sizes[at[i]])
                sizes[at[1]] = sizes[at[i]];
    }
}

static void list_constants(struct dev_il *il, const uint8_t *sizes, uint32_t bound) {
    KC_SPIRV_EACH (at, il->code) {
        if (kc_spirv_opcode(at) == SpvOpDecorate && kc_spirv_length(at) > 3 && at[2] == SpvDecorationSpecId &&
            at[1] < bound && sizes[at[1]])
            il->constants[il->constant_count++] = (struct kc_constant){.id = at[3], .size = sizes[at[1]]};
    }
    qsort(il->constants, il->constant_count, sizeof *il->constants, kc_constant_compare);
}

static enum dev_status find_constants(struct dev_il *il, uint32_t bound) {
    uint8_t *sizes = calloc((size_t)bound + 1, 1);
    if (!sizes)
        return DEV_NO_MEMORY;
    il->constants = calloc(measure_ids(il->code, sizes, bound) + 1, sizeof *il->constants);
    measure_groups(il->code, sizes, bound);
    if (il->constants)
        list_constants(il, sizes, bound);
    free(sizes);
    return il->constants ? DEV_OK : DEV_NO_MEMORY;
}

static enum dev_status scan_spirv(struct dev_il *il, char **reason) {
    if (il->code.size % sizeof(uint32_t) || il->code.size < sizeof(struct kc_spirv_header))
        return dev_fail(reason, DEV_BAD_BINARY, "its %zu bytes are not a header and whole words", il->code.size);
    if (!take_host_order(il))
        return DEV_NO_MEMORY;
    const struct kc_spirv_header *header = il->code.data;
    enum dev_status status = check_header(header, reason);
    if (!status)
        status = check_framing(il->code, reason);
    return status ? status : find_constants(il, header->bound);
}

enum dev_status dev_il_create(const void *bytes, size_t size, struct dev_il **out, char **reason) {
    *out = NULL;
    enum kc_il_format format = dev_il_format(bytes, size);
    if (!format)
        return dev_fail(reason, DEV_BAD_BINARY, "it starts as neither SPIR-V nor LLVM bitcode");
    if (size > KC_MAX_IL_BYTES)
        return dev_fail(reason, DEV_BAD_BINARY, "it has %zu bytes, and the limit is %d", size, KC_MAX_IL_BYTES);
    struct dev_il *il = calloc(1, sizeof *il);
    enum dev_status status = DEV_NO_MEMORY;
    if (il && dev_blob_copy((struct kc_blob){(void *)bytes, size}, &il->original)) {
        il->format = format;
        il->code = il->original;
        status = format == KC_IL_SPIRV ? scan_spirv(il, reason) : DEV_OK;
    }
    if (status)
        dev_il_destroy(il);
    else
        *out = il;
    return status;
}

void dev_il_destroy(struct dev_il *il) {
    if (!il)
        return;
    if (il->code.data != il->original.data)
        free(il->code.data);
    free(il->original.data);
    free(il->constants);
    free(il);
}

size_t dev_il_constant_size(const struct dev_il *il, uint32_t id) {
    const struct kc_constant *constant = kc_constant_find(il->constants, il->constant_count, id);
    return constant ? constant->size : 0;
}

void dev_il_set_constant(struct dev_il *il, uint32_t id, const void *value) {
    struct kc_constant *constant = kc_constant_find(il->constants, il->constant_count, id);
    if (!constant)
        return;
    memcpy(&constant->bits, value, constant->size);
    constant->is_set = true;
}
