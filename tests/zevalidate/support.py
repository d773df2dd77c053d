"""What the tests share. Their first arguments are zevalidate, and the programs and drivers that each test names."""
import os
import re
import subprocess
import sys
import tempfile
import unittest

ZEVALIDATE, *PATHS = [os.path.abspath(argument) for argument in sys.argv[1:] if os.path.exists(argument)]
HERE = os.path.dirname(os.path.abspath(__file__))


def zevalidate(*arguments, env=None, stdout=subprocess.PIPE, **options):
    return subprocess.run([ZEVALIDATE, *map(str, arguments)], stdout=stdout, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, **(env or {})}, **options)


def check(program, *arguments, options=(), **more):
    """Runs one of the small programs on the CPU driver."""
    return zevalidate("--cpu", *options, PATHS[0], program, *arguments, **more)


def kinds(result):
    return set(re.findall(r"^zevalidate: ([a-z-]+): ", result.stderr, re.MULTILINE))


class Case(unittest.TestCase):
    def setUp(self):
        if reason := os.environ.get("SKIP_" + self._testMethodName):  # Under a sanitizer.
            self.skipTest(reason)
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def write(self, name, content):
        path = os.path.join(self.folder, name)
        with open(path, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        with open(os.path.join(self.folder, name), encoding="utf-8") as file:
            return file.read()

    def assert_verdict(self, result, *expected):
        self.assertEqual((result.returncode, kinds(result)), (2 if expected else 0, set(expected)), result.stderr)


def main():
    unittest.main(argv=[argument for index, argument in enumerate(sys.argv)
                        if index == 0 or not os.path.exists(argument)])
