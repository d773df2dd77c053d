#include "compiler/builtins/library/library.h"

/* Clang calls this for a sampler that the program spells out. A sampler is its CLK_* bits, held as a pointer. */
BUILTIN constant void *__translate_sampler_initializer(int bits) {
    return (constant void *)(ulong)(uint)bits;
}
