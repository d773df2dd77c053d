/* Whether vectors pay can depend on the data and the CPU. Hot code that the compiler has doubts about races a rival of
 * one lane, on alternate pieces of its first launches. All calls are thread-safe. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum dev_side { DEV_FAVOURITE, DEV_RIVAL, DEV_UNDECIDED };

struct dev_tally {
    _Atomic uint64_t pieces, ns;
    _Atomic double items;
    _Atomic double log_paces; /* The sum over the pieces of log(nanoseconds for each item). */
};

/* All zero, it has been won by the favourite. */
struct dev_contest {
    _Atomic enum dev_side winner;
    atomic_uint turns;
    struct dev_tally tallies[2];
};

/* Who runs the next piece. */
enum dev_side dev_contest_next(struct dev_contest *contest);

void dev_contest_record(struct dev_contest *contest, enum dev_side side, double items, uint64_t ns);

/* The start of a range may be unlike the rest, so only a long contest is decided before this. */
void dev_contest_end_launch(struct dev_contest *contest);
