/* A child process that stands in for this one: it gets our signals, and does not outlive us. */
#pragma once

/* Calls `body` in a child, which exits with the result. Returns the status as waitpid gives it. */
int hk_child_run(int (*body)(const void *context), const void *context);

/* Ends this process by the signal that ended a child. Returns the status for main if it does not. */
int hk_child_die_by(int signal_number);
