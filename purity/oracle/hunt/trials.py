"""Drawing and judging the datasets of a seed, here or on an executor. They come back in order."""

import threading
import time
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import count

from attrs import frozen

from purity.api.workers import mapped
from purity.oracle.hunt.cases import Bounds, Case
from purity.oracle.hunt.examiner import Examiner, Failed, Outcome, Passed, Subject
from purity.oracle.hunt.generator import Datasets, Drawn
from purity.spec.errors import Notice, PurityError

_ROUND = 1_000  # the most datasets that are given to an executor at once


@frozen
class Trial:
    """A dataset, how the learner did on it, and what the reference learner's tree offered to judge."""

    case: Case
    outcome: Outcome
    offered_splits: int
    needs_pruning: bool

    @staticmethod
    def of(drawn: Drawn, examiner: Examiner) -> "Trial":
        outcome = examiner.judge(drawn.case, drawn.root)
        if isinstance(outcome, Passed) and not outcome.waived and not drawn.may_prune:
            # The learner's own tree is a right one, which saves growing another.
            return Trial(drawn.case, outcome, offered_splits=outcome.splits, needs_pruning=False)
        tree = drawn.tree
        return Trial(
            drawn.case,
            outcome,
            offered_splits=len(tree.nodes) - tree.leaves,
            needs_pruning=tree.pruned_leaves > 0,
        )


def quietly() -> AbstractContextManager[object]:
    """Silence the warnings that awkward datasets give rise to."""
    return warnings.catch_warnings(action="ignore", category=Notice)


def _trial(examiner: Examiner, bounds: Bounds, seed: int, number: int) -> Trial | PurityError:
    drawn = Datasets(bounds, examiner.reference(number), seed).draw(number)
    return Trial.of(drawn, examiner) if isinstance(drawn, Drawn) else drawn


def _hung(trial: Trial | PurityError) -> bool:
    outcome = trial.outcome if isinstance(trial, Trial) else None
    return isinstance(outcome, Failed) and outcome.counterexample.kind == "hang"


def _batch(
    subject: Subject, bounds: Bounds, seed: int, seconds: float, numbers: range
) -> list[Trial | PurityError]:
    """A worker's job. It ends early at a hang or after so many seconds, since it cannot be cancelled."""
    deadline = time.monotonic() + seconds
    done: list[Trial | PurityError] = []
    # Threads share the filters of warnings, and must not restore them out of turn.
    is_alone = threading.current_thread() is threading.main_thread()
    with quietly() if is_alone else nullcontext(), subject.started() as examiner:
        for number in numbers:
            done.append(_trial(examiner, bounds, seed, number))
            if _hung(done[-1]) or time.monotonic() > deadline:
                break
    return done


@frozen(kw_only=True)
class Trials:
    """The endless sequence of trials that a seed stands for."""

    examiner: Examiner  # started in this process; each worker starts its subject anew
    bounds: Bounds
    seed: int
    executor: Executor | None

    def in_order(
        self, wanted: Callable[[], int], seconds_left: Callable[[], float]
    ) -> Generator[Trial | PurityError, None, None]:
        """Trial 0, 1, 2 and so on, or for each the reason why no dataset suited the recipe.

        The two functions say how much further it is worth working ahead.
        """
        here = partial(_trial, self.examiner, self.bounds, self.seed)
        if self.executor is None:
            yield from map(here, count())
        start = 0
        subject = self.examiner.subject
        size = subject.batch_size
        while True:
            numbers = range(start, start + min(max(wanted(), size), _ROUND))
            batches = [numbers[at : at + size] for at in range(0, len(numbers), size)]
            work = partial(_batch, subject, self.bounds, self.seed, seconds_left())
            for batch, done in zip(
                batches, mapped(work, batches, self.executor, None), strict=True
            ):
                yield from done
                yield from map(here, batch[len(done) :])
            start = numbers.stop
