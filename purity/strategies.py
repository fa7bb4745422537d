"""Hypothesis strategies for the inputs on which tree learners go wrong.

>>> from hypothesis import given
>>> @given(datasets())
... def test_no_weight_is_lost(data):
...     assert purity.fit(data).nodes[0].weight == len(data)
>>> test_no_weight_is_lost()
"""

import warnings
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve
from hypothesis import strategies as st

from purity.io.datasets import dataset
from purity.spec.data import Dataset
from purity.spec.errors import Notice, PurityError
from purity.spec.recipe import C45, CART, ID3, Recipe

__all__ = ["class_weights", "datasets", "recipes", "split_tables", "tables"]

Value: TypeAlias = str | float | None

_LEVELS, _CLASSES = "pqrst", "NYMZ"
_ORDINARY = (
    *(tuple(range(count)) for count in (2, 3, 4, 6, 10, 60)),
    (0, -1, 2, -3, 10, 25),
    tuple(n / 10 for n in range(1, 9)),
)
_EXTREME = (
    (0.3, 0.30000000000000004, 0.3000000000000001, 0.29999999999999993),  # neighbouring doubles
    (0, 1e-7, 2e-7, 1e-12, 1e-5),  # closer than a hidden epsilon
    (16777216, 16777217, 16777218, 16777219),  # equal in single precision
    (1e15, 1e15 + 1, 1e15 + 3, 1e15 + 4),
    (0, -1e30, 1e30, 1e-30, 5e-324),
)
_WEIGHTS = ((1, 2, 3), (1, 0, 2), (1, 0.5, 0.1, 2.5), (1, 1e-30, 1e-9), (1, 1e20, 1 + 2**-52))


def class_weights(min_size: int = 1, max_size: int = 6) -> st.SearchStrategy[list[Fraction]]:
    """The weights of some classes, not all 0: small, fractional, huge and tiny."""
    weight = st.one_of(
        st.integers(0, 9).map(Fraction),
        st.fractions(0, 100, max_denominator=50),
        st.integers(-40, 40).map(lambda power: Fraction(10) ** power),
    )
    return st.lists(weight, min_size=min_size, max_size=max_size).filter(any)


def split_tables(
    max_branches: int = 4, max_classes: int = 4
) -> st.SearchStrategy[list[list[Fraction]]]:
    """Splits: a row of class weights for each of two or more branches, none empty."""
    return st.integers(1, max_classes).flatmap(
        lambda k: st.lists(class_weights(k, k), min_size=2, max_size=max_branches)
    )


def _cells(draw: st.DrawFn, values: tuple[Value, ...], rows: int) -> list[Value]:
    return draw(st.lists(st.sampled_from(values), min_size=rows, max_size=rows))


def _learnable(
    draw: st.DrawFn, columns: list[list[Value]], labels: tuple[Value, ...]
) -> list[Value]:
    """Labels that follow some columns, with a little noise, so that pruning leaves a tree."""

    def sides(column: list[Value]) -> list[Value]:
        pivot = draw(st.sampled_from(column))
        if isinstance(pivot, str) or pivot is None:
            return column
        return [cell if isinstance(cell, str) or cell is None else cell <= pivot for cell in column]

    causes = draw(st.permutations(columns))[: draw(st.integers(1, 3))]
    keys = list(zip(*map(sides, causes), strict=True))
    kinds = dict.fromkeys(keys)
    rule = dict(zip(kinds, _cells(draw, labels, len(kinds)), strict=True))
    noise = _cells(draw, (None,) * 7 * len(labels) + labels, len(keys))
    return [rule[key] if stray is None else stray for key, stray in zip(keys, noise, strict=True)]


def tables(
    *,
    min_rows: int = 1,
    max_rows: int = 12,
    min_attributes: int = 1,
    max_attributes: int = 4,
    numeric: bool = True,
    categorical: bool = True,
    missing: bool = True,
    extremes: bool = True,
    weights: bool = False,
    regression: bool = False,
) -> st.SearchStrategy[dict[str, list[Value]]]:
    """Tables as columns: x0, x1, ..., then `w` if there are weights, and last the target `y`.

    Few distinct values make ties common. None is a missing cell. `extremes` adds neighbouring
    doubles, huge offsets, and tiny gaps and weights.
    """
    numbers: tuple[tuple[Value, ...], ...] = _ORDINARY + (_EXTREME if extremes else ())
    levels = tuple(tuple(_LEVELS[:count]) for count in (2, 3, 2, 3, 4, 5))
    kinds = [pools for pools, wanted in ((levels, categorical), (numbers, numeric)) if wanted]
    if not kinds:
        raise PurityError("a table needs numeric columns, categorical ones, or both")

    @st.composite
    def table(draw: st.DrawFn) -> dict[str, list[Value]]:
        rows, has_gaps = draw(st.integers(min_rows, max_rows)), missing and draw(st.booleans())
        columns = {}
        for position in range(draw(st.integers(min_attributes, max_attributes))):
            cells = _cells(draw, draw(st.sampled_from(draw(st.sampled_from(kinds)))), rows)
            gaps = (
                _cells(draw, (1, 1, 1, None), rows)
                if has_gaps and draw(st.integers(0, 3))
                else cells
            )
            columns[f"x{position}"] = [
                None if gap is None else cell for cell, gap in zip(cells, gaps, strict=True)
            ]
        classes = tuple(tuple(_CLASSES[:count]) for count in (2, 2, 2, 3, 3, 4))
        labels = draw(st.sampled_from(numbers if regression else classes))
        follows = columns and rows > 6 and draw(st.booleans())
        target = (
            _learnable(draw, list(columns.values()), labels)
            if follows
            else _cells(draw, labels, rows)
        )
        if weights:
            pool = draw(st.sampled_from(_WEIGHTS if extremes else _WEIGHTS[:3]))
            columns["w"] = [1, *_cells(draw, pool, rows - 1)]
        return {**columns, "y": target}

    return table()


def datasets(
    *,
    min_rows: int = 1,
    max_rows: int = 12,
    min_attributes: int = 1,
    max_attributes: int = 4,
    numeric: bool = True,
    categorical: bool = True,
    missing: bool = True,
    extremes: bool = True,
    weights: bool = False,
    regression: bool = False,
) -> st.SearchStrategy[Dataset]:
    """`tables`, as data sets."""
    return tables(**locals()).map(_dataset)


def _dataset(table: dict[str, list[Value]]) -> Dataset:
    with warnings.catch_warnings(action="ignore", category=Notice):
        return dataset(table, weight="w" if "w" in table else None)


def recipes(*bases: Recipe) -> st.SearchStrategy[Recipe]:
    """The given recipes, or else id3, c45 and cart, with and without limits on growth."""
    limits = st.fixed_dictionaries(
        {},
        optional={
            "max_depth": st.integers(0, 4),
            "min_split": st.sampled_from([0, 2, 3, 2.5]),
            "min_leaf": st.sampled_from([0, 1, 2, 0.5]),
            "min_gain": st.sampled_from([0, 0.01, 0.125]),
            "min_impurity": st.sampled_from([0, 0.375, 0.5]),
            "stop_at_zero_gain": st.booleans(),
        },
    )
    return st.builds(
        lambda base, changes: evolve(base, **changes),
        st.sampled_from(bases or (ID3, C45, CART)),
        st.just({}) | limits,
    )
