/* The image has two parts: stubs, code and constants, which become read-only and executable once relocated, and then
 * variables, which are never executable. */
#include "device/loader.h"

#include "core/util.h"
#include "device/compiler.h"
#include "device/imports.h"
#include "device/relocation.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_IMAGE_BYTES (UINT64_C(1) << 40)

struct dev_object {
    void *mapping;
    size_t mapping_size;
    char *names;
    struct dev_symbol *exports; /* Sorted by name. Every variable is among them. */
    size_t export_count;
    struct kc_blob code;
    const struct kc_module *compiler; /* Only for the sake of gdb. */
    struct kc_gdb_entry *gdb_entry;
};

struct load {
    struct kc_blob elf;
    const struct dev_object *variables;
    char **reason;
    struct dev_object *object;

    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;

    unsigned char *image;
    size_t image_size;
    size_t code_size;
    size_t alignment;
    size_t *offsets;     /* In the image, of each section. */
    uintptr_t *resolved; /* The address of each symbol, or 0. */
};

static enum dev_status malformed(const struct load *load, const char *part) {
    return dev_fail(load->reason, DEV_BAD_BINARY, "the object file has a malformed %s", part);
}

/* NULL unless the file holds that range, so aligned. */
static const void *file_range(const struct load *load, uint64_t offset, uint64_t size, size_t alignment) {
    if (offset > load->elf.size || size > load->elf.size - offset || offset % alignment)
        return NULL;
    return (const char *)load->elf.data + offset;
}

static const void *section_data(const struct load *load, const Elf64_Shdr *section, size_t alignment) {
    return file_range(load, section->sh_offset, section->sh_size, alignment);
}

static bool is_loaded(const struct load *load, size_t section) {
    return section < load->section_count && (load->sections[section].sh_flags & SHF_ALLOC);
}

static enum dev_status read_sections(struct load *load) {
    const Elf64_Ehdr *header = file_range(load, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_type != ET_REL || !dev_machine_is_host(header->e_machine))
        return malformed(load, "header");
    load->section_count = header->e_shnum;
    load->sections = file_range(load, header->e_shoff, load->section_count * sizeof(Elf64_Shdr), alignof(Elf64_Shdr));
    if (!load->sections || !load->section_count)
        return malformed(load, "section table");
    load->offsets = calloc(load->section_count, sizeof *load->offsets);
    return load->offsets ? DEV_OK : DEV_NO_MEMORY;
}

static enum dev_status read_names(struct load *load, const Elf64_Shdr *strings) {
    const char *names = section_data(load, strings, 1);
    if (!names || !strings->sh_size || names[strings->sh_size - 1])
        return malformed(load, "string table");
    for (size_t i = 0; i < load->symbol_count; i++)
        if (load->symbols[i].st_name >= strings->sh_size)
            return malformed(load, "symbol name");
    load->object->names = malloc(strings->sh_size);
    if (!load->object->names)
        return DEV_NO_MEMORY;
    memcpy(load->object->names, names, strings->sh_size);
    return DEV_OK;
}

static enum dev_status read_symbols(struct load *load) {
    for (size_t i = 0; i < load->section_count; i++) {
        const Elf64_Shdr *section = &load->sections[i];
        if (section->sh_type != SHT_SYMTAB)
            continue;
        load->symbols = section_data(load, section, alignof(Elf64_Sym));
        load->symbol_count = section->sh_size / sizeof(Elf64_Sym);
        if (load->symbols && load->symbol_count && section->sh_link < load->section_count)
            return read_names(load, &load->sections[section->sh_link]);
    }
    return malformed(load, "symbol table");
}

static bool place_sections(struct load *load, uint64_t writable) {
    for (size_t i = 0; i < load->section_count; i++) {
        const Elf64_Shdr *section = &load->sections[i];
        if (!is_loaded(load, i) || (section->sh_flags & SHF_WRITE) != writable)
            continue;
        uint64_t alignment = HK_MAX(section->sh_addralign, 1);
        if ((alignment & (alignment - 1)) || alignment > MAX_IMAGE_BYTES || section->sh_size > MAX_IMAGE_BYTES)
            return false;
        load->alignment = HK_MAX(load->alignment, alignment);
        load->offsets[i] = hk_align_up(load->image_size, alignment);
        load->image_size = load->offsets[i] + section->sh_size;
    }
    return true;
}

