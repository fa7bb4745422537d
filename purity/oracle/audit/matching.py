"""What split another program's test makes at a node. Only the partition of the rows matters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby as runs
from typing import NamedTuple

from toolz import groupby

from purity.io.numbers import text_of, written
from purity.oracle.readers.claims import Claim, Comparison, Printing
from purity.spec import peers
from purity.spec.numbers import Rational, midpoint
from purity.spec.rows import Rows
from purity.spec.splits import Part, Split, threshold, together, with_missing
from purity.spec.tree import Known, Multiway, OneLevel, Subset, Test, branch_of


class Reading(NamedTuple):
    """A test as one of the recipe's splits. `children[v]` is the claimed branch that matches branch v."""

    split: Split
    children: tuple[int | None, ...]
    guessed: bool = False  # it takes the threshold to have been rounded by printing


class MismatchError(Exception):
    """The test is none that the recipe could make here."""


def owners(claim: Claim, values: Sequence[Rational], rows: Rows) -> list[tuple[int, int]]:
    """Runs of the node's values: the branch that takes each run, and where the run ends."""
    if claim.branches == 2 and all(isinstance(b.condition, Comparison) for b in claim.tests):
        (first, bound), (second, other) = (branch.condition for branch in claim.tests)
        if (
            bound == other
            and isinstance(bound, int | Fraction)
            and {first, second} in ({"<=", ">"}, {"<", ">="})
        ):
            low = int(first in (">", ">="))
            end = rows.count_up_to(values, bound, strict="<" in (first, second))
            return [
                (branch, stop)
                for branch, start, stop in ((low, 0, end), (1 - low, end, len(values)))
                if start < stop
            ]
    assert claim.attribute is not None
    levels, taken = rows.problem.schema.attributes[claim.attribute].levels, []
    for value in values:
        branches = [v for v, branch in enumerate(claim.tests) if branch.holds(value)]
        if len(branches) != 1:
            shown = text_of(levels[int(value)]) if levels else written(value)
            raise MismatchError(
                f"{'more than one' if branches else 'no'} branch takes the value {shown}"
            )
        taken.append(branches[0])
    return [(branch, max(at) + 1) for branch, at in runs(range(len(taken)), taken.__getitem__)]


def _cut(rows: Rows, attribute: int, values: Sequence[Rational], end: int) -> Test:
    low, high = values[end - 1], values[end]
    if not peers.apart(low, high, rows.problem.recipe):
        raise MismatchError(f"{written(low)} and {written(high)} are too close to cut between")
    return threshold(rows.problem, attribute, low, high)


def _grouping(
    rows: Rows, attribute: int, levels: dict[int, list[int]]
) -> tuple[Test, tuple[int | None, ...]]:
    """The test that groups levels so, and which claimed branch each of its branches is."""
    kind, declared = (
        rows.problem.recipe.categorical,
        rows.problem.schema.attributes[attribute].levels,
    )
    if kind == "multiway":
        if any(len(group) > 1 for group in levels.values()):
            raise MismatchError(
                "it puts several levels in one branch, and the recipe gives each its own"
            )
        branches = {group[0]: branch for branch, group in levels.items()}
        return Multiway(attribute, len(declared)), tuple(map(branches.get, range(len(declared))))
    if len(levels) > 2:
        raise MismatchError(f"it makes {len(levels)} branches, and the recipe makes two")
    if kind == "subset":
        left, right = sorted(levels, key=lambda branch: levels[branch][-1])
        return Subset(attribute, tuple(levels[left]), tuple(levels[right])), (left, right)
    left, right = sorted(levels, key=lambda branch: len(levels[branch]))
    if len(levels[left]) > 1:
        raise MismatchError(
            "it tests a set of levels, and the recipe tests one level against the rest"
        )
    return OneLevel(attribute, levels[left][0]), (left, right)


