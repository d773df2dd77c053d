/* Buffers on stdout, byte for byte as oclgrind-kernel prints them. */
#pragma once

#include "arguments.h"

/* The elements of each argument that is marked `dump`. */
bool sim_dump_arguments(struct sim_session *session, const struct sim_arguments *arguments);

/* The bytes of every buffer. */
bool sim_dump_global_memory(struct sim_session *session, const struct sim_arguments *arguments);
