"""The hunt: run a learner on many small hard tables, and find the smallest that it gets wrong."""

import hashlib
import json
import math
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, cast

from attrs import evolve, field, frozen

from purity.api.arguments import decimals_given, learner_for, proportion, whole
from purity.api.engine import Progress, problem_of, root_rows
from purity.io.datasets import dataset
from purity.io.files import Source, make_folder, write_text
from purity.oracle.audit.auditor import report_on
from purity.oracle.audit.question import Question
from purity.oracle.audit.report import Report
from purity.oracle.defaults import SECONDS, TABLES, TIMEOUT, TOLERANCE
from purity.oracle.hunt.programs import Columns, Program, ProgramError, Trouble, answer_of, as_csv
from purity.oracle.hunt.shrink import shrink, size
from purity.oracle.readers.trees import HowToRead, claims_of
from purity.show.methods import history_words, recipe_words
from purity.show.words import counted, visible
from purity.spec.errors import Notice, PurityError
from purity.spec.history import History
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.parts.custom import PartError
from purity.spec.prune.validation import occasions
from purity.spec.recipe import Recipe

_SEARCH = 1_000  # a table that needs a longer search through ties is passed over
_BATCH = 25
# Rows, and the fewest attributes. Tiny tables come first. The gain ratio needs three
# attributes, and pruning leaves nothing of a tree unless there are many rows.
_SHAPES = ((2, 5, 1), (4, 8, 3), (5, 8, 2), (9, 16, 3), (6, 8, 3), (17, 32, 2), (33, 60, 1))
_SMALL = 5  # rows; the hunt looks on for a better start if a table will not shrink to this
_STARTS = 4
_WITNESSES = 30  # drawn tables, the failing and then the largest, on which a remedy must hold too


@frozen
class Counterexample:
    """A table as CSV, what went wrong on it, and the learner's tree if it gave one."""

    kind: Literal["wrong"] | Trouble
    table: str
    rows: int
    detail: str = ""
    tree: str = field(default="", repr=False)  # as JSON
    report: Report | None = None

    def __str__(self) -> str:
        tree = [f"The learner's tree: {visible(self.tree)}"] if self.tree else []
        finding = (
            str(self.report)
            if self.report is not None
            else visible(f"{self.kind.upper()}: {self.detail}")
        )
        heading = f"The smallest table found has {counted(self.rows, 'row')}:"
        return "\n\n".join([heading, self.table.rstrip(), *tree, finding])

    def save(self, folder: Source) -> Path:
        """Write the table, the tree and the finding under one new name. Returns the table's path."""
        stem = make_folder(folder) / hashlib.sha256(str(self).encode()).hexdigest()[:8]
        for suffix, text in ((".csv", self.table), (".json", self.tree), (".txt", str(self))):
            if text:
                write_text(stem.with_suffix(suffix), text.rstrip("\n") + "\n")
        return stem.with_suffix(".csv")


@frozen
class Hunt:
    """The result of a hunt. It is true if no fault was found."""

    recipe: Recipe = field(repr=recipe_words)
    tables: int  # that were tried, apart from those for shrinking
    undecided: int  # of those, how many the audit could not settle
    counterexample: Counterexample | None
    history: History = field(default=(), repr=False)  # names a learner with parts of its own

    def __bool__(self) -> bool:
        return self.counterexample is None

    def __str__(self) -> str:
        if self.counterexample is not None:
            return str(self.counterexample)
        doubt = f" The audit could not decide {self.undecided:,} of them." if self.undecided else ""
        return visible(
            f"No fault under {history_words(self.recipe, self.history)} in {counted(self.tables, 'table')}.{doubt}"
        )


def _tables(seed: int, kinds: Mapping[str, bool]) -> Iterator[Columns]:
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
        strategy = tables(min_rows=low, max_rows=high, min_attributes=width, **kinds)
        h.seed(f"{seed}/{turn}")(quiet(h.given(strategy)(lambda table: keep(table))))()
        yield from batch
        batch.clear()


