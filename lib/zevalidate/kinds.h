/* What the layer and its launcher share: the kinds of finding, and the defaults. */
#pragma once

#include "cli/tool.h"

#define ZEV_KINDS(X)                                                                               \
    X(LEAK, "leak", "an object is alive at exit")                                                  \
    X(DEADLOCK, "deadlock", "submitted commands wait for each other")                              \
    X(EVENT_REUSE, "event-reuse", "a second signal without a reset, or a reset that can overtake") \
    X(NEVER_SIGNALED, "never-signaled", "a wait that nothing submitted can satisfy")               \
    X(USE_AFTER_DESTROY, "use-after-destroy", "a destroyed object or freed memory is used")        \
    X(DOUBLE_DESTROY, "double-destroy", "an object is destroyed, or memory freed, twice")          \
    X(DESTROY_IN_USE, "destroy-in-use", "unfinished work or a child still needs the object")       \
    X(INVALID_FREE, "invalid-free", "the pointer is no allocation of the context")

enum zev_kind {
#define X(id, name, meaning) ZEV_##id,
    ZEV_KINDS(X)
#undef X
};

static inline const char *zev_kind_name(enum zev_kind kind) {
    return hk_tool.kinds[kind].name;
}

enum { ZEV_DEFAULT_THRESHOLD_KB = 100, ZEV_DEFAULT_STALL_SECONDS = 3 };

/* The variables that choose among the checkers of Intel's layer that this one replaces. */
enum zev_checker { ZEV_CHECKER_LEAKS, ZEV_CHECKER_EVENTS, ZEV_CHECKER_TRACKER, ZEV_CHECKER_COUNT };
extern const char *const zev_checker_variables[ZEV_CHECKER_COUNT];

/* Whether the environment asks for one of the other checkers of Intel's layer, to which ours then chains. */
bool zev_wants_upstream(void);
