"""Another program's tree, as claims about a data set: its tests, its labels, and any weights."""

import operator
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias, cast

from attrs import field, frozen

from purity.io.numbers import number_in
from purity.io.table import listed
from purity.spec.errors import PurityError
from purity.spec.history import History
from purity.spec.numbers import Rational, to_decimal
from purity.spec.recipe import Recipe
from purity.spec.tree import Fork
from purity.spec.walks import children_of

Sign: TypeAlias = Literal["<=", "<", ">", ">="]

COMPARE = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}
BEYOND = 2**1100  # stands for infinity: no cell is as great


@frozen
class Comparison:
    """x <= t, or one of its three relatives."""

    sign: Sign
    bound: Rational


@frozen
class Among:
    """x is one of these cells or, if `negated`, none of them."""

    cells: frozenset[Rational]
    negated: bool = False


@frozen
class Branch:
    """A branch's condition, and the words for it."""

    condition: Comparison | Among
    words: str

    def holds(self, cell: Rational) -> bool:
        """Whether a known cell takes this branch."""
        if isinstance(self.condition, Among):
            return (cell in self.condition.cells) != self.condition.negated
        return bool(COMPARE[self.condition.sign](cell, self.condition.bound))


@frozen
class Cut:
    """x <= bound, or x < bound if `strict`, which is the branch at position `low`."""

    bound: Rational
    strict: bool
    low: int


@frozen
class Stated:
    """A number as it was printed, and how far off printing may have put it."""

    value: Rational
    slack: Rational = 0


@frozen
class Claim:
    """One node. A leaf has no attribute; a leaf with no rows may have no label."""

    label: Stated | None = None
    attribute: int | None = None
    tests: tuple[Branch, ...] = ()
    weight: Stated | None = None
    errors: Stated | None = None
    rows: int | None = None
    tally: tuple[Rational, ...] | None = None
    missing_side: int | None = None
    fork: Fork | None = None  # if the tree is purity's own, with its surrogates

    @property
    def branches(self) -> int:
        """The number of children."""
        return len(self.tests)

    @property
    def cut(self) -> "Cut | None":
        """The test as one cut, if its branches are a comparison and its opposite."""
        match [branch.condition for branch in self.tests]:
            case [Comparison(first, bound), Comparison(second, other)] if bound == other:
                if {first, second} in ({"<=", ">"}, {"<", ">="}):
                    return Cut(bound, "<" in (first, second), int(first in (">", ">=")))
        return None


@frozen
class Printing:
    """How thresholds were rounded: to decimal places or significant digits, if at all."""

    places: int | None = None
    digits: int | None = None
    guessed: bool = False

    def slack(self, bound: Rational) -> Rational:
        """Half a unit in the last place."""
        if self.digits is not None and bound:
            exponent = to_decimal(bound, 40).adjusted()
            return Fraction(10) ** (exponent + 1 - self.digits) / 2
        return 0 if self.places is None else Fraction(1, 2 * 10**self.places)


@frozen(eq=False)
class Claims:
    """The nodes in preorder. `recipe` is the one that the tree records or that its format suggests."""

    nodes: Sequence[Claim]
    printing: Printing = field(factory=Printing)
    recipe: Recipe | None = None
    recorded: bool = False
    history: History = ()

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """For each node, the positions of its children."""
        return children_of(self.nodes)


def printed(text: str) -> Stated:
    """A printed number, which is good to half a unit in its last place."""
    number = number_in(text)
    if number is None or "," in text or " " in text:
        raise PurityError(f"{listed([text])} is not a number")
    return Stated(
        number,
        Fraction(10)
        ** max(
            -400, min(400, cast("int", Decimal(text.replace("\u2212", "-")).as_tuple().exponent))
        )
        / 2,
    )
