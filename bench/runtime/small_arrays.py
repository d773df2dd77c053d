#!/usr/bin/python3
"""Times a PyOpenCL script of many small array operations from start to exit, with cold and warm caches.

Usage: small_arrays.py ICD...   The first is rated against the best of the others.
"""

import os
import subprocess
import sys
import tempfile
import time
from types import ModuleType
from typing import Any

STEPS = 500
WARM_RUNS = 3


def simulate() -> None:
    """Steps a chain of springs, and checks it against NumPy. That takes about a dozen kernels."""
    import numpy as np
    import pyopencl as cl
    import pyopencl.array as cl_array
    import pyopencl.clmath as cl_math

    def run(arrays: ModuleType, math: ModuleType, position: Any) -> Any:
        speed = arrays.zeros_like(position)
        energy = 0.0
        for step in range(STEPS):
            force = math.sin(position) * -0.5 - speed * 0.1 + math.exp(-position * position) / (abs(position) + 1)
            speed += force * 0.01
            position = arrays.minimum(position + speed * 0.01, math.sqrt(abs(position) + 4))
            if step % 10 == 0:
                energy += float(to_host(arrays.sum(speed * speed) + arrays.max(position)))
        return np.append(to_host(position), energy)

    def to_host(array: Any) -> Any:
        return array.get() if isinstance(array, cl_array.Array) else array

    start = np.linspace(-2, 2, 1000, dtype=np.float32)
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    got = run(cl_array, cl_math, cl_array.to_device(queue, start))
    np.testing.assert_allclose(got, run(np, np, start), rtol=1e-3, atol=1e-3)


def time_process(icd: str, cache: str) -> float:
    start = time.monotonic()
    subprocess.run([sys.executable, "-W", "ignore", __file__, "--simulate"], check=True,
                   env=os.environ | {"OCL_ICD_VENDORS": icd, "XDG_CACHE_HOME": cache})
    return time.monotonic() - start


def time_runtime(icd: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        cold = time_process(icd, cache)
        return cold, min(time_process(icd, cache) for _ in range(WARM_RUNS))


def main(icds: list[str]) -> None:
    print(f"{'cold':>9} {'warm':>9}")
    times = []
    for icd in icds:
        times.append(time_runtime(icd))
        print(f"{times[-1][0]:7.3f} s {times[-1][1]:7.3f} s  {icd}", flush=True)
    if len(times) > 1:
        print("{:8.2f}x {:8.2f}x  ratio".format(*(min(peers) / subject for subject, *peers in zip(*times))))


if __name__ == "__main__":
    if sys.argv[1:] == ["--simulate"]:
        simulate()
    elif len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    else:
        main(sys.argv[1:])
