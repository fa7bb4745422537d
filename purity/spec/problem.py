"""A dataset together with a learner: everything that is the same at every node of a tree."""

import math
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

from attrs import evolve, field, frozen

from purity.spec.data import Dataset, Schema
from purity.spec.numbers import Rational
from purity.spec.parts.labels import preferred
from purity.spec.tally import Moments, Tally

if TYPE_CHECKING:
    from purity.spec.learner import Learner


@frozen(eq=False)
class Problem:
    """A dataset to learn from, and the learner to apply to it."""

    data: Dataset
    learner: "Learner"
    # In regression, the number that each label of the target column is or spells.
    outcomes: tuple[Rational | float, ...] = field(default=(), repr=False)
    every_tie: bool = False  # whether to include the subsets that may tie with the best one

    @cached_property
    def schema(self) -> Schema:
        """The schema of the tree. That of a regression tree has no classes."""
        return evolve(self.data.schema, classes=()) if self.learner.regression else self.data.schema

    @cached_property
    def attributes(self) -> tuple[int, ...]:
        """The positions of the attributes, in the order that breaks ties."""
        return preferred([a.name for a in self.schema.attributes], self.learner.choice.first)

    @cached_property
    def classes(self) -> tuple[int, ...]:
        """The positions of the classes, in the order that breaks ties."""
        return self.learner.label.preference(self.schema)

    @cached_property
    def size(self) -> int:
        """The number of rows that have a known target and a positive weight."""
        weights = repeat(1) if self.data.weights is None else self.data.weights.cells()
        return sum(
            bool(w) and not math.isnan(y)
            for y, w in zip(self.data.target.keys, weights, strict=False)
        )

    @cached_property
    def nothing(self) -> Tally:
        """The class counts or, in regression, the moments of an empty set of rows."""
        return Moments(0, 0, 0) if self.learner.regression else (0,) * len(self.schema.classes)
