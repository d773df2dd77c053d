"""Runs the bundled example, and each NAME.sim of cases/.

NAME.flags holds its options and NAME.out its exact stdout. NAME.expect has one item a line: `clean`,
`refuse line N|M`, `mention TEXT`, or `cwd DIRECTORY` to run from. Some files have CRLF, a byte order mark or no final
newline on purpose.
"""
import os
import shlex
import unittest
from pathlib import Path

from runner import main, run

CASES = Path(__file__).resolve().parent / "cases"
EXAMPLES = CASES.parents[2] / "examples"


def read(path):
    return path.read_text() if path.exists() else ""


class Cases(unittest.TestCase):
    def check(self, sim):
        lines = read(sim.with_suffix(".expect")).splitlines()
        expect = dict(line.partition(" ")[::2] for line in lines if not line.startswith("#"))
        cwd = CASES / expect.get("cwd", ".")
        result = run(*shlex.split(read(sim.with_suffix(".flags"))), os.path.relpath(sim, cwd), cwd=cwd)
        self.assertIn(expect.get("mention", ""), result.stderr)
        if "refuse" in expect:
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"{sim.stem}\.(sim|cl):({expect['refuse'].removeprefix('line ')}):")
        else:
            self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(result.stdout, read(sim.with_suffix(".out")))

    def test_each_case(self):
        sims = sorted(CASES.glob("*.sim"))
        self.assertTrue(sims)
        for sim in sims:
            with self.subTest(sim.stem):
                self.check(sim)

    def test_vector_addition(self):
        rows = "".join(f"  c[{i}] = {8 + 2 * i}\n" for i in range(8))
        self.assertEqual(run(EXAMPLES / "vecadd.sim").stdout, f"\nArgument 'c': 32 bytes\n{rows}\n")


main()
