#include "device/compiler.h"

#include "core/env.h"
#include "core/fpenv.h"
#include "core/util.h"
#include "device/stack.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linkers put the program headers and the notes at the start of a file. */
enum { HEAD_BYTES = 4096 };

static char *own_directory;

static struct {
    char path[PATH_MAX]; /* Empty if there is no module. */
    struct dev_hash build;
    atomic_bool identified;
} module_file;

/* At load time, since our path may be relative to a directory that the application then leaves. */
[[gnu::constructor]] static void find_own_directory(void) {
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(&module_file, &info, (void **)&map, RTLD_DL_LINKMAP))
        return;
    own_directory = realpath(map->l_name[0] ? map->l_name : "/proc/self/exe", NULL);
    if (own_directory)
        *strrchr(own_directory, '/') = '\0';
}

static bool find_build_note(const unsigned char *head, size_t start, size_t end, struct dev_hash *build) {
    Elf64_Nhdr note;
    while (start + sizeof note <= end) {
        memcpy(&note, head + start, sizeof note);
        size_t description = start + sizeof note + hk_align_up(note.n_namesz, 4);
        start = description + hk_align_up(note.n_descsz, 4);
        if (note.n_type == NT_GNU_BUILD_ID && start <= end) {
            *build = dev_hash_bytes(head + description, note.n_descsz);
            return true;
        }
    }
    return false;
}

static bool read_build_id(const char *path, struct dev_hash *build) {
    unsigned char head[HEAD_BYTES];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool whole = read(file, head, sizeof head) == sizeof head;
    close(file);
    if (!whole)
        return false;

    Elf64_Ehdr header;
    Elf64_Phdr segment;
    memcpy(&header, head, sizeof header);
    for (size_t i = 0, at = header.e_phoff; i < header.e_phnum && at <= sizeof head - sizeof segment;
         i++, at += sizeof segment) {
        memcpy(&segment, head + at, sizeof segment);
        if (segment.p_type == PT_NOTE && segment.p_offset < sizeof head &&
            find_build_note(head, segment.p_offset, HK_MIN(segment.p_offset + segment.p_filesz, sizeof head), build))
            return true;
    }
    return false;
}

static bool try_directory(const char *base, const char *directory) {
    char *path = module_file.path;
    if (base && snprintf(path, PATH_MAX, "%s/%s/" KC_MODULE_FILE, base, directory) < PATH_MAX && !access(path, R_OK))
        return true;
    path[0] = '\0';
    return false;
}

/* We are an installed library, a file in the build tree, an installed program, or a copy of one of them. */
static void find_module(void) {
    if (try_directory(own_directory, "hetkit") || try_directory(own_directory, "../../lib/compiler") ||
        try_directory(own_directory, "../" HK_LIBDIR "/hetkit") || try_directory(HK_FULL_LIBDIR, "hetkit"))
        module_file.identified = read_build_id(module_file.path, &module_file.build);
}

static void find_module_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_module);
}

bool dev_compiler_identify(struct dev_hash *build) {
    find_module_once();
    *build = module_file.build;
    return module_file.identified && !hk_debug_enabled(HK_DEBUG_IR) && !hk_debug_enabled(HK_DEBUG_ASM) &&
           !hk_debug_enabled(HK_DEBUG_VERIFY) && !hk_debug_enabled(HK_DEBUG_SPIR);
}

static enum dev_status open_module(const struct kc_module **module, char **reason) {
    find_module_once();
    if (!module_file.path[0])
        return dev_fail(reason, DEV_NO_COMPILER, "error: the compiler, " KC_MODULE_FILE ", is not in %s/hetkit\n",
                        HK_FULL_LIBDIR);
    void *library = dlopen(module_file.path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    *module = library ? dlsym(library, KC_MODULE_SYMBOL) : NULL;
    if (!*module)
        return dev_fail(reason, DEV_NO_COMPILER, "error: cannot load the compiler: %s\n", dlerror());

    /* After an upgrade under a running process, the new compiler's work must not be filed under the old one's name. */
    struct dev_hash build;
    if (!read_build_id(module_file.path, &build) || !dev_hash_equal(build, module_file.build))
        module_file.identified = false;
    return DEV_OK;
}

struct opening {
    const struct kc_module **module;
    char **reason;
    enum dev_status status;
};

static void run_opening(void *data) {
    struct opening *opening = data;
    const hk_fp_state host_state = hk_fp_enter(); /* LLVM's static constructors do arithmetic. */
    opening->status = open_module(opening->module, opening->reason);
    hk_fp_leave(host_state);
}

enum dev_status dev_compiler_load(const struct kc_module **module, char **reason) {
    /* Threads that race here all get the same library from dlopen. */
    static const struct kc_module *_Atomic loaded;
    *module = loaded;
    if (*module)
        return DEV_OK;
    struct opening opening = {module, reason, DEV_NO_MEMORY};
    dev_call_with_stack(DEV_BUILD_STACK_BYTES, run_opening, &opening);
    if (!opening.status)
        loaded = *module;
    return opening.status;
}

enum dev_status dev_compiler_status(enum kc_status status) {
    static const enum dev_status statuses[] = {
        [KC_OK] = DEV_OK,
        [KC_BAD_OPTIONS] = DEV_BAD_OPTIONS,
        [KC_BAD_PROGRAM] = DEV_BAD_PROGRAM,
        [KC_BAD_IR] = DEV_BAD_BINARY,
        [KC_TOO_LARGE] = DEV_BAD_PROGRAM,
        [KC_NO_MEMORY] = DEV_NO_MEMORY,
    };
    return statuses[status];
}

void dev_compiler_free_output(struct kc_output *output) {
    free(output->log);
    free(output->ir.data);
    free(output->info.data);
    free(output->dependencies.data);
    free(output->object.data);
    *output = (struct kc_output){0};
}

bool dev_blob_copy(struct kc_blob blob, struct kc_blob *copy) {
    *copy = (struct kc_blob){0};
    if (!blob.size)
        return true;
    void *data = malloc(blob.size);
    if (data)
        *copy = (struct kc_blob){memcpy(data, blob.data, blob.size), blob.size};
    return data;
}
