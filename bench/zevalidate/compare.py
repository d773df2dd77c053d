#!/usr/bin/env python3
"""Prints the time that zevalidate adds to each command, beside the checkers of the loader's own validation layer.

Both run on hetkit's driver. Point LD_LIBRARY_PATH at a loader that has those checkers, such as 1.33.1.
"""
import argparse
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

SHAPES = ["signals-first", "waits-first", "chain"]
CHECKERS = {"ZEL_ENABLE_EVENTS_CHECKER": "1", "ZEL_ENABLE_BASIC_LEAK_CHECKER": "1"}
TRACKER = {"ZEL_ENABLE_SYSTEM_RESOURCE_TRACKER_CHECKER": "1", "ZEL_SYSTEM_RESOURCE_TRACKER_CSV": "out.csv"}
MOST_TURNS = 3
COMMANDS_IN_A_TURN = 100000
COMMANDS_IN_ALL_TURNS = 300000
Times = tuple[float, float]


class Bench:
    def __init__(self, build: Path, limit: float) -> None:
        self.build = build.resolve()
        self.limit = limit

    def time(self, shape: str, commands: int, rounds: int, ours: bool, variables: dict[str, str]) -> Times:
        """Nanoseconds per command to append and submit, and to run. Infinite past the time limit."""
        launcher = [self.build / "tools/zevalidate/zevalidate"] if ours else []
        env = {**os.environ, **variables, "ZE_ENABLE_ALT_DRIVERS": str(self.build / "lib/zert/libzert.so.1"),
               "ZE_ENABLE_VALIDATION_LAYER": "1" if variables else "0"}
        program = self.build / "bench/zevalidate/zevalidate-commands"
        command = [str(word) for word in (*launcher, program, shape, commands, rounds)]
        with tempfile.TemporaryDirectory() as folder:
            try:
                result = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, check=True,
                                        timeout=self.limit)
            except subprocess.TimeoutExpired:
                return math.inf, math.inf
        if ("Check balance" not in result.stderr) and variables == CHECKERS:
            raise SystemExit("compare.py: this loader's validation layer has no checkers")
        submitting, running = result.stdout.split()[-2:]
        return float(submitting), float(running)

    def row(self, shape: str, commands: int, rounds: int, ours: dict[str, str], theirs: dict[str, str]) -> None:
        """The three take turns, so that a slow spell of the machine does not fall on one of them."""
        ways: list[tuple[bool, dict[str, str]]] = [(False, {}), (True, ours), (False, theirs)]
        turns = [[self.time(shape, commands, rounds, *way) for way in ways]
                 for _ in range(max(1, min(MOST_TURNS, COMMANDS_IN_ALL_TURNS // commands)))]
        bare, layered, loader = ([statistics.median(times) for times in zip(*way)] for way in zip(*turns))
        mine = [time - base for time, base in zip(layered, bare)]
        other = loader[0] - bare[0]
        verdict = f"{other:>10.0f} {other / mine[0]:>6.1f}" if math.isfinite(other) else f"{'too slow':>10}"
        print(f"{shape:<14} {commands:>9} {bare[0]:>7.0f} {mine[0]:>7.0f} {mine[1]:>8.0f} {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--commands", type=int, nargs="+", default=[1000, 30000, 1000000])
    parser.add_argument("--limit", type=float, default=60, help="seconds for one measurement")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--tracker", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    bench = Bench(options.build, options.limit)
    header = f"{'':<14} {'commands':>9} {'driver':>7} {'ours':>7} {'+ to run':>8} {'loader':>10} {'ratio':>6}"
    print("Nanoseconds that are added to appending and submitting a command", header, sep="\n")
    for shape in options.shapes:
        for commands in options.commands:
            bench.row(shape, commands, max(2, COMMANDS_IN_A_TURN // commands), {}, CHECKERS)
    if options.tracker:
        print("\nThe same for the resource tracker", header, sep="\n")
        bench.row(SHAPES[0], 2000, 3, TRACKER, TRACKER)


if __name__ == "__main__":
    main()
