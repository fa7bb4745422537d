"""Combining a dataset with a learner, and choosing between the plain and the fast engine."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, cast

from attrs import evolve, frozen

from purity.api.arguments import check_data
from purity.compiler import for_table
from purity.fast.plan import knows
from purity.io.align import aligned, as_table
from purity.io.columns import USUALLY_MISSING
from purity.io.numbers import number_in
from purity.io.table import listed
from purity.spec.data import Dataset, Label, Schema, pack
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.options import option, setting
from purity.spec.parts.tests import Subsets
from purity.spec.plain import PlainRows, examples_of, plain_rows
from purity.spec.problem import Problem
from purity.spec.prune.validation import occasions
from purity.spec.rows import Example, Rows
from purity.spec.subsets import MAX_SUBSET_LEVELS

Engine: TypeAlias = Literal["auto", "plain", "fast"]
Progress: TypeAlias = Callable[[float], object]  # called with the fraction done, from 0 to 1

SMALL_TABLE = 120  # cells; on less data, the plain engine finishes before NumPy has loaded
MAX_CLASSES = 1_000


@frozen
class Counted:
    """A row that is used in training: its position, its target and its weight."""

    row: int
    target: Rational
    weight: Rational


def counted_rows(problem: Problem) -> list[Counted]:
    """The rows that have a known target and a positive weight, without their attribute values."""
    bare = evolve(problem, data=evolve(problem.data, columns=()))
    return [Counted(row.position, row.target, row.weight) for row in examples_of(bare)]


def _outcome(label: Label, target: str) -> Rational | float | None:
    number = label if type(label) is float and math.isfinite(label) else number_in(label)
    if number is None and str(label).casefold() not in USUALLY_MISSING:
        raise PurityError(
            f"regression needs numbers, but column {target!r} has {listed([label])}; "
            f"if that marks a missing value, name it with {option('missing')}, "
            f"or choose another column with {option('target')}"
        )
    return number


def problem_of(data: Dataset, learner: Learner) -> Problem:
    """Pair a dataset with a learner, converting the values as that learner requires."""
    check_data(data)
    data = evolve(data, columns=learner.reading.columns(data.schema, data.columns))
    if not learner.regression:
        return Problem(data, learner)
    outcomes = [_outcome(label, data.schema.target) for label in data.target.labels]
    if any(outcome is None for outcome in outcomes):
        keys = (
            math.nan if math.isnan(key) or outcomes[int(key)] is None else key
            for key in data.target.keys
        )
        data = evolve(data, target=pack(keys, labels=data.target.labels))
    return Problem(data, learner, tuple(0 if outcome is None else outcome for outcome in outcomes))


def check_limits(problem: Problem) -> None:
    """Refuse a problem that exceeds one of the documented limits."""
    schema = problem.schema
    if len(schema.classes) > MAX_CLASSES:
        raise PurityError(
            f"column {schema.target!r} has {len(schema.classes):,} classes, and the limit is {MAX_CLASSES:,}; "
            f"for a numeric target use {option('regression', True)}, or choose another with {option('target')}"
        )
    bins = problem.learner.search.numeric.bins
    numeric = [a.name for a in schema.attributes if a.kind == "numeric"]
    for name, _ in bins.given if bins else ():
        if name not in numeric:
            raise PurityError(f"cuts names {name!r}, which is not one of the numeric attributes")
    grouping = problem.learner.search.categorical
    every_subset = isinstance(grouping, Subsets) and grouping.tries_all(schema)
    for a in schema.attributes:
        if every_subset and a.kind == "categorical" and len(a.levels) > MAX_SUBSET_LEVELS:
            raise PurityError(
                f"column {a.name!r} has {len(a.levels)} categories, but a search of every subset, which three "
                f"or more classes require, is limited to {MAX_SUBSET_LEVELS}; merge some categories, or "
                f"use {setting('categorical', 'one-level')}"
            )


def root_rows(problem: Problem, engine: Engine = "auto") -> Rows:
    """The training rows at the root, held by the chosen engine. Both engines give the same tree."""
    if engine not in ("auto", "plain", "fast"):
        raise PurityError(f"engine must be auto, plain or fast, not {engine!r}")
    check_limits(problem)
    problem = evolve(problem, data=problem.learner.reading.weighted(problem.data))
    _ = problem.attributes, problem.classes  # a preference for an unknown name fails here
    rows: Rows
    is_small = len(problem.data) * len(problem.data.columns) <= SMALL_TABLE
    if engine == "plain" or (engine == "auto" and is_small) or not knows(problem.learner):
        rows = plain_rows(problem)
    else:
        from purity.fast.rows import fast_rows  # noqa: PLC0415 - loads NumPy

        rows = fast_rows(problem)
    if not rows.count:
        raise PurityError(
            "no row is left to learn from: each has a missing target, a weight of 0 or no known attribute"
        )
    learner = for_table(problem.learner, problem.schema.classes, rows.tally)
    return rows if learner is problem.learner else rows_under(rows, learner)


def held_out_problem(schema: Schema, learner: Learner, data: Dataset) -> Problem:
    """Validation or test data, encoded with the schema of the training data."""
    schema = evolve(schema, classes=()) if learner.regression else schema
    if isinstance(data, Dataset) and data.schema != schema:
        data = aligned(schema, as_table(data))
    return problem_of(data, learner)


def validation_rows(schema: Schema, learner: Learner, data: Dataset) -> list[Example]:
    """The rows of a validation set. Class weights apply to them as to the training rows."""
    problem = held_out_problem(schema, learner, data)
    return examples_of(evolve(problem, data=learner.reading.weighted(problem.data)))


def held_out_rows(
    schema: Schema, learner: Learner, validation: Dataset | Sequence[Dataset] | None
) -> list[list[Example]]:
    """The validation rows for each pruning step that needs some. One set may serve every step."""
    needed = occasions(learner.prune)
    if validation is None:
        if needed:
            raise PurityError(
                f"this recipe needs a validation set for pruning; give one with {option('validation')}"
            )
        return []
    if not needed:
        raise PurityError(
            "this recipe does not use a validation set; "
            f"use {setting('prune', 'reduced-error')} or {setting('validation_stop', 'worse')}"
        )
    sets = (
        list(validation) if isinstance(validation, list | tuple) else [cast("Dataset", validation)]
    )
    if len(sets) not in (1, needed):
        raise PurityError(
            f"give one validation set, or one for each of the {needed} pruning steps that use one"
        )
    return [validation_rows(schema, learner, data) for data in sets] * (needed // len(sets))


def rows_under(rows: Rows, learner: Learner) -> Rows:
    """The same rows for another learner, which must read the data alike and use the same engine."""
    problem = evolve(rows.problem, learner=learner)
    if isinstance(rows, PlainRows):
        return evolve(rows, problem=problem)
    from purity.fast.rows import FastRows, under  # noqa: PLC0415 - loads NumPy

    assert isinstance(rows, FastRows)
    return under(rows, problem)
