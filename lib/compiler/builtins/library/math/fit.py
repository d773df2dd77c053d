#!/usr/bin/python3
"""Derives the math library's constants. Needs gmpy2; the build does not run it.

    ./fit.py | clang-format-22 --assume-filename=coefficients.h > coefficients.h

Fits are near-minimax: Lawson's iteratively reweighted least squares on Chebyshev points. A quotient is made linear by
dividing each equation by the previous round's denominator.
"""

from dataclasses import dataclass
from operator import mul
from typing import Any, Callable, Iterator, Sequence

import gmpy2
from gmpy2 import asin, atan, atanh, cos, erf, erfc, exp, exp2, exp10, expm1, gamma, log, log1p, mpfr, sin, sqrt

gmpy2.get_context().precision = 400
PI = gmpy2.const_pi()
POINTS = 120
ROUNDS = 25
GAMMA_SHIFT = 5

Real = Any  # An mpfr, or a Python number that mixes with one. gmpy2 declares no types.
Reals = Sequence[Real]
Function = Callable[[Real], Real]


@dataclass
class Format:
    precision: int
    exponent_bits: int
    suffix: str

    def literal(self, value: Real) -> str:
        mantissa, exponent = float(mpfr(value, self.precision)).hex().split("p")
        return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Format(24, 8, "f")
DOUBLE = Format(53, 11, "")


@dataclass
class Fit:
    """Approximates target(x). An error counts relative to scale(x), which is the target itself unless given."""

    name: str
    meaning: str
    interval: tuple[Real, Real]
    terms: int
    target: Function
    scale: Function | None = None
    denominator_terms: int = 0
    known: Reals = ()


def dot(a: Reals, b: Reals) -> Real:
    return sum(map(mul, a, b))


def evaluate(terms: Reals, x: Real) -> Real:
    return sum(c * x**i for i, c in enumerate(terms))


def least_squares(columns: Sequence[Reals], wanted: Reals, weights: Reals) -> Reals:
    """Solves the normal equations, whose poor condition the working precision absorbs."""
    weighted = [list(map(mul, column, weights)) for column in columns]
    rows = [[dot(left, right) for right in [*columns, wanted]] for left in weighted]
    for i, pivot in enumerate(rows):
        pivot[:] = [value / pivot[i] for value in pivot]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[i] * other for value, other in zip(row, pivot)]
    return [row[-1] for row in rows]


class Samples:
    def __init__(self, fit: Fit, count: int):
        low, high = fit.interval
        self.fit = fit
        self.xs = [low + (high - low) * (1 - cos(PI * (i + 0.5) / count)) / 2 for i in range(count)]
        self.ys = [fit.target(x) for x in self.xs]
        self.scales = [fit.scale(x) for x in self.xs] if fit.scale else self.ys

    def errors(self, top: Reals, bottom: Reals) -> Reals:
        points = zip(self.xs, self.ys, self.scales)
        return [abs((evaluate(top, x) / evaluate(bottom, x) - y) / scale) for x, y, scale in points]

    def minimax(self, known: Reals) -> tuple[Reals, Reals]:
        """The numerator that starts with the known terms, and the denominator, which starts with 1."""
        columns = [[x**i for x in self.xs] for i in range(len(known), self.fit.terms)]
        free = len(columns)
        columns += [[-y * x**i for x, y in zip(self.xs, self.ys)] for i in range(1, self.fit.denominator_terms)]
        wanted = [y - evaluate(known, x) for x, y in zip(self.xs, self.ys)]
        emphasis, bottom = [1] * len(self.xs), [1]
        for step in range(ROUNDS):
            weights = [e / (s * evaluate(bottom, x)) ** 2 for e, s, x in zip(emphasis, self.scales, self.xs)]
            solution = least_squares(columns, wanted, weights)
            top, bottom = [*known, *solution[:free]], [1, *solution[free:]]
            if step >= 3:  # By now the denominator has settled.
                emphasis = list(map(mul, emphasis, self.errors(top, bottom)))
        return top, bottom


