"""unique-commands.py BUILD OUT: writes a compilation database to OUT with one command for each source file of ours.

Prints those files, slowest first (C++, then by size), each followed by a NUL.
"""
import json
import sys
from pathlib import Path

build, out = (Path(argument).resolve() for argument in sys.argv[1:])
commands: dict[Path, object] = {}
for command in json.loads((build / "compile_commands.json").read_text()):
    source = (build / command["file"]).resolve()
    if source.suffix in (".c", ".cpp") and build not in source.parents:
        commands.setdefault(source, command)

out.mkdir(exist_ok=True)
(out / "compile_commands.json").write_text(json.dumps(list(commands.values())))
for source in sorted(commands, key=lambda path: (path.suffix != ".cpp", -path.stat().st_size)):
    print(source, end="\0")
