/* The channel between a launcher and the processes that it checks: a file of JSON objects, one on each line.
 * The first holds the launcher's settings. The processes append theirs as things happen, so a crash loses nothing. */
#pragma once

#include "cli/json.h"

/* In the launcher. Creates the file and names it in the environment; returns its descriptor, or says why not. */
int hk_journal_create(const json_t *settings);

/* In the launcher. An array of the records after the settings. Closes the descriptor. */
json_t *hk_journal_read(int descriptor);

/* In the launcher. The findings that stand. Prints those that their process did not live to print. */
json_t *hk_journal_findings(const json_t *records);

/* In a checked process. NULL if there is no such setting, or no launcher. */
const json_t *hk_journal_setting(const char *name);

/* In a checked process. Does nothing without a launcher. Takes over the reference. */
void hk_journal_append(json_t *record);

/* In a checked process that has said what it could not do. Makes the launcher fail. */
void hk_journal_fail(void);
