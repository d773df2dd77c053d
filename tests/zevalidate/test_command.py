"""The command's options and exit statuses, and what a finding says."""
import csv
import glob
import json
import os
import pty
import re
import shutil
import signal
import subprocess

import support
from support import PATHS, ZEVALIDATE, check, kinds, zevalidate

PROGRAMS, WASTEFUL_DRIVER = PATHS
CYCLE = "two_queues_wait_for_each_other"
LEAKS, EVENTS, TRACKER = (f"ZEL_ENABLE_{name}_CHECKER" for name in ["BASIC_LEAK", "EVENTS", "SYSTEM_RESOURCE_TRACKER"])


def line_of(marker):
    with open(os.path.join(support.HERE, "faulty.c")) as file:
        return next(number for number, line in enumerate(file, 1) if f"/* site: {marker} */" in line)


class Findings(support.Case):
    def test_a_leak_has_its_count_size_and_site(self):
        text = check("leak_in_a_loop").stderr
        self.assertIn("zevalidate: leak: 3 allocations of 3000 bytes in all are alive at exit\n", text)
        self.assertRegex(text, rf"by zeMemAllocDevice at \S*faulty.c:{line_of('leak')} in leak_in_a_loop\n")

    def test_all_types_leak_and_the_table_is_intels(self):
        text = check("one_leak_of_each_type").stderr
        with open(os.path.join(support.HERE, "leak_table.txt")) as file:
            self.assertIn(file.read(), text)
        self.assertEqual(len(set(re.findall(r"leak: 1 ([a-z ]+?) (?:of|is)", text))), 11, text)
        self.assertIn("1 image of 256 bytes", text)

    def test_a_deadlock_names_each_step(self):
        text = check(CYCLE).stderr
        steps = [("WaitOnEvents", 1, "wait"), ("SignalEvent", 1, "signal"), ("Barrier", 2, "barrier")]
        for call, owner, marker in steps:
            self.assertRegex(text, rf"Append{call} \(command list #{owner}, command queue #{owner}, thread \d+\) "
                                   rf"at \S*faulty.c:{line_of(marker)} .*\n.*submitted at \S*:{line_of('execute')} ")

    def test_a_deadlock_that_a_later_submission_ends_is_withdrawn(self):
        for cycle in [["0a> >a"], ["0a>b", "1b>a"]]:
            result = check("steps", 10**12, *cycle, "2>a", "w", options=["--sarif=out"], cwd=self.folder)
            self.assertRegex(result.stderr, r"(?s)deadlock: .*note: event #1 has been signaled by a later submission")
            findings = json.loads(self.read("out"))["runs"][0]["results"]
            self.assertEqual([finding["ruleId"] for finding in findings], ["event-reuse"])

    def test_repeats_are_merged(self):
        text = check("resubmission_without_a_reset").stderr
        self.assertEqual(text.count("event-reuse"), 1)
        self.assertIn("1 finding (1 more repeated", text)

    def test_sarif_and_dot(self):
        self.assert_verdict(check(CYCLE, options=["--sarif=out.sarif", "--dot=out.dot"], cwd=self.folder), "deadlock")
        run, = json.loads(self.read("out.sarif"))["runs"]
        result, = run["results"]
        self.assertIn(result["ruleId"], [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        self.assertEqual({place["physicalLocation"]["region"]["startLine"]
                          for place in result["locations"] + result["relatedLocations"]},
                         set(map(line_of, ["wait", "signal", "barrier", "execute"])))
        edges = dict(re.findall(r'"(\w+)" -> "(\w+)"', self.read("out.dot")))
        self.assertEqual((len(edges), set(edges)), (3, set(edges.values())))

    def test_suppressions(self):
        for rule in ["leak:leak_in_*", f"*:faulty.c:{line_of('leak')}", "\ufeff# Ours.\r\n\r\n leak : faulty.c\r\n",
                     "# Ours.\rleak:faulty.c\r"]:
            self.assert_verdict(check("leak_in_a_loop", options=["--suppressions", self.write("s", rule)]))
        for rule in ["leak:fill", "leak:app::cache::*"]:
            self.assert_verdict(check("leak_in_a_method", options=["--suppressions", self.write("s", rule)]))
        for rule in ["leak:other", "deadlock:*"]:
            self.assert_verdict(check("leak_in_a_loop", options=["--suppressions", self.write("s", rule)]), "leak")
        result = check("leak_in_a_loop", options=["--suppressions", self.write("s", "leak:a\nleek:b")])
        self.assertEqual(result.returncode, 1)
        self.assertIn("s:2: 'leek'", result.stderr)

    def test_a_recorded_cycle_gets_only_a_note(self):
        for more in [{"options": ["--potential"]}, {"env": {EVENTS: "1"}}]:
            result = check("cycle_that_is_never_submitted", **more)
            self.assertEqual((result.returncode, kinds(result)), (0, {"note"}))
            self.assertIn("potential deadlock", result.stderr)
        self.assert_verdict(check("ping_pong_with_device_resets", options=["--potential"]))

    def test_intels_variables_choose_the_checkers(self):
        self.assert_verdict(check("exit_with_a_queue_blocked", env={LEAKS: "1"}), "leak")
        self.assert_verdict(check("exit_with_a_queue_blocked", env={EVENTS: "1"}), "never-signaled")
        self.assert_verdict(check("exit_with_a_queue_blocked", env={LEAKS: "0"}))

    def test_intels_other_checks_run_beneath_ours(self):
        result = check("leak_in_a_loop", env={"ZE_ENABLE_PARAMETER_VALIDATION": "1", LEAKS: "1"})
        self.assert_verdict(result, "leak")
        self.assertEqual(result.stderr.count("Check balance"), 1)

    def test_colour_is_for_terminals(self):
        for no_color, coloured in [("", True), ("1", False)]:
            ours, theirs = pty.openpty()
            subprocess.run([ZEVALIDATE, "--cpu", PROGRAMS, CYCLE], stderr=theirs,
                           env={**os.environ, "NO_COLOR": no_color})
            self.assertEqual(b"\033[" in os.read(ours, 4096), coloured)
            os.close(ours)
            os.close(theirs)


class Hangs(support.Case):
    def start(self, how):
        process = self.enterContext(subprocess.Popen([ZEVALIDATE, "--cpu", "--stall=0.1", PROGRAMS, "hang", how],
                                                     stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.assertRegex(process.stderr.readline(), "^zevalidate: never-signaled: .* event #1")
        return process

    def test_the_event_that_is_still_unsignaled_is_named(self):
        self.assertRegex(check("only_the_first_of_two_is_signaled").stderr, "never-signaled: .* signals event #2")

    def test_a_stall_is_explained_while_it_lasts_and_withdrawn_after(self):
        for how in ["synchronize", "poll", "append"]:
            process = self.start(how)
            process.stdin.close()
            self.assertIn("withdrawn", process.stderr.read())
            self.assertEqual(process.wait(), 0)

    def test_a_signal_is_passed_on(self):
        process = self.start("synchronize")
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_halt_ends_a_hang(self):
        self.assert_verdict(check("steps", 10**12, "0a=a", "w", options=["--halt"]), "deadlock")
        self.assert_verdict(check("steps", 10**12, "0a=", "w", options=["--halt", "--stall=0"]), "never-signaled")

    def test_a_crash_loses_no_finding(self):
        result = check("time_out_and_crash", options=["--sarif=out"], cwd=self.folder)
        self.assertEqual((result.returncode, kinds(result)), (-signal.SIGABRT, {"never-signaled"}))
        self.assertEqual(len(json.loads(self.read("out"))["runs"][0]["results"]), 1)


class Statuses(support.Case):
    def test_statuses(self):
        self.assertEqual(check("leak_and_fail").returncode, 7)
        self.assertEqual(check(CYCLE, options=["--error-exitcode=42"]).returncode, 42)
        self.assertEqual(check(CYCLE, options=["--error-exitcode=0"]).returncode, 0)
        self.assert_verdict(zevalidate("--cpu", "sh", "-c", f'"$0" {CYCLE}; "$0" leak_in_a_loop; true', PROGRAMS),
                            "deadlock", "leak")

    def test_an_unchecked_run_is_noted(self):
        result = zevalidate("echo", "--help")
        self.assertIn("nothing was checked", result.stderr)
        self.assertEqual(result.returncode, 0)

    def test_bad_usage_and_failed_writes(self):
        program = ["--cpu", PROGRAMS, "late_host_signal"]
        for arguments, message in [([], "expected an application"), (["--nonsense"], "--nonsense"),
                                   (["--stall=soon", "true"], "'soon'"), (["--error-exitcode=256", "true"], "255"),
                                   (["no such program"], "cannot run"), (["report", "--cpu", "x"], "--cpu"),
                                   (["diff", "x"], "two CSV"), (["--sarif=/dev/full", *program], "/dev/full"),
                                   (["--dot=missing/x", *program], "missing/x"),
                                   (["--track=missing/x.csv", *program], "missing/x_pid")]:
            result = zevalidate(*arguments, cwd=self.folder)
            self.assertEqual(result.returncode, 1, arguments)
            self.assertIn(message, result.stderr)
        with open("/dev/full", "w") as full:
            self.assertEqual(zevalidate("--version", stdout=full).returncode, 1)
        self.assertIn("Examples:", zevalidate("--help").stdout)

    def test_a_folder_with_a_space_in_its_name(self):
        build = os.path.join(os.path.dirname(ZEVALIDATE), "../..")
        for part in ["tools/zevalidate", "lib/zevalidate"]:
            shutil.copytree(f"{build}/{part}", f"{self.folder}/a b/{part}", ignore=shutil.ignore_patterns("*.p"))
        result = subprocess.run([f"{self.folder}/a b/tools/zevalidate/zevalidate", PROGRAMS, CYCLE], text=True,
                                capture_output=True, env={**os.environ, "ZE_ENABLE_ALT_DRIVERS": WASTEFUL_DRIVER})
        self.assert_verdict(result, "deadlock")


class Tracker(support.Case):
    def rows(self):
        path, = glob.glob(f"{self.folder}/out_pid*.csv")
        with open(path) as file:
            return path, list(csv.DictReader(file))

    def test_rows_have_counts_and_signed_deltas(self):
        result = check("free_much_memory", env={TRACKER: "1", "ZEL_SYSTEM_RESOURCE_TRACKER_CSV": "out.csv"},
                       cwd=self.folder)
        self.assertEqual(result.returncode, 0)
        _, rows = self.rows()
        self.assertEqual(len(rows[0]), 22)
        self.assertEqual([int(row["CallNumber"]) for row in rows], list(range(len(rows))))
        copies = [row for row in rows if row["APICall"] == "zeCommandListAppendMemoryCopy"]
        self.assertEqual([(row["CommandQueues"], row["Events"], int(row["TotalMemory_Bytes"])) for row in copies],
                         [("4", "0", (40 << 20) + 512), ("4", "1", (40 << 20) + 512)])
        self.assertLess(int(next(row for row in rows if row["APICall"] == "zeMemFree")["Delta_VmRSS_KB"]), -39000)
        self.assertEqual(set(list(rows[-1].values())[11:]), {"0"})

    def test_a_destroy_that_grows_memory_is_flagged(self):
        def run(*options):
            return zevalidate("--track=out.csv", *options, PROGRAMS, "late_host_signal", cwd=self.folder,
                              env={"ZE_ENABLE_ALT_DRIVERS": WASTEFUL_DRIVER})
        self.assertRegex(run().stderr, r"warning: .*zeEventPoolDestroy grew the process by \d{4} KB")
        self.assertIn("zeEventPoolDestroy: 1 events", zevalidate("report", self.rows()[0]).stdout)
        self.assertNotIn("warning", run("--threshold=10000").stderr)

    def test_growth_that_several_threads_see_counts_once(self):
        result = zevalidate("--track=out.csv", PROGRAMS, "destroy_together", cwd=self.folder,
                            env={"ZE_ENABLE_ALT_DRIVERS": WASTEFUL_DRIVER})
        _, rows = self.rows()
        leaked = sum(int(row["Delta_VmRSS_KB"]) for row in rows if row["APICall"] == "zeEventPoolDestroy")
        self.assertLess(4000, leaked, result.stderr)
        self.assertLess(leaked, int(rows[-1]["VmRSS_KB"]))
        peaks = [int(row["VmPeak_KB"]) for row in rows]
        self.assertEqual(peaks, sorted(peaks))


support.main()