static enum dev_status map_image(struct load *load) {
    size_t page = (size_t)getpagesize();
    load->alignment = page;
    load->image_size = load->symbol_count * DEV_STUB_BYTES;
    bool placed = place_sections(load, 0);
    load->image_size = load->code_size = hk_align_up(load->image_size, page);
    if (!placed || !place_sections(load, SHF_WRITE))
        return malformed(load, "section size");

    size_t size = load->image_size + load->alignment - page;
    unsigned char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return dev_fail(load->reason, DEV_NO_RESOURCES, "no memory for %zu bytes of code and variables", size);
    load->object->mapping = mapping;
    load->object->mapping_size = size;
    load->image = mapping + (-(uintptr_t)mapping % load->alignment);
    return DEV_OK;
}

static enum dev_status copy_sections(struct load *load) {
    for (size_t i = 0; i < load->section_count; i++) {
        const Elf64_Shdr *section = &load->sections[i];
        if (!is_loaded(load, i) || section->sh_type == SHT_NOBITS)
            continue;
        const void *data = section_data(load, section, 1);
        if (!data)
            return malformed(load, "section");
        memcpy(load->image + load->offsets[i], data, section->sh_size);
    }
    return DEV_OK;
}

static int compare_exports(const void *left, const void *right) {
    return strcmp(((const struct dev_symbol *)left)->name, ((const struct dev_symbol *)right)->name);
}

static void *find_external(const struct load *load, const char *name) {
    void *address = load->variables ? dev_object_find(load->variables, name) : NULL;
    return address ? address : dev_import_find(name);
}

static enum dev_status resolve_symbols(struct load *load) {
    struct dev_object *object = load->object;
    load->resolved = calloc(load->symbol_count, sizeof *load->resolved);
    object->exports = calloc(load->symbol_count, sizeof *object->exports);
    if (!load->resolved || !object->exports)
        return DEV_NO_MEMORY;

    for (size_t i = 1; i < load->symbol_count; i++) {
        const Elf64_Sym *symbol = &load->symbols[i];
        const char *name = object->names + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF) {
            load->resolved[i] = (uintptr_t)find_external(load, name);
        } else if (is_loaded(load, symbol->st_shndx)) {
            uint64_t section_size = load->sections[symbol->st_shndx].sh_size;
            if (symbol->st_value > section_size || symbol->st_size > section_size - symbol->st_value)
                return malformed(load, "symbol");
            void *address = load->image + load->offsets[symbol->st_shndx] + symbol->st_value;
            load->resolved[i] = (uintptr_t)address;
            bool is_global = ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
            if (is_global || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
                object->exports[object->export_count++] = (struct dev_symbol){
                    name, address, symbol->st_size, load->sections[symbol->st_shndx].sh_flags & SHF_WRITE, is_global};
        }
    }
    qsort(object->exports, object->export_count, sizeof *object->exports, compare_exports);
    return DEV_OK;
}

static enum dev_status relocate_one(struct load *load, size_t section, const Elf64_Rela *entry) {
    size_t symbol = ELF64_R_SYM(entry->r_info);
    uint64_t section_size = load->sections[section].sh_size;
    if (symbol >= load->symbol_count || entry->r_offset > section_size)
        return malformed(load, "relocation");
    const char *name = load->object->names + load->symbols[symbol].st_name;
    if (!load->resolved[symbol])
        return dev_fail(load->reason, DEV_BAD_BINARY, "the code needs the undefined symbol '%s'", name);

    struct dev_relocation relocation = {
        .type = ELF64_R_TYPE(entry->r_info),
        .addend = entry->r_addend,
        .target = load->resolved[symbol],
        .place = load->image + load->offsets[section] + entry->r_offset,
        .room = section_size - entry->r_offset,
        .stub = load->image + (symbol * DEV_STUB_BYTES),
    };
    if (!dev_relocation_apply(&relocation))
        return dev_fail(load->reason, DEV_BAD_BINARY, "cannot apply a relocation of type %u to '%s'", relocation.type,
                        name);
    return DEV_OK;
}

