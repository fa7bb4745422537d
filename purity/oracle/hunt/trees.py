"""Examining a learner that gives its tree: each tree is audited, and any predictor is held to it."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, cast

from attrs import Factory, evolve, frozen

from purity.oracle.defaults import Skip, Waiver
from purity.oracle.given.checking import check_predictions
from purity.oracle.given.comparing import RowPredictor
from purity.oracle.given.reading import read_tree
from purity.oracle.hunt.auditing import GivenTree, common_variations, limits_of
from purity.oracle.hunt.cases import Case
from purity.oracle.hunt.examiner import Failed, Outcome, Passed, in_general
from purity.oracle.hunt.nearest import ONE_BRANCH, Change, Guess, Inference, Nearest, variants
from purity.oracle.hunt.programs import (
    Columns,
    Program,
    ProgramError,
    as_rows,
    called,
    import_of,
    running,
)
from purity.oracle.hunt.results import Counterexample
from purity.oracle.readers.trees import Auditable, HowToRead
from purity.recipes import RECIPES
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.parts.custom import PartError
from purity.spec.rows import Rows

_PREDICTIONS = "the learner's predictions"
_STARTS = 3  # named recipes, from which the search for the nearest one sets out
# The limits that programs set by default.
_LIMITS: list[Change] = [
    *(("min_split", n) for n in (0, 3, 4, 5, 10, 20)),
    *(("min_leaf", n) for n in (3, 5, 7, 10)),
    ("max_depth", None),
]


class OnlyPredicts(Exception):
    """The function returned a predictor and no tree, so it needs the other kind of hunt."""


def _is_predictor(answer: object) -> bool:
    return callable(answer) and not isinstance(answer, Mapping) and not hasattr(answer, "tree_")


def _tree_and_predictor(answer: object) -> tuple[object, RowPredictor | None]:
    if isinstance(answer, tuple) and len(answer) == 2 and callable(answer[1]):
        return answer[0], answer[1]
    return answer, None


def _failed(found: Counterexample, case: Case, why: str | None = None) -> Failed:
    """Two failures are of one kind if they agree in what went wrong, why, and in missing values."""
    what: str = found.kind
    if found.report is not None:
        what = found.report.findings[0].aspect
        why = found.report.findings[0].reason
    general = in_general(found.detail if why is None else why)
    return Failed(found, (what, general, "missing values" in case.traits))


def _trouble(case: Case, error: ProgramError) -> Failed:
    return _failed(
        Counterexample(error.kind, case.csv, case.rows, str(error), output=error.output), case
    )


def _unreadable(case: Case, error: PurityError) -> Failed:
    return _trouble(case, ProgramError("unreadable", str(error)))


def _as_json(tree: object) -> str:
    if not isinstance(tree, Mapping | str | float | int):
        return ""
    try:
        return json.dumps(tree, ensure_ascii=False, default=str)
    except TypeError:  # a key that JSON cannot hold, such as a NumPy integer
        return ""


@frozen(kw_only=True)
class TreeProgram:
    """A function or command that gives trees, and how to judge them. It is a `Subject`."""

    program: Program
    timeout: float
    serve: bool
    how: HowToRead
    tolerance: Rational
    learner: Learner
    waive: frozenset[Waiver]
    has_recipe: bool

    @property
    def batch_size(self) -> int:
        return 50 if self.serve else 5

    @contextmanager
    def started(self) -> Iterator["TreeExaminer"]:
        with running(self.program, self.timeout, self.serve) as run:
            yield TreeExaminer(self, run)

    def not_covered(self, covered: Collection[str], /) -> Sequence[str]:
        return () if _PREDICTIONS in covered else (_PREDICTIONS,)


@frozen(eq=False)
class _Grown:
    """What the program gave for one dataset."""

    given: object
    tree: GivenTree
    predictor: RowPredictor | None


@frozen(eq=False)
class TreeExaminer:
    """The `Examiner` of a `TreeProgram`."""

    subject: TreeProgram
    run: Callable[[Columns], object]
    answers: dict[str, object] = Factory(dict)  # by the dataset's text

    def under(self, learner: Learner, waive: frozenset[Waiver], /) -> "TreeExaminer":
        return evolve(
            self, subject=evolve(self.subject, learner=learner, waive=waive, has_recipe=True)
        )

    def reference(self, _number: int, /) -> Learner:
        return self.subject.learner

    def _answer(self, case: Case) -> object:
        """The program is run once on each dataset, unless it gives a predictor: a later fit may change that."""
        if case.csv in self.answers:
            return self.answers[case.csv]
        try:
            answer = self.run(case.columns)
        except (ProgramError, Skip) as error:
            answer = error.with_traceback(None)
        if _is_predictor(answer):
            raise OnlyPredicts
        if _tree_and_predictor(answer)[1] is None:
            self.answers[case.csv] = answer
        return answer

    def _grown(self, case: Case) -> _Grown | Failed | Literal["skipped"]:
        answer = self._answer(case)
        if isinstance(answer, Skip):
            return "skipped"
        if isinstance(answer, ProgramError):
            return _trouble(case, answer)
        given, predictor = _tree_and_predictor(answer)
        subject = self.subject
        try:
            tree = GivenTree(given, case.data, subject.how, subject.tolerance, subject.waive)
        except PurityError as error:
            return _unreadable(case, error)
        return _Grown(given, tree, predictor)

    def sample(self, case: Case) -> GivenTree | None:
        return grown.tree if isinstance(grown := self._grown(case), _Grown) else None

    def judge(self, case: Case, root: Rows | None = None, /) -> Outcome:
        grown = self._grown(case)
        if not isinstance(grown, _Grown):
            return grown
        if not self.subject.has_recipe:
            return "undecided"
        try:
            report = grown.tree.report(self.subject.learner, root)
            if report.verdict == "wrong":
                text = _as_json(grown.given)
                found = Counterexample("wrong", case.csv, case.rows, tree=text, report=report)
                return _failed(found, case)
            if grown.predictor and (failed := self._mispredicted(case, grown)):
                return failed
        except PartError:  # a fault of the reference, and not of the program
            raise
        except PurityError as error:
            return _unreadable(case, error)
        if not report.conforms:
            return "undecided"
        return Passed(
            splits=report.judged.get("splits", 0),
            ties=report.counts["tie"],
            depth=grown.tree.depth,
            waived=report.waived,
            topics=frozenset([_PREDICTIONS] if grown.predictor else []),
        )

    def _mispredicted(self, case: Case, grown: _Grown) -> Failed | None:
        """How the predictor differs from the program's own tree."""
        subject = self.subject
        predictor = cast("RowPredictor", grown.predictor)
        tree = read_tree(
            cast("Auditable", grown.given),
            case.data,
            subject.learner,
            rounded_to=subject.how.rounded_to,
        )
        missing = "missing values" in case.traits
        try:
            check = called(
                lambda: check_predictions(
                    tree,
                    predictor,
                    case.data,
                    missing=missing,
                    unseen=False,
                    tolerance=subject.tolerance,
                ),
                subject.timeout,
            )
        except ProgramError as error:
            return _trouble(case, error)
        if check:
            return None
        imports, name = import_of(subject.program)
        lines = [
            f"tree, predict = {name}({as_rows(case.columns)!r})",
            f"print(predict([{check.row!r}]))",
        ]
        found = Counterexample(
            "crash" if check.error else "wrong",
            case.csv,
            case.rows,
            detail=str(check),
            tree=_as_json(grown.given),
            reproduction="\n".join([*imports, *lines]),
        )
        return _failed(found, case, why=check.error)

    def milder(self, _failed: Failed, /) -> Sequence[int]:
        return ()

    def explain(self, case: Case, failed: Failed, others: Sequence[Case]) -> Counterexample:
        found = failed.counterexample
        if found.report is None or not isinstance(grown := self._grown(case), _Grown):
            return found
        witnesses = list(filter(None, map(self.sample, others)))
        with suppress(PurityError):
            report = grown.tree.report_with_fixes(self.subject.learner, witnesses)
            # A program with random ties may have given a worker another tree than it gave here.
            if report.verdict == "wrong":
                return evolve(found, tree=_as_json(grown.given), report=report)
        return found

    def inferred(self, cases: Sequence[Case], check_time: Callable[[], None]) -> Inference:
        trees = []
        for case in cases:
            check_time()
            if (tree := self.sample(case)) is not None:
                trees.append(tree)
        waive = self.subject.waive
        nearest = Nearest(trees, waive, check_time, may_waive=True)
        shown = limits_of(trees)
        depth: Change = ("max_depth", shown["max_depth"])

        def promise(guess: Guess) -> float:
            """Less is better. Pruning and limits hide how well the splits agree, so try without them too."""
            changes = (("prune", "none"), ("min_split", 0), ("min_leaf", 0), depth)
            bare = evolve(guess, changes=changes, waive=waive | ONE_BRANCH)
            as_named = nearest.unexplained(guess)
            return min(as_named, nearest.unexplained(bare, as_named - 1) + 1)

        guesses = (Guess(name, self.subject.learner.regression, waive=waive) for name in RECIPES)
        starts = sorted((guess for guess in guesses if guess.learner()), key=promise)[:_STARTS]
        guess = nearest.best(starts, [*common_variations(), *_LIMITS, *shown.items()])
        return Inference(guess, nearest, variants())
