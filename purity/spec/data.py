"""Data sets: a schema, and a column of cells for each attribute.

A *cell* is an exact number, the position of a level in its attribute, or None if missing.
"""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from sys import float_info
from typing import Literal, TypeAlias

from attrs import field, frozen

from purity.spec.numbers import Rational, exact

Label: TypeAlias = str | bool | int | float | Fraction
Cell: TypeAlias = Rational | None
Kind: TypeAlias = Literal["numeric", "categorical", "ordered"]


@frozen
class Attribute:
    """A column that tests may use. An ordered one is split like a number, on its levels."""

    name: str
    kind: Kind
    levels: tuple[Label, ...] = ()


@frozen
class Schema:
    """The attributes and the classes, each in the order that breaks ties."""

    attributes: tuple[Attribute, ...]
    target: str
    classes: tuple[Label, ...]


@frozen
class Column:
    """Cells packed as doubles, called keys, so that a million rows are one immutable value.

    NaN is missing, and keys are ordered as their cells are. A key is the cell itself,
    unless some number in the column has too many digits for a double: then every key
    is a position in `numbers`. For a category, a key is a position in `labels`.

    >>> pack([0.1, math.nan, 2.0]).cells()
    [Fraction(1, 10), None, 2]
    """

    packed: bytes = field(repr=False)
    numbers: tuple[Rational, ...] = field(default=(), repr=False)
    labels: tuple[Label, ...] = field(default=(), repr=False)

    @property
    def keys(self) -> Sequence[float]:
        """The key of each row."""
        return memoryview(self.packed).cast("d")

    def cell(self, key: float) -> Rational:
        """The cell that a key stands for."""
        return self.numbers[int(key)] if self.numbers else exact(key)

    def cells(self) -> list[Cell]:
        """The cell of each row."""
        known = {key: self.cell(key) for key in set(self.keys) if not math.isnan(key)}
        return [known.get(key) for key in self.keys]

    def last_key(self, bound: Rational, *, strict: bool) -> float:
        """The greatest key whose cell is ≤ the bound, or < it if strict.

        >>> pack([]).last_key(Fraction(1, 10), strict=True)
        0.09999999999999999
        """
        if self.numbers:
            return (bisect_left if strict else bisect_right)(self.numbers, bound) - 1
        try:
            key = float(bound)
        except OverflowError:
            return float_info.max if bound > 0 else -math.inf
        within = exact(key) < bound if strict else exact(key) <= bound
        return key if within else math.nextafter(key, -math.inf)


def pack(
    keys: Iterable[float], numbers: Iterable[Rational] = (), labels: Iterable[Label] = ()
) -> Column:
    """A column from its keys."""
    return Column(array("d", keys).tobytes(), tuple(numbers), tuple(labels))


@frozen
class Dataset:
    """A table to learn from. Rows of weight 0 or of unknown class are kept, but not learnt."""

    schema: Schema
    columns: tuple[Column, ...] = field(repr=False)
    target: Column = field(repr=False)
    weights: Column | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.target.keys)
