"""The measures on plain numbers. Each checks its input, makes it exact, and calls `spec`.

Weights are a sequence with one number for each class. A table has such a row for each
branch. `missing` is the weight of the rows whose value of the attribute is unknown.
"""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from purity.io.frames import as_label
from purity.io.numbers import compact
from purity.spec import impurity, information
from purity.spec.bits import Bits, Ratio
from purity.spec.errors import PurityError, expect
from purity.spec.numbers import Rational, exact

Number: TypeAlias = float | Fraction | Decimal
Weights: TypeAlias = Iterable[Number]
Table: TypeAlias = Iterable[Weights]


def _weight(given: Number) -> Rational:
    number = as_label(given) if not isinstance(given, Iterable) else None
    if number is None or isinstance(number, str) or number < 0:
        raise PurityError(f"a weight must be a number of 0 or more, not {given!r}")
    return exact(compact(number) if isinstance(number, float) else number)


def _weights(weights: Weights) -> list[Rational]:
    if isinstance(weights, Mapping) or not isinstance(weights, Iterable):
        raise PurityError(f"expected a sequence of class weights, such as [9, 5], not {weights!r}")
    return [_weight(weight) for weight in weights]


def _table(table: Table) -> list[list[Rational]]:
    expect(table, Iterable, "a table of class weights, such as [[2, 3], [4, 0]]")
    rows = [_weights(row) for row in table]
    if len({len(row) for row in rows}) > 1:
        raise PurityError("every branch needs a weight for each class")
    if not any(map(any, rows)):
        raise PurityError("the table has no weight")
    return rows


def entropy(weights: Weights) -> Bits:
    """H = −Σ p log2 p.

    >>> entropy([0.1, 0.1]) == 1
    True
    """
    return impurity.entropy(_weights(weights))


def gini(weights: Weights) -> Fraction:
    """Gini = 1 − Σ p²."""
    return impurity.gini(_weights(weights))


def joint_entropy(table: Table) -> Bits:
    """H(X, Y): the entropy of the cells."""
    return information.joint_entropy(_table(table))


def conditional_entropy(table: Table) -> Bits:
    """H(Y|X), with a row for each x."""
    return information.conditional_entropy(_table(table))


def mutual_information(table: Table) -> Bits:
    """I(X; Y) = H(Y) − H(Y|X)."""
    return information.mutual_information(_table(table))


def information_gain(table: Table, missing: Number = 0) -> Bits:
    """The mutual information, times the share ρ of the weight that is known."""
    return information.information_gain(_table(table), _weight(missing))


def split_information(table: Table) -> Bits:
    """The entropy of the branch weights."""
    return information.split_information(_table(table))


def gain_ratio(table: Table, missing: Number = 0) -> Ratio:
    """Gain over split information. It is an error if only one branch has weight."""
    rows = _table(table)
    if sum(map(any, rows)) < 2:
        raise PurityError("the gain ratio is undefined when one branch has all the weight")
    return information.gain_ratio(rows, _weight(missing))


def gini_index(table: Table) -> Fraction:
    """The weighted mean of the branches' Gini."""
    return impurity.gini_index(_table(table))


def gini_decrease(table: Table, missing: Number = 0) -> Fraction:
    """ρ · (Gini before the split − Gini index)."""
    return impurity.gini_decrease(_table(table), _weight(missing))
