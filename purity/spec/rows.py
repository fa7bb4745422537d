"""The rows at a node, behind the small interface through which every rule sees them.

`plain` implements it by looking at every row. `purity.fast` implements it too, and leaves
out splits that provably cannot win or tie.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Protocol

from attrs import frozen

from purity.spec.data import Cell
from purity.spec.missing import bounded, shares
from purity.spec.numbers import Rational, Real
from purity.spec.problem import Margins, Problem
from purity.spec.recipe import Recipe
from purity.spec.splits import (
    Split,
    gain_of,
    split_information_of,
)
from purity.spec.tally import Tally
from purity.spec.tree import Fork, Test


class Candidate(Protocol):
    """An admissible split and its scores. Each is worked out only if a rule asks for it."""

    @property
    def split(self) -> Split: ...
    @property
    def gain(self) -> Real: ...
    @property
    def split_information(self) -> Real: ...


class Offer(NamedTuple):
    """An attribute's candidates in tie order, and how many there are before any shortlisting."""

    attribute: int
    candidates: Sequence[Candidate]
    number: int


class Example(NamedTuple):
    """One row. Its target is the position of its class or, in regression, its number."""

    cells: tuple[Cell, ...]
    target: Rational
    weight: Rational
    position: int = 0  # in the data set


class Rows(Protocol):
    """The rows at a node."""

    @property
    def problem(self) -> Problem: ...
    @property
    def tally(self) -> Tally: ...
    @property
    def count(self) -> int: ...
    @property
    def margins(self) -> Margins: ...
    @property
    def rounded(self) -> bool:
        """Whether a share was rounded on the way here."""

    def offers(self, attributes: Sequence[int], ties: int = 1, within: float = 0) -> list[Offer]:
        """The offers of these attributes, in that order.

        A shortlist keeps what could come `within` so much of winning, but of the splits
        that are bound to tie it need keep only the first `ties`.
        """

    def stand_ins(self, chosen: Split, every: bool = False) -> list[Split]:
        """The possible surrogates, in tie order. A shortlist keeps ties only if `every`."""

    def measure(self, test: Test) -> Split:
        """The split that a test makes."""

    def partition(self, fork: Fork) -> Sequence["Rows"]:
        """The rows in each branch."""

    def values(self, attribute: int) -> Sequence[Rational]:
        """The known values of an attribute, in ascending order."""

    def count_up_to(self, values: Sequence[Rational], bound: Rational, *, strict: bool) -> int:
        """How many of those values are ≤ the bound, or < it if strict."""

    def unplaced(self, test: Test) -> list[tuple[Cell, ...]]:
        """The cells of each row that the test cannot place."""

    def positions(self) -> list[int]:
        """Where the rows are in the data set, in ascending order."""

    def fingerprint(self) -> Hashable:
        """A value that other rows share only if they are the same, with the same weights."""

    def under(self, problem: Problem) -> "Rows":
        """The same rows under another recipe that reads the data alike."""


@frozen(eq=False)
class Scored:
    """A candidate whose scores come straight from the formulas."""

    split: Split
    recipe: Recipe

    @cached_property
    def gain(self) -> Real:
        """The decrease in impurity."""
        return gain_of(self.split.table, self.split.missing, self.recipe)

    @cached_property
    def split_information(self) -> Real:
        """The divisor of the gain ratio."""
        return split_information_of(self.split.table, self.split.missing, self.recipe)


def branch_shares(known: Sequence[Rational], recipe: Recipe) -> tuple[list[Fraction], bool]:
    """The shares in which missing rows are sent on, and whether they were rounded.

    >>> branch_shares([4, 2], purity.C45)
    ([Fraction(2, 3), Fraction(1, 3)], False)
    """
    true = shares(known)
    used = bounded(true) if recipe.round_shares else true
    return [share if share > recipe.tolerance else Fraction(0) for share in used], used != true
