"""Numbers and formulas as a textbook writes them."""

from collections.abc import Sequence
from fractions import Fraction

from purity.fast.estimate import to_float
from purity.io.numbers import rounded, text_of
from purity.show.document import Bars, Block
from purity.spec.data import Schema
from purity.spec.impurity import gini
from purity.spec.learner import Learner
from purity.spec.numbers import Rational, Real, exactly
from purity.spec.tally import Moments, Tally, weight_of

_SHORT = 10_000  # a fraction with a greater denominator is easier to read as a decimal


def decimal(number: Real) -> str:
    """Six significant digits."""
    number = exactly(number)
    return rounded(number if isinstance(number, int | Fraction) else Fraction(float(number)))


def figure(number: Real) -> str:
    """A short fraction, or else a decimal."""
    number = exactly(number)
    short = isinstance(number, Fraction) and max(number.denominator, abs(number.numerator)) < _SHORT
    return str(number) if short else decimal(number)


def result(number: Real) -> str:
    """The end of a calculation: the fraction if it is short, and the decimal."""
    return " = ".join(dict.fromkeys([figure(number), decimal(number)]))


def share(part: Rational, whole: Rational) -> str:
    """A proportion, with whole weights left unreduced so that they can be recognised."""
    if part.denominator == whole.denominator == 1 and whole < 10**12:
        return f"{part}/{whole}"
    return figure(Fraction(part, whole))


def symbol(learner: Learner) -> str:
    """The name of the learner's impurity."""
    return "Var" if learner.regression else "Gini" if learner.impurity is gini else "H"


def entropy_terms(weights: Sequence[Rational]) -> str:
    """−Σ p log2 p, with the numbers put in."""
    return "−" + " − ".join(
        f"{p}·log2({p})" for p in (share(w, sum(weights)) for w in weights if w)
    )


def impurity_terms(tally: Tally, learner: Learner) -> str:
    """The impurity's formula, with the numbers put in."""
    if isinstance(tally, Moments):
        weight, total, squares = map(decimal, tally)
        return f"{squares}/{weight} − ({total}/{weight})²"
    if learner.impurity is gini:
        return "1 − " + " − ".join(f"({share(w, sum(tally))})²" for w in tally if w)
    return entropy_terms(tally)


def contents(tally: Tally, schema: Schema) -> str:
    """The weight of each class that is present, or the weight and the mean."""
    if not weight_of(tally):
        return "no rows"
    if isinstance(tally, Moments):
        return f"weight {figure(tally.weight)}, mean {decimal(tally.mean)}"
    return ", ".join(
        f"{text_of(c)} {figure(w)}" for c, w in zip(schema.classes, tally, strict=True) if w
    )


def bars(tally: Tally, schema: Schema) -> Block:
    """`contents`, to be drawn."""
    if isinstance(tally, Moments) or not any(tally):
        return contents(tally, schema)
    words = (f"{text_of(c)} {figure(w)}" for c, w in zip(schema.classes, tally, strict=True))
    return Bars(tuple(words), tuple(to_float(w, sum(tally)) for w in tally))
