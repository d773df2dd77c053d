/* A command's description, on stdout. */
#pragma once

#include "cli/command.h"

void hk_print_help(const struct hk_command *command);

/* The same in roff. */
void hk_print_manual_page(const struct hk_command *command);

/* A script for bash. */
void hk_print_completion(const struct hk_command *command);
