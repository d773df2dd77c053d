"""Designs on clrt: exact counts, and sweeps that meet faults."""
import collections
import json
import os
import random
import re
import signal
import subprocess
import unittest

from command import Case, read_rows

# Between them they use every value of every knob that changes a template's path.
SAMPLE = [
    "NUM_HIST=3 UNROLL_FACTOR=2 NUM_WORK_ITEMS=8 NUM_WORK_GROUPS=4",
    "NUM_HIST=5 NUM_WORK_ITEMS=16 ACCUM_SMEM=1",
    "METHOD=private NUM_HIST=2 LAYOUT=by_bin NUM_WORK_ITEMS=64 SIMD=4 ACCESS=strided",
    "METHOD=private NUM_HIST=4 SIMD=1 LOADS_IN_FLIGHT=8 RUNS=1 MERGE=atomic",
    "METHOD=atomic NUM_HIST=32 LAYOUT=by_bin SIMD=16 LOADS_IN_FLIGHT=2 ACCESS=strided MERGE=atomic",
    "METHOD=atomic NUM_HIST=2 NUM_WORK_ITEMS=256 SIMD=8 GROUPS_PER_UNIT=2",
    "METHOD=pairs SIMD=8 LOADS_IN_FLIGHT=2 RUNS=1 ASCII=1",
    "METHOD=planes SIMD=64 MERGE=atomic",
]
# Each value of NUM_HIST is one program, launched with one group and with two.
SMALL_SWEEP = "--size 5000 HIST_SIZE=257 NUM_WORK_ITEMS=1 NUM_WORK_GROUPS=1,2 COMPUTE_UNITS=1 UNROLL_FACTOR=1".split()


def awkward_bytes(length):
    """Noise, ASCII, runs of one byte, and enough of one pair to overflow an 8-bit counter."""
    noise = random.Random(1).randbytes(2000)
    text = bytes(byte & 127 for byte in noise[:1000])
    return (noise + text + b"\xff" * 3000 + b"\0\x80" * 3000 + bytes(3000)).ljust(length)[:length]


def counts_of(data):
    counts = collections.Counter(data)
    return [counts[byte] for byte in range(256)]


def with_tables(count):
    return f"#define NUM_HIST {count} "


class Counts(Case):
    def assert_exact(self, data, *words, **variables):
        text = self.output("run", "--input", "-", "--print-bins", *words, stdin=data, **variables)
        self.assertEqual(text, "".join(f"{byte} {count}\n" for byte, count in enumerate(counts_of(data))))

    def test_designs_are_exact_for_any_length(self):
        for knobs in SAMPLE:
            for length in [0, 70001] if "ACCESS" in knobs or "NUM_HIST=3" in knobs else [70001]:
                with self.subTest(knobs=knobs, length=length):
                    self.assert_exact(awkward_bytes(length), *knobs.split())

    def test_a_file_is_counted_in_pieces_on_a_small_device(self):
        for length in [8192, 40961]:  # The first stays on the device, and the second does not fit.
            self.assert_exact(awkward_bytes(length), FAULT_SMALL_DEVICE="1")
        (self.directory / "empty").touch()
        self.assertIn("0 bytes", self.output("run", "--input", "empty", "--id", 0))
        self.assertNotIn("bandwidth", self.output("sweep", "--out", "out", "--input", "empty", "--id", 0))
        self.assert_refused("allows 64 work-items", "run", *SAMPLE[5].split(), "--size", 1, FAULT_SMALL_DEVICE="1")

    def test_devices_are_listed_and_chosen(self):
        self.assertRegex(self.output("devices"), r"^0: hetkit: .*2 compute units.*\[default\]\n$")
        self.assert_refused("no OpenCL platform", "run", "--platform", "absent", "--size", 1)
        self.assert_refused("no device 1", "run", "--device", 1, "--size", 1)

    def test_clrt_recognises_the_loop_of_its_default_design(self):
        cache = {"XDG_CACHE_HOME": str(self.directory / "cache")}
        done = self.call("run", "--size", 300001, "--repeats", 1, HK_DEBUG="vectorize", **cache)
        self.assertRegex(done.stderr, rb"(?s)counts bytes.*:   1 lanes x 1 ")  # Each thread gets work-items.
        self.assertNotRegex(done.stderr, rb":   (?!1 lanes x 1 )\d+ lanes")

    def test_a_pipe_may_bring_half_of_the_memory(self):
        memory = {"FAULT_MEMORY": str(1 << 20)}
        self.assertEqual(len(self.call("input", "--input", "-", stdin=bytes(1 << 19), **memory).stdout), 1 << 19)
        self.assert_refused("half of this machine's memory", "input", "--input", "/dev/zero", **memory)
        self.assert_refused("do not fit", "input", "--size", "2M", **memory)

    @unittest.skipUnless("KERNEL_RUNNER" in os.environ, "kernel-runner is not built")
    def test_generated_files_run_alone_and_pass_the_checks(self):
        data = awkward_bytes(4099)
        for knobs in SAMPLE:
            with self.subTest(knobs):
                sim = self.output("generate", "--out", "a b", "--input", "-", *knobs.split(), stdin=data).strip()
                checked_run = [os.environ["KERNEL_RUNNER"], "--data-races", "--uninitialized", self.directory / sim]
                dump = subprocess.check_output(checked_run, text=True)
                values = [int(value) for value in re.findall(r"out\[\d+\] = (\d+)", dump)]
                self.assertEqual([sum(values[byte::256]) % 2**32 for byte in range(256)], counts_of(data))


