"""The hunt's tables: small, hard, and large enough for the recipe to split."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import cast

from attrs import frozen
from toolz import unique

from purity.api.engine import problem_of, root_rows
from purity.api.fitting import fit
from purity.compiler import classes_named
from purity.io.datasets import dataset
from purity.oracle.hunt.programs import Columns, Value, as_csv
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.parts.stops import MinSize
from purity.spec.tree import Tree

_BATCH = 25
# Rows, and the fewest attributes. Tiny tables come first. The gain ratio needs three
# attributes, and pruning leaves nothing of a tree unless there are many rows.
_SHAPES = ((2, 5, 1), (4, 8, 3), (5, 8, 2), (9, 16, 3), (6, 8, 3), (17, 32, 2), (33, 60, 1))
_PATIENCE = 40  # tables in a row that may be passed over
MAX_ROWS = 500


@frozen
class Bounds:
    """What the tables may hold."""

    kinds: Mapping[str, bool]
    rows: tuple[int, int]
    seed: int


def suits(table: Columns, learner: Learner) -> bool:
    """Whether every column has a value, by which to tell its type, and the table has all that the recipe names."""
    with suppress(PurityError):
        return all({*cells} - {None} for cells in table.values()) and bool(
            root_rows(problem_of(dataset(table), learner))
        )
    return False


def _drawn(how: Bounds, spare: int) -> Iterator[Columns]:
    import hypothesis as h  # noqa: PLC0415 - slow to import

    from purity.strategies import tables  # noqa: PLC0415 - loads Hypothesis

    quiet = h.settings(
        max_examples=_BATCH,
        database=None,
        deadline=None,
        phases=[h.Phase.generate],
        derandomize=False,
        suppress_health_check=list(h.HealthCheck),
        verbosity=h.Verbosity.quiet,
    )
    batch: list[Columns] = []

    def keep(table: Columns) -> None:
        batch.append(table)

    for turn in count():
        low, high, width = _SHAPES[turn % len(_SHAPES)]
        low, high = (min(max(n + spare, how.rows[0]), how.rows[1]) for n in (low, high))
        strategy = tables(min_rows=low, max_rows=high, min_attributes=width, **how.kinds)
        h.seed(f"{how.seed}/{turn}")(quiet(h.given(strategy)(lambda table: keep(table))))()
        yield from batch
        batch.clear()


def tables_for(learner: Learner, how: Bounds) -> Iterator[tuple[Columns, Tree]]:
    """Distinct tables, each with the reference's tree. At most one in four of those is a lone leaf, if that can be."""
    named, seen, splitting, lone, passed = classes_named(learner.base), set[str](), 0, 0, 0
    sizes = [stop.minimum for stop in learner.stops if isinstance(stop, MinSize)]
    for drawn in _drawn(how, spare=max(0, math.ceil(max(sizes, default=0)) - 2)):
        names = dict(zip(unique(drawn["y"]), cast("list[Value]", named), strict=False))
        table, passed = {**drawn, "y": [names.get(y, y) for y in drawn["y"]]}, passed + 1
        if as_csv(table) not in seen and suits(table, learner):
            tree = fit(dataset(table), learner)
            if tree.leaves > 1 or 3 * lone <= splitting or passed > _PATIENCE:
                splitting, lone = splitting + (tree.leaves > 1), lone + (tree.leaves == 1)
                passed = 0 if splitting or passed <= _PATIENCE else _PATIENCE
                seen.add(as_csv(table))
                yield table, tree
        elif passed > 10 * _PATIENCE:  # there are no more; if none suits, this says why
            if not seen:
                fit(dataset(table), learner)
            return
