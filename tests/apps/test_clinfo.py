"""clinfo asks every query that it knows of, and prints a refusal in place of the answer."""

import re
import subprocess
import sys
import unittest

CLINFO = sys.argv.pop(1)


def clinfo(*options):
    return subprocess.run([CLINFO, *options], capture_output=True, text=True, check=True)


class Clinfo(unittest.TestCase):
    def test_no_query_fails(self):
        for mode in ("--human", "--raw"):
            with self.subTest(mode=mode):
                result = clinfo(mode)
                self.assertEqual(re.findall(r".*(?:: error -?\d+|size mismatch).*", result.stdout), [])
                self.assertEqual(result.stderr, "")

    def test_there_is_one_available_cpu_with_a_compiler(self):
        output = clinfo("--raw").stdout
        self.assertRegex(output, r"CL_PLATFORM_NAME +hetkit\n")
        self.assertRegex(output, r"#DEVICES +1\n")
        self.assertRegex(output, r"CL_DEVICE_TYPE +CL_DEVICE_TYPE_CPU\n")
        self.assertRegex(output, r"CL_DEVICE_AVAILABLE +CL_TRUE\n")
        # To answer this one, clinfo builds a kernel.
        self.assertRegex(output, r"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE +[1-9]\d*\n")


if __name__ == "__main__":
    unittest.main()
