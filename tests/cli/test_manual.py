"""What every command says of itself. The first argument is the command."""
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMMAND = Path(sys.argv[1]).absolute()


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return result.stdout + result.stderr


def flags_in(text):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M))


class Manual(unittest.TestCase):
    help = output(COMMAND, "--help")

    def complete(self, *words, cwd=None):
        script = ('eval "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '"_hetkit_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf "%s\\n" "${COMPREPLY[@]}"')
        return set(output("bash", "-c", script, output(COMMAND, "--help=bash"), COMMAND.name, *words,
                          cwd=cwd).splitlines())

    def test_help_has_examples_and_fits_a_wide_terminal(self):
        self.assertRegex(self.help, rf"(?s)^Usage: {COMMAND.name} .*\nExamples:\n  {COMMAND.name}")
        self.assertLessEqual(max(map(len, self.help.splitlines())), 120)

    def test_version(self):
        self.assertRegex(output(COMMAND, "--version"), rf"^{COMMAND.name} \(hetkit\) \d+\.\d+\.\d+\n$")

    def test_a_failed_write_is_reported(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([COMMAND, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write", result.stderr)

    def test_the_manual_page_has_every_flag_and_no_warning(self):
        page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", input=output(COMMAND, "--help=man"))
        self.assertNotIn("troff:", page)
        self.assertEqual(flags_in(page), flags_in(self.help))

    def test_completion_offers_every_flag_and_the_files_for_one(self):
        modes = re.findall(rf"^ +{COMMAND.name} (\w+) \[OPTION", self.help, re.M)
        self.assertEqual(self.complete("--").union(*(self.complete(mode, "--") for mode in modes)), flags_in(self.help))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a $(b)").touch()
            self.assertEqual(self.complete(re.search(r"(--[\w-]+) FILE", self.help)[1], "a", cwd=folder), {"a $(b)"})


unittest.main(argv=sys.argv[:1])
