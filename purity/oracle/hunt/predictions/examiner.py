"""Examining a learner that only predicts: its answers are held to the right trees."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, cast

from attrs import evolve, frozen

from purity.io.table import notify
from purity.oracle.defaults import Skip, Waiver
from purity.oracle.hunt.auditing import in_force, in_order
from purity.oracle.hunt.cases import NEAR, Bounds, Case
from purity.oracle.hunt.examiner import Failed, Outcome, Passed, in_general
from purity.oracle.hunt.nearest import Guess, Inference, Sample
from purity.oracle.hunt.predictions.adapters import Adapter, Ask, Setting
from purity.oracle.hunt.predictions.findings import explained
from purity.oracle.hunt.predictions.probes import probes_for
from purity.oracle.hunt.predictions.right_trees import Conflict, RightTrees, Standard, check_settles
from purity.oracle.hunt.predictions.routing import judges_missing_values
from purity.oracle.hunt.predictions.running import Mispredicted, Running
from purity.oracle.hunt.predictions.samples import Answered, AnswerSample, inference_from
from purity.oracle.hunt.programs import ProgramError
from purity.oracle.hunt.results import Counterexample
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.options import setting as setting_words
from purity.spec.parts.custom import PartError
from purity.spec.rows import Rows


@frozen(kw_only=True)
class Predicting:
    """A learner that only predicts, and how to judge it. It is a `Subject`."""

    adapter: Adapter
    standard: Standard
    bounds: Bounds
    learner: Learner  # before the adapter's parameters are applied to it
    has_recipe: bool

    @property
    def batch_size(self) -> int:
        return self.adapter.batch_size

    @property
    def waive(self) -> frozenset[Waiver]:
        return self.standard.waive

    @contextmanager
    def started(self) -> Iterator["PredictionExaminer"]:
        with self.adapter.started() as ask:
            yield PredictionExaminer(self, ask)

    def check(self) -> None:
        """Say at once what predictions cannot settle."""
        check_settles(self.learner, self.waive)
        if "missing values" in self.bounds.traits and not judges_missing_values(self.learner):
            notify(
                "predictions cannot settle the answer for a row that lacks a tested value, unless the "
                f"recipe has {setting_words('missing', 'better-side')}. Training on such rows is judged. "
                "To judge those answers too, give a function that returns its tree and a predictor"
            )

    def not_covered(self, covered: Collection[str], /) -> Sequence[str]:
        absent = [topic for topic in self.adapter.topics() if topic not in covered]
        if "missing values" in covered and not judges_missing_values(self.learner):
            absent.append("answers for rows that lack a tested value")
        if "categorical attributes" in covered:
            absent.append("answers for categories that a node has not seen")
        return absent


@frozen(eq=False)
class PredictionExaminer:
    """The `Examiner` of a `Predicting`."""

    subject: Predicting
    ask: Ask

    def under(self, learner: Learner, _waive: frozenset[Waiver], /) -> "PredictionExaminer":
        return evolve(self, subject=evolve(self.subject, learner=learner, has_recipe=True))

    def reference(self, number: int, /) -> Learner:
        adapter = self.subject.adapter
        base = self.subject.learner
        return adapter.learner(base, adapter.setting(number, base), NEAR.rows // 2)

    @property
    def _running(self) -> Running:
        subject = self.subject
        return Running(
            adapter=subject.adapter,
            ask=self.ask,
            standard=subject.standard,
            bounds=subject.bounds,
            base=subject.learner,
        )

    # Judging

    def judge(self, case: Case, _root: Rows | None = None, /) -> Outcome:
        """A failure is reported under the plainest setting that still shows it."""
        adapter = self.subject.adapter
        wanted = adapter.setting(case.number, self.subject.learner)
        settings = (wanted, *reversed(list(wanted.simpler())))
        setting = next((each for each in settings if adapter.prepared(case, each)), wanted)
        outcome = self._judged(case, setting)
        if isinstance(outcome, Failed) and outcome.counterexample.kind != "hang":
            for simpler in setting.simpler():
                other = self._judged(case, simpler)
                if isinstance(other, Failed) and other.signature == outcome.signature:
                    return other
        return outcome

    def _judged(self, case: Case, setting: Setting) -> Outcome:
        subject = self.subject
        if (given := subject.adapter.prepared(case, setting)) is None:
            return "skipped"
        probes = probes_for(given)
        try:
            learner = self._running.reference(given, setting)
            trees = RightTrees(given, probes, learner, subject.standard)
        except PartError:  # a fault of the reference, and not of the learner
            raise
        except PurityError:  # the recipe names a class that this dataset lacks
            return "skipped"
        try:
            answered = self._running.asked(given, setting, probes)
        except Skip:
            return "skipped"
        except ProgramError as error:
            return self._trouble(given, setting, error)
        if not subject.has_recipe:
            return "undecided"

        found = trees.judge(answered.answers)
        has_probabilities = answered.answers.probabilities is not None
        if isinstance(found, Conflict):
            labels = answered.labels_only()
            is_in_labels = not has_probabilities or isinstance(
                trees.judge(labels.answers), Conflict
            )
            return _mispredicted(labels if is_in_labels else answered)
        if found == "undecided":
            return found
        return Passed(
            splits=found.splits,
            ties=found.ties,
            depth=found.depth,
            waived=in_order(in_force(subject.waive, learner)),
            topics=setting.topics() | _methods(answered),
        )

    def _trouble(
        self, given: Case, setting: Setting, error: ProgramError
    ) -> Failed | Literal["slow"]:
        is_unasked_size = given.rows > NEAR.rows and self.subject.bounds.rows.most is None
        if error.kind == "hang" and is_unasked_size and self.subject.bounds.reach != NEAR:
            return "slow"
        found = Counterexample(error.kind, given.csv, given.rows, str(error), output=error.output)
        signature = (error.kind, in_general(found.detail))
        return Mispredicted(
            found, signature, _circumstances(given, setting), case=given, setting=setting
        )

    # Working out the recipe

    def sample(self, case: Case) -> Sample | None:
        if (answered := self._running.answered(case, Setting())) is None:
            return None
        return AnswerSample(answered.labels_only(), self.subject.adapter, self.subject.standard)

    def inferred(self, cases: Sequence[Case], check_time: Callable[[], None]) -> Inference:
        measured = self._running.measured(Setting(), check_time)
        samples = []
        for case in sorted((*measured.cases, *cases), key=lambda case: case.rows):
            check_time()
            if (sample := self.sample(case)) is not None:
                samples.append(sample)
        plain = Guess("cart", self.subject.bounds.regression, waive=self.subject.waive)
        return inference_from(samples, measured, self.subject.adapter, plain, check_time)

    def milder(self, failed: Failed, /) -> Sequence[int]:
        failed = cast("Mispredicted", failed)
        return self.subject.adapter.milder(failed.setting, self.subject.learner)

    def explain(self, _case: Case, failed: Failed, others: Sequence[Case], /) -> Counterexample:
        return explained(self._running, cast("Mispredicted", failed), others)


def _methods(answered: Answered) -> set[str]:
    return set() if answered.answers.probabilities is None else {"predict_proba"}


def _circumstances(case: Case, setting: Setting) -> frozenset[str]:
    return setting.topics() | (case.traits & {"missing values", "weights", "extreme numbers"})


def _mispredicted(answered: Answered) -> Mispredicted:
    case = answered.case
    return Mispredicted(
        Counterexample("wrong", case.csv, case.rows),
        signature="wrong",
        circumstances=_circumstances(case, answered.setting) | _methods(answered),
        case=case,
        setting=answered.setting,
        answered=answered,
    )
