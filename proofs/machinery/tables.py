"""A table that stands for every table of its schema, whatever the number of rows.

It has each pattern of cells and class once, with a symbolic weight of 0 or more. A row of weight 0
is absent. This trusts that equal rows may be merged, which is false of learners that count rows.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

from attrs import frozen

import purity
from proofs.machinery.symbolic import assume, real
from purity.spec import plain
from purity.spec.problem import Problem
from purity.spec.rows import Example
from purity.spec.splits import Part
from purity.spec.tally import weight_of
from purity.textbook import samples

NUMBER = (0, 1, 3)  # the values of a numeric attribute


class Shape(NamedTuple):
    """A schema. Each attribute is a number of levels, or `NUMBER`."""

    attributes: tuple
    missing: bool = True
    classes: int = 2

    def values(self, a):
        return NUMBER if self.attributes[a] == NUMBER else range(self.attributes[a])

    def rows(self):
        """(cells, class, weight) for each pattern."""
        columns = [[*self.values(a), *[None] * self.missing] for a in range(len(self.attributes))]
        rows = [(x, y, real(f"w{x}{y}")) for x in product(*columns) for y in range(self.classes)]
        assume(*(w >= 0 for *_, w in rows))
        return rows


@cache
def data_of(shape):
    columns = {
        f"x{a}": [v if kind == NUMBER else f"v{v}" for v in [*shape.values(a)] * 12][:12]
        for a, kind in enumerate(shape.attributes)
    }
    return purity.dataset(columns | {"y": [f"c{row % shape.classes}" for row in range(12)]})


def present(pairs):
    """The values that have some weight, of (value, weight) pairs."""
    values = sorted({value for value, _ in pairs} - {None})
    return [v for v in values if sum(w for value, w in pairs if value == v) > 0]


@frozen(eq=False)
class Rows(plain.PlainRows):
    """The engine's rows. A weight stands in for a count: the books ask only whether that is 0."""

    @property
    def count(self):
        return weight_of(self.tally)

    def values(self, attribute):
        return present([(e.cells[attribute], e.weight) for e in self.examples])

    def _part(self, examples):
        return Part(tally := plain.tally_of(examples, self.problem.nothing), weight_of(tally))


class Samples(samples.Samples):
    """The textbook's."""

    def values(self, a):
        return present([(s.x[a], s.w) for s in self.samples])


def engine_rows(shape, rows, learner, kind=Rows):
    return kind(
        Problem(data_of(shape), learner), [Example(*row, at) for at, row in enumerate(rows)]
    )


def textbook_rows(shape, rows):
    return Samples(tuple(samples.Sample(*row) for row in rows), shape.classes)
