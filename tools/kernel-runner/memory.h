/* The buffers and images of arguments. */
#pragma once

#include "argument.h"
#include "session.h"

/* Sets `memory`, with the contents that the header describes. */
bool sim_memory_create(struct sim_session *session, struct sim_argument *argument);

/* The contents, without padding, until they are given back. */
unsigned char *sim_memory_borrow(struct sim_session *session, const struct sim_argument *argument);
bool sim_memory_give_back(struct sim_session *session, const struct sim_argument *argument, void *data);
