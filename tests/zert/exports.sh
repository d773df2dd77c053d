#!/bin/sh
# The driver lives in other people's processes: it exports only the loader's getters, and needs no loader or compiler.
set -eu
if nm -D --defined-only --format=just-symbols "$1" | grep -vE '^ze[str]?Get[A-Za-z]+ProcAddrTable$'; then
    echo "those exports are unexpected"
    exit 1
fi
! readelf -d "$1" | grep -E 'NEEDED.*(LLVM|clang|stdc\+\+|atomic|ze_loader)'
