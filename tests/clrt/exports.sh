#!/bin/sh
# The library lives in other people's processes: it exports only what an ICD loader needs, and needs no compiler.
set -eu
exports=$(nm -D --defined-only --format=just-symbols "$1" | tr '\n' ' ')
if [ "$exports" != "clGetExtensionFunctionAddress clIcdGetPlatformIDsKHR " ]; then
    echo "unexpected exports: $exports"
    exit 1
fi
! readelf -d "$1" | grep -E 'NEEDED.*(LLVM|clang|stdc\+\+|atomic|OpenCL)'
