"""The hunt's datasets. Most are small, since small ones find most faults; a few go to the bounds.

Each has a random generator of its own, seeded by the hunt's seed and the dataset's number, so any
process can make any one of them.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import TypeAlias, cast

from attrs import frozen
from toolz import unique

from purity.api.fitting import fit
from purity.compiler import classes_named
from purity.oracle.hunt.auditing import searched_root
from purity.oracle.hunt.cases import (
    MAX_ROWS,
    NEAR,
    TARGET,
    WEIGHT,
    Bounds,
    Case,
    is_constant_fraction,
)
from purity.oracle.hunt.programs import Value
from purity.spec.errors import PurityError
from purity.spec.grow import decide
from purity.spec.learner import Learner
from purity.spec.parts.choosing import Competitor
from purity.spec.parts.custom import PartError
from purity.spec.parts.stops import MaxDepth, MinSize
from purity.spec.parts.tests import Subsets
from purity.spec.rows import Rows, Site
from purity.spec.tree import Tree

Cells: TypeAlias = list[Value]
Pool: TypeAlias = Sequence[Value]  # the values from which a column is drawn

# Few distinct values make ties common.
_CLASSES = [tuple("NYMZ"[:count]) for count in (2, 2, 2, 3, 3, 4)]
_LETTERS = "pqrstabcdeghijklmouvwxyz"  # without f and n, which some programs read as booleans
_CATEGORIES = [tuple(_LETTERS[:count]) for count in (2, 3, 2, 3, 4, 5)]
_NUMBERS: list[Pool] = [
    *(range(count) for count in (2, 3, 4, 6, 10, 60)),
    (0, -1, 2, -3, 10, 25),
    tuple(tenths / 10 for tenths in range(1, 9)),
]
_EXTREME_NUMBERS: list[Pool] = [
    (0.3, 0.30000000000000004, 0.3000000000000001, 0.29999999999999993),  # neighbouring doubles
    (0, 1e-7, 2e-7, 1e-12, 1e-5),  # closer than a hidden epsilon
    (16777216, 16777217, 16777218, 16777219),  # equal in single precision
    (1e15, 1e15 + 1, 1e15 + 3, 1e15 + 4),
    (0, -1e30, 1e30, 1e-30, 5e-324),
]
_MANY_NUMBERS: list[Pool] = [range(1000), tuple(quarters / 4 for quarters in range(-400, 400))]
_WEIGHTS: list[Pool] = [(1, 2, 3), (1, 1, 1, 10), (1, 0.5, 0.25, 2.5)]
_EXTREME_WEIGHTS: list[Pool] = [(1, 0, 2), (1, 0.1, 1e-5)]

# The least and most rows, and the fewest attributes. The average-gain rule needs three
# attributes, and pruning leaves nothing of a tree unless there are many rows.
_SIZES = (
    *((2, 5, 1), (4, 8, 3), (5, 8, 2), (9, 16, 3), (3, 6, 1), (6, 8, 3), (17, 32, 2)),
    *((3, 5, 2), (4, 7, 1), (5, 8, 3), (3, 6, 2), (9, 12, 2), (33, 60, 1)),
)
_TRIES_PER_SIZE = 2
_MOST_INCOMPLETE = 4  # columns; fractional rows multiply with each one
_MOST_FOR_SUBSETS = 8  # categories, if the recipe tries every subset of them
_STAIRS = (16, 24)  # the least and most blocks of a staircase


@frozen(eq=False)
class Drawn:
    """A dataset, and what the reference learner makes of it. That is worked out only on demand."""

    case: Case
    learner: Learner

    @cached_property
    def tree(self) -> Tree:
        return fit(self.case.data, self.learner, engine="fast")

    @property
    def may_prune(self) -> bool:
        return bool(self.learner.prune or self.learner.history)

    @cached_property
    def root(self) -> Rows | None:
        """The rows at the root, ready for an audit, if they alone decide whether the tree is split."""
        if self.may_prune or self.learner.max_leaves:
            return None
        return searched_root(self.case.data, self.learner)

    def is_split(self) -> bool:
        """Whether the tree is more than a leaf. Raises `PurityError` if the recipe does not suit."""
        if self.root is not None:
            with suppress(PartError):  # `fit` raises it again, and names the node
                return isinstance(decide(Site(self.root)), Competitor)
        return self.tree.leaves > 1


def is_meant_to_split(learner: Learner) -> bool:
    """Whether the recipe allows a split at all."""
    return MaxDepth(0) not in learner.stops


def _drawn_from(pool: Pool, rows: int, random: Random) -> Cells:
    """Cells from the pool. Some columns have a dominant value and rare ones."""
    if len(pool) <= len(_LETTERS) and random.random() < 0.3:
        return random.choices(pool, [random.random() ** 2 + 0.02 for _ in pool], k=rows)
    return random.choices(pool, k=rows)


def _sides(cells: Cells, random: Random) -> Cells:
    """Each row's category, or its side of a random threshold."""
    pivot = random.choice(cells)
    if isinstance(pivot, int | float):
        return [cell <= pivot if isinstance(cell, int | float) else cell for cell in cells]
    return cells


