/* What is known to happen before what. Each queue and immediate list is a timeline of numbered commands. Vector clocks
 * order commands across timelines (Fidge, Mattern), and the host's own knowledge is each timeline's `retired`.
 * Except where noted, the model's lock must be held. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct zev_clock; /* Shared, and then immutable. NULL knows nothing. */

/* Never freed, and its numbers rise on when it is used again. So a stamp needs no reference to it. */
struct zev_timeline {
    uint64_t retired;        /* The host has seen the commands up to this one finish. */
    struct zev_clock *clock; /* What its next command comes after. */
    uint32_t number;         /* From 0, with no gaps. */
};

/* Who asked for something. */
struct zev_origin {
    const struct zev_hook *hook; /* NULL: nobody has. */
    const void *site;
    const void *submitted_at; /* NULL unless it was recorded first. */
    pid_t thread;
    uint32_t list; /* The numbers of objects, or 0. */
    uint32_t queue;
};

/* A command, or without a timeline something that the host did. */
struct zev_stamp {
    struct zev_timeline *timeline;
    uint64_t position;
    struct zev_origin origin;
};

/* A stamp, and all that came before it. */
struct zev_mark {
    struct zev_stamp stamp;
    struct zev_clock *clock;
};

static inline bool zev_is_retired(const struct zev_stamp *stamp) {
    return !stamp->timeline || stamp->position <= stamp->timeline->retired;
}

/* Whether `stamp` comes before the next command of `timeline`, or if that is NULL before what the host does next. */
bool zev_precedes(const struct zev_stamp *stamp, const struct zev_timeline *timeline);

/* The next command of `timeline` comes after `mark`. */
void zev_timeline_join(struct zev_timeline *timeline, const struct zev_mark *mark);

/* The host has seen a command finish, and with it what `clock` knows. */
void zev_retire(struct zev_timeline *timeline, uint64_t position, struct zev_clock *clock);

void zev_mark_set(struct zev_mark *mark, const struct zev_stamp *stamp);

/* Needs no lock. */
void zev_clock_release(struct zev_clock **clock);