static enum dev_status relocate(struct load *load) {
    for (size_t i = 0; i < load->section_count; i++) {
        const Elf64_Shdr *table = &load->sections[i];
        if (table->sh_type != SHT_RELA || !is_loaded(load, table->sh_info))
            continue;
        const Elf64_Rela *entries = section_data(load, table, alignof(Elf64_Rela));
        if (!entries)
            return malformed(load, "relocation table");
        for (size_t entry = 0; entry < table->sh_size / sizeof *entries; entry++) {
            enum dev_status status = relocate_one(load, table->sh_info, &entries[entry]);
            if (status)
                return status;
        }
    }
    return DEV_OK;
}

static enum dev_status seal(struct load *load) {
    load->object->code = (struct kc_blob){load->image, load->code_size};
    __builtin___clear_cache((char *)load->image, (char *)load->image + load->code_size);
    if (mprotect(load->image, load->code_size, PROT_READ | PROT_EXEC))
        return dev_fail(load->reason, DEV_NO_RESOURCES, "the system refuses executable memory: %s",
                        strerrordesc_np(errno));
    return DEV_OK;
}

/* No other section has relocations without being loaded. */
static bool has_debug_sections(const struct load *load) {
    for (size_t i = 0; i < load->section_count; i++)
        if (load->sections[i].sh_type == SHT_RELA && !is_loaded(load, load->sections[i].sh_info))
            return true;
    return false;
}

static enum dev_status show_to_debugger(struct load *load) {
    struct dev_object *object = load->object;
    if (!has_debug_sections(load))
        return DEV_OK;
    enum dev_status status = dev_compiler_load(&object->compiler, load->reason);
    if (status)
        return status;
    Elf64_Ehdr *copy = malloc(load->elf.size);
    if (!copy)
        return DEV_NO_MEMORY;
    memcpy(copy, load->elf.data, load->elf.size);
    Elf64_Shdr *sections = (Elf64_Shdr *)((char *)copy + copy->e_shoff);
    for (size_t i = 0; i < load->section_count; i++)
        if (is_loaded(load, i))
            sections[i].sh_addr = (uintptr_t)load->image + load->offsets[i];
    object->gdb_entry = object->compiler->show_to_gdb((struct kc_blob){copy, load->elf.size});
    return object->gdb_entry ? DEV_OK : DEV_NO_MEMORY;
}

enum dev_status dev_object_load(struct kc_blob elf, const struct dev_object *variables, struct dev_object **out,
                                char **reason) {
    static enum dev_status (*const steps[])(struct load *) = {
        read_sections, read_symbols, map_image, copy_sections, resolve_symbols, relocate, seal, show_to_debugger,
    };
    struct load load = {.elf = elf, .variables = variables, .reason = reason, .object = calloc(1, sizeof *load.object)};
    enum dev_status status = load.object ? DEV_OK : DEV_NO_MEMORY;
    for (size_t i = 0; i < HK_COUNT(steps) && !status; i++)
        status = steps[i](&load);
    free(load.offsets);
    free(load.resolved);
    if (status)
        dev_object_destroy(load.object);
    else
        *out = load.object;
    return status;
}

void *dev_object_find(const struct dev_object *object, const char *name) {
    const struct dev_symbol *found = bsearch(&(struct dev_symbol){.name = name}, object->exports, object->export_count,
                                             sizeof *found, compare_exports);
    return found && found->is_global ? found->address : NULL;
}

void *dev_object_find_variable(const struct dev_object *object, const char *name, size_t *size) {
    for (size_t i = 0; i < object->export_count; i++) {
        const struct dev_symbol *export = &object->exports[i];
        int start = 0;
        (void)sscanf(export->name, KC_VARIABLE_PREFIX "%*[0-9].%n", &start);
        if (start && strcmp(export->name + start, name) == 0) {
            *size = export->size;
            return export->address;
        }
    }
    return NULL;
}

struct kc_blob dev_object_keep_code(struct dev_object *object) {
    object->mapping = NULL;
    return object->code;
}

struct dev_symbols dev_object_symbols(const struct dev_object *object) {
    return object ? (struct dev_symbols){object->exports, object->export_count} : (struct dev_symbols){};
}

void dev_object_destroy(struct dev_object *object) {
    if (!object)
        return;
    if (object->gdb_entry)
        object->compiler->hide_from_gdb(object->gdb_entry);
    if (object->mapping)
        munmap(object->mapping, object->mapping_size);
    free(object->names);
    free(object->exports);
    free(object);
}
