#!/usr/bin/python3
"""Prints how many times faster all cores run compute-bound kernels than one does, on the first OpenCL platform.

Launches on the device and on each of its one-core sub-devices alternate, so that a shared host disturbs them alike.
"""

import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

KERNELS = Path(__file__).parent / "kernels"
ROUNDS = 100


def seconds(queue: cl.CommandQueue, kernel: cl.Kernel, sizes: tuple[Any, Any]) -> float:
    """The time of a second launch, for which the workers are awake and the caches are theirs."""
    cl.enqueue_nd_range_kernel(queue, kernel, *sizes).wait()
    start = time.perf_counter()
    cl.enqueue_nd_range_kernel(queue, kernel, *sizes).wait()
    return time.perf_counter() - start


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
    gains = []
    for name, (global_size, local_size, args) in launches.items():
        kernel = cl.Program(context, (KERNELS / f"{name}.cl").read_text()).build().all_kernels()[0]
        kernel.set_args(*args)
        rounds = [[seconds(queue, kernel, (global_size, local_size)) for queue in queues] for _ in range(ROUNDS)]
        gains.append(statistics.median(statistics.harmonic_mean(alone) / together for together, *alone in rounds))
        print(f"{name:24}{gains[-1]:.2f}x")
    print(f"{len(devices) - 1} cores: geometric mean {statistics.geometric_mean(gains):.2f}x")


if __name__ == "__main__":
    main()