def _with_sides(
    rows: Rows, claim: Claim, test: Test, children: tuple[int | None, ...]
) -> list[Reading]:
    """The readings of a test: two, if the side that takes missing rows is part of it but not given."""
    split = rows.measure(test)
    if rows.problem.recipe.missing != "better-side" or not split.missing:
        return [Reading(split, children)]
    missing = Part(rows.tally, rows.count).minus(together(split.branches))
    sides = [side for side in (1, 0) if claim.missing_side in (None, children[side])]
    if isinstance(test, Known) and 1 not in sides:
        raise MismatchError("it sends every row one way")
    return [
        Reading(with_missing(split, missing, side), children)
        for side in sides[: 1 if isinstance(test, Known) else 2]
    ]


def literal_readings(rows: Rows, claim: Claim) -> list[Reading]:
    """The test as it is written."""
    attribute = claim.attribute
    assert attribute is not None
    values = rows.values(attribute)
    spans = owners(claim, values, rows)
    if len(spans) < 2:
        if (
            spans
            and claim.branches == 2
            and rows.problem.recipe.missing == "better-side"
            and rows.measure(Known(attribute)).missing
        ):
            return _with_sides(rows, claim, Known(attribute), (spans[0][0], 1 - spans[0][0]))
        raise MismatchError("it does not part the rows whose value is known")
    if rows.problem.schema.attributes[attribute].kind != "categorical":
        if len(spans) > 2:
            raise MismatchError(
                "it is not one cut of a number; if the column is a category, say so with --categorical"
            )
        return _with_sides(
            rows, claim, _cut(rows, attribute, values, spans[0][1]), (spans[0][0], spans[1][0])
        )
    owner = {
        int(v): next(branch for branch, end in spans if at < end) for at, v in enumerate(values)
    }
    return _with_sides(rows, claim, *_grouping(rows, attribute, groupby(owner.__getitem__, owner)))


def partial_readings(rows: Rows, claim: Claim, test: Subset) -> Iterator[Reading]:
    """The claim as this test, which leaves out some levels here, as a raised test can."""
    taken = {
        (branch_of(test, value), tuple(v for v, b in enumerate(claim.tests) if b.holds(value)))
        for value in rows.values(test.attribute)
    }
    for left, right in ((0, 1), (1, 0)):
        if claim.branches == 2 and taken == {(0, (left,)), (1, (right,)), (None, ())}:
            yield Reading(rows.measure(test), (left, right))


def rounded_readings(rows: Rows, claim: Claim, printing: Printing) -> Iterator[Reading]:
    """The cuts whose thresholds would have been printed as this one, but lie in another gap."""
    attribute, conditions = claim.attribute, [branch.condition for branch in claim.tests]
    assert attribute is not None
    cuts = [condition for condition in conditions if isinstance(condition, Comparison)]
    if (
        len(cuts) != 2
        or len(conditions) != 2
        or rows.problem.schema.attributes[attribute].kind != "numeric"
    ):
        return
    (first, bound), (second, other) = cuts
    if bound != other or {first, second} not in ({"<=", ">"}, {"<", ">="}):
        return
    values, slack, low = rows.values(attribute), printing.slack(bound), int(first in (">", ">="))
    literal = rows.count_up_to(values, bound, strict="<" in (first, second))
    if (
        printing.guessed
        and 0 < literal < len(values)
        and midpoint(values[literal - 1], values[literal]) == bound
    ):
        slack = 0  # a midpoint of two neighbours means just that
    reach = slack + rows.problem.recipe.tolerance
    for end in range(
        max(1, bisect_left(values, bound - reach)),
        min(len(values) - 1, bisect_right(values, bound + reach)) + 1,
    ):
        if end != literal and peers.apart(values[end - 1], values[end], rows.problem.recipe):
            test = threshold(rows.problem, attribute, values[end - 1], values[end])
            if -slack <= test.cut - bound <= slack:
                guessed = printing.guessed and test.cut != bound
                yield from (
                    r._replace(guessed=guessed)
                    for r in _with_sides(rows, claim, test, (low, 1 - low))
                )