def print_fit(fit: Fit, form: Format) -> None:
    samples = Samples(fit, POINTS)
    top, bottom = samples.minimax(fit.known)
    if not fit.denominator_terms:
        for count in (1, 2):  # The higher terms make up for the rounding of the two that matter most.
            top, bottom = samples.minimax([mpfr(c, form.precision) for c in top[:count]])
    top, bottom = ([mpfr(c, form.precision) for c in terms] for terms in (top, bottom))
    error = max(Samples(fit, 8 * POINTS).errors(top, bottom))
    low, high = fit.interval
    print(f"/* {fit.meaning}, on [{low:.4g}, {high:.4g}]. Error {float(error):.1e}. */")
    for part, terms in (("top", top), ("bottom", bottom)) if fit.denominator_terms else (("terms", top),):
        print(f"static constant real {fit.name}_{part}[] = {{{', '.join(map(form.literal, terms))}}};")


def of_square(function: Function) -> Function:
    return lambda z: function(sqrt(z))


def odd_tail(name: str, meaning: str, limit: Real, terms: int, function: Function) -> Fit:
    """P in function(x) = x + x^3 P(x^2)."""
    target = of_square(lambda x: (function(x) - x) / x**3)
    return Fit(name, meaning, (0, limit**2), terms, target, of_square(lambda x: function(x) / x**3))


def even_tail(name: str, meaning: str, limit: Real, terms: int, function: Function) -> Fit:
    """P in function(x) = 1 + x^2 P(x^2)."""
    target = of_square(lambda x: (function(x) - 1) / x**2)
    return Fit(name, meaning, (0, limit**2), terms, target, of_square(lambda x: function(x) / x**2))


def exponential(name: str, limit: Real, terms: int, function: Function) -> Fit:
    return Fit(name, f"{name}(x) = P(x)", (-limit, limit), terms, function, known=(1,))


def log_ratio(u: Real) -> Real:
    return 2 * atanh(u / 2)


def common_fits(pick: Callable[[Any, Any], Any]) -> Iterator[Fit]:
    yield exponential("exp", 0.3467, pick(6, 12), exp)
    yield exponential("exp2", 0.5, pick(6, 12), exp2)
    yield exponential("exp10", 0.1506, pick(7, 12), exp10)
    yield Fit("expm1", "expm1(x) = x + x^2 P(x)", (-0.3467, 0.3467), pick(5, 11),
              lambda x: (expm1(x) - x) / x**2, lambda x: expm1(x) / x**2)
    yield odd_tail("sinh", "sinh(x) = x + x^3 P(x^2)", 0.3467, pick(2, 5), gmpy2.sinh)
    yield even_tail("cosh", "cosh(x) = 1 + x^2 P(x^2)", 0.3467, pick(3, 5), gmpy2.cosh)
    yield odd_tail("sin", "sin(x) = x + x^3 P(x^2)", pick(0.88, 0.786), pick(3, 6), sin)
    yield even_tail("cos", "cos(x) = 1 + x^2 P(x^2)", pick(0.88, 0.786), pick(4, 7), cos)
    yield Fit("tan", "tan(x) = x P(x^2) / Q(x^2)", (0, pick(0.88, 0.786) ** 2), pick(2, 4),
              of_square(lambda x: gmpy2.tan(x) / x), denominator_terms=pick(3, 4), known=(1,))
    yield odd_tail("asin", "asin(x) = x + x^3 P(x^2)", 0.5, pick(5, 12), asin)
    yield odd_tail("atan", "atan(x) = x + x^3 P(x^2)", 1, pick(8, 19), atan)
    yield Fit("erf", "erf(x) = x P(x^2) / Q(x^2)", (0, pick(3.9, 5.9) ** 2), pick(6, 13),
              of_square(lambda x: erf(x) / x), denominator_terms=pick(6, 14))
    yield Fit("erfc", "erfc(x) = exp(-x^2) P(x) / Q(x)", (0, pick(10.1, 27.3)), pick(5, 10),
              lambda x: erfc(x) * exp(x * x), denominator_terms=pick(6, 11), known=(1,))
    yield Fit("lgamma", "lgamma(x + 1) = x (x - 1) P(x) / Q(x)", (0, 7), pick(5, 9),
              lambda x: log(gamma(x + 1)) / (x * (x - 1)), denominator_terms=pick(5, 10))
    yield Fit("stirling", "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x", (0, 1 / 64), pick(2, 5),
              of_square(lambda r: (gmpy2.lngamma(1 / r) + (1 / r - 0.5) * log(r) + 1 / r - log(2 * PI) / 2) / r),
              of_square(lambda r: gmpy2.lngamma(1 / r) / r))


