"""What the tests share. Their first argument is the kernel-runner under test."""
import os
import subprocess
import sys
import unittest

RUNNER = os.path.abspath(sys.argv[1])


def run(*arguments, cwd=None, stdout=subprocess.PIPE, **options):
    """Runs kernel-runner where no ICD can be found, since it must need none."""
    return subprocess.run([RUNNER, *arguments], cwd=cwd, stdout=stdout, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, "OCL_ICD_VENDORS": os.devnull}, **options)


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
