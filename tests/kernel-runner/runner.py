"""What the tests share. Their first argument is the kernel-runner under test."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = os.path.abspath(sys.argv[1])


def run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, variables=None, **options):
    """Runs kernel-runner where no ICD can be found, since it must need none."""
    environment = os.environ | {"OCL_ICD_VENDORS": os.devnull} | (variables or {})
    return subprocess.run([RUNNER, *arguments], stdout=stdout, stderr=stderr, text=True, env=environment, **options)


class InFolder(unittest.TestCase):
    """Each test has a folder that holds the class's program as k.cl."""
    program = ""

    def setUp(self):
        if reason := os.environ.get("SKIP_" + self._testMethodName):  # Under a sanitizer.
            self.skipTest(reason)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "k.cl").write_text(self.program)

    def run_text(self, text, *flags, encoding="utf-8", **options):
        (self.folder / "t.sim").write_bytes(text.encode(encoding))
        return run(*flags, "t.sim", cwd=self.folder, **options)

    def launch(self, kernel, arguments, *flags, size="1", **options):
        """The arguments start on line 5."""
        return self.run_text(f"k.cl\n{kernel}\n{size}\nauto\n{arguments}", *flags, **options)

    def dumped(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [line.split()[-1] for line in result.stdout.splitlines() if "] = " in line]

    def assert_says(self, result, status, *parts):
        self.assertEqual(result.returncode, status, result.stderr)
        for part in parts:
            self.assertIn(part, result.stderr)

    def assert_refused(self, result, *parts):
        self.assert_says(result, 1, *parts)
        self.assertFalse(result.stdout)


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
