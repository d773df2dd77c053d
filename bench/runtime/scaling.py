#!/usr/bin/python3
"""Prints how many times faster all cores run compute-bound kernels than one does, on the first OpenCL platform.

Launches on the device and on each of its one-core sub-devices alternate, so that a shared host disturbs them alike.
The second figure is what the machine itself gives: the gain from one launch on every sub-device at once.
"""

import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

KERNELS = Path(__file__).parent / "kernels"
ROUNDS = 100


def seconds(queues: list[cl.CommandQueue], kernel: cl.Kernel, sizes: tuple[Any, Any]) -> float:
    """The time for each of the second launches, for which the workers are awake and the caches are theirs."""
    for _ in range(2):
        start = time.perf_counter()
        cl.wait_for_events([cl.enqueue_nd_range_kernel(queue, kernel, *sizes) for queue in queues])
    return (time.perf_counter() - start) / len(queues)


def gains(queues: list[cl.CommandQueue], kernel: cl.Kernel, sizes: tuple[Any, Any]) -> tuple[float, float]:
    whole, *cores = queues
    alone = statistics.harmonic_mean([seconds([core], kernel, sizes) for core in cores])
    return alone / seconds([whole], kernel, sizes), alone / seconds(cores, kernel, sizes)


def main() -> None:
    device = cl.get_platforms()[0].get_devices()[0]
    devices = [device, *device.create_sub_devices([cl.device_partition_property.EQUALLY, 1])]
    context = cl.Context(devices)
    queues = [cl.CommandQueue(context, each) for each in devices]

    def floats(count: int) -> cl.Buffer:
        values = np.random.default_rng(count).uniform(-5, 5, count).astype(np.float32)
        return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

    launches = {
        "divergent/mandelbrot": ((640, 480), (16, 16), [floats(640 * 480), np.float32(2 / 480), np.int32(200)]),
        "barrier/nbody_tiled": ((2048,), (128,), [floats(4 * 2048), floats(4 * 2048), cl.LocalMemory(16 * 128)]),
        "hash/sha1": ((32768,), (64,), [floats(5 * 32768), floats(16 * 32768)]),
        "math/gelu": ((250007,), None, [floats(250007), floats(250007)]),
    }
    rows = []
    for name, (global_size, local_size, args) in launches.items():
        kernel = cl.Program(context, (KERNELS / f"{name}.cl").read_text()).build().all_kernels()[0]
        kernel.set_args(*args)
        rounds = [gains(queues, kernel, (global_size, local_size)) for _ in range(ROUNDS)]
        rows.append([statistics.median(column) for column in zip(*rounds)])
        print(f"{name:24}", *(f"{gain:.2f}x" for gain in rows[-1]))
    print(f"{'geometric mean':24}", *(f"{statistics.geometric_mean(column):.2f}x" for column in zip(*rows)))


if __name__ == "__main__":
    main()
