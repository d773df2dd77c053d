/* The command line. */
#pragma once

struct sim_options {
    const char *path;
    const char *build_options;
    bool global_memory;
    bool help;
    bool version;
};

bool sim_options_parse(struct sim_options *options, int argc, char **argv);
void sim_print_help(void);
