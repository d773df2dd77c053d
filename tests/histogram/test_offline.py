"""What needs no device: the spaces, the inputs, and searching and reporting on stored results."""
import csv
import html.parser
import itertools
import json
import math
import random
import re
import statistics
import unittest

from command import Case, read_rows

# As the first release wrote them, so these also show that old results still open.
CONDITIONS = {
    "version": 1,
    "space": "spector",
    "device": {"platform": "P", "name": "<script>D", "driver": "1", "type": 4, "compute_units": 8,
               "can_partition": False},
    "input": {"name": "a & b", "xxh128": "0" * 32, "bytes": 1000000},
    "reading_ns": 100,
}
KNOBS = "NUM_HIST HIST_SIZE NUM_WORK_ITEMS NUM_WORK_GROUPS SIMD COMPUTE_UNITS ACCUM_SMEM UNROLL_FACTOR".split()
HEADER = ["ID", *KNOBS, *"STATUS TIME_NS GB_PER_S ON_CHIP_BYTES MEASURED_ID BUILD_NS RUNS_NS DETAIL TIMESTAMP".split()]


def spector_designs():
    sizes = [1, 2, 4, 8, 16, 32, 64]
    for design in itertools.product(range(1, 17), [256, 257], sizes, sizes, [1], [1, 2, 4, 8], [0, 1], [1, 2]):
        tables, size, items, groups, _, units, smem, _ = design
        if units <= groups and not (smem and (groups > 1 or items == 1)):
            if items * groups == 1 or size == 257 or tables <= 4:
                yield design


def made_up_time(design):
    """A bowl in which the best number of work-items depends on the number of groups."""
    tables, size, items, groups, _, _, _, unroll = design
    cost = abs(tables - 11) / 10 + abs(math.log2(items * groups) - 7) / 4 + abs(math.log2(items) - 2) / 8
    return round(1000 * (1 + cost + (size == 256) / 5 + (unroll == 1) / 10))


class Stored(Case):
    def store(self, name, ids, stem="results", conditions=CONDITIONS, encoding="utf-8", **dialect):
        folder = self.directory / name
        folder.mkdir(exist_ok=True)
        (folder / f"{stem}.meta.json").write_text(json.dumps(conditions), encoding=encoding)
        designs = list(spector_designs())
        with open(folder / f"{stem}.csv", "w", newline="", encoding=encoding) as file:
            writer = csv.writer(file, **{"lineterminator": "\n", **dialect})
            writer.writerow(HEADER)
            for i in ids:
                ns = made_up_time(designs[i])
                writer.writerow([i, *designs[i], "correct", ns, "1,5", 0, i, 7, f"{ns} 9999", "",
                                 "2027-01-01T00:00:00Z"])
        return folder


class Spaces(Case):
    def test_spector_has_its_published_ids(self):
        rows = list(csv.reader(self.output("list", "--space", "spector").splitlines()))
        self.assertEqual(rows[0], ["ID", *KNOBS])
        self.assertEqual(len(rows), 1 + 6424)
        self.assertEqual(rows[1:], [list(map(str, [i, *design])) for i, design in enumerate(spector_designs())])

    def test_lists_and_ranges_select(self):
        text = self.output("list", "knob_num_hist=2,14..99", "NUM_WORK_ITEMS=3..8")
        chosen = {(row["NUM_HIST"], row["NUM_WORK_ITEMS"]) for row in csv.DictReader(text.splitlines())}
        self.assertEqual(chosen, set(itertools.product(["2", "14", "15", "16"], ["4", "8"])))

    def test_refusals_name_the_cause(self):
        for words, reason in [
            ("run SPEED=1", "unknown knob 'SPEED'"),
            ("run NUM_HIST=17", "NUM_HIST cannot be '17'"),
            ("run NUM_HIST=1 NUM_HIST=2", "given twice"),
            ("run NUM_HIST=1,2", "one value"),
            ("run COMPUTE_UNITS=4 NUM_WORK_GROUPS=2", "COMPUTE_UNITS must not exceed NUM_WORK_GROUPS"),
            ("run ACCUM_SMEM=1 NUM_WORK_ITEMS=1", "ACCUM_SMEM=1 needs"),
            ("run NUM_HIST=5 HIST_SIZE=256 NUM_WORK_ITEMS=2", "HIST_SIZE=256 needs NUM_HIST of at most 4"),
            ("generate METHOD=planes SIMD=4", "METHOD=planes needs SIMD=8"),
            ("generate --id 6424", "0 to 6423"),
            ("list --space other", "unknown space 'other'"),
            ("input --distribution normal", "unknown distribution 'normal'"),
            ("input --size 99999999T", "--size takes"),
            ("input --size 9999T", "do not fit"),
            ("run --input missing", "cannot open missing"),
            ("run --input .", "cannot read ."),
            ("sweep --out x --shard 3/2", "--shard takes K/N"),
            ("sweep", "needs --out"),
            ("report .", "holds no results"),
            ("tune", "expected a command"),
        ]:
            with self.subTest(words):
                self.assert_refused(reason, *words.split())

    def test_compute_units_reach_the_fpga_attribute(self):
        source = self.output("generate", "COMPUTE_UNITS=4")
        self.assertIn("#define COMPUTE_UNITS 4", source)
        self.assertIn("num_compute_units(COMPUTE_UNITS)", source)


