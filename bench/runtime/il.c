#include "il.h"

#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int create_file(void) {
    int file = memfd_create("runtime-bench-il", MFD_CLOEXEC);
    if (file < 0)
        err(EXIT_FAILURE, "memfd_create");
    return file;
}

static bool run_shell(char *const *arguments, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t shell = 0;
    int status = 0;
    bool ran =
        posix_spawn(&shell, "/bin/sh", &actions, NULL, arguments, environ) == 0 && waitpid(shell, &status, 0) > 0;
    posix_spawn_file_actions_destroy(&actions);
    return ran && status == 0;
}

void *il_compile(const char *command, const struct row_class *class, const struct row *row, const char *source,
                 size_t *size) {
    int input = create_file();
    int output = create_file();
    if (dprintf(input, "%s", source) < 0 || lseek(input, 0, SEEK_SET) < 0)
        err(EXIT_FAILURE, "cannot pass on the source");
    char name[128];
    snprintf(name, sizeof name, "%s/%s", class->name, row->name);
    const char *arguments[] = {"sh", "-c", command, "sh", name, row->options ? row->options : "", NULL};
    off_t end = run_shell((char *const *)arguments, input, output) ? lseek(output, 0, SEEK_END) : 0;
    void *bytes = end > 0 ? malloc(end) : NULL;
    if (bytes && pread(output, bytes, end, 0) != end)
        err(EXIT_FAILURE, "cannot read the module");
    *size = end;
    close(input);
    close(output);
    return bytes;
}
