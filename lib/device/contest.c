#include "device/contest.h"

#include "core/log.h"

#include <math.h>

enum { ENOUGH_PIECES = 16, FEWEST_PIECES = 4, LONG_CONTEST_NS = 50000000 }; /* Pieces are counted for each side. */

/* The rival must need less than this share of the favourite's time. */
#define WINNING_SHARE 0.9

/* The Thue-Morse sequence treats both sides alike under a trend in the work, and under any short period. */
enum dev_side dev_contest_next(struct dev_contest *contest) {
    enum dev_side winner = contest->winner;
    if (winner != DEV_UNDECIDED)
        return winner;
    return __builtin_parity(contest->turns++) ? DEV_RIVAL : DEV_FAVOURITE;
}

static bool both_have_run(const struct dev_contest *contest, uint64_t pieces) {
    return contest->tallies[DEV_FAVOURITE].pieces >= pieces && contest->tallies[DEV_RIVAL].pieces >= pieces;
}

static double mean_pace(const struct dev_tally *tally) {
    return (double)tally->ns / tally->items;
}

static double typical_pace(const struct dev_tally *tally) {
    return exp(tally->log_paces / (double)tally->pieces);
}

/* One interruption can spoil a mean, and a typical piece may be an idle one, so the two must agree. */
static void decide(struct dev_contest *contest) {
    const struct dev_tally *favourite = &contest->tallies[DEV_FAVOURITE];
    const struct dev_tally *rival = &contest->tallies[DEV_RIVAL];
    double share = fmax(mean_pace(rival) / mean_pace(favourite), typical_pace(rival) / typical_pace(favourite));
    enum dev_side winner = share < WINNING_SHARE ? DEV_RIVAL : DEV_FAVOURITE;
    if (atomic_compare_exchange_strong(&contest->winner, &(enum dev_side){DEV_UNDECIDED}, winner))
        hk_debug(HK_DEBUG_VECTORIZE, "one lane took %.2f times as long as the plan, and is %s", share,
                 winner == DEV_RIVAL ? "used" : "not used");
}

/* With += the runtime would need GCC's libatomic. */
static void add(_Atomic double *sum, double amount) {
    double seen = *sum;
    while (!atomic_compare_exchange_weak(sum, &seen, seen + amount))
        continue;
}

void dev_contest_record(struct dev_contest *contest, enum dev_side side, double items, uint64_t ns) {
    struct dev_tally *tally = &contest->tallies[side];
    tally->ns += ns;
    add(&tally->items, items);
    add(&tally->log_paces, log((double)(ns + 1) / items));
    tally->pieces++;
    uint64_t total_ns = contest->tallies[DEV_FAVOURITE].ns + contest->tallies[DEV_RIVAL].ns;
    if (total_ns > LONG_CONTEST_NS && both_have_run(contest, FEWEST_PIECES))
        decide(contest);
}

void dev_contest_end_launch(struct dev_contest *contest) {
    if (both_have_run(contest, ENOUGH_PIECES))
        decide(contest);
}
