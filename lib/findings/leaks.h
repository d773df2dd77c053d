/* The leak report, for any API whose objects are in the registry. */
#pragma once

#include "core/registry.h"

struct hk_leak {
    const char *creator; /* The name of the call that made it. */
    uint64_t bytes;      /* 0 if it has no size. */
    uint64_t serial;     /* Rises with the time of creation. */
    char name[96];
};

/* Describes an object that the user still holds, or returns false if it is no leak. */
typedef bool hk_leak_describer(const struct hk_object *object, struct hk_leak *leak);

/* Reports one finding of kind "leak" for each type and creation site, the oldest first. */
void hk_report_leaks(hk_leak_describer *describe);
