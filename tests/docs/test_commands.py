"""Runs the manual's examples of using hetkit, under `meson devenv`. The arguments are a Level Zero program's command.

Lines that build or install hetkit, and benchmarks, take minutes or need root or other runtimes, so they are not run.
"""
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, ROOT

BUILD = Path.cwd()
OPENCL_PROGRAM = "histogram-sweep run --size 64K"
LEVEL_ZERO_PROGRAM = shlex.join(sys.argv[1:])

TOOLS = {"kernel-runner", "clcheck", "zevalidate", "histogram-sweep"}
PROGRAMS = TOOLS | {"clang-22", "clinfo", "./program", "./application"}

# What stands in for the reader's own programs and files, and for long runs.
REPLACEMENTS = [
    (r"^scripts/run", "kernel-runner"),
    (r"^srun .* (?=histogram-sweep)", ""),
    (r"--size \d+[MG]", "--size 64K"),
    (r"histogram-sweep sweep", "histogram-sweep sweep --size 64K --budget 2"),
    (r"\| (build/)?bench/.*", "| wc"),
    (r"(run_pid1234|before|after)\.csv", "run_pid*.csv"),
    (r"tests/\*\.sim", "examples/*.sim"),
    (r"(?<==)clrt\.icd", "build/vendors/clrt.icd"),
]


def indented_lines(page):
    """Without their prompts and comments."""
    return re.findall(r"^ {4,}(?:\$ )?(\S.*?)(?: +#.*)?$", page.read_text().replace("\\\n", ""), re.M)


def program_of(line):
    return re.match(r"(?:\w+=\S+ )*(\S*)", line)[1]


def commands(page):
    for line in indented_lines(page):
        for pattern, replacement in REPLACEMENTS:
            line = re.sub(pattern, replacement, line)
        is_synopsis = re.search(r"\[[A-Z]", line)
        if program_of(line) in PROGRAMS and not is_synopsis:
            yield line


def furnish(folder):
    (folder / "build").symlink_to(BUILD)
    (folder / "examples").symlink_to(ROOT / "examples")
    shutil.copy(ROOT / "examples/vecadd.cl", folder / "k.cl")
    (folder / "photo.raw").write_bytes(bytes(range(256)) * 16)


def run(command, folder):
    program = LEVEL_ZERO_PROGRAM if program_of(command) == "zevalidate" else OPENCL_PROGRAM
    command = re.sub(r"\./(application|app|program)\b", lambda _: program, command)
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")


class Examples(unittest.TestCase):
    def test_every_tool_has_an_example(self):
        self.assertLessEqual(TOOLS, {program_of(command) for page in PAGES for command in commands(page)})

    def test_the_commands_of_each_page_succeed_in_order(self):
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                furnish(Path(folder))
                for command in commands(page):
                    with self.subTest(page=page.name, command=command):
                        result = run(command, folder)
                        self.assertEqual(result.returncode, 0, result.stderr)
                        self.assertNotIn("nothing was checked", result.stderr)


unittest.main(argv=sys.argv[:1])
