"""Each kernel here would need gathers or scatters but for one transformation. Results alone cannot show that it ran."""

import os
import re
import tempfile
import unittest

os.environ |= {"HK_DEBUG": "vectorize", "HK_CACHE": "0", "PYOPENCL_NO_CACHE": "1"}

import pyopencl as cl  # noqa: E402  The runtime reads its variables once.

SIDE = 32
KERNELS = {
    "constant distances": "out[x] = in[get_local_id(0) / 4];",
    "an index through 32 bits": "for (long k = x; (int)k < n; k = (long)(int)k + get_global_size(0)) out[(int)k] = 1;",
    "equal indices on both sides": "int i; if (in[x]) { i = x + n; out[n] = 0; } else i = x + n; out[i] = 1;",
    "an update of a table": "uint table[16] = {0}; table[in[x] & 15]++; out[x] = table[n & 15];",
    "a transposition": "out[x * 32 + y] = in[y * 32 + x];",
}


class Accesses(unittest.TestCase):
    def explain(self, body, side=SIDE):
        queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
        source = ("kernel void k(global uint *out, global const uint *in, int n) {"
                  f"int x = get_global_id(0), y = get_global_id(1); {body} }}")
        kernel = cl.Program(queue.context, source).build("-hk-hot -hk-lanes=8 -hk-rows=16").k
        buffers = [cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * side * side) for _ in range(2)]
        with tempfile.TemporaryFile("w+") as log:
            stderr = os.dup(2)
            os.dup2(log.fileno(), 2)
            try:
                kernel(queue, (side, side), (SIDE, 4), *buffers, side.to_bytes(4, "little")).wait()
            finally:
                os.dup2(stderr, 2)
                os.close(stderr)
            log.seek(0)
            return log.read()

    def scattered(self, body):
        return sum(map(int, re.search(r"(\d+) gathers, (\d+) scatters", self.explain(body)).groups()))

    def test_none_is_scattered(self):
        for name, body in KERNELS.items():
            with self.subTest(name):
                self.assertEqual(self.scattered(body), 0)

    def test_a_true_gather_is_counted(self):
        self.assertGreater(self.scattered("out[x] = in[in[x] & 31];"), 0)

    def test_only_a_large_launch_prefetches(self):
        body = "out[y * n + x] += in[y * n + x];"
        self.assertIn(" 0 prefetched", self.explain(body))
        self.assertRegex(self.explain(body, 1024), " [1-9][0-9]* prefetched")

    def test_bytes_stored_on_every_side_need_no_loop(self):
        body = ("global uchar *b = (global uchar *)out;"
                "if (in[x] > 9) b[x] = 1; else if (in[x] > 4) b[x] = n; else b[x] = 7;")
        self.assertIn(" 0 operations run lane by lane", self.explain(body))

    def test_lanes_share_one_exchange_for_a_float_sum(self):
        body = ("float amount = in[x]; uint old; do old = *(volatile global uint *)out;"
                "while (atomic_cmpxchg(out, old, as_uint(as_float(old) %s amount)) != old);")
        self.assertIn(" 0 operations run lane by lane", self.explain(body % "+"))
        self.assertNotIn(" 0 operations run lane by lane", self.explain(body % "*"))


if __name__ == "__main__":
    unittest.main()
