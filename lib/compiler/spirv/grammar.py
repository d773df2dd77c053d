#!/usr/bin/env python3
"""Prints the tables of grammar.h from the JSON grammars in a folder of spirv-headers."""
import json
import sys
from pathlib import Path
from typing import Any, Callable

ENUMERATIONS = {
    "BuiltIn": "spv_built_in_names",
    "ExecutionMode": "spv_execution_mode_names",
    "StorageClass": "spv_storage_class_names",
}

Entry = dict[str, Any]


def first_of_each(entries: list[Entry], key: str) -> list[Entry]:
    """A name that an extension gave is listed after the core's, with the same number."""
    by_number = {entry[key]: entry for entry in reversed(entries)}
    return [by_number[number] for number in sorted(by_number)]


def print_table(declaration: str, entries: list[Entry], row: Callable[[Entry], str]) -> None:
    print(f"const {declaration}[] = {{")
    for entry in entries:
        print(f"    {{{row(entry)}}},")
    print("    {0},\n};")


def opcode_row(instruction: Entry) -> str:
    kinds = [operand["kind"] for operand in instruction.get("operands", [])]
    return f'{instruction["opcode"]}, "{instruction["opname"]}", {"IdResultType" in kinds:d}, {"IdResult" in kinds:d}'


def main(folder: Path) -> None:
    core = json.loads((folder / "spirv.core.grammar.json").read_text())
    library = json.loads((folder / "extinst.opencl.std.100.grammar.json").read_text())
    print('#include "compiler/spirv/grammar.h"')
    print_table("struct spv_opcode spv_opcodes", first_of_each(core["instructions"], "opcode"), opcode_row)
    print_table("struct spv_name spv_opencl_std_names", library["instructions"],
                lambda entry: f'{entry["opcode"]}, "{entry["opname"]}"')
    for kind in core["operand_kinds"]:
        if kind["kind"] in ENUMERATIONS:
            print_table(f'struct spv_name {ENUMERATIONS[kind["kind"]]}', first_of_each(kind["enumerants"], "value"),
                        lambda entry: f'{entry["value"]}, "{entry["enumerant"]}"')


if __name__ == "__main__":
    main(Path(sys.argv[1]))
