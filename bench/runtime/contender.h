/* A runtime at one of its settings. It lives in a process of its own, which is stopped except while it answers a
 * request, since the workers of an idle runtime may spin. */
#pragma once

#include "worker.h"

#include <sys/types.h>

/* Marks an "ICD" as the path of a Level Zero driver. */
#define LEVEL_ZERO_PREFIX "ze:"

enum { MAX_RUNTIMES = 6, MAX_SETTINGS = 4, MAX_SETTING_VARIABLES = 3 };

struct setting {
    const char *platform; /* Part of the name of the platform that it applies to. */
    const char *name;
    const char *variables[MAX_SETTING_VARIABLES];
    bool host_rows_only;
};

struct contender {
    const char *icd;
    const struct setting *setting;
    int data_file;
    const char *il_command;
    char cache[64];
    pid_t process; /* 0 until the first request. */
    int socket;
    uint64_t started_ns;
};

struct runtime {
    char name[64];
    struct contender contenders[MAX_SETTINGS];
    int contender_count;
};

/* Asks the ICD for its name, and enters it with the settings known for it. */
void runtime_enter(struct runtime *runtime, const char *icd, int data_file, bool first_setting_only);
/* From now on its programs are what the command makes of the source: see il.h. */
void runtime_take_il(struct runtime *runtime, const char *command);
void runtime_retire(struct runtime *runtime);

/* Starts with an empty kernel cache. */
struct contender contender_create(const char *icd, const struct setting *setting, int data_file);
void contender_destroy(struct contender *contender);
/* A crash or a hang is OUTCOME_FAILED, and the next request starts a new process. */
struct reply contender_ask(struct contender *contender, struct request request);
void contender_end_process(struct contender *contender);
