"""A program's answer for each table, and what is wrong with it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeAlias, cast

from purity.io.datasets import dataset
from purity.oracle.audit.auditor import report_on
from purity.oracle.audit.question import Question
from purity.oracle.audit.report import Report
from purity.oracle.defaults import Skip, Waiver
from purity.oracle.hunt.programs import Columns, ProgramError, as_csv
from purity.oracle.hunt.results import Counterexample
from purity.oracle.readers.trees import HowToRead, reader_of
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.parts.custom import PartError

_SEARCH = 1_000  # a table that needs a longer search through ties is passed over

# What makes two failures one kind of fault: what went wrong, why, and whether a cell is missing.
Signature: TypeAlias = tuple[str, str, bool]
Outcome: TypeAlias = Counterexample | Report | Literal["skipped"]


def signature(found: Counterexample, table: Columns) -> Signature:
    """The kind of a failure, without what is particular to its table."""
    kind, why = str(found.kind), found.detail
    if found.report is not None:
        first = found.report.findings[0]
        kind, why = first.aspect, first.reason
    return (
        kind,
        re.sub(r"'[^']*'|\"[^\"]*\"|value \S+|-?\d[\d.e+-]*", "", why),
        any(None in cells for cells in table.values()),
    )


def _as_json(tree: object) -> str:
    if not isinstance(tree, Mapping | str | float | int):
        return ""
    try:
        return json.dumps(tree, ensure_ascii=False, default=str)
    except TypeError:  # a key that JSON cannot hold, such as a NumPy integer
        return ""


class Answers:
    """The program's tree for each table, as a question for the audit. It is run once for each."""

    def __init__(
        self, run: Callable[[Columns], object], how: HowToRead, tolerance: Rational
    ) -> None:
        self.run, self.how, self.tolerance = run, how, tolerance
        self.trees: dict[str, object] = {}

    def __call__(
        self, table: Columns, waive: frozenset[Waiver]
    ) -> Question | Counterexample | Literal["skipped"]:
        if (text := as_csv(table)) not in self.trees:
            try:
                self.trees[text] = self.run(table)
            except (ProgramError, Skip) as error:
                self.trees[text] = error.with_traceback(None)
        if isinstance(tree := self.trees[text], ProgramError):
            return Counterexample(tree.kind, text, len(table["y"]), str(tree), output=tree.output)
        if isinstance(tree, Skip):
            return "skipped"
        return Question(
            reader_of(tree), dataset(table), self.how, None, self.tolerance, waive=waive
        )


class Trials:
    """The verdict on each table under one learner."""

    def __init__(self, answers: Answers, learner: Learner, waive: frozenset[Waiver]) -> None:
        self.answers, self.learner, self.waive = answers, learner, waive
        self.seen: dict[str, Outcome] = {}

    def __call__(self, table: Columns) -> Outcome:
        if (text := as_csv(table)) not in self.seen:
            self.seen[text] = self._judged(table, text)
        return self.seen[text]

    def _judged(
        self, table: Columns, text: str, others: Sequence[Question] | None = None
    ) -> Outcome:
        if not isinstance(question := self.answers(table, self.waive), Question):
            return question
        try:
            report = report_on(
                question, self.learner, _SEARCH, others is not None, others=others or ()
            )
        except PartError:  # a fault of the reference, and not of the program
            raise
        except PurityError as error:
            return Counterexample("unreadable", text, len(table["y"]), str(error))
        if report.verdict != "wrong":
            return report
        return Counterexample(
            "wrong", text, len(table["y"]), "", _as_json(self.answers.trees[text]), report
        )

    def kind(self, table: Columns) -> Signature | None:
        """The kind of fault that a table shows, if any."""
        return signature(found, table) if isinstance(found := self(table), Counterexample) else None

    def explained(self, table: Columns, witnesses: Sequence[Columns]) -> Counterexample:
        """The failure on a table, with the changes that would excuse it and the other tables too."""
        others = [
            q for other in witnesses if isinstance(q := self.answers(other, self.waive), Question)
        ]
        return cast("Counterexample", self._judged(table, as_csv(table), others))
