"""report and diff, which need no driver."""
import os
import re

import support
from support import zevalidate

HEADER = ("CallNumber,TimeMs,APICall,VmSize_KB,VmRSS_KB,VmData_KB,VmPeak_KB,Threads,Delta_VmSize_KB,Delta_VmRSS_KB,"
          "Delta_VmData_KB,Contexts,CommandQueues,Modules,Kernels,EventPools,CommandLists,Events,Fences,Images,"
          "Samplers,TotalMemory_Bytes\n")
RUN = HEADER + """\
0,0.052,zeContextCreate,50000,9000,4000,50000,1,0,64,0,1,0,0,0,0,0,0,0,0,0,0
1,1.250,zeMemAllocHost,246608,9000,200608,246608,2,196608,0,196608,1,0,0,0,0,0,0,0,0,0,201326592
2,20.125,zeEventPoolCreate,246608,9400,200608,246608,2,0,400,0,1,0,0,0,1,0,0,0,0,0,201326592
3,30.500,zeEventPoolDestroy,246800,9592,200800,246800,2,192,192,192,1,0,0,0,0,0,0,0,0,0,201326592
4,1400.000,zeMemFree,50192,9592,4192,246800,2,-196608,-196608,-196608,1,0,0,0,0,0,0,0,0,0,4096
5,1500.000,zeContextDestroy,50192,9692,4192,246800,2,0,100,0,0,0,0,0,0,0,0,0,0,0,4096
"""
SUMMARY = """\
=== MEMORY LEAK DETECTION ===
⚠️  LEAKS DETECTED!
Total leaked memory: 0.19 MB (192.00 KB)
Number of leak events: 1

Leak events by API:
  zeEventPoolDestroy: 1 events, 0.19 MB total, 0.19 MB avg
"""


class Report(support.Case):
    def report(self, content, *options):
        self.write("run.csv", content)
        return zevalidate("report", "run.csv", *options, cwd=self.folder)

    def test_summary_and_page(self):
        result = self.report(RUN)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn(SUMMARY, result.stdout)
        page = self.read("run.html")
        self.assertEqual(page.count("<svg"), 12)
        self.assertIn("rgb(214,  39,  40)", page)
        self.assertNotRegex(page, r"<script|src=|href=['\"][^#]")

    def test_threshold_and_status(self):
        self.assertIn("No memory leaks", self.report(RUN, "--threshold=192").stdout)
        self.assertIn("events: 2", self.report(RUN, "--threshold=99").stdout)
        self.assertEqual(self.report(RUN, "--error-exitcode=3").returncode, 3)

    def test_intels_deltas_get_their_signs_back(self):
        self.assertIn(SUMMARY, self.report(re.sub(r"\.\d+|-", "", RUN)).stdout)

    def test_saved_again_by_a_spreadsheet(self):
        german = RUN.replace(",", ";").replace(".", ",").replace("246608", "246.608").replace("1400", "1.400")
        quoted = re.sub(r"[^,\n]+", r'"\g<0>"', RUN).replace("201326592", "201,326,592")
        reordered = "".join(",".join(reversed(line.split(","))) + "\n" for line in RUN.splitlines())
        want = self.report(RUN).stdout
        for content in ["\ufeff" + RUN.replace("\n", "\r\n"), german, quoted, reordered, RUN.replace(",", "\t"),
                        RUN.replace("\n", "\r"), RUN.replace("\n", "\n" + HEADER, 2),
                        "My run,,\n\n" + RUN + ",,,\n", RUN.replace("201326592", "2.01326592E+08"),
                        RUN[:-1], RUN[:-3]]:
            self.assertEqual(self.report(content).stdout, want, content)

    def test_cut_short(self):
        result = self.report(RUN[:-30])
        self.assertIn(SUMMARY, result.stdout)
        self.assertIn("run.csv:7: the last row is cut short", result.stderr)
        self.assertIn("tracked: 0", self.report(HEADER).stdout)

    def test_a_long_run_keeps_its_peak_on_a_small_page(self):
        row = "0,{}.5,zeEventDestroy,1,{},1,1,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n"
        self.report(HEADER + "".join(row.format(i, 900 * 1024 if i == 33333 else 1024) for i in range(50000)))
        page = self.read("run.html")
        self.assertLess(len(page), 1000000)
        self.assertRegex(page.split("</svg>")[0], r"> 900<")

    def test_names_stay_text(self):
        name = '"<script>`touch hit`""; system(\'touch hit\')\nEND\n@x Destroy"'
        path = self.write("<b>`touch hit`.csv", RUN.replace("zeEventPoolDestroy", name))
        self.assertEqual(zevalidate("report", path, "-o", "page", cwd=self.folder).returncode, 0)
        self.assertNotRegex(self.read("page"), "<script|<b>")
        self.assertIn("&#60;script&#62;", self.read("page"))
        self.assertNotIn("hit", os.listdir(self.folder))

    def test_bad_input_is_named(self):
        for content, options, message in [("", [], "no header"), (RUN.encode("utf-16"), [], "UTF-8"),
                                          (RUN.replace("Threads", "T"), [], "no column Threads"),
                                          (RUN.replace("9400", "much"), [], "run.csv:4: VmRSS_KB is 'much'"),
                                          (RUN.replace("9400", "nan"), [], "'nan'"),
                                          (RUN.replace(",9400", ""), [], "run.csv:4: the row lacks"),
                                          (RUN, ["-o", "./run.csv"], "would replace"),
                                          (RUN, ["-o", "/dev/full"], "cannot write /dev/full")]:
            result = self.report(content, *options)
            self.assertEqual(result.returncode, 1, message)
            self.assertIn(message, result.stderr)


class Diff(support.Case):
    def grown(self, before, after, *options):
        result = zevalidate("diff", *options, self.write("a.csv", before), self.write("b.csv", after))
        names = re.findall(r"^(.*?)  .*GREW$", result.stdout, re.MULTILINE)
        self.assertEqual(result.returncode, 2 if names else 0, result.stderr)
        return names

    def test_only_growth_fails(self):
        leakier = RUN.replace(",0,100,0,0,0,0,0,0,0,0,", ",0,101,0,0,0,0,0,0,0,1,")
        self.assertEqual(self.grown(RUN, RUN), [])
        self.assertEqual(self.grown(leakier, RUN), [])
        self.assertEqual(self.grown(RUN, leakier), ["Leak events", "Leaked KB", "Left at end: Events", "Peak: Events"])

    def test_a_run_without_rows_does_not_pass(self):
        result = zevalidate("diff", self.write("a.csv", RUN), self.write("b.csv", HEADER))
        self.assertEqual(result.returncode, 1)
        self.assertIn("b.csv has no rows", result.stderr)

    def test_a_peak_has_a_tolerance(self):
        self.assertEqual(self.grown(RUN, RUN.replace("9400", "9900")), [])
        self.assertEqual(self.grown(RUN, RUN.replace("9400", "19000")), ["Peak: VmRSS_KB"])
        self.assertEqual(self.grown(RUN, RUN.replace("9400", "19000"), "--tolerance=100"), [])


support.main()
