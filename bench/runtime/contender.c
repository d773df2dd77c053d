#include "contender.h"

#include "core/util.h"
#include "il.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_MILLISECONDS = 60000 };

#define INTEL_PINNED "DPCPP_CPU_CU_AFFINITY=close", "DPCPP_CPU_PLACES=threads"

static const struct setting stock = {.name = "stock"};
static const struct setting tuned[] = {
    {"Intel", "pinned", {INTEL_PINNED}, false},
    {"Intel", "avx2", {INTEL_PINNED, "CL_CONFIG_CPU_TARGET_ARCH=core-avx2"}, false},
    {"Intel", "32 lanes", {INTEL_PINNED, "CL_CONFIG_CPU_VECTORIZER_MODE=32"}, false},
    {"Intel", "stock", {NULL}, true},
    {"Portable", "pinned", {"POCL_AFFINITY=1", "POCL_VECTORIZER_PREFER_VECTOR_WIDTH=512"}, false},
    {"Portable", "stock", {NULL}, true},
};

struct contender contender_create(const char *icd, const struct setting *setting, int data_file) {
    struct contender contender = {icd, setting, data_file, .cache = P_tmpdir "/runtime-bench-XXXXXX"};
    if (!mkdtemp(contender.cache))
        err(EXIT_FAILURE, "%s", contender.cache);
    return contender;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

void contender_destroy(struct contender *contender) {
    contender_end_process(contender);
    if (nftw(contender->cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
        warn("cannot remove %s", contender->cache);
}

[[noreturn]] static void become_worker(const struct contender *contender, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A stopped process would never notice that its socket closed. */
    const bool is_level_zero = strncmp(contender->icd, LEVEL_ZERO_PREFIX, strlen(LEVEL_ZERO_PREFIX)) == 0;
    if (is_level_zero)
        setenv("ZE_ENABLE_ALT_DRIVERS", contender->icd + strlen(LEVEL_ZERO_PREFIX), 1);
    else
        setenv("OCL_ICD_VENDORS", contender->icd, 1);
    setenv("XDG_CACHE_HOME", contender->cache, 1);
    for (int i = 0; i < MAX_SETTING_VARIABLES && contender->setting->variables[i]; i++)
        putenv((char *)contender->setting->variables[i]);
    if (contender->il_command)
        setenv(IL_COMMAND_VARIABLE, contender->il_command, 1);
    char socket_text[16];
    char file_text[16];
    snprintf(socket_text, sizeof socket_text, "%d", socket);
    snprintf(file_text, sizeof file_text, "%d", contender->data_file);
    fcntl(socket, F_SETFD, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl(is_level_zero ? LEVEL_ZERO_WORKER : "/proc/self/exe", "runtime-bench", WORKER_FLAG, socket_text, file_text,
          NULL);
    warn("exec");
    _exit(EXIT_FAILURE);
}

static void start_process(struct contender *contender) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        err(EXIT_FAILURE, "socketpair");
    contender->started_ns = hk_now_ns();
    contender->process = fork();
    if (contender->process < 0)
        err(EXIT_FAILURE, "fork");
    if (contender->process == 0)
        become_worker(contender, sockets[1]);
    close(sockets[1]);
    contender->socket = sockets[0];
}

void contender_end_process(struct contender *contender) {
    if (!contender->process)
        return;
    kill(contender->process, SIGKILL);
    waitpid(contender->process, NULL, 0);
    close(contender->socket);
    contender->process = 0;
}

struct reply contender_ask(struct contender *contender, struct request request) {
    if (contender->process)
        kill(contender->process, SIGCONT);
    else
        start_process(contender);
    struct reply reply;
    struct pollfd readable = {contender->socket, POLLIN, 0};
    if (send(contender->socket, &request, sizeof request, MSG_NOSIGNAL) != sizeof request ||
        poll(&readable, 1, HANG_MILLISECONDS) != 1 || read(contender->socket, &reply, sizeof reply) != sizeof reply) {
        contender_end_process(contender);
        return (struct reply){.outcome = OUTCOME_FAILED};
    }
    siginfo_t stopped;
    kill(contender->process, SIGSTOP);
    waitid(P_PID, contender->process, &stopped, WSTOPPED | WEXITED | WNOWAIT);
    return reply;
}

void runtime_enter(struct runtime *runtime, const char *icd, int data_file, bool first_setting_only) {
    struct contender probe = contender_create(icd, &stock, data_file);
    struct reply reply = contender_ask(&probe, (struct request){.kind = ASK_NAME});
    contender_destroy(&probe);
    if (reply.outcome != OUTCOME_RIGHT)
        errx(EXIT_FAILURE, "%s gives no working device", icd);
    *runtime = (struct runtime){0};
    memcpy(runtime->name, reply.platform_name, sizeof runtime->name);
    for (size_t i = 0; i < HK_COUNT(tuned) && !(first_setting_only && runtime->contender_count); i++)
        if (strstr(runtime->name, tuned[i].platform))
            runtime->contenders[runtime->contender_count++] = contender_create(icd, &tuned[i], data_file);
    if (!runtime->contender_count)
        runtime->contenders[runtime->contender_count++] = contender_create(icd, &stock, data_file);
}

void runtime_take_il(struct runtime *runtime, const char *command) {
    for (int i = 0; i < runtime->contender_count; i++)
        runtime->contenders[i].il_command = command;
}

void runtime_retire(struct runtime *runtime) {
    for (int i = 0; i < runtime->contender_count; i++)
        contender_destroy(&runtime->contenders[i]);
}
