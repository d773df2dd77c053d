/* What becomes of the arguments after the run. */
#pragma once

#include "arguments.h"

/* Dumps, saves and verifies each as its header says, and then prints them all under --global-mem. */
bool sim_show_results(struct sim_session *session, const struct sim_arguments *arguments);
