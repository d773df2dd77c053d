"""Runs histogram-sweep as a user would. Meson names the programs in the environment."""
import csv
import os
import pathlib
import subprocess
import tempfile
import unittest


def read_rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


class Case(unittest.TestCase):
    def setUp(self):
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words, status=0, stdin=b"", **variables):
        environment = {**os.environ, "HK_THREADS": "2", **variables}
        if any(name.startswith("FAULT_") for name in variables):
            environment["LD_PRELOAD"] = os.environ["FAULTS_LIBRARY"]
        done = subprocess.run([os.environ["HISTOGRAM_SWEEP"], *map(str, words)], input=stdin, capture_output=True,
                              cwd=self.directory, env=environment, timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def output(self, *words, **options):
        return self.call(*words, **options).stdout.decode()

    def assert_refused(self, reason, *words, **options):
        done = self.call(*words, status=1, **options)
        self.assertIn(reason, done.stderr.decode(errors="replace"))
        self.assertEqual(done.stdout, b"")
