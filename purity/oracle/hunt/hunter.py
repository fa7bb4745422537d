"""The hunt: run a learner on many small hard tables, and find the smallest of each kind that it gets wrong."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import islice, takewhile
from typing import TypedDict, Unpack, cast

from attrs import evolve

from purity.api.arguments import check_progress, decimals_given, learner_for, proportion, whole
from purity.api.engine import Progress
from purity.compiler import learner_of, revised
from purity.oracle.audit.question import Question
from purity.oracle.audit.report import Report
from purity.oracle.audit.waivers import WAIVERS, in_force, waivers_in
from purity.oracle.defaults import FAULTS, SECONDS, TABLES, TIMEOUT, TOLERANCE, Waiver
from purity.oracle.hunt.nearest import Guess, nearest
from purity.oracle.hunt.programs import Columns, Program, running
from purity.oracle.hunt.results import Counterexample, Hunt
from purity.oracle.hunt.shrink import shrink, size
from purity.oracle.hunt.tables import MAX_ROWS, Bounds, suits, tables_for
from purity.oracle.hunt.trials import Answers, Signature, Trials
from purity.oracle.readers.trees import HowToRead
from purity.spec.errors import Notice, PurityError, expect
from purity.spec.learner import Learner
from purity.spec.numbers import native
from purity.spec.prune.validation import occasions
from purity.spec.recipe import CART, Recipe
from purity.spec.tree import Tree

_SMALL = 5  # rows; a fault whose table will not shrink to this is shrunk from other starts too
_STARTS = 4
_WITNESSES = 30  # drawn tables, the failing and then the largest, on which a remedy must hold too
_ENOUGH = 30  # tables, and splits, below which finding no fault means nothing
_SAMPLE = 50  # trees from which a recipe is worked out


class _Search:
    """The tables tried so far, and what they showed."""

    def __init__(self, trials: Trials, how: Bounds, spent: Callable[[], float]) -> None:
        self.trials, self.how, self.spent = trials, how, spent
        self.counts: Counter[str] = Counter()
        self.drawn: list[Columns] = []
        self.starts: Counter[Signature] = Counter()
        self.shrunk: dict[Signature, Columns] = {}

    def note(self, table: Columns, own: Tree) -> None:
        """Judge a drawn table, and shrink it if it may lead to a new fault or a smaller table."""
        found = self.trials(table)
        self.drawn.append(table)
        self.counts.update(
            offered=len(own.nodes) - own.leaves,
            **{"skipped" if isinstance(found, str) else "tables": 1},
        )
        if isinstance(found, Report) and found.conforms:
            pruned = bool(own.pruned_leaves) and "pruning" not in found.waived
            self.counts.update(
                splits=found.judged.get("splits", 0), ties=found.counts["tie"], prunings=pruned
            )
        self.counts["undecided"] += isinstance(found, Report) and not found.conforms
        if (kind := self.trials.kind(table)) and not self.is_settled(kind):
            self.starts[kind] += 1
            self._shrink(table, kind)

    def is_settled(self, kind: Signature) -> bool:
        return self.starts[kind] >= _STARTS or (
            kind in self.shrunk and len(self.shrunk[kind]["y"]) <= _SMALL
        )

    def _shrink(self, table: Columns, kind: Signature) -> None:
        """A smaller table may show the fault in another way, so any fault of the same sort will do."""
        sort = cast("Counterexample", self.trials(table)).kind

        def fails(other: Columns) -> bool:
            if len(other["y"]) < self.how.rows[0] or not suits(other, self.trials.learner):
                return False
            found, known = self.trials(other), self.trials.kind(other)
            # It must not slide into a fault that is known already, which would hide this one.
            return (
                isinstance(found, Counterexample)
                and found.kind == sort
                and (known == kind or known not in self.shrunk)
            )

        small = shrink(table, fails, lambda: self.spent() < 2)
        found = cast("Signature", self.trials.kind(small))
        self.shrunk[found] = min(self.shrunk.get(found, small), small, key=size)

    def faults(self) -> list[Counterexample]:
        """One of each kind, the smallest first."""
        witnesses = sorted(self.drawn, key=lambda t: (not self.trials.kind(t), -len(t["y"])))[
            :_WITNESSES
        ]
        return [
            self.trials.explained(table, witnesses)
            for table in sorted(self.shrunk.values(), key=size)
        ]

    def is_enough(self, asked: int) -> bool:
        """A short hunt that was asked for is let be; one that time or the learner cut short is not."""
        counts, finished = self.counts, len(self.drawn) >= asked or self.spent() <= 1
        tables = min(_ENOUGH, len(self.drawn) / 2) if finished else _ENOUGH
        splits = (
            min(_ENOUGH, counts["offered"] // 4) if finished or not counts["offered"] else _ENOUGH
        )
        return counts["tables"] - counts["undecided"] >= tables and counts["splits"] >= splits


def _row_bounds(rows: int | tuple[int, int] | None) -> tuple[int, int]:
    low, high = (
        rows
        if isinstance(rows, tuple) and len(rows) == 2
        else (1, MAX_ROWS if rows is None else rows)
    )
    if not 1 <= whole(low, "rows") <= whole(high, "rows") <= MAX_ROWS:
        raise PurityError(
            f"the rows must be bounded from 1 to {MAX_ROWS}, the least first; not {rows}"
        )
    return whole(low, "rows"), whole(high, "rows")


def _guessed(
    answers: Answers, how: Bounds, waive: frozenset[Waiver], spent: Callable[[], float]
) -> Guess:
    """The recipe nearest to the program's trees, for tables from every shape."""
    regression = how.kinds["regression"]
    every = tables_for(
        learner_of(evolve(CART, regression=regression)),
        evolve(how, kinds={**how.kinds, "extremes": False}),
    )
    timely = takewhile(lambda _: spent() < 0.4, islice(every, 0, 3 * _SAMPLE, 3))
    questions = [q for table, _ in timely if isinstance(q := answers(table, waive), Question)]
    return nearest(questions, regression, lambda: spent() < 1)


