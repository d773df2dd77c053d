/* Who wins a contest, given times that are made up. */
#include "device/contest.h"

#include "scratch.h"

enum { PIECES = 64, ITEMS = 100, MICROSECOND = 1000 };

typedef uint64_t piece_time(enum dev_side side, unsigned piece);

static enum dev_side winner_of(piece_time *time, unsigned pieces, bool launch_ends) {
    struct dev_contest contest = {.winner = DEV_UNDECIDED};
    for (unsigned piece = 0; piece < pieces; piece++) {
        enum dev_side side = dev_contest_next(&contest);
        dev_contest_record(&contest, side, ITEMS, time(side, piece) * MICROSECOND);
    }
    if (launch_ends)
        dev_contest_end_launch(&contest);
    return contest.winner;
}

static uint64_t rival_is_twice_as_fast(enum dev_side side, unsigned) {
    return side == DEV_RIVAL ? 10 : 20;
}

static void a_faster_rival_wins_once_a_launch_has_shown_enough(void **) {
    assert_int_equal(winner_of(rival_is_twice_as_fast, PIECES, true), DEV_RIVAL);
    assert_int_equal(winner_of(rival_is_twice_as_fast, PIECES, false), DEV_UNDECIDED);
    assert_int_equal(winner_of(rival_is_twice_as_fast, 8, true), DEV_UNDECIDED);
}

static uint64_t pieces_are_long(enum dev_side side, unsigned piece) {
    return 1000 * rival_is_twice_as_fast(side, piece);
}

static void a_long_contest_ends_within_its_launch(void **) {
    assert_int_equal(winner_of(pieces_are_long, 8, false), DEV_RIVAL);
}

static uint64_t favourite_is_interrupted(enum dev_side side, unsigned piece) {
    uint64_t delay = piece == 0 ? 10000 : 0;
    return delay + (side == DEV_RIVAL ? 20 : 10);
}

static uint64_t rival_is_faster_only_when_idle(enum dev_side side, unsigned piece) {
    if (piece % 16 < 2)
        return side == DEV_RIVAL ? 2000 : 1000;
    return rival_is_twice_as_fast(side, piece);
}

static uint64_t work_alternates_and_grows(enum dev_side, unsigned piece) {
    return (piece % 2 ? 1 : 10) * (uint64_t)(piece + 1);
}

static void uneven_times_do_not_make_the_rival_win(void **) {
    assert_int_equal(winner_of(favourite_is_interrupted, PIECES, true), DEV_FAVOURITE);
    assert_int_equal(winner_of(rival_is_faster_only_when_idle, PIECES, true), DEV_FAVOURITE);
    assert_int_equal(winner_of(work_alternates_and_grows, PIECES, true), DEV_FAVOURITE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faster_rival_wins_once_a_launch_has_shown_enough),
        cmocka_unit_test(a_long_contest_ends_within_its_launch),
        cmocka_unit_test(uneven_times_do_not_make_the_rival_win),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
