"""What only the audit asks of a node's rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence

from toolz import concat

from purity.spec.data import Cell, KeyedCells
from purity.spec.numbers import Rational
from purity.spec.rows import Rows
from purity.spec.tree import Fork, Test


def count_up_to(values: Sequence[Rational], bound: Rational, *, strict: bool) -> int:
    """How many of a node's values are ≤ the bound, or < it if strict."""
    if isinstance(values, KeyedCells):
        return bisect_right(values.keys, values.column.last_key(bound, strict=strict))
    return (bisect_left if strict else bisect_right)(values, bound)


def unplaced(rows: Rows, test: Test) -> list[tuple[Cell, ...]]:
    """The cells of each row that the test cannot place."""
    placed = concat(
        below.positions() for below in rows.partition(Fork(rows.tally, 0, test, (), "stay"))
    )
    columns = rows.problem.data.columns
    return [
        tuple(column.cell_at(row) for column in columns)
        for row in sorted({*rows.positions()}.difference(placed))
    ]


def fingerprint(rows: Rows) -> Hashable:
    """A value that other rows share only if they are the same, with the same weights."""
    return frozenset((row, *weight.as_integer_ratio()) for row, weight in rows.weights().items())