def hunt(
    learner: Program,
    recipe: Recipe | Learner | str | None = None,
    *,
    waive: Iterable[Waiver] | Waiver = (),
    numeric: bool = True,
    categorical: bool = True,
    missing: bool = True,
    extremes: bool = True,
    regression: bool = False,
    rows: int | tuple[int, int] | None = None,
    seed: int = 0,
    tables: int = TABLES,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
    faults: int = FAULTS,
    serve: bool = False,
    tolerance: float | Fraction = TOLERANCE,
    rounded_to: int | None = None,
    progress: Progress | None = None,
) -> Hunt:
    """Look for the smallest tables on which a learner breaks the recipe, crashes or hangs.

    A function gets a list of row dicts, with the class last as "y" and None for a missing cell,
    and returns a tree, or raises `Skip`. A command gets CSV on standard input and prints its tree;
    if it can `serve`, it gets and answers a line of JSON for each table. With no recipe, the nearest
    is worked out first. `rows`, and the five flags before it, say what the tables may hold.

    The search ends after so many `tables`, `seconds` or kinds of `faults`, and shrinking may take as
    long again. `timeout` is for one run. `waive`, `tolerance` and `rounded_to` are as in `audit`.
    """
    reference = None if recipe is None else learner_for(recipe)
    if reference and occasions(reference.prune):
        raise PurityError("a hunt needs a Recipe, and one that uses no validation set")
    if reference and regression:
        reference = revised(reference, regression=True)
    tables, faults, regression = (
        whole(tables, "tables"),
        whole(faults, "faults"),
        reference.regression if reference else regression,
    )
    for amount in (seconds, timeout):
        expect(native(amount), int | float, "seconds as a number")
    if not (tables > 0 and faults > 0 and seconds > 0 and 0 < timeout < 10**6):
        raise PurityError("tables, faults, seconds and timeout must be above 0")
    check_progress(progress)
    kinds = {
        "numeric": numeric,
        "categorical": categorical,
        "missing": missing,
        "extremes": extremes,
        "regression": regression,
    }
    how, waived, flags = (
        Bounds(kinds, _row_bounds(rows), whole(seed, "seed")),
        waivers_in(waive),
        "",
    )
    reading, began = HowToRead(regression, decimals_given(rounded_to)), time.monotonic()

    def spent() -> float:
        return (time.monotonic() - began) / seconds

    with (
        warnings.catch_warnings(action="ignore", category=Notice),
        running(learner, timeout, serve) as run,
    ):
        answers = Answers(run, reading, proportion(tolerance, "the tolerance"))
        if reference is None:
            guess = _guessed(answers, how, waived, spent)
            reference, flags = (
                cast("Learner", guess.learner(regression)),
                guess.flags(regression, waived),
            )
            waived, began = waived | guess.waive, time.monotonic()
        search = _Search(Trials(answers, reference, waived), how, spent)
        for tried, (table, own) in enumerate(islice(tables_for(reference, how), tables), 1):
            search.note(table, own)
            if progress:
                progress(min(1, max(tried / tables, spent())))
            if spent() > 1 or sum(map(search.is_settled, search.shrunk)) >= faults:
                break
        found = search.faults()[:faults]
    return Hunt(
        reference.base,
        counterexample=next(iter(found), None),
        history=reference.history,
        counterexamples=tuple(found),
        waived=tuple(name for name in WAIVERS if name in in_force(waived, reference)),
        enough=search.is_enough(tables),
        flags=flags,
        **{
            name: search.counts[name]
            for name in ("tables", "undecided", "skipped", "splits", "ties", "prunings")
        },
    )


class HuntOptions(TypedDict, total=False):
    """The keywords of `hunt`."""

    waive: Iterable[Waiver] | Waiver
    numeric: bool
    categorical: bool
    missing: bool
    extremes: bool
    regression: bool
    rows: int | tuple[int, int] | None
    seed: int
    tables: int
    seconds: float
    timeout: float
    faults: int
    serve: bool
    tolerance: float | Fraction
    rounded_to: int | None


def assert_conforms(
    learner: Program, recipe: Recipe | Learner | str, **options: Unpack[HuntOptions]
) -> None:
    """`hunt`, for a test: raise AssertionError on a fault, or if too little was judged."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if not (found := hunt(learner, recipe, **options)):
        raise AssertionError(str(found))
