"""test_checks.py CLCHECK KERNEL_RUNNER APPLICATION GENERATOR: the checks, as an application meets them."""
import array
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

CLCHECK, RUNNER, APPLICATION, GENERATOR = sys.argv[1:5]
HERE = pathlib.Path(__file__).parent
ALL_CHECKS = ["--data-races", "--uninitialized"]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=280)


def host(options, *arguments):
    return run(CLCHECK, "--no-leaks", *options, sys.executable, str(HERE / "host.py"), *arguments)


def kinds(result):
    return re.findall(r"^clcheck: ([a-z-]+): ", result.stderr, re.M)


def marked_lines(name):
    lines = (HERE / name).read_text().splitlines()
    return {(kind, number) for number, line in enumerate(lines, 1)
            for kinds in re.findall(r"\S +/\* ([a-z -]+) \*/$", line) for kind in kinds.split()}


def cited_lines(result):
    reports = re.findall(r"^clcheck: ([a-z-]+): (.*(?:\n  .*)*)", result.stderr, re.M)
    return {(kind, int(line)) for kind, text in reports
            for line in re.findall(r"(?<!declared) at \S+?:(\d+)", text)}


class Kernels(unittest.TestCase):
    def check_cases(self, options, build_options, scenario="cases", name="faults.cl"):
        result = host(options, scenario, str(HERE / name), build_options)
        expected = {(kind, line) for kind, line in marked_lines(name)
                    if options or kind not in ("data-race", "uninitialized")}
        self.assertEqual(cited_lines(result), expected, result.stderr)
        self.assertEqual(result.returncode, 2)

    def test_every_check_in_quick_code(self):
        self.check_cases(ALL_CHECKS, "-hk-quick")

    def test_default_checks_in_hot_code(self):
        self.check_cases([], "-hk-hot")

    def test_every_check_of_images_in_code_for_the_debugger(self):
        self.check_cases(ALL_CHECKS, "-g", "image_cases", "images.cl")

    def test_races_through_a_stored_pointer(self):
        self.assertEqual(kinds(host(["--data-races"], "stored_pointer", "i % 8")), ["data-race"])

    def test_races_between_arguments_that_overlap(self):
        result = host(["--data-races"], "overlapping_arguments")
        self.assertEqual(cited_lines(result), {("data-race", 4)}, result.stderr)

    def test_faults_planted_in_random_kernels(self):
        result = host(ALL_CHECKS, "planted", GENERATOR, "8")
        found = set(re.findall(r"^clcheck: ([a-z-]+): .* in kernel '(\w+)'", result.stderr, re.M))
        self.assertEqual(found, {tuple(line.split()) for line in result.stdout.splitlines()}, result.stderr)
        self.assertEqual(result.returncode, 2)

    def test_bad_reads_give_zero_and_repeats_merge(self):
        result = host([], "kernel", "b[i] = a[i + n] + 100;")
        self.assertEqual(result.stdout.split(), [str(i) for i in range(103, 132)] + ["100"] * 3)
        self.assertEqual(kinds(result), ["invalid-read"])
        for text in ["a[32], past its end", "work-item (29, 0, 0), local (5, 0, 0) of group (3, 0, 0)",
                     "b[i] = a[i + n] + 100;", "'a' is 128 bytes (32 elements)", "3 times"]:
            self.assertIn(text, result.stderr)

    def test_an_unset_value_names_its_origin(self):
        result = host(["--uninitialized"], "kernel", "int set = 1, never[2]; b[i] = set + never[i & 1];")
        self.assertIn("it comes from 'never'", result.stderr)

    def test_uniform_writes_race_on_request(self):
        self.assertEqual(kinds(host(["--data-races", "--uniform-writes"], "kernel", "b[0] = 1;")), ["data-race"])

    def test_instruction_counts(self):
        result = host(["--inst-counts"], "kernel", "for (int j = 0; j < n; j++) b[i] += a[j];")
        self.assertIn("             192 - load global (768 bytes)\n", result.stdout)
        self.assertIn("              96 - store global (384 bytes)\n", result.stdout)

    def test_image_coordinates(self):
        self.assertIn("write at y = 4 of 'out', whose height is 4", host([], "image", "5").stderr)


class Host(unittest.TestCase):
    def test_buffers(self):
        for what, expected in {"copied": [], "swizzled": [], "half-copied": ["uninitialized"],
                               "write-only": ["invalid-read"], "sub-buffer": ["invalid-read", "uninitialized"],
                               "mapped-for-writing": ["mapped-buffer"], "mapped-for-reading": [],
                               "unmapped-after-writing": []}.items():
            with self.subTest(what):
                result = host(["--uninitialized"], "buffers", what)
                self.assertEqual((kinds(result), result.returncode), (expected, 2 if expected else 0), result.stderr)

    def test_calls_and_leaks_cite_the_application(self):
        for kind, line in marked_lines("application.c"):
            with self.subTest(kind):
                result = run(CLCHECK, "--check-api", APPLICATION, kind)
                self.assertEqual(cited_lines(result), {(kind, line)}, result.stderr)
                self.assertIn("clCreateBuffer", result.stderr)

    def test_exit_status(self):
        self.assertEqual(run(CLCHECK, APPLICATION, "api-error").returncode, 0)
        self.assertEqual(run(CLCHECK, APPLICATION, "failure").returncode, 7)
        self.assertEqual(run(CLCHECK, "--error-exitcode=9", APPLICATION, "leak").returncode, 9)

    def test_a_captured_launch_replays(self):
        with tempfile.TemporaryDirectory() as directory:
            result = host(["--capture", directory], "kernel", "b[i] += a[i] * n;")
            [sim] = pathlib.Path(directory).glob("*.sim")
            self.assertEqual(run(RUNNER, str(sim)).returncode, 0)
            after = sim.with_suffix(".1.after")
            self.assertEqual([str(i) for i in array.array("i", after.read_bytes())], result.stdout.split())
            after.write_bytes(bytes(128))
            self.assertEqual(run(RUNNER, str(sim)).returncode, 2)

    def test_a_captured_launch_with_images_replays(self):
        with tempfile.TemporaryDirectory() as directory:
            host(["--capture", directory], "image", "4")
            [sim] = pathlib.Path(directory).glob("*.sim")
            self.assertEqual(array.array("f", sim.with_suffix(".0.after").read_bytes())[1::8],
                             array.array("f", [49.5, 17.5, 49.5, 81.5]))
            self.assertEqual(run(RUNNER, str(sim)).returncode, 0)

    def test_a_smaller_device(self):
        self.assertEqual(kinds(host(["--max-wgsize", "4"], "kernel", "")), ["device-limit"])
        self.assertEqual(host(["--max-wgsize", "4", "--compute-units", "77"], "device").stdout, "4 77\n")


unittest.main(argv=sys.argv[:1] + sys.argv[5:])
