"""Columns as arrays, and a test applied to many rows at once."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from purity.spec.data import Column
from purity.spec.tree import Fork, Known, Multiway, OneLevel, Subset, Test, Threshold

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
BigInts: TypeAlias = NDArray[np.object_]  # Python integers, of any length

UNPLACED = -1
_NOWHERE = np.zeros(0, np.intp)


def keys_of(column: Column) -> Floats:
    """A view of a column's keys; nothing is copied."""
    return np.frombuffer(column.packed)


def last_low_key(test: Threshold, column: Column) -> float:
    """The greatest key that takes the first branch."""
    return column.last_key(
        test.cut + test.tolerance if test.tolerance else test.cut, strict=test.strict
    )


def branches_of(test: Test, column: Column, keys: Floats) -> Ints:
    """`spec.tree.branch_of` for many keys, with UNPLACED for None."""
    match test:
        case Threshold():
            branches = (keys > last_low_key(test, column)).astype(np.intp)
        case Multiway(_, levels):
            return np.where(keys < levels, keys, UNPLACED).astype(np.intp)
        case OneLevel(_, level):
            branches = (keys != level).astype(np.intp)
        case Subset(_, left, right):
            sides = np.full(max(*left, *right) + 2, UNPLACED)
            sides[list(left)], sides[list(right)] = 0, 1
            return sides[np.fmin(keys, len(sides) - 1).astype(np.intp)]
        case Known():
            branches = np.zeros(len(keys), np.intp)
    branches[np.isnan(keys)] = UNPLACED
    return branches


def routes_of(fork: Fork, columns: Sequence[Column], rows: Ints) -> Ints:
    """`spec.surrogates.route` for many rows, with UNPLACED where the fallback is no branch."""

    def by(test: Test, among: Ints) -> Ints:
        column = columns[test.attribute]
        return branches_of(test, column, keys_of(column)[among])

    routes = by(fork.test, rows)
    lost = (routes == UNPLACED).nonzero()[0]
    for surrogate in fork.surrogates:
        if not len(lost):
            break
        branches = by(surrogate.test, rows[lost])
        found = branches != UNPLACED
        routes[lost[found]] = branches[found] ^ surrogate.reverse
        lost = lost[~found]
    if isinstance(fork.fallback, int) and len(lost):
        routes[lost] = fork.fallback
    return routes


def grouped(groups: Ints, sizes: Sequence[int]) -> list[Ints]:
    """The positions that hold each of 0, 1, 2 and so on, given how many there are of each."""
    if len(sizes) <= 4:
        return [(groups == g).nonzero()[0] if size else _NOWHERE for g, size in enumerate(sizes)]
    order = groups.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")  # a radix sort
    return [order[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def runs(values: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    is_edge = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return edges[:-1], edges[1:] - edges[:-1]


def first_few(columns: Floats | Ints, most: int) -> Flags:
    """The columns that have fewer than so many equal ones before them."""
    order = np.lexsort(columns)  # which is stable
    few, in_order = np.ones(len(order), bool), columns[:, order]
    few[order[most:]] = (in_order[:, most:] != in_order[:, :-most]).any(axis=0)
    return few
