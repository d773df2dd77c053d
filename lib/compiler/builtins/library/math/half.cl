/* The math functions for half that depend on its format. The others go through float. */
#include "compiler/builtins/library/library.h"

BUILTIN half nan(ushort code) {
    return as_half((ushort)(0x7e00 | (code & 0x3ff)));
}

BUILTIN half nextafter(half from, half toward) {
    float x = from, y = toward;
    ushort next = as_ushort(from) + ((x < y) == (x > 0) ? 1 : -1);
    next = x == 0 ? (as_ushort(toward) & 0x8000) | 1 : next;
    next = x == y ? as_ushort(toward) : next;
    return x != x || y != y ? NAN : as_half(next);
}

BUILTIN half fract(half x, private half *whole) {
    const float below_one = 0x1.ffcp-1f;
    float wide_whole;
    float fraction = fract((float)x, &wide_whole);
    *whole = wide_whole;
    return fraction > below_one ? below_one : fraction;
}
