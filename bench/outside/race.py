#!/usr/bin/env python3
"""Races OpenCL runtimes on the kernels of unmodified programs. docs/performance.md describes the list and the method.

Exits with 2 if hetkit failed, or read back something else than peers that agree with each other.
"""
import argparse
import itertools
import json
import math
import os
import re
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, TypeVar

SUBJECT = "hetkit"
INTEL_PINNED = {"DPCPP_CPU_CU_AFFINITY": "close", "DPCPP_CPU_PLACES": "threads"}
SETTINGS: dict[str, list[dict[str, str]]] = {
    "Intel": [INTEL_PINNED, {**INTEL_PINNED, "CL_CONFIG_CPU_VECTORIZER_MODE": "32"}],
    "PoCL": [{"POCL_AFFINITY": "1", "POCL_VECTORIZER_PREFER_VECTOR_WIDTH": "512"}],
}
PROCESSES = 2  # The first fills the kernel cache.
SHORTEST_MS = 0.05
TOLERANCE = 1e-4
RECORD = re.compile(r"^kernel-timer: (\S+) launches=(\d+) ns=(\d+) bytes=(\d+) integers=(\d+) floats=(\S+) "
                    r"doubles=(\S+)$", re.MULTILINE)


class Kernel(TypedDict):
    launches: int
    ms: float  # For one launch.
    bytes: int
    integers: int
    floats: float
    doubles: float


Kernels = dict[str, Kernel]
Results = dict[str, dict[str, Kernels]]  # By program, then runtime. A runtime that failed has no kernels.


@dataclass
class Program:
    name: str
    folder: Path
    command: list[str]


@dataclass
class Runtime:
    name: str
    icd: Path
    preload: list[Path]


Named = TypeVar("Named", Program, Runtime)


def read_list(path: Path, build: Path) -> tuple[list[Program], list[Runtime]]:
    listed = json.loads(path.read_bytes())
    home = path.resolve().parent
    timer = build / "bench/outside/libkernel-timer.so"
    programs = [Program(entry["name"], home / entry["folder"], shlex.split(entry["command"]))
                for entry in listed["programs"]]
    peers = [Runtime(name, home / entry["icd"], [timer, *(home / library for library in entry.get("preload", []))])
             for name, entry in listed["peers"].items()]
    return programs, [*peers, Runtime(SUBJECT, build / "vendors", [timer])]


def run_once(program: Program, env: dict[str, str], limit: float) -> Kernels:
    process = subprocess.run(program.command, cwd=program.folder, env=env, stdin=subprocess.DEVNULL,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace", timeout=limit,
                             check=True)
    return {name: Kernel(launches=int(launches), ms=int(ns) / int(launches) / 1e6, bytes=int(size),
                         integers=int(integers), floats=float(floats), doubles=float(doubles))
            for name, launches, ns, size, integers, floats, doubles in RECORD.findall(process.stderr)}


def measure(program: Program, runtime: Runtime, limit: float) -> Kernels:
    """Each kernel's best figures over the runtime's settings. A setting that fails is reported and left out."""
    runs: list[Kernels] = []
    for setting in SETTINGS.get(runtime.name, [{}]):
        env = {**os.environ, **setting, "OCL_ICD_VENDORS": str(runtime.icd),
               "LD_PRELOAD": ":".join(map(str, runtime.preload))}
        try:
            runs += [run_once(program, env, limit) for _ in range(PROCESSES)]
        except (OSError, subprocess.SubprocessError) as error:
            print(f"race.py: {program.name} on {runtime.name}: {error}", file=sys.stderr)
    return {name: min((run[name] for run in runs if name in run), key=lambda kernel: kernel["ms"])
            for name in dict.fromkeys(itertools.chain(*runs))}


def agreement(a: Kernel, b: Kernel) -> str | None:
    if a["bytes"] != b["bytes"]:
        return None
    if a["integers"] == b["integers"]:
        return "same" if a["bytes"] else "-"
    for reading, x, y in (("as floats", a["floats"], b["floats"]), ("as doubles", a["doubles"], b["doubles"])):
        if x and math.isclose(x, y, rel_tol=TOLERANCE):
            return reading
    return None