class Inputs(Case):
    def draw(self, name, *words, **variables):
        return self.call("input", "--distribution", name, "--size", 200001, *words, **variables).stdout

    def test_only_the_seed_decides(self):
        self.assertEqual(self.draw("text"), self.draw("text", HK_THREADS="1"))
        self.assertNotEqual(self.draw("text"), self.draw("text", "--seed", 2))

    def test_distributions_have_their_shapes(self):
        self.assertAlmostEqual(statistics.fmean(self.draw("spector")), 128, delta=0.5)
        self.assertAlmostEqual(statistics.pstdev(self.draw("spector")), 43, delta=0.5)
        self.assertAlmostEqual(statistics.pstdev(self.draw("uniform")), 73.9, delta=0.5)
        self.assertEqual(len(set(self.draw("equal"))), 1)
        self.assertAlmostEqual(self.draw("skewed").count(0) / 200001, (7 / 8) ** 8, delta=0.01)
        self.assertEqual(statistics.mode(self.draw("text").decode("ascii")), " ")


class Searches(Stored):
    def search(self, out, *words, **variables):
        self.call("sweep", "--replay", "all", "--out", out, *words, **variables)
        return [row for path in sorted((self.directory / out).glob("results*.csv")) for row in read_rows(path)]

    def test_guided_search_finds_the_best_within_its_budget(self):
        self.store("all", range(6424))
        for seed in range(3):
            rows = self.search(f"guided{seed}", "--search", "guided", "--budget", 100, "--search-seed", seed)
            self.assertEqual(min(int(row["TIME_NS"]) for row in rows), 1000)
            self.assertEqual(sum(row["ID"] == row["MEASURED_ID"] for row in rows), 100)

    def test_a_larger_budget_continues_a_random_search(self):
        self.store("all", range(600))
        self.search("twice", "--search", "random", "--budget", 10)
        self.assertEqual(self.search("twice", "--search", "random", "--budget", 30),
                         self.search("once", "--search", "random", "--budget", 30))

    def test_parts_cover_each_design_once(self):
        self.store("all", range(300))
        self.search("parts", "--shard", "0/3")
        self.search("parts", OMPI_COMM_WORLD_RANK="0", OMPI_COMM_WORLD_SIZE="3")
        rows = self.search("parts", SLURM_PROCID="1", SLURM_STEP_NUM_TASKS="3")
        self.assertEqual(sorted(int(row["ID"]) for row in rows), list(range(300)))
        self.assertEqual(len(list((self.directory / "parts").glob("results-?-of-3.csv"))), 3)

    def test_a_journal_cut_anywhere_resumes(self):
        self.store("all", range(12))
        whole = self.search("cut")
        path = self.directory / "cut/results.csv"
        text = path.read_bytes()
        for length in [0, 1, 2, text.index(b"\n"), len(text) - 2, len(text) - 1,
                       *random.Random(1).sample(range(len(text)), 12)]:
            path.write_bytes(text[:length])
            self.assertEqual(self.search("cut"), whole, length)

    def test_a_journal_that_was_saved_again_resumes(self):
        self.store("all", range(40))
        self.search("clean")
        self.call("report", "clean")
        wanted = [(row["ID"], row["TIME_NS"], row["RUNS_NS"]) for row in read_rows(self.directory / "clean/report.csv")]
        for name, save in {
            "spreadsheet": lambda text: "\ufeff" + text.replace(",", ";").replace("\n", "\r\n"),
            "returns": lambda text: text.replace("\n", "\r"),
            "dates": lambda text: text.replace("01T00:00:00Z", "01 00:00").rstrip(),
            "title": lambda text: "sep=,\n5\" disk\n\n" + text,
            "notes": lambda text: text.replace("TIMESTAMP", "TIMESTAMP,NOTE").replace("Z\n", 'Z,"a\nb"\n'),
            "reals": lambda text: re.sub(r",(25[67]),", r",\1.0,", text),
            "pandas": lambda text: re.sub(r"correct,(\d+)", r"correct,\1.0", re.sub("(?m)^(?=.)", ",", text)),
        }.items():
            with self.subTest(name):
                self.call("sweep", "--replay", "all", "--out", name, "--budget", 10)
                journal = self.directory / name / "results.csv"
                saved = save(journal.read_text()).encode()
                journal.write_bytes(saved)
                self.call("sweep", "--replay", "all", "--out", name)
                self.assertEqual(journal.read_bytes()[:len(saved)], saved)
                self.call("report", name)
                rows = read_rows(self.directory / name / "report.csv")
                self.assertEqual([(row["ID"], row["TIME_NS"], row["RUNS_NS"]) for row in rows], wanted)

    def test_a_journal_that_cannot_be_read_is_left_alone(self):
        self.store("all", range(8))
        journal = self.store("bad", range(4)) / "results.csv"
        text = journal.read_text()
        for content, reason in [
            (text.encode("utf-16"), "UTF-8"),
            (b"my notes", "no header"),
            (text.replace(",,", ',"open,', 1).replace('"1,5"', "1").encode(), "results.csv:2: a quote is never closed"),
            (text.replace(",7,", ",-7,").encode(), "results.csv:2: BUILD_NS has '-7'"),
            (text.replace("STATUS", "STATE").encode(), "lacks the column STATUS"),
            (text.encode() + b"0" * 2**21, "results.csv:6: the line is longer"),
        ]:
            journal.write_bytes(content)
            self.assert_refused(reason, "sweep", "--replay", "all", "--out", "bad")
            self.assertEqual(journal.read_bytes(), content)


