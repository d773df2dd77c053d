#!/usr/bin/env python3
"""Times OpenCV's calcHist on one core, on the bytes of stdin, to set beside histogram-sweep."""
import sys
import timeit

import cv2
import numpy

ROW_BYTES = 4096


def main() -> None:
    data = numpy.frombuffer(sys.stdin.buffer.read(), numpy.uint8)
    if data.size == 0 or data.size % ROW_BYTES:
        sys.exit(f"opencv.py: stdin must have a multiple of {ROW_BYTES} bytes")
    image = data.reshape(-1, ROW_BYTES)
    cv2.setNumThreads(1)
    seconds = min(timeit.repeat(lambda: cv2.calcHist([image], [0], None, [256], [0, 256]), number=1, repeat=5))
    print(f"{data.size / seconds / 1e9:.3f} GB/s: {data.size} bytes in {seconds * 1e3:.4f} ms")


if __name__ == "__main__":
    main()