def verdict(ours: Kernel | None, peers: list[Kernel]) -> str:
    """How our read-backs agree with some peer's. Without ours, how the peers agree."""
    among_peers = [agreement(a, b) or "peers differ" for a, b in itertools.combinations(peers, 2)]
    if not ours or not peers:
        return next(iter(among_peers), "-")
    found = next(filter(None, (agreement(ours, peer) for peer in peers)), None)
    return found or ("peers differ" if "peers differ" in among_peers else "DIFFERENT")


@dataclass
class Row:
    name: str
    figures: dict[str, Kernel]  # By runtime.
    verdict: str
    ratio: float | None

    @property
    def counts(self) -> bool:
        return any(kernel["ms"] >= SHORTEST_MS for kernel in self.figures.values())

    def text(self, runtimes: list[str]) -> str:
        launches = max((kernel["launches"] for kernel in self.figures.values()), default=0)
        times = "".join(f"{self.figures[name]['ms']:10.3f}" if name in self.figures else f"{'-':>10}"
                        for name in runtimes)
        ratio = "-" if self.ratio is None else f"{self.ratio:.2f}" if self.counts else f"({self.ratio:.2f})"
        return f"{self.name:<48}{launches:9}{times}{ratio:>9}  {self.verdict}"


def rows_of(program: str, by_runtime: dict[str, Kernels]) -> list[Row]:
    rows = []
    for name in dict.fromkeys(itertools.chain(*by_runtime.values())):
        figures = {runtime: kernels[name] for runtime, kernels in by_runtime.items() if name in kernels}
        ours = figures.get(SUBJECT)
        peers = [kernel for runtime, kernel in figures.items() if runtime != SUBJECT]
        ratio = min(peer["ms"] for peer in peers) / ours["ms"] if ours and peers else None
        failed = SUBJECT in by_runtime and not ours
        rows.append(Row(f"{program}/{name}", figures, "FAILED" if failed else verdict(ours, peers), ratio))
    return rows or [Row(program, {}, "FAILED" if by_runtime else "not run", None)]


def print_summary(rows: list[Row]) -> None:
    rated = [(row.ratio, row.name) for row in rows if row.ratio and row.counts]
    if rated:
        worst, name = min(rated)
        mean = statistics.geometric_mean(ratio for ratio, _ in rated)
        print(f"\n{len(rated)} kernels: geometric mean {mean:.2f}, minimum {worst:.2f} ({name})")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("list", type=Path, help="the JSON file of programs and peers")
    parser.add_argument("programs", nargs="*", help="the programs to run, by default all")
    parser.add_argument("--only", action="append", metavar="RUNTIME",
                        help="run this one and use the others' stored results; may be repeated")
    parser.add_argument("--stored", action="store_true", help="run nothing, and print the stored results")
    parser.add_argument("--results", type=Path, help="where results are stored, by default LIST.results.json")
    parser.add_argument("--limit", type=float, default=60, help="seconds for one process")
    return parser.parse_intermixed_args()


def select(listed: list[Named], names: list[str] | None) -> list[Named]:
    known = [entry.name for entry in listed]
    if unknown := set(names or []) - set(known):
        raise ValueError(f"{', '.join(sorted(unknown))}: not among {', '.join(known)}")
    return [entry for entry in listed if not names or entry.name in names]


def race(options: argparse.Namespace) -> list[Row]:
    programs, runtimes = read_list(options.list, options.build.resolve())
    programs = select(programs, options.programs)
    running = [] if options.stored else select(runtimes, options.only)
    for runtime in running:
        for path in (runtime.icd, *runtime.preload):
            path.stat()  # The loaders would pass over a missing one.
    store = options.results or options.list.with_suffix(".results.json")
    results: Results = json.loads(store.read_bytes()) if store.exists() else {}

    names = [runtime.name for runtime in runtimes]
    print(f"{'Milliseconds for a launch':<48}{'launches':>9}{''.join(f'{name:>10}' for name in names)}{'ratio':>9}"
          "  read back")
    rows = []
    for program in programs:
        by_runtime = results.setdefault(program.name, {})
        for runtime in running:
            by_runtime[runtime.name] = measure(program, runtime, options.limit)
            store.write_text(json.dumps(results, indent=1))
        for row in rows_of(program.name, by_runtime):
            print(row.text(names), flush=True)
            rows.append(row)
    return rows


def main() -> int:
    options = parse_options()
    try:
        rows = race(options)
    except KeyError as error:
        sys.exit(f"race.py: {options.list}: an entry lacks {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"race.py: {error}")
    print_summary(rows)
    return 2 if any(row.verdict in ("FAILED", "DIFFERENT") for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
