#!/usr/bin/env python3
"""Prints the LLVM declaration of every built-in overload that a program can call on our device.

Usage: declarations.py CLANG LIB_DIRECTORY

Clang's header opencl-c.h lists the overloads. A call to each is then compiled against Clang's internal table, which is
what the compiler uses, so the names are mangled as they are in real programs.
"""

import re
import subprocess
import sys

# Version 1.2 has no generic address space, so it has overloads of its own.
STANDARDS = ["CL1.2", "CL3.0"]
PROTOTYPE = re.compile(r"(\w+)\s*\(([^()]*)\)\s*$")
ATTRIBUTE = re.compile(r"__attribute__\s*\(\(\w+(\([^()]*\))?\)\)")
PRAGMAS = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def run(command, source):
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def extension_option(clang, lib):
    source = '#include "compiler/extensions.h"\nKC_CLANG_EXTENSION_OPTION'
    return "".join(re.findall(r'"([^"]*)"', run([clang, "-E", "-P", "-I", lib, "-x", "c", "-"], source)))


def parameter_type(parameter):
    """Drops the name, which most parameters in the header do not have."""
    words = re.findall(r"\w+|\*", parameter)
    qualifier = re.compile(r"(__)?(const|volatile|unsigned|global|local|private|constant|generic|read_\w+|write_only)")
    types = [word for word in words if word != "*" and not qualifier.fullmatch(word)]
    return " ".join(words[:-1] if len(types) > 1 else words)


def callers(header):
    for number, statement in enumerate(re.sub(r"(?m)^#.*", "", header).split(";")):
        prototype = PROTOTYPE.search(ATTRIBUTE.sub("", statement))
        if "overloadable" not in statement or not prototype:
            continue
        name, parameters = prototype.groups()
        types = [parameter_type(each) for each in parameters.split(",") if each.strip() not in ("", "void")]
        formals = ", ".join(f"{each} p{index}" for index, each in enumerate(types))
        actuals = ", ".join(f"p{index}" for index in range(len(types)))
        yield f"void call{number}({formals or 'void'}) {{ {name}({actuals}); }}\n"


def declarations(clang, lib, extensions, standard):
    command = [clang, "--target=spir64", "-x", "cl", f"-cl-std={standard}", "-w", "-Xclang", extensions, "-"]
    header = run([*command, "-cl-no-stdinc", "-Xclang", "-finclude-default-header", "-E", "-P"], "")
    header = re.sub(r"(block_write\w*\()read_only", r"\1write_only", header)  # A slip in the header.
    prelude = f'#include "{lib}/compiler/intel_sub_groups.cl"\n{PRAGMAS}'
    module = run([*command, "-O0", "-S", "-emit-llvm", "-o", "-"], prelude + "".join(callers(header)))
    for line in re.findall(r"(?m)^declare .*\)", module):
        yield re.sub(r'target\("[^()]*\)', "ptr addrspace(1)", line)


def main():
    clang, lib = sys.argv[1:]
    extensions = extension_option(clang, lib)
    lines = {line for standard in STANDARDS for line in declarations(clang, lib, extensions, standard)}
    print("\n".join(sorted(lines)))


if __name__ == "__main__":
    main()
