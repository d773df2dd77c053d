"""PyOpenCL's generated kernels agree with NumPy."""

import unittest
import warnings

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, clmath, elementwise, reduction, scan

# One work-item, less than a group, and several passes of a reduction or scan; none fills its last vector.
SIZES = (1, 61, 100003)


class PyOpenCL(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = cl.Context(cl.get_platforms()[0].get_devices())
        cls.queue = cl.CommandQueue(cls.context)

    def setUp(self):
        warnings.simplefilter("error", cl.CompilerWarning)
        self.random = np.random.default_rng(1)

    def arrays(self, dtype):
        """Yields the same random values on the host and on the device, in each size."""
        for size in SIZES:
            host = self.random.uniform(1, 100, size).astype(dtype)
            yield host, cla.to_device(self.queue, host)

    def test_arithmetic(self):
        for dtype in (np.int16, np.int64, np.float32, np.float64):
            for host, device in self.arrays(dtype):
                assert_allclose((device * device + 3 - device).get(), host * host + 3 - host, rtol=1e-6)

    def test_complex_arithmetic(self):
        for host, device in self.arrays(np.complex64):
            assert_allclose(((device + 2j) / (device - 1j)).get(), (host + 2j) / (host - 1j), rtol=1e-5)

    def test_conversion_and_selection(self):
        for host, device in self.arrays(np.float32):
            assert_array_equal(device.astype(np.uint8).get(), host.astype(np.uint8))
            assert_array_equal(cla.if_positive(device - 50, device, -device).get(), np.where(host > 50, host, -host))

    def test_slices_and_gathers(self):
        for host, device in self.arrays(np.int32):
            order = self.random.permutation(len(host)).astype(np.int32)
            assert_array_equal(cla.take(device, cla.to_device(self.queue, order)).get(), host[order])
            start = len(host) // 3
            device[start:].fill(7)
            host[start:] = 7
            assert_array_equal(device.get(), host)

    def test_math(self):
        for dtype, tolerance in ((np.float32, 1e-6), (np.float64, 1e-14)):
            for host, device in self.arrays(dtype):
                for name in ("sqrt", "log", "sin"):
                    assert_allclose(getattr(clmath, name)(device).get(), getattr(np, name)(host), rtol=tolerance)

    def test_elementwise_kernel(self):
        kernel = elementwise.ElementwiseKernel(self.context, "int *z, int a, int *x", "z[i] = a * x[i] + i % 5")
        for host, device in self.arrays(np.int32):
            result = cla.empty_like(device)
            kernel(result, 3, device)
            assert_array_equal(result.get(), 3 * host + np.arange(len(host)) % 5)

    def test_reductions(self):
        for dtype in (np.int32, np.float64):
            for host, device in self.arrays(dtype):
                assert_allclose(cla.sum(device).get(), host.sum(), rtol=1e-12)
                assert_allclose(cla.dot(device, device).get(), host.dot(host), rtol=1e-12)
                self.assertEqual(cla.max(device).get(), host.max())

    def test_reduction_kernel(self):
        count_odd = reduction.ReductionKernel(
            self.context, np.int64, neutral="0", reduce_expr="a + b", map_expr="x[i] & 1", arguments="uchar *x"
        )
        for host, device in self.arrays(np.uint8):
            self.assertEqual(count_odd(device).get(), np.count_nonzero(host & 1))

    def test_scans(self):
        inclusive = scan.InclusiveScanKernel(self.context, np.int32, "a + b", neutral="0")
        exclusive = scan.ExclusiveScanKernel(self.context, np.int32, "a + b", neutral="0")
        for host, device in self.arrays(np.int32):
            assert_array_equal(inclusive(device.copy()).get(), np.cumsum(host))
            assert_array_equal(exclusive(device.copy()).get(), np.cumsum(host) - host)

    def test_stream_compaction(self):
        for host, device in self.arrays(np.int32):
            kept, count, _ = algorithm.copy_if(device, "ary[i] > 30")
            assert_array_equal(kept.get()[: count.get()], host[host > 30])

    def test_radix_sort(self):
        sort = algorithm.RadixSort(self.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
        for host, device in self.arrays(np.int32):
            (result,), _ = sort(device, key_bits=8)
            assert_array_equal(result.get(), np.sort(host))


if __name__ == "__main__":
    unittest.main()
