"""Surrogate splits (Therneau and Atkinson, section 5.2).

A surrogate is a test of another attribute, which routes a row when the value that the chosen test
needs is missing. Surrogates are found by an ordinary split search, in which the class of a row is
the branch that the chosen test sends it to. The class counts in this module are therefore pairs
(weight sent left, weight sent right).
"""

from collections.abc import Iterable, Sequence

from toolz import groupby

from purity.spec.data import Cell
from purity.spec.numbers import Rational
from purity.spec.parts.tests import subset
from purity.spec.splits import Groups, Split
from purity.spec.tally import Tally, pool, weight_of
from purity.spec.ties import exceeds, first_best
from purity.spec.tree import Fork, Route, Surrogate, branch_of


def route(fork: Fork, cells: Sequence[Cell]) -> Route:
    """Where a row goes: by the node's test, or else its first applicable surrogate, or else its fallback.

    Theorem: `a_row_follows_its_first_usable_surrogate`.

    >>> from purity import Fork, Surrogate, Threshold
    >>> from purity.spec.surrogates import route
    >>> fork = Fork((3, 2), 0, Threshold(0, 5), (Surrogate(Threshold(1, 9), True, 4),), fallback=0)
    >>> route(fork, [7, 1]), route(fork, [None, 1]), route(fork, [None, None])
    (1, 1, 0)
    """
    if (branch := branch_of(fork.test, cells[fork.test.attribute])) is not None:
        return branch
    for surrogate in fork.surrogates:
        if (branch := branch_of(surrogate.test, cells[surrogate.test.attribute])) is not None:
            return branch ^ surrogate.reverse
    return fork.fallback


def heavier_side(sides: Tally, margin: Rational, if_even: int) -> int:
    """The branch with the greater weight, or `if_even` if the two are equal.

    >>> from purity.spec.surrogates import heavier_side
    >>> heavier_side((2, 3), 0, if_even=0), heavier_side((3, 3), 0, if_even=0)
    (1, 0)
    """
    other = 1 - if_even
    return other if exceeds(sides[other], sides[if_even], margin) else if_even


def level_by_level(attribute: int, groups: Groups, if_even: int, margin: Rational) -> list[Split]:
    """The subset split that agrees best: each category goes where most of its weight was sent.

    >>> from purity.spec.splits import Part
    >>> from purity.spec.surrogates import level_by_level
    >>> sides = {0: Part((3, 1), 4), 1: Part((0, 2), 2), 2: Part((1, 0), 1)}
    >>> level_by_level(1, sides, if_even=0, margin=0)[0].test
    Subset(attribute=1, left=(0, 2), right=(1,))
    """
    seen = {level: part for level, part in groups.items() if part.rows}
    if not seen:
        return []
    usual = heavier_side(pool(part.tally for part in seen.values()), margin, if_even)
    mask = sum(
        1 << i
        for i, part in enumerate(seen.values())
        if heavier_side(part.tally, margin, usual) == 0
    )
    return [subset(attribute, seen, mask)] if 0 < mask < 2 ** len(seen) - 1 else []


def as_surrogate(candidate: Split) -> Surrogate:
    """A test as a surrogate, reversed if that sends more weight the same way as the chosen test.

    Theorem: `a_surrogate_agrees_most`.

    >>> from purity.spec.splits import Part, Split
    >>> from purity.spec.surrogates import as_surrogate
    >>> found = as_surrogate(Split(purity.Threshold(1, 9), (Part((1, 3), 4), Part((4, 0), 4))))
    >>> found.reverse, found.agreement
    (True, 7)
    """
    (left_left, left_right), (right_left, right_right) = candidate.table
    same = left_left + right_right
    swapped = left_right + right_left
    return Surrogate(candidate.test, swapped > same, max(same, swapped))


def agreement(surrogate: Surrogate) -> Rational:
    """The weight that the surrogate sends the same way as the chosen test.

    >>> from purity import Surrogate
    >>> from purity.spec.surrogates import agreement
    >>> agreement(Surrogate(purity.Threshold(1, 9), reverse=False, agreement=7))
    7
    """
    return surrogate.agreement


def useful(candidates: Iterable[Split], chosen: Split, margin: Rational) -> list[list[Surrogate]]:
    """The surrogates that do better than sending every row to the heavier branch, by attribute.

    Theorem: `a_surrogate_agrees_most`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.surrogates import useful
    >>> weather = purity.read("weather")
    >>> rows = rows_of(weather, purity.CART)
    >>> humidity = rows.splits(2)[0]
    >>> [group[0].test.attribute for group in useful(rows.surrogate_candidates(humidity), humidity, 0)]
    [0, 1]
    """
    majority = max(map(weight_of, chosen.table))
    better = [s for s in map(as_surrogate, candidates) if exceeds(s.agreement, majority, margin)]
    return list(groupby(lambda surrogate: surrogate.test.attribute, better).values())


def best_surrogates(
    candidates: Iterable[Split], chosen: Split, limit: int, margin: Rational
) -> tuple[Surrogate, ...]:
    """The best surrogate of each attribute, in decreasing order of agreement, up to `limit` of them.

    Theorem: `a_surrogate_agrees_most`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.surrogates import best_surrogates
    >>> weather = purity.read("weather")
    >>> rows = rows_of(weather, purity.CART)
    >>> chosen = rows.splits(2)[0]  # humidity, which temperature = cool follows on 11 of 14 days
    >>> best_surrogates(rows.surrogate_candidates(chosen), chosen, limit=1, margin=0)
    (Surrogate(test=OneLevel(attribute=1, level=2), reverse=True, agreement=11),)
    """
    waiting = [first_best(offer, agreement, margin) for offer in useful(candidates, chosen, margin)]
    ranked: list[Surrogate] = []
    while waiting and len(ranked) < limit:
        ranked.append(first_best(waiting, agreement, margin))
        waiting = [surrogate for surrogate in waiting if surrogate is not ranked[-1]]
    return tuple(ranked)