class Tags(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


class Reports(Stored):
    def test_parts_merge_into_a_page_that_stands_alone(self):
        self.store("one", range(0, 3000), stem="results-1-of-2")
        self.store("two", range(3000, 6424), stem="results-2-of-2", delimiter="\t", quoting=csv.QUOTE_ALL)
        self.assertIn("1000.000 GB/s", self.output("report", "one", "two", "--out", "merged"))
        page = (self.directory / "merged/report.html").read_text()
        tags = Tags(page).found
        self.assertFalse([tag for tag, attributes in tags if tag == "script" or {"src", "href"} & attributes.keys()])
        self.assertIn("<b>10.0%</b>of the read bandwidth", page)

        rows = read_rows(self.directory / "merged/report.csv")
        self.assertEqual(len(rows), 6424)
        points = sorted((int(row["TIME_NS"]), int(row["ON_CHIP_BYTES"])) for row in rows)
        front_sizes = set(itertools.accumulate((size for _, size in points), min))
        self.assertEqual(sum(attributes.get("class") == "front" for _, attributes in tags), len(front_sizes))

    def test_t4_holds_each_result(self):
        self.call("report", self.store("one", [5]))
        t4 = json.loads((self.directory / "one/report.t4.json").read_text())
        design = list(spector_designs())[5]
        [result] = t4["results"]
        self.assertEqual(t4["schema_version"], "1.0.0")
        self.assertEqual(result["configuration"], dict(zip(KNOBS, design)))
        self.assertEqual((result["invalidity"], result["correctness"]), ("correct", 1))
        self.assertEqual(result["times"]["runtimes"], [made_up_time(design) / 1e6, 0.009999])

    def test_what_does_not_belong_is_refused(self):
        self.store("one", range(3))
        for change, reason in [
            ({"device": {**CONDITIONS["device"], "driver": "2"}}, "another device"),
            ({"input": {**CONDITIONS["input"], "xxh128": "1" * 32}}, "another input"),
            ({"space": "extended"}, "another space"),
            ({"version": 2}, "later release"),
        ]:
            self.store("two", range(3, 6), conditions={**CONDITIONS, **change})
            self.assert_refused(reason, "report", "one", "two")
        journal = self.directory / "one/results.csv"
        journal.write_text(journal.read_text().replace("correct", "fine"))
        self.assert_refused("results.csv:2: unknown status 'fine'", "report", "one")


if __name__ == "__main__":
    unittest.main()