class Sweeps(Case):
    def sweep(self, *words, **options):
        self.call("sweep", "--out", "out", *words, **options)
        return read_rows(self.directory / "out/results.csv")

    def test_twins_are_built_and_timed_once_and_apart(self):
        log = self.directory / "log"
        rows = self.sweep("--size", 5000, "NUM_HIST=1,2", "HIST_SIZE=257", "NUM_WORK_ITEMS=1", "NUM_WORK_GROUPS=1,2,4",
                          "UNROLL_FACTOR=1", FAULT_LOG=str(log))
        twins = [(row["NUM_WORK_GROUPS"], row["COMPUTE_UNITS"]) for row in rows if row["ID"] != row["MEASURED_ID"]]
        self.assertEqual(twins, [("4", "4")] * 2)
        self.assertEqual({row["STATUS"] for row in rows}, {"correct"})
        # Two programs and the merge, on the device and on a sub-device of one unit, and the kernel that only reads.
        self.assertEqual(log.read_text().split(), ["build"] * 7)

    def test_faults_are_recorded_and_the_sweep_goes_on(self):
        faults = ["SYNTAX", "BUILD_CRASH", "CRASH", "ERROR", "MISCOUNT"]
        rows = self.sweep(*SMALL_SWEEP, "NUM_HIST=1..6", status=2,
                          **{f"FAULT_{name}": with_tables(i + 1) for i, name in enumerate(faults)})
        self.assertEqual(" ".join(row["STATUS"] for row in rows),
                         "unbuilt unbuilt failed failed correct failed failed failed wrong wrong correct correct")
        self.assertEqual(self.sweep(*SMALL_SWEEP, "NUM_HIST=1..6", status=2), rows)
        t4 = json.loads((self.directory / "out/results.t4.json").read_text())
        self.assertEqual({result["invalidity"] for result in t4["results"]},
                         {"compile", "runtime", "correctness", "correct"})
        self.call("report", "out", status=2)
        self.assertIn("&#60;b&#62;broken", (self.directory / "out/report.html").read_text())
        self.assertIn(b"wrong: spector design 0: bin", self.call("run", "--id", 0, status=2, FAULT_MISCOUNT="").stderr)

    def test_a_full_sweep_starts_with_the_best_known_design(self):
        rows = self.sweep("--size", 5000, "--budget", 1, XDG_CACHE_HOME=str(self.directory / "cache"))
        self.assertEqual({(row["NUM_HIST"], row["NUM_WORK_GROUPS"]) for row in rows}, {("8", "64")})

    def test_a_hang_is_recorded(self):
        self.sweep(*SMALL_SWEEP, "NUM_HIST=1", "--budget", 1)
        self.call("sweep", "--out", "hung", *SMALL_SWEEP, "NUM_HIST=1", "--timeout", 3, FAULT_HANG=with_tables(1))
        rows = read_rows(self.directory / "hung/results.csv")
        self.assertEqual([row["STATUS"] for row in rows], ["correct", "timeout"])

    def test_a_killed_sweep_resumes_on_the_same_device_and_input_only(self):
        words = [*SMALL_SWEEP, "NUM_HIST=1..3"]
        before = self.sweep(*words, status=-signal.SIGKILL, FAULT_KILL_SWEEP=with_tables(2))
        self.assertLess(len(before), 6)
        self.assert_refused("another input", "sweep", "--out", "out", *words, "--seed", 2)
        self.assert_refused("another device", "sweep", "--out", "out", *words, HK_THREADS="3")
        after = self.sweep(*words)
        self.assertEqual(after[:len(before)], before)
        self.assertEqual([row["STATUS"] for row in after], ["correct"] * 6)

    def test_a_device_with_an_odd_name_is_resumed_and_reported(self):
        words = [*SMALL_SWEEP, "NUM_HIST=1"]
        name = {"FAULT_NAME": os.fsdecode(b"<b>caf\xe9 " + "\N{EURO SIGN}".encode() * 50)}  # The cut splits a sign.
        self.sweep(*words, "--budget", 1, **name)
        self.assertEqual(len(self.sweep(*words, **name)), 2)
        self.assert_refused("another device", "sweep", "--out", "out", *words, FAULT_NAME="cafe")
        self.call("report", "out")
        self.assertIn("&#60;b&#62;caf", (self.directory / "out/report.html").read_text(encoding="utf-8"))
        t4 = json.loads((self.directory / "out/report.t4.json").read_bytes())
        self.assertIn("<b>caf", t4["metadata"]["device"]["name"])

    def test_slow_designs_are_abandoned_and_a_winner_is_remembered(self):
        words = [*SMALL_SWEEP, "--size", "16M", "--repeats", 1, "NUM_HIST=1"]
        cache = {"XDG_CACHE_HOME": str(self.directory / "cache")}
        self.sweep(*words, "--budget", 1, FAULT_CLOCK="1000", FAULT_ERROR="METHOD_", **cache)
        self.assertRegex(self.output("run", "--size", 5000, **cache), "^spector .* HIST_SIZE=257")
        rows = self.sweep(*words, FAULT_CLOCK="5000", FAULT_ERROR="METHOD_", **cache)
        self.assertEqual([(row["STATUS"], row["TIME_NS"]) for row in rows],
                         [("correct", "1000"), ("abandoned", "40000")])


if __name__ == "__main__":
    unittest.main()
