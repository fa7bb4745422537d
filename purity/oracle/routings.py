"""Every way that ties among surrogates can route the rows of unknown value at a node."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from purity.oracle.budget import Budget
from purity.spec.data import Cell
from purity.spec.grow import fork_for
from purity.spec.numbers import Rational, all_best
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.surrogates import agreement, fallback_sides, route, useful
from purity.spec.tree import Fork, Route, Surrogate, branch_of


def routes(fork: Fork, lost: Sequence[Sequence[Cell]]) -> tuple[Route, ...]:
    """Where each row goes."""
    return tuple(route(fork, cells) for cells in lost)


def _places(surrogate: Surrogate, cells: Sequence[Cell]) -> bool:
    return branch_of(surrogate.test, cells[surrogate.test.attribute]) is not None


def forks_for(
    split: Split, rows: Rows, label: Rational, budget: Budget, ranked: bool = False
) -> Iterator[Fork]:
    """A fork for each distinct routing, the default first. Unless `ranked`, idle surrogates are skipped."""
    recipe, margin = rows.problem.recipe, rows.margins.weight
    if recipe.missing == "surrogates" and not split.missing and not ranked:
        yield Fork(rows.tally, label, split.test, (), 0)
        return
    default = fork_for(split, rows, label)
    yield default
    if recipe.missing != "surrogates" or not split.missing:
        return
    lost = rows.unplaced(split.test)
    offers = (
        useful(rows.stand_ins(split, every=True), split, margin) if recipe.max_surrogates else []
    )
    tied = [all_best(offer, agreement, margin) for offer in offers]
    found, seen = {routes(default, lost)}, set()
    pending: list[tuple[tuple[Surrogate, ...], frozenset[int]]] = [
        ((), frozenset(range(len(tied))))
    ]
    while pending:
        chosen, left = pending.pop()
        partial = evolve(default, surrogates=chosen, fallback="every branch")
        so_far = routes(partial, lost)
        if (so_far, left) in seen:
            continue
        seen.add((so_far, left))
        if not budget.spend(0.1):
            return
        waiting = [cells for cells, way in zip(lost, so_far, strict=True) if way == "every branch"]
        if len(chosen) < recipe.max_surrogates and any(
            _places(tied[i][0], cells) for i in left for cells in waiting
        ):
            for i in all_best(sorted(left), lambda i: tied[i][0].agreement, margin):
                pending += [((*chosen, surrogate), left - {i}) for surrogate in tied[i]]
            continue
        for side in fallback_sides(split, recipe, margin):
            fork = evolve(partial, fallback=side)
            if (way := routes(fork, lost)) not in found:
                found.add(way)
                yield fork
