#include "findings/child.h"

#include "cli/tool.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int hk_child_run(int (*body)(const void *context), const void *context) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    for (size_t i = 0; i < HK_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &original);
    fflush(NULL); /* Or both would write what is buffered. */
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* Whoever kills the parent means the child. */
        sigprocmask(SIG_SETMASK, &original, NULL);
        exit(body(context));
    }
    int status = W_EXITCODE(HK_EXIT_ERROR, 0);
    if (child < 0)
        hk_tool_say("cannot start a process: %s", strerror(errno));
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        /* What the terminal sends has reached the child already. */
        if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    sigprocmask(SIG_SETMASK, &original, NULL);
    return status;
}

/* The child has left its core dump, which ours must not replace. */
int hk_child_die_by(int signal_number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){});
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    return 128 + signal_number;
}
