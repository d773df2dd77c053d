"""race.py and its timer, with hetkit as its own peer. Arguments: race.py, the build, the raced program."""

import json
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RACE, BUILD, RACED = (str(Path(argument).resolve()) for argument in sys.argv[1:])


class Race(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.list, self.store = folder / "list.json", folder / "list.results.json"
        self.list.write_text(json.dumps({
            "peers": {"peer": {"icd": f"{BUILD}/vendors"}},
            "programs": [{"name": "raced", "folder": ".", "command": shlex.quote(RACED)},
                         {"name": "broken", "folder": ".", "command": "false"}],
        }))

    def race(self, *arguments, status):
        result = subprocess.run([sys.executable, RACE, BUILD, self.list, *arguments], capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def results(self):
        return json.loads(self.store.read_text())

    def test_untimed_launches_leave_no_trace(self):
        self.assertRegex(self.race("raced", status=0), r"raced/add .* same\nraced/add#2 .* same\n")
        kernels = self.results()["raced"]["hetkit"]
        del kernels["add#3"]
        self.assertEqual({name: (kernel["launches"], kernel["integers"]) for name, kernel in kernels.items()},
                         {"add": (2, 21 + 22 + 23), "add#2": (1, 121 + 122 + 123)})

    def test_random_input_is_the_same_in_every_process(self):
        self.assertRegex(self.race("raced", status=0), r"raced/add#3 .* same\n")

    def test_stored_results_of_a_peer_are_kept_and_compared(self):
        self.race("raced", status=0)
        results = self.results()
        results["raced"]["peer"]["add"]["integers"] += 1
        self.store.write_text(json.dumps(results))
        self.assertRegex(self.race("raced", "--only", "hetkit", status=2), r"add .* DIFFERENT\n.*add#2 .* same\n")

    def test_short_kernels_are_left_out_of_the_mean(self):
        def kernels(*times):
            return {name: dict(launches=1, ms=ms, bytes=0, integers=0, floats=0, doubles=0)
                    for name, ms in zip("abc", times)}
        self.store.write_text(json.dumps({"raced": {"peer": kernels(8, 1, 0.001), "hetkit": kernels(1, 2, 0.04)}}))
        self.assertIn("2 kernels: geometric mean 2.00, minimum 0.50 (raced/b)", self.race("--stored", status=0))

    def test_failures_are_named(self):
        self.assertIn("broken on hetkit", self.race("broken", status=2))
        self.assertIn("absent: not among raced, broken", self.race("absent", status=1))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
