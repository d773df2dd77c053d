#!/usr/bin/env python3
"""Times designs on every installed OpenCL platform in turns, in one process, so that a change of load hits all alike.

Reads what `histogram-sweep list` prints, and prints GB/s as CSV. Each design has the whole of a device.
Exits with 2 if a count is wrong.
"""
import argparse
import csv
import subprocess
import sys
import time

import numpy as np
import pyopencl as cl

BINS = 256
HISTOGRAM_BYTES = 4 * BINS
REST_SECONDS = 0.003  # For the last runtime's threads to stop spinning.
RUNS_IN_TURN = 3


class Runtime:
    def __init__(self, platform: cl.Platform, data: bytes) -> None:
        self.name: str = platform.name
        self.context = cl.Context(platform.get_devices()[:1])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        self.input = cl.Buffer(self.context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=data)


class Entrant:
    """One design on one runtime."""

    def __init__(self, runtime: Runtime, knobs: dict[str, str], source: str) -> None:
        self.queue = runtime.queue
        program = cl.Program(runtime.context, source).build("-hk-hot" if runtime.name == "hetkit" else "")
        self.kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}
        self.is_spector = "NUM_WORK_GROUPS" in knobs
        units = self.queue.device.max_compute_units
        groups = int(knobs["NUM_WORK_GROUPS"]) if self.is_spector else int(knobs["GROUPS_PER_UNIT"]) * units
        self.local_size = int(knobs["NUM_WORK_ITEMS"])
        self.items = groups * self.local_size
        partials = groups if knobs.get("METHOD") == "atomic" else self.items
        self.bins, self.spare = (cl.Buffer(runtime.context, 0, count * HISTOGRAM_BYTES) for count in (1, partials))
        outputs = [self.bins, self.spare][:self.kernels["count"].num_args - 2]
        if "merge" in self.kernels:
            self.kernels["merge"].set_args(self.spare, np.uint32(partials * BINS), self.bins)
            outputs = [self.spare]
        self.kernels["count"].set_args(runtime.input, np.uint32(runtime.input.size), *outputs)

    def run(self) -> tuple[int, list[int]]:
        """Returns the device's nanoseconds, and the bins."""
        cl.enqueue_fill_buffer(self.queue, self.bins, np.uint32(0), 0, HISTOGRAM_BYTES)
        first = last = cl.enqueue_nd_range_kernel(self.queue, self.kernels["count"], (self.items,), (self.local_size,))
        if "merge" in self.kernels:
            sizes = ((1,), (1,)) if self.is_spector else ((BINS,), None)
            last = cl.enqueue_nd_range_kernel(self.queue, self.kernels["merge"], *sizes)
        bins = np.empty(BINS, np.uint32)
        cl.enqueue_copy(self.queue, bins, self.bins)
        last.wait()
        return last.profile.end - first.profile.start, list(bins)


def take_turn(entrant: Entrant, expected: list[int]) -> int:
    time.sleep(REST_SECONDS)
    runs = [entrant.run() for _ in range(RUNS_IN_TURN)]
    if any(bins != expected for _, bins in runs):
        print(f"a wrong count on {entrant.queue.device.name}", file=sys.stderr)
        sys.exit(2)
    return min(ns for ns, _ in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="histogram-sweep", help="the program that generates designs")
    parser.add_argument("--turns", type=int, default=5, help="of each runtime, of which the median counts")
    parser.add_argument("input", type=argparse.FileType("rb"), help="1 byte to 1 GiB")
    options = parser.parse_args()
    data = options.input.read()
    pieces = np.array_split(np.frombuffer(data, np.uint8), 1 + (len(data) >> 20))
    expected = list(np.sum([np.bincount(piece, minlength=BINS) for piece in pieces], axis=0))
    runtimes = [Runtime(platform, data) for platform in cl.get_platforms()]
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["ID", *(runtime.name for runtime in runtimes)])
    for knobs in csv.DictReader(sys.stdin):
        words = [f"{knob}={value}" for knob, value in knobs.items() if knob != "ID"]
        source = subprocess.check_output([options.command, "generate", *words], text=True)
        entrants = [Entrant(runtime, knobs, source) for runtime in runtimes]
        turns = [[take_turn(entrant, expected) for entrant in entrants] for _ in range(options.turns)]
        table.writerow([knobs["ID"], *(f"{len(data) / ns:.3f}" for ns in np.median(turns, axis=0))])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
