#include "findings/source.h"

#include "cli/tool.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

struct module {
    uintptr_t start, end, bias;
    char *name; /* As the dynamic linker has it. */
    char *path;
    Dwfl_Module *symbols; /* Opened by the first report that needs it. */
    bool opened;
    struct module *next;
};

struct place {
    const void *address;
    struct hk_source source;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules; /* The newest first. */
static struct place *places;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* Before the constructors of those who call us under a lock of their own, since fork takes locks in reverse. */
[[gnu::constructor(101)]] static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static bool holds(const struct module *module, const void *address) {
    return (uintptr_t)address - module->start < module->end - module->start;
}

/* What is loaded at the address now, else what was seen there last. */
static struct module *module_of(const void *address) {
    struct dl_find_object loaded;
    const bool is_loaded = _dl_find_object((void *)address, &loaded) == 0;
    for (struct module *module = modules; module; module = module->next)
        if (holds(module, address) && (!is_loaded || (module->bias == loaded.dlfo_link_map->l_addr &&
                                                      strcmp(module->name, loaded.dlfo_link_map->l_name) == 0)))
            return module;
    if (!is_loaded)
        return NULL;
    const char *name = loaded.dlfo_link_map->l_name;
    char *path = realpath(*name ? name : "/proc/self/exe", NULL);
    struct module *module = hk_allocated(malloc(sizeof *module));
    *module = (struct module){
        .start = (uintptr_t)loaded.dlfo_map_start,
        .end = (uintptr_t)loaded.dlfo_map_end,
        .bias = loaded.dlfo_link_map->l_addr,
        .name = hk_format("%s", name),
        .path = path ? path : hk_format("%s", name),
        .next = modules,
    };
    return modules = module;
}

void hk_source_remember(const void *return_address) {
    static thread_local const struct module *last;
    if (last && holds(last, return_address))
        return;
    take_lock();
    last = module_of(return_address);
    drop_lock();
}

/* A session for each module, since an unloaded one may overlap its successor. */
static Dwfl_Module *symbols_of(struct module *module) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    if (!module->opened) {
        Dwfl *session = hk_allocated(dwfl_begin(&callbacks));
        module->symbols = dwfl_report_elf(session, module->path, module->path, -1, module->bias, true);
        dwfl_report_end(session, NULL, NULL);
        if (!module->symbols)
            dwfl_end(session);
        module->opened = true;
    }
    return module->symbols;
}

/* A process that has C++ symbols has the C++ library too, though perhaps only in the scope of a plug-in. */
static const char *demangled(const char *symbol) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    char *(*demangle)(const char *, char *, size_t *, int *) =
        dlsym(library ? library : RTLD_DEFAULT, "__cxa_demangle");
    const char *name = demangle && symbol && strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : symbol;
}

/* The innermost one, which may have been inlined. */
static void name_function(Dwarf_Die *unit, Dwarf_Addr address, struct hk_source *source) {
    Dwarf_Die *scopes = NULL;
    const int count = dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !source->function; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_subprogram && dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Attribute attribute;
        source->function = dwarf_diename(&scopes[i]);
        source->signature =
            demangled(dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute)));
    }
    free(scopes);
}

/* A name is relative to where the compiler ran, which is seldom where the user is. */
static const char *full_path(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file || *file == '/' || !directory)
        return file;
    char *joined = hk_format("%s/%s", directory, file);
    const char *real = realpath(joined, NULL);
    free(joined);
    return real ? real : file;
}

/* Asks each unit, because libdw's index needs a section that Clang does not write. */
static void read_debug_information(Dwfl_Module *symbols, Dwarf_Addr address, struct hk_source *source) {
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(symbols, unit, &bias));) {
        Dwarf_Line *line = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
        if (line && dwarf_lineno(line, &source->line) == 0) {
            source->file = full_path(unit, dwarf_linesrc(line, NULL, NULL));
            name_function(unit, address - bias, source);
            return;
        }
    }
}

static struct hk_source look_up(const void *return_address) {
    struct module *module = module_of(return_address);
    if (!module)
        return (struct hk_source){.text = hk_format("%p", return_address)};
    const uintptr_t call = (uintptr_t)return_address - 1;
    struct hk_source source = {.module = module->path};
    Dwfl_Module *symbols = symbols_of(module);
    if (symbols) {
        read_debug_information(symbols, call, &source);
        if (!source.function)
            source.function = demangled(dwfl_module_addrname(symbols, call));
    }
    const char *in = source.function ? " in " : "";
    const char *function = source.function ? source.function : "";
    source.text = source.file ? hk_format("%s:%d%s%s", source.file, source.line, in, function)
                              : hk_format("%s+%#zx%s%s", module->path, call - module->bias, in, function);
    return source;
}

const struct hk_source *hk_source_resolve(const void *return_address) {
    take_lock();
    struct place *place;
    HASH_FIND_PTR(places, &return_address, place);
    if (!place) {
        place = hk_allocated(malloc(sizeof *place));
        *place = (struct place){.address = return_address, .source = look_up(return_address)};
        HASH_ADD_PTR(places, address, place);
    }
    drop_lock();
    return &place->source;
}