def _learnable(attributes: list[Cells], labels: Pool, random: Random) -> Cells:
    """Labels that follow a few attributes, with a little noise, so that pruning leaves a tree."""
    causes = random.sample(attributes, min(len(attributes), random.randint(1, 3)))
    keys = list(zip(*(_sides(cells, random) for cells in causes), strict=True))
    rule = {key: random.choice(labels) for key in unique(keys)}
    noise = random.choice((0.05, 0.125, 0.25))
    return [random.choice(labels) if random.random() < noise else rule[key] for key in keys]


def _without_contradictions(attributes: list[Cells], target: Cells) -> Cells:
    """The target, with each row given the label of the first row that equals it."""
    first: dict[tuple[Value, ...], Value] = {}
    rows = zip(*attributes, strict=True)
    return [first.setdefault(row, label) for row, label in zip(rows, target, strict=True)]


@frozen
class Datasets:
    """The datasets for one seed and one reference learner."""

    bounds: Bounds
    learner: Learner
    seed: int

    def draw(self, number: int) -> Drawn | PurityError:
        """The dataset of this number, or the reason why none that was tried suits the recipe.

        A tree of one leaf shows little, so three datasets in four are drawn again until the
        reference learner splits them.
        """
        random = Random(f"{self.seed}/{number}")
        wants_split = is_meant_to_split(self.learner) and number % 4 != 2
        found: Drawn | PurityError = PurityError("every dataset drawn had an empty column")
        for attempt in range(_TRIES_PER_SIZE * len(_SIZES)):
            drawn = Drawn(self._case(number, attempt, random), self.learner)
            if not drawn.case.is_typed:
                continue
            try:
                is_split = drawn.is_split()
            except PartError:  # a fault of the reference, which no other dataset will mend
                raise
            except PurityError as error:
                found = found if isinstance(found, Drawn) else error
                continue
            if is_split or not wants_split:
                return drawn
            found = found if isinstance(found, Drawn) else drawn
        return found

    # The size

    @property
    def _spare_rows(self) -> int:
        """How many rows beyond two the recipe needs in order to split."""
        minimums = [stop.minimum for stop in self.learner.stops if isinstance(stop, MinSize)]
        return max(0, math.ceil(max(minimums, default=0)) - 2)

    @property
    def _row_range(self) -> tuple[int, int]:
        usual_most = min(MAX_ROWS, max(self.bounds.reach.rows, NEAR.rows + self._spare_rows))
        most = self.bounds.rows.most or usual_most
        return min(most, max(self.bounds.rows.least or 2, 2 + self._spare_rows)), most

    @property
    def _column_range(self) -> tuple[int, int]:
        return self.bounds.columns.least or 1, self.bounds.columns.most or self.bounds.reach.columns

    @property
    def _limits_growth(self) -> bool:
        """Whether the learner has a limit that only a tree of several splits comes up against."""
        learner = self.learner
        has_depth = any(isinstance(stop, MaxDepth) for stop in learner.stops)
        return has_depth or learner.max_leaves is not None or bool(learner.vetoes)

    def _is_large(self, rows: int) -> bool:
        return rows > NEAR.rows + self._spare_rows

    def _size(self, number: int, attempt: int, random: Random) -> tuple[int, int]:
        """The numbers of rows and of attributes."""
        least_rows, most_rows = self._row_range
        least_columns, most_columns = self._column_range
        if number % 64 == 2 and attempt == 0:
            return self.bounds.rows.least or least_rows, least_columns
        # Bounds that the user gave are tried at once. Otherwise the large datasets, which may take
        # a plain learner seconds each, are rarer and come later.
        is_asked = self.bounds.rows.most or self.bounds.columns.most or self.bounds.reach == NEAR
        if (number % 64 == 7) if is_asked else (number % 256 == 39):
            return most_rows, most_columns
        if number % (8 if is_asked else 16) == (7 if is_asked else 15) and self._is_large(
            most_rows
        ):
            # Uniform in the logarithm, since the cost grows with the size.
            start = max(least_rows, NEAR.rows)
            rows = round(start * (most_rows / start) ** random.random())
            return rows, min(random.randint(least_columns, most_columns) for _ in range(2))

        low, high, fewest = _SIZES[(number + attempt // _TRIES_PER_SIZE) % len(_SIZES)]
        rows = random.randint(low, high) + max(0, least_rows - 2)
        if self._limits_growth and random.random() < 0.7:
            rows += random.randint(4, 16)
        if rows > most_rows:
            rows = random.randint(least_rows, most_rows)
        if random.random() < 0.75:
            most_columns = min(most_columns, least_columns + NEAR.columns - 1)
        return rows, random.randint(min(most_columns, max(fewest, least_columns)), most_columns)

    # The cells

    def _case(self, number: int, attempt: int, random: Random) -> Case:
        rows, width = self._size(number, attempt, random)
        traits = self.bounds.traits
        labels = random.choice(self._number_pools if self.bounds.regression else _CLASSES)
        wants_depth = number % 64 == 15 and attempt == 0 and self._is_large(self._row_range[1])
        if wants_depth and "numeric attributes" in traits:
            attributes, target = self._staircase(rows, labels, random)
        elif number % 64 == 10 and attempt == 0 and width > 1:
            attributes, target = self._exclusive_or(rows, width, labels)
        else:
            attributes = self._attributes(rows, width, len(labels), random)
            if rows > 6 and random.random() < (0.8 if self._is_large(rows) else 0.5):
                target = _learnable(attributes, labels, random)
            else:
                target = random.choices(labels, k=rows)
        if "contradictory rows" not in traits:
            target = _without_contradictions(attributes, target)
        if "extreme numbers" not in traits and is_constant_fraction(target):
            target = [1] * len(target)

        columns = {f"x{position}": cells for position, cells in enumerate(attributes)}
        if self.bounds.always_weighs or ("weights" in traits and number % 5 == 3):
            pools = _WEIGHTS + _EXTREME_WEIGHTS if "extreme numbers" in traits else _WEIGHTS
            columns[WEIGHT] = [1, *random.choices(random.choice(pools), k=rows - 1)]
        named = cast("Cells", classes_named(self.learner.base))
        names = dict(zip(unique(target), named, strict=False))
        columns[TARGET] = [names.get(label, label) for label in target]
        return Case(columns, number)

    @property
    def _number_pools(self) -> list[Pool]:
        return _NUMBERS + _EXTREME_NUMBERS if "extreme numbers" in self.bounds.traits else _NUMBERS

    def _most_categories(self, classes: int) -> int:
        """A search of every subset takes twice as long for each further category."""
        search = self.learner.search.categorical
        if not isinstance(search, Subsets):
            return len(_LETTERS)
        is_sortable = classes == 2 or self.bounds.regression
        can_sort = search.by_prefixes and is_sortable and not self.learner.select
        return len(_LETTERS) if can_sort else _MOST_FOR_SUBSETS

    def _pool(self, rows: int, classes: int, random: Random) -> Pool:
        """The values of one attribute."""
        traits = self.bounds.traits
        is_numeric = "numeric attributes" in traits and (
            "categorical attributes" not in traits or random.random() < 0.5
        )
        if self._is_large(rows) and random.random() < 0.4:
            if is_numeric:
                return random.choice(_MANY_NUMBERS)
            most = self._most_categories(classes)
            return _LETTERS[: random.choice((most // 2, most))]
        return random.choice(self._number_pools if is_numeric else _CATEGORIES)

    def _attributes(self, rows: int, width: int, classes: int, random: Random) -> list[Cells]:
        attributes = [
            _drawn_from(self._pool(rows, classes, random), rows, random) for _ in range(width)
        ]
        if "missing values" in self.bounds.traits and random.random() < 0.5:
            rate = 0.02 if self._is_large(rows) else 0.25
            for cells in random.sample(attributes, min(width, _MOST_INCOMPLETE)):
                if random.random() < 0.75:
                    cells[:] = [None if random.random() < rate else cell for cell in cells]
        return attributes

    def _exclusive_or(self, rows: int, width: int, labels: Pool) -> tuple[list[Cells], Cells]:
        """No first split gains anything, but two do. Predictions on random data seldom show that."""
        rows = min(4 * math.ceil(rows / 4), self._row_range[1])
        values: Pool = (0, 1) if "numeric attributes" in self.bounds.traits else _LETTERS
        bits = [(row % 2, row // 2 % 2) for row in range(rows)]
        attributes = [[values[pair[at % 2]] for pair in bits] for at in range(width)]
        return attributes, [labels[first ^ second] for first, second in bits]

    def _staircase(self, rows: int, labels: Pool, random: Random) -> tuple[list[Cells], Cells]:
        """Equal blocks of alternating label. Each split takes off one block, so the tree is deep."""
        blocks = random.randint(*_STAIRS)
        values = [min(row // max(1, rows // blocks), blocks - 1) for row in range(rows)]
        random.shuffle(values)
        attributes: list[Cells] = [list(values) for _ in range(self._column_range[0])]
        return attributes, [labels[value % 2] for value in values]
