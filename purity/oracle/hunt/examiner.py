"""The one interface between the search and the learner: run it on a dataset, and judge the outcome.

The search draws, counts and shrinks through this interface alone. `trees.py` implements it for
learners that give a tree, and `predictions/examiner.py` for those that only predict.
"""

import re
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol, TypeAlias

from attrs import frozen

from purity.oracle.defaults import Waiver
from purity.oracle.hunt.cases import Case
from purity.oracle.hunt.nearest import Inference, Sample
from purity.oracle.hunt.results import Counterexample
from purity.spec.learner import Learner
from purity.spec.rows import Rows

# The names and numbers in a message, which differ from one dataset to the next.
_PARTICULARS = re.compile(r"'[^']*'|\"[^\"]*\"|value \S+|-?\d[\d.e+-]*( (row|answer)s?)?")


def in_general(message: str) -> str:
    """The message without its names and numbers."""
    return _PARTICULARS.sub("", message)


@frozen
class Passed:
    """The learner was right, and this much of its work was judged."""

    splits: int
    ties: int
    depth: int
    waived: tuple[Waiver, ...] = ()
    topics: frozenset[str] = frozenset()  # what else was tried, such as a parameter


@frozen
class Failed:
    """The learner was wrong or gave no answer.

    Failures are of one `kind` if they have the same signature and circumstances. A kind is not
    worth listing if its signature also occurs under fewer circumstances.
    """

    counterexample: Counterexample
    signature: Hashable
    circumstances: frozenset[str] = frozenset()

    @property
    def kind(self) -> Hashable:
        return self.signature, self.circumstances

    @property
    def hides_every_wrong_answer(self) -> bool:
        """Whether only a crash, a hang or unreadable output could be listed beside it."""
        return False

    def hides(self, other: "Failed") -> bool:
        return self.signature == other.signature and self.circumstances < other.circumstances


# "slow" is for a dataset so large that running out of time on it is no fault.
Outcome: TypeAlias = Passed | Failed | Literal["skipped", "slow", "undecided"]


class Examiner(Protocol):
    """A learner that is ready to run, and the rules to judge it by.

    Anything that varies between runs, such as a parameter of the learner, must follow from
    `case.number`. It then stays fixed while a dataset is shrunk, and is the same in every process.
    """

    @property
    def subject(self) -> "Subject": ...

    def under(self, learner: Learner, waive: frozenset[Waiver], /) -> "Examiner":
        """The same running learner, to be judged by this recipe."""

    def reference(self, number: int, /) -> Learner:
        """The learner that this one should behave as, on the dataset of this number."""

    def judge(self, case: Case, root: Rows | None = None, /) -> Outcome:
        """Run the learner on the dataset, and judge what it gives. `root` is `Drawn.root`, if known."""

    def milder(self, failed: Failed, /) -> Sequence[int]:
        """The numbers of other settings under which a smaller dataset may show this failure."""

    def explain(self, case: Case, failed: Failed, others: Sequence[Case], /) -> Counterexample:
        """The failure in full. Any fix that it suggests must hold on the other datasets too."""

    def sample(self, case: Case) -> Sample | None:
        """What the learner gives for the dataset, to be judged by any recipe."""

    def inferred(self, cases: Sequence[Case], check_time: Callable[[], None]) -> Inference:
        """The recipe nearest to what the learner gives for these datasets."""


class Subject(Protocol):
    """A learner that has not been started. It is pickled, to be started in each worker."""

    @property
    def batch_size(self) -> int:
        """How many datasets make it worth starting the learner in a worker."""

    @property
    def waive(self) -> frozenset[Waiver]: ...

    @property
    def has_recipe(self) -> bool:
        """If not, nothing is judged, and the reference learner only guides the choice of datasets."""

    def started(self) -> AbstractContextManager[Examiner]:
        """Start the learner, and stop it afterwards."""

    def not_covered(self, covered: Collection[str], /) -> Sequence[str]:
        """What was left unchecked, given the traits and topics that were covered."""
