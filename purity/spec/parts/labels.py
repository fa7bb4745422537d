"""What a node predicts."""

from collections.abc import Sequence

from attrs import frozen
from toolz import unique

from purity.spec.data import Label, Schema
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational
from purity.spec.tally import Moments, Tally
from purity.spec.ties import first_best


def preferred(names: Sequence[Label], first: Sequence[Label]) -> tuple[int, ...]:
    """The positions of the names: those that are to come first, then the rest in order.

    >>> preferred(["a", "b", "c"], ["c"])
    (2, 0, 1)
    """
    for name in first:
        if name not in names:
            raise PurityError(f"the tie preference names {name!r}, which the data does not have")
    return tuple(unique([*map(names.index, first), *range(len(names))]))


def majority(tally: Tally, preference: Sequence[int], margin: Rational = 0) -> Rational:
    """The first class of greatest weight or, in regression, the mean.

    >>> majority((2, 5, 5), preference=(0, 2, 1)), majority(Moments(2, 5, 13), ())
    (2, Fraction(5, 2))
    """
    if isinstance(tally, Moments):
        return tally.mean
    return first_best(preference, tally.__getitem__, margin)


@frozen
class Majority:
    """The class of greatest weight. A tie goes to those in `first`, and then by the schema's order.

    >>> Majority(first=("no",)).preference(melon.schema)
    (1, 0)
    """

    first: tuple[Label, ...] = ()

    def preference(self, schema: Schema) -> tuple[int, ...]:
        """The classes in the order that wins a tie."""
        return preferred(schema.classes, self.first)
