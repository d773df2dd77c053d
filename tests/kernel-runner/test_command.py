"""The flags, batches of files and their reports, and gdb."""
import json
import os
import pty
from xml.etree import ElementTree

from runner import InFolder, main, run

PROGRAM = """
void put(global int *v, int index) {
    v[index] = index + 1;
}
kernel void fill(global int *v) {
    int id = get_global_id(0);
    put(v, id);
}
kernel void race(global int *v) { *v = get_global_id(0); }
kernel void agree(global int *v) { *v = 1; }
kernel void copy(global int *v) { v[0] = v[1] + 1; }
kernel void spin(volatile global int *v) { while (!*v); }
kernel void meet(volatile global int *v) { for (atomic_inc(v); *v < get_num_groups(0);); }
kernel void spaces(constant int *table, local int *tile) {}
kernel void name() { printf("%s\\n", __FILE__); }
"""

FOUR = "<size=16 fill=0 dump>"


class Command(InFolder):
    program = PROGRAM

    def overflow(self, *flags, **options):
        return self.launch("fill", FOUR, *flags, size=5, **options)

    def test_a_fault_is_reported_at_its_line_and_the_run_goes_on(self):
        result = self.overflow()
        self.assert_says(result, 2, "kernel-runner: invalid-write: ", "k.cl:3:", "v[index] = index + 1;")
        self.assertIn("v[3] = 4", result.stdout)
        self.assert_says(self.overflow("--error-exitcode=0"), 0, "invalid-write")
        (self.folder / "known").write_text("invalid-write:k.cl:3")
        self.assertNotIn("invalid-write", self.overflow("--suppressions", "known").stderr)

    def test_checks_are_switched_on_by_flags_and_variables(self):
        for kernel, size, flags, kind in [("race", 2, ["data-races"], "data-race"),
                                          ("agree", 2, ["data-races", "uniform-writes"], "data-race"),
                                          ("copy", 1, ["uninitialized"], "uninitialized")]:
            names = ["OCLGRIND_" + flag.upper().replace("-", "_") for flag in flags]
            for given, values, status in [(flags, {}, 2), ([], dict.fromkeys(names, "1"), 2),
                                          (flags[:-1], {names[-1]: "0"}, 0)]:
                result = self.launch(kernel, "<size=8 noinit>", *(f"--{f}" for f in given), size=size, variables=values)
                self.assert_says(result, status, *([f"kernel-runner: {kind}: "] if status else []))

    def test_quick_and_counts(self):
        text = f"k.cl\nfill\n4\n1\n{FOUR}"
        self.assertEqual(self.dumped(self.run_text(text, "-q")), ["1", "0", "0", "4"])
        self.assertRegex(self.run_text(text, "--inst-counts").stdout,
                         r"(?s)'fill'.*\n {15}4 - store global \(16 bytes\)\n.*Argument 'v'")

    def test_dumped_bitcode_runs(self):
        result = self.launch("fill", FOUR, "--dump-spir", size=4, variables={"TMPDIR": str(self.folder)})
        [saved] = self.folder.glob("hetkit-*")
        self.assert_says(result, 0, str(saved))
        self.assertEqual((saved / "program.cl").read_text(), self.program)
        self.assertRegex((saved / "program.ll").read_text(), r"define .*spir_kernel void @fill\(")
        self.assertEqual(self.dumped(self.run_text(f"{saved}/program.bc\nfill\n4\n1\n{FOUR}")), ["1", "2", "3", "4"])

    def test_compute_units_are_threads(self):
        text = "k.cl\nmeet\n3\n1\n<size=4 fill=0 dump>"
        result = self.run_text(text, "--compute-units=3", "--timeout=60", variables={"HK_THREADS": "1"})
        self.assertEqual(self.dumped(result), ["3"])

    def test_the_log_takes_the_findings(self):
        (self.folder / "log").write_text("old")
        result = self.overflow("--log", "log")
        self.assertNotIn("invalid-write", result.stderr)
        self.assertRegex((self.folder / "log").read_text(), "^kernel-runner: invalid-write: ")
        self.assert_says(self.overflow("--log", "/dev/full"), 2, "cannot write /dev/full", "invalid-write")

    def test_a_terminal_gets_colour_unless_it_declines(self):
        for no_color in ("", "1"):
            terminal, device = pty.openpty()
            self.overflow(stderr=device, variables={"NO_COLOR": no_color})
            self.assertEqual(b"\033[" in os.read(terminal, 100), not no_color)
            os.close(terminal)
            os.close(device)

    def test_limits_of_the_command_line(self):
        text = "k.cl\nspaces\n4\n4\n<size=16 fill=0>\n<size=32>"
        limits = {"max-wgsize": (4, 4), "constant-mem-size": (16, 5), "global-mem-size": (16, 5),
                  "local-mem-size": (32, 2)}
        for flag, (need, line) in limits.items():
            self.assert_refused(self.run_text(text, f"--{flag}={need - 1}"), f"t.sim:{line}: ")
        flags = [f"--{flag}={need}" for flag, (need, _) in limits.items()]
        self.assert_says(self.run_text(text, *flags, "--num-threads=1", "--compute-units=3", "--disable-pch"), 0)

    def test_bad_usage(self):
        self.assert_refused(run(), "a .sim file")
        self.assert_refused(run("missing.sim"), "cannot open 'missing.sim'")
        for flags, message in [("--fast", "--fast"), ("--plugins a.so", "interpreter"), ("--timeout 0", "'0'"),
                               ("--no-check --data-races", "needs the checks"), ("--device 1", "--platform"),
                               ("--work-item 1", "--interactive"), ("-i --work-item 5", "outside the launch"),
                               ("-i t.sim", "one file"), ("--build-options -bogus", "-bogus"),
                               ("--build-options -w --build-options -w", "twice"), ("--junit gone/x", "gone/x"),
                               ("--platform none", "no OpenCL device")]:
            with self.subTest(flags):
                self.assert_refused(self.overflow(*flags.split()), message)
        self.assert_refused(self.overflow(variables={"OCLGRIND_MAX_ERRORS": "x"}), "OCLGRIND_MAX_ERRORS")

    def test_failed_writes(self):
        with open("/dev/full", "w") as full:
            self.assert_says(self.launch("fill", FOUR, stdout=full), 1, "cannot write the output")
        for flag in ("--junit", "--sarif"):
            self.assert_says(self.launch("fill", FOUR, flag, "/dev/full"), 1, "cannot write /dev/full")

    def test_a_platform_of_the_loader_runs_the_same_file(self):
        vendors = {"OCL_ICD_VENDORS": os.environ["OCL_ICD_VENDORS"]}
        self.assertEqual(self.dumped(self.launch("fill", FOUR, "--platform=ETK", size=4, variables=vendors)),
                         ["1", "2", "3", "4"])
        self.assert_refused(self.overflow("--platform=etk", "--device=1", variables=vendors), "'hetkit' --device 0")

    def test_the_source_keeps_its_name_and_the_time_stays_off_stdout(self):
        result = self.launch("name", "", "--time", "--no-check")
        self.assertEqual(result.stdout, "k.cl\n")
        self.assertRegex(result.stderr, r"^kernel-runner: t.sim: the kernel took \d+\.\d+ ms")

    def test_a_timeout_ends_a_kernel_that_spins(self):
        self.assert_says(self.launch("spin", "<size=4 fill=0>", "--timeout=0.2"), 2, "timeout: kernel 'spin'")
        self.assert_says(self.launch("spin", "<size=4 fill=1>", "--timeout=1000"), 0)

    def test_a_batch_outlives_each_file_and_reports_them_all(self):
        files = {"crash.sim": "agree\n1\n1\n<null>", "good.sim": f"fill\n4\n1\n{FOUR}",
                 "<&\1>.sim": "agree\n1\n1\n<size=4 fill=0> <expect> 2", "bad.sim": "agree\n1\n1\n<size=4>"}
        for name, text in files.items():
            (self.folder / name).write_text("k.cl\n" + text)
        result = run("--no-check", "--junit=out.xml", "--sarif=out.json", *files, cwd=self.folder)
        self.assert_says(result, 1, "crash: SIG", "4 files: 1 passed, 2 failed, 1 could not run")
        self.assertIn("==> good.sim <==\n\nArgument 'v'", result.stdout)

        suite = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["4", "2", "1"])
        self.assertEqual([(case.get("name"), [part.get("type", part.tag) for part in case]) for case in suite],
                         [("crash.sim", ["crash"]), ("good.sim", []),
                          ("<&?>.sim", ["mismatch"]), ("bad.sim", ["error"])])
        self.assertIn("v[0] is 1, not 2", suite[2][0].text)

        log = json.loads((self.folder / "out.json").read_text())["runs"][0]
        self.assertEqual([found["ruleId"] for found in log["results"]], ["crash", "mismatch"])
        self.assertEqual(log["results"][1]["locations"][0]["physicalLocation"]["region"], {"startLine": 5})
        self.assertIn("bad.sim:5: too few", log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])

    def test_gdb_stops_at_work_items_and_at_findings(self):
        commands = ["next", "print id", "workitem 3", "next", "print id", "continue", "print index", "continue"]
        result = self.overflow("-i", "--work-item=1", input="\n".join(commands) + "\n")
        self.assertRegex(result.stdout, r"(?s)\$1 = 1\n.*\$2 = 3\n.* put \(.*k.cl:3\n.*\$3 = 4\n.*v\[3\] = 4")
        self.assert_says(result, 2, "invalid-write")


main()
