"""What Perfetto, perf and gdb get to see, and what HK_DEBUG says."""

import collections
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUBJECT = [sys.executable, str(Path(__file__).with_name("subject.py"))]
RESULTS = "results: 159 156 6 147 176 173 167 164 "


class Tools(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_subject(self, command=SUBJECT, **variables):
        environment = os.environ | {"XDG_CACHE_HOME": str(self.directory), "HK_THREADS": "2", "PYOPENCL_NO_CACHE": "1"}
        result = subprocess.run(command, env=environment | variables, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def test_a_trace_shows_queues_builds_and_workers(self):
        path = self.directory / "trace.json"
        path.write_text("what an earlier run left")
        self.assertIn(RESULTS, self.run_subject(HK_TRACE=str(path)))
        events = json.loads(path.read_text())
        names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
        timelines = collections.defaultdict(list)
        seen = collections.defaultdict(list)
        for span in (e for e in events if e["ph"] == "X"):
            timelines[span["pid"], span["tid"]].append(span)
            seen[names[span["pid"], span["tid"]]].append(span["name"])
        self.assertEqual(seen["queue 1"], ["mirror", "lanes", "READ_BUFFER", "FILL_BUFFER"])
        self.assertEqual(seen["queue 2"], ["slow"] * 4)
        self.assertIn("slow", seen["hetkit-0"] + seen["hetkit-1"])
        self.assertLessEqual({"compile", "code for mirror"}, {e["name"] for e in events if e.get("cat") == "build"})
        self.assertIn("slow", {e["name"] for e in events if e.get("cat") == "share"})
        self.assertEqual(len({e["pid"] for e in events}), 2)
        for spans in timelines.values():
            self.assert_nested(spans)

    def assert_nested(self, spans):
        """Perfetto drops a span that overlaps another in part."""
        open_ends = []
        for start, length in sorted((round(s["ts"] * 1000), -round(s["dur"] * 1000)) for s in spans):
            open_ends = [end for end in open_ends if end > start]
            self.assertTrue(all(start - length <= end for end in open_ends))
            open_ends.append(start - length)

    def test_perf_gets_names_and_a_trace_that_cannot_be_written_only_warns(self):
        output = self.run_subject(HK_DEBUG="perf", HK_TRACE=str(self.directory))
        self.assertIn(RESULTS, output)
        self.assertEqual(output.count("cannot write HK_TRACE"), 1)
        path = Path("/tmp/perf-%s.map" % re.search(r" in (\d+)", output)[1])
        self.addCleanup(path.unlink)
        self.assertRegex(path.read_text(), r"^[0-9a-f]+ [0-9a-f]+ mirror \[quick\]\n(.*\n)*\w+ \w+ lanes ")

    def test_masked_cpu_features_are_not_used_and_the_choice_is_explained(self):
        output = self.run_subject(HK_DEBUG="vectorize,asm", GLIBC_TUNABLES="glibc.cpu.hwcaps=-AVX,-AVX2,-AVX512F")
        self.assertIn(RESULTS, output)
        self.assertIn("%xmm", output)
        self.assertNotIn("%ymm", output)
        self.assertRegex(output, r"kernel slow, quick variant\n.* 4 lanes .*saved values\n.* 1 gathers")

    def test_gdb_stops_on_a_line_and_shows_and_sets_variables(self):
        script = [
            "set breakpoint pending on", "tbreak mirror", "run", "next", "print gid",
            "tbreak 13 if gid == 1 && i == 1", "continue", "info locals", "print table", "print calls",
            "tbreak twice", "continue", "next", "backtrace 2",
            "tbreak 18 if gid == 3", "continue", "set var sum = 1000",
            "tbreak lanes", "continue", "tbreak 23", "continue", "print gid * 100 + total", "continue",
        ]
        commands = [word for line in script for word in ("-ex", line)]
        output = self.run_subject(["gdb", "-nx", "-batch", *commands,
                                   "--args", *SUBJECT, "-g"], HK_THREADS="1")
        for expected in [
            r"mirror \(out=0x\w+, n=100\) at .*:10\n10\t    int gid = get_global_id", r"\n11\t.*\n\$1 = 0\n",
            r"\ni = 1\n", r"\nsum = 4\n", r"\nq = \{a = 1, b = 2.5\}\n", r"\n__global_id = \{1, 0, 0\}\n",
            r"\ntile = \{1, 1, 2, 3\}\n", r"\$2 = \{5, 6, 7\}\n\$3 = 40\n",
            r"#0  twice \(v=4\) at .*:6\n#1  mirror .*:15\n", r"lanes \(out=0x\w+, n=100\) at .*:21\n",
            r"\$4 = 206\n", "results: 159 156 6 1145 176 ",
        ]:
            self.assertRegex(output, expected)


if __name__ == "__main__":
    unittest.main()