class _Trials:
    """The program's result on each table, found once."""

    def __init__(
        self,
        program: Program,
        learner: Learner,
        timeout: float,
        tolerance: Rational,
        how: HowToRead,
    ) -> None:
        self.program, self.learner, self.timeout, self.tolerance, self.how = (
            program,
            learner,
            timeout,
            tolerance,
            how,
        )
        self.seen: dict[str, Counterexample | Literal["right", "undecided", "unfit"]] = {}
        self.questions: dict[str, Question] = {}

    def __call__(self, table: Columns) -> Counterexample | Literal["right", "undecided", "unfit"]:
        if (text := as_csv(table)) not in self.seen:
            self.seen[text] = self._run(table, text)
        return self.seen[text]

    def _run(
        self, table: Columns, text: str
    ) -> Counterexample | Literal["right", "undecided", "unfit"]:
        data = dataset(table)
        if any(all(cell is None for cell in cells) for cells in table.values()):
            return "unfit"  # nobody could tell such a column's type
        root_rows(problem_of(data, self.learner))  # an error here is not the program's
        try:
            tree = answer_of(self.program, table, self.timeout)
        except ProgramError as error:
            return Counterexample(error.kind, text, len(data), str(error))
        question = Question(
            partial(claims_of, cast("Any", tree)), data, self.how, None, self.tolerance
        )
        try:
            report = report_on(question, self.learner, _SEARCH, suggest=False)
        except PartError:  # a fault of the reference, and not of the program
            raise
        except PurityError as error:
            return Counterexample("unreadable", text, len(data), str(error))
        self.questions[text] = evolve(question)  # without what it has worked out
        if report.verdict != "wrong":
            return "right" if report.conforms else "undecided"
        return Counterexample("wrong", text, len(data), "", _as_json(tree), report)

    def fails_like(self, model: Counterexample) -> Callable[[Columns], bool]:
        return lambda table: (
            isinstance(found := self(table), Counterexample) and found.kind == model.kind
        )

    def explained(self, table: Columns, drawn: Sequence[Columns]) -> Counterexample:
        """The failure on a table, with the changes that would excuse it and the larger tables too."""
        found = self(table)
        assert isinstance(found, Counterexample)
        if found.kind != "wrong":
            return found
        others = [question for other in drawn if (question := self.questions.get(as_csv(other)))]
        return evolve(
            found,
            report=report_on(self.questions[found.table], self.learner, _SEARCH, others=others),
        )


def _as_json(tree: object) -> str:
    if not isinstance(tree, Mapping | str | float | int):
        return ""
    try:
        return json.dumps(tree, ensure_ascii=False, default=str)
    except TypeError:  # a key that JSON cannot hold, such as a NumPy integer
        return ""


def hunt(
    learner: Program,
    recipe: Recipe | Learner | str,
    *,
    numeric: bool = True,
    categorical: bool = True,
    missing: bool = True,
    extremes: bool = True,
    seed: int = 0,
    tables: int = TABLES,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
    tolerance: float | Fraction = TOLERANCE,
    rounded_to: int | None = None,
    progress: Progress | None = None,
) -> Hunt:
    """Look for the smallest table on which a learner breaks the recipe, crashes or hangs.

    A function gets a list of row dicts, with the class last as "y" and None for a missing cell,
    and returns a nested tree. A command gets CSV on standard input and prints that tree as JSON.

    The four flags say what the tables may hold. The search ends after so many `tables` or
    `seconds`, and shrinking may take as long again. `timeout` is for one run of the learner.
    `tolerance` and `rounded_to` are as in `audit`.
    """
    if not isinstance(recipe, Recipe | Learner | str) or occasions(
        (reference := learner_for(recipe)).prune
    ):
        raise PurityError("a hunt needs a Recipe, and one that uses no validation set")
    if not (tables > 0 and seconds > 0 and 0 < timeout < 10**6 and 0 <= tolerance < 1):
        raise PurityError(
            "tables, seconds and timeout must be above 0, and the tolerance from 0 to below 1"
        )
    kinds = {
        "numeric": numeric,
        "categorical": categorical,
        "missing": missing,
        "extremes": extremes,
    }
    tables, seed = whole(tables, "tables"), whole(seed, "seed")
    how, began = HowToRead(reference.regression, decimals_given(rounded_to)), time.monotonic()
    trials = _Trials(learner, reference, timeout, proportion(tolerance, "the tolerance"), how)
    outcomes: Counter[object] = Counter()
    drawn: list[Columns] = []
    shrunk: list[Columns] = []

    def spent() -> float:
        return (time.monotonic() - began) / seconds

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        for tried, table in enumerate(
            islice(_tables(seed, {**kinds, "regression": reference.regression}), tables), 1
        ):
            drawn.append(table)
            outcomes[found if isinstance(found := trials(table), str) else "fault"] += 1
            if isinstance(found, Counterexample):
                shrunk.append(shrink(table, trials.fails_like(found), lambda: spent() < 2))
            if progress:
                progress(min(1, max(tried / tables, spent())))
            smallest = min((len(table["y"]) for table in shrunk), default=math.inf)
            if (
                smallest <= _SMALL
                or len(shrunk) >= _STARTS
                or (spent() > 1 and set(outcomes) != {"unfit"})
            ):
                break
        witnesses = sorted(drawn, key=lambda t: (isinstance(trials(t), str), -len(t["y"])))[
            :_WITNESSES
        ]
        best = trials.explained(min(shrunk, key=size), witnesses) if shrunk else None
    return Hunt(
        reference.base,
        outcomes.total() - outcomes["unfit"],
        outcomes["undecided"],
        best,
        reference.history,
    )


class HuntOptions(TypedDict, total=False):
    """The keywords of `hunt`."""

    numeric: bool
    categorical: bool
    missing: bool
    extremes: bool
    seed: int
    tables: int
    seconds: float
    timeout: float
    tolerance: float | Fraction
    rounded_to: int | None


def assert_conforms(
    learner: Program, recipe: Recipe | Learner | str, **options: Unpack[HuntOptions]
) -> None:
    """`hunt`, for a test: raise AssertionError with the smallest table and its finding."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if not (found := hunt(learner, recipe, **options)):
        raise AssertionError(str(found))
