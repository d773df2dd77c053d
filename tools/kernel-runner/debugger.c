#include "debugger.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its argument is the kernel's name. Since only kernels have __global_id, the condition also keeps the breakpoint out
 * of host functions of the same name. */
#define DEFINITIONS                                                                                    \
    "set breakpoint pending on\n"                                                                      \
    "set print thread-events off\n"                                                                    \
    "define stop-at-workitem\n"                                                                        \
    "  tbreak -function %s -force-condition if __global_id[0] == $arg0 && __global_id[1] == $arg1 && " \
    "__global_id[2] == $arg2\n"                                                                        \
    "end\n"                                                                                            \
    "define workitem\n"                                                                                \
    "  if $argc == 1\n    stop-at-workitem $arg0 %zu %zu\n  end\n"                                     \
    "  if $argc == 2\n    stop-at-workitem $arg0 $arg1 %zu\n  end\n"                                   \
    "  if $argc == 3\n    stop-at-workitem $arg0 $arg1 $arg2\n  end\n"                                 \
    "  continue\n"                                                                                     \
    "end\n"                                                                                            \
    "document workitem\nworkitem X [Y [Z]] goes on to the start of the work-item with that global id.\nend\n"

/* Shows the kernel's innermost frame, in place of the checker's. */
static const char stop_at_findings[] =
    "python\n"
    "def select_kernel_frame():\n"
    "    frame = gdb.newest_frame()\n"
    "    while not ((table := frame.find_sal().symtab) and table.objfile.filename.startswith('<in-memory')):\n"
    "        if not (frame := frame.older()):\n"
    "            return\n"
    "    frame.select()\n"
    "end\n"
    "break chk_found\n"
    "commands\n  silent\n  python select_kernel_frame()\n  frame\nend\n";

static bool parse_work_item(const char *text, const struct sim_file *file, size_t id[SIM_MAX_DIMENSIONS]) {
    memcpy(id, file->offset.size, sizeof file->offset.size);
    struct sim_token rest = {text, .length = text ? strlen(text) : 0};
    for (unsigned i = 0; rest.text; i++) {
        if (i == SIM_MAX_DIMENSIONS)
            return SIM_FAIL(SIM_NOWHERE, "--work-item takes at most three numbers, not '%s'", text);
        if (!sim_parse_index(sim_token_split(&rest, ','), "each part of --work-item", &id[i]))
            return false;
        const size_t count = i < file->global.dimensions ? file->global.size[i] : 1;
        if (id[i] - file->offset.size[i] >= count)
            return SIM_FAIL(file->global.place, "--work-item %s is outside the launch", text);
    }
    return true;
}

/* A compiled program may name its kernel anything, which gdb would evaluate. */
static bool is_identifier(const char *name) {
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return !*name;
}

/* Returns a descriptor that gdb inherits, or -1. */
static int write_script(const struct sim_options *options, const struct sim_file *file, const size_t *id) {
    const int script = memfd_create("kernel-runner.gdb", 0);
    const size_t *first = file->offset.size;
    if (script < 0 || dprintf(script, DEFINITIONS "%sstop-at-workitem %zu %zu %zu\n", file->kernel.text, first[1],
                              first[2], first[2], options->unchecked ? "" : stop_at_findings, id[0], id[1], id[2]) < 0)
        return -1;
    return script;
}

static void execute_gdb(const struct sim_options *options, int script) {
    char *script_path = hk_format("/proc/self/fd/%d", script);
    char *own_path = hk_allocated(realpath("/proc/self/exe", NULL));
    char *const prefix[] = {"gdb", "-q", "-x", script_path, "-ex", "run", "--args", own_path, ("--" SIM_DEBUGGED_FLAG)};
    const size_t argc = options->files.words + options->files.count - options->argv;
    char **command = hk_allocated(calloc(HK_COUNT(prefix) + argc, sizeof *command));
    memcpy(mempcpy(command, prefix, sizeof prefix), options->argv + 1, (argc - 1) * sizeof *command);
    execvp(command[0], command);
    free(command);
    free(own_path);
    free(script_path);
}

bool sim_become_debugger(const struct sim_options *options, const struct sim_file *file) {
    struct stat status;
    if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return SIM_FAIL((struct sim_place){.path = file->path}, "--interactive needs a file that can be read twice");
    if (!is_identifier(file->kernel.text))
        return SIM_FAIL(file->kernel.place, "gdb cannot stop in a kernel named '%s'", file->kernel.text);
    size_t id[SIM_MAX_DIMENSIONS];
    if (!parse_work_item(options->work_item, file, id))
        return false;
    const int script = write_script(options, file, id);
    if (script >= 0)
        execute_gdb(options, script);
    return SIM_FAIL(SIM_NOWHERE, "cannot run gdb, which --interactive needs: %s", strerror(errno));
}
