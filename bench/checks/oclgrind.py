#!/usr/bin/env python3
"""Times kernel-runner beside oclgrind-kernel, as whole processes, and checks that they print the same."""
import argparse
import filecmp
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
MILLION = 1000000
LONG_ENOUGH_SECONDS = 2  # Of Oclgrind's, for no more runs of a row to be made.


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def sim(kernel: str, size: str, local: str, *arguments: str) -> str:
    return "\n".join(["workloads.cl", kernel, size, local, *arguments, ""])


def product(n: int) -> str:
    matrix = f"<size={4 * n * n} fill=1>"
    return sim("product", f"{n} {n} 1", "16 16 1", matrix, matrix, matrix, f"<size=4> {n}")


def reduce(groups: int) -> str:
    count = groups * 4096
    return sim("reduce", f"{groups * 256} 1 1", "256 1 1", f"<size={4 * count} fill=1>",
               f"<size={4 * groups} fill=0 dump>", "<size=1024>", f"<size=4> {count}")


def blur(n: int) -> str:
    plane = f"<size={4 * n * n} fill=1>"
    return sim("blur", f"{n} {n} 1", "16 16 1", plane, plane, f"<size=4> {n}", f"<size=4> {n}")


def million(words: str, values: str = "") -> str:
    return sim("idle", "1 1 1", "1 1 1", f"<size={4 * MILLION} {words}>", values)


def workloads() -> list[tuple[str, str, list[str]]]:
    """The sizes of the first nine take Oclgrind four to eight seconds on an AMD Zen 1."""
    sizes = {"": (128, 384, 256), "--data-races": (112, 224, 224), "--uninitialized": (96, 96, 128)}
    rows = [(f"{make.__name__}({size}) {flag}", make(size), flag.split())
            for flag, three in sizes.items() for make, size in zip((product, reduce, blur), three)]
    numbers = random.Random(1)
    return rows + [
        ("vecadd", (HERE / "../../examples/vecadd.sim").read_text(), []),
        ("int literals", million("int", " ".join(str(numbers.getrandbits(31)) for _ in range(MILLION))), []),
        ("float literals", million("float", " ".join(f"{numbers.random() * 1000:f}" for _ in range(MILLION))), []),
        ("int dump", million("int range=0:1000:999999000 dump"), []),
        ("float dump", million("float range=0:0.375:374999.625 dump"), []),
    ]


def run(command: list[str], output: Path, cache: Path) -> Cost:
    """Only a process that is as small as GNU time can tell its child's peak from its own."""
    with output.open("wb") as stream:
        start = time.perf_counter()
        result = subprocess.run(["/usr/bin/time", "-f", "%M", *command], cwd=output.parent, stdout=stream,
                                stderr=subprocess.PIPE, env={**os.environ, "XDG_CACHE_HOME": str(cache)}, check=True)
        return Cost(time.perf_counter() - start, int(result.stderr) / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))


def compare(runner: Path, folder: Path, flags: list[str], runs: int) -> str:
    turns: list[Cost] = []
    while len(turns) < runs and sum(turn.seconds for turn in turns) < LONG_ENOUGH_SECONDS:
        turns.append(run(["oclgrind-kernel", *flags, "row.sim"], folder / "theirs", folder))
    theirs = median(turns)
    caches = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(runs)]
    cold, warm = (median([run([str(runner), *flags, "row.sim"], folder / "ours", cache) for cache in caches])
                  for _ in range(2))
    if not filecmp.cmp(folder / "theirs", folder / "ours", shallow=False):
        raise SystemExit("oclgrind.py: the two programs print different results")
    return f"{theirs.seconds * 1000:6.0f} ms {theirs.mebibytes:4.0f} MiB" + "".join(
        f" |{ours.seconds * 1000:6.1f} ms {theirs.seconds / ours.seconds:5.1f}x {ours.mebibytes:3.0f} MiB"
        for ours in (warm, cold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", type=Path, help="the kernel-runner to time")
    parser.add_argument("words", nargs="*", default=[""], help="time only the rows whose name holds one of these")
    parser.add_argument("--runs", type=int, default=5, help="for each median")
    options = parser.parse_args()
    print(f"{'':<30}{'Oclgrind':>18} |{'warm cache':>24} |{'cold cache':>24}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(HERE / "workloads.cl", folder)
        shutil.copy(HERE / "../../examples/vecadd.cl", folder)
        for title, text, flags in workloads():
            if any(word in title for word in options.words):
                (folder / "row.sim").write_text(text)
                print(f"{title:<30}{compare(options.runner.resolve(), folder, flags, options.runs)}", flush=True)


if __name__ == "__main__":
    main()
