"""A split is a test together with the class counts that it gives each branch."""

from collections.abc import Iterable

from attrs import frozen

from purity.spec.numbers import Rational, Real
from purity.spec.tally import Tally, like, minus, plus, pool, weight_of
from purity.spec.tree import Test


@frozen
class Part:
    """A summary of a set of rows: their class counts, and the number of rows."""

    tally: Tally
    rows: int

    def __add__(self, other: "Part") -> "Part":
        return Part(plus(self.tally, other.tally), self.rows + other.rows)

    def __sub__(self, other: "Part") -> "Part":
        return Part(minus(self.tally, other.tally), self.rows - other.rows)


Groups = dict[Rational, Part]  # the rows of each known value at a node, in ascending order


@frozen
class Split:
    """A test, a summary of the rows in each branch, and the weight of the rows with a missing value."""

    test: Test
    branches: tuple[Part, ...]
    missing: Rational = 0
    missing_side: int | None = None  # the branch whose counts include the missing values, if any

    @property
    def table(self) -> tuple[Tally, ...]:
        """The contingency table: the class counts of each branch."""
        return tuple([branch.tally for branch in self.branches])


@frozen
class ScoredSplit:
    """A test, the class counts that it gives each branch, and its score.

    Attributes
    ----------
    test
        The test, which `purity.partition` takes.
    table
        The contingency table: the class counts of each branch, or in regression its `Moments`.
    missing
        The weight of the rows that the test cannot place.
    gain
        The decrease in impurity, less any penalty that the recipe puts on a threshold.
    score
        What attributes are compared by: the gain, or the gain ratio.
    missing_side
        The branch whose counts include the rows with a missing value, if any does.

    Examples
    --------
    >>> outlook = purity.splits(purity.read("weather"), purity.ID3)[0]
    >>> outlook.table, outlook.gain
    (((3, 2), (0, 4), (2, 3)), <Bits 0.246750>)
    """

    test: Test
    table: tuple[Tally, ...]
    missing: Rational
    gain: Real
    score: Real
    missing_side: int | None = None


def together(parts: Iterable[Part]) -> Part:
    """The summary of the union of one or more disjoint sets of rows.

    >>> from purity.spec.splits import Part, together
    >>> together([Part((2, 0), 2), Part((1, 1), 2)])
    Part(tally=(3, 1), rows=4)
    """
    tallies, rows = zip(*[(part.tally, part.rows) for part in parts], strict=True)
    return Part(like(tallies[0], pool(tallies)), sum(rows))


def with_missing(split: Split, missing: Part, side: int | None) -> Split:
    """The split with the missing values counted in the given branch or, if `side` is None, in neither.

    >>> from purity.spec.splits import Part, Split, with_missing
    >>> split = Split(purity.Threshold(0, 5), (Part((1, 0), 1), Part((0, 3), 3)))
    >>> with_missing(split, Part((2, 0), 2), side=0).table
    ((3, 0), (0, 3))
    """
    if side is None:
        return Split(split.test, split.branches, weight_of(missing.tally), split.missing_side)
    branches = tuple(part + missing if v == side else part for v, part in enumerate(split.branches))
    return Split(split.test, branches, 0, side)