def float_fits() -> Iterator[Fit]:
    yield from common_fits(lambda single, _: single)
    yield Fit("log", "log(1 + x) = x + x^2 P(x)", (-0.2929, 0.4143), 8,
              lambda x: (log1p(x) - x) / x**2, lambda x: log1p(x) / x**2)
    yield odd_tail("log_ratio", "log((2 + x) / (2 - x)) = x + x^3 P(x^2)", 0.3432, 3, log_ratio)
    yield Fit("sin_turns", "sin(2 pi x) = x P(x^2)", (0, 0.25), 6, of_square(lambda x: sin(2 * PI * x) / x),
              of_square(lambda x: 1 / (x + 0.05)))
    yield Fit("cos_turns", "cos(2 pi x) = P(x^2)", (0, 0.25), 7, of_square(lambda x: cos(2 * PI * x)),
              lambda _: 1, known=(1,))


def double_fits() -> Iterator[Fit]:
    yield from common_fits(lambda _, double: double)
    yield odd_tail("wide_sin", "sin(x) = x + x^3 P(x^2)", 1.572, 8, sin)
    yield odd_tail("log_ratio", "log((2 + x) / (2 - x)) = x + x^3 P(x^2)", 0.3432, 7, log_ratio)
    yield Fit("log_ratio_rest", "log((2 + x) / (2 - x)) = x + x^3 / 12 + x^5 P(x^2)", (0, 0.3432**2), 7,
              of_square(lambda x: (log_ratio(x) - x - x**3 / 12) / x**5), of_square(lambda x: log_ratio(x) / x**5))
    yield Fit("gamma", "gamma(x + 1) = (x + GAMMA_SHIFT)^(x + 1/2) exp(-x) P(x) / Q(x)", (0, 200), 8,
              lambda x: gamma(x + 1) * exp(x) / (x + GAMMA_SHIFT) ** (x + 0.5), denominator_terms=8)


def print_split(name: str, value: Real, form: Format, parts: Sequence[str], head_bits: int | None = None) -> None:
    for part in parts:
        with gmpy2.local_context(round=gmpy2.RoundDown if head_bits else gmpy2.RoundToNearest):
            piece = mpfr(value, head_bits or form.precision)
        print(f"#define {name}_{part} ({form.literal(piece)})")
        value, head_bits = value - piece, None


def print_constants(form: Format) -> None:
    print("/* Sums of parts. A HEAD is so short that its product with any exponent is exact. A TAIL is positive. */")
    head_bits = form.precision - form.exponent_bits - 1
    print_split("LN2", log(2), form, ("HEAD", "TAIL"), head_bits)
    print_split("LOG10_2", gmpy2.log10(2), form, ("HEAD", "TAIL"), head_bits)
    print_split("HALF_PI", PI / 2, form, ("HIGH", "MIDDLE", "LOW"))


def print_double_constants() -> None:
    print_split("TWELFTH", 1 / mpfr(12), DOUBLE, ("HIGH", "LOW"))
    print(f"#define GAMMA_SHIFT {GAMMA_SHIFT}")
    with gmpy2.local_context(precision=1400):
        pi = gmpy2.const_pi()
        words = [f"{int(gmpy2.floor(2 / pi * 2 ** (64 * i))) % 2**64:#018x}" for i in range(20)]
    print("/* 2 / pi in words of 64 bits, from its whole part on. */")
    print(f"static constant ulong two_over_pi_words[] = {{{', '.join(words)}}};")
    print(f"#define QUARTER_PI_FRACTION {int(PI * 2**62):#x}UL /* pi / 4, times 2^64. */")


def main() -> None:
    print("/* Written by fit.py. Terms run from the constant one up; errors are relative, after rounding. */")
    print("#pragma once\n\n#if REAL_BITS == 32\n")
    print_constants(FLOAT)
    for fit in float_fits():
        print_fit(fit, FLOAT)
    print("\n#else\n")
    print_constants(DOUBLE)
    print_double_constants()
    for fit in double_fits():
        print_fit(fit, DOUBLE)
    print("\n#endif")


if __name__ == "__main__":
    main()
