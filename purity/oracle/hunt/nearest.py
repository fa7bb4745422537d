"""Which recipe a program follows: from each named one, take the change that explains most, until none helps."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen
from toolz import unique

from purity.compiler import learner_of
from purity.oracle.audit.budget import Budget
from purity.oracle.audit.claimed import is_fault
from purity.oracle.audit.question import Question
from purity.oracle.audit.remedies import NEIGHBOURS, changed, is_neighbour
from purity.oracle.audit.waivers import WAIVERS
from purity.oracle.defaults import Waiver
from purity.recipes import RECIPES
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.recipe import Recipe
from purity.spec.walks import depth_of

_STARTS = 3
# In unexplained nodes: each must explain two, and a change is preferred, since it leaves all to be judged.
_CHANGE, _WAIVER = 1.5, 1.75
# Beside the choices that books differ on: the limits that programs set by default.
_LIMITS = (
    *(("min_split", n) for n in (0, 3, 4, 5, 10, 20)),
    *(("min_leaf", n) for n in (3, 5, 7, 10)),
    ("max_depth", None),
)


@frozen
class Guess:
    """A named recipe, some changes to it, and whether tests of one branch are waived."""

    name: str
    changes: tuple[tuple[str, object], ...] = ()
    one_branch: bool = False

    @property
    def waive(self) -> frozenset[Waiver]:
        return frozenset(["one-branch"] if self.one_branch else [])

    def learner(self, regression: bool) -> Learner | None:
        return changed(learner_of(RECIPES[self.name]), regression=regression, **dict(self.changes))

    def flags(self, regression: bool, waive: frozenset[Waiver]) -> str:
        """The same, for a command line."""
        waived = [name for name in WAIVERS if name in waive | self.waive]
        settings = (f"--set {name}={str(value).lower()}" for name, value in self.changes)
        return " ".join(
            [
                f"--recipe {self.name}",
                *["--regression"] * regression,
                *settings,
                *[f"--waive {','.join(waived)}"] * bool(waived),
            ]
        )


class _Scores:
    """How many of each tree's nodes a guess leaves unexplained."""

    def __init__(self, questions: Sequence[Question], regression: bool) -> None:
        self.questions, self.regression = questions, regression
        self.lenient = [
            evolve(question, waive=question.waive | {"one-branch"}) for question in questions
        ]
        self.known: dict[tuple[Recipe, bool, int], int] = {}

    def of(self, guess: Guess, table: int) -> int:
        question, learner = (
            (self.lenient if guess.one_branch else self.questions)[table],
            guess.learner(self.regression),
        )
        unexplained = len(question.claims.nodes)
        if learner is None:
            return 2 * unexplained
        if (key := (learner.base, guess.one_branch, table)) not in self.known:
            with suppress(PurityError):
                result = question.judged(learner, "report", Budget(20))
                unexplained -= sum(not is_fault(finding) for finding in result.trail.flat())
                unexplained = 0 if result.ways else max(unexplained, 1)
            self.known[key] = unexplained
        return self.known[key]

    def total(self, guess: Guess, bound: float = math.inf, first: Sequence[int] = ()) -> float:
        """The sum, or infinity once it reaches the bound."""
        total = 0
        for table in unique([*first, *range(len(self.questions))]):
            if (total := total + self.of(guess, table)) >= bound:
                return math.inf
        return total


def _steps(guess: Guess, depth: int, regression: bool) -> Iterator[Guess]:
    """One change fewer, and then one more."""
    learner, own = guess.learner(regression), dict(guess.changes)
    yield from (
        evolve(guess, changes=tuple(c for c in guess.changes if c[0] != name)) for name in own
    )
    yield evolve(guess, one_branch=not guess.one_branch)
    if guess.one_branch:  # it waives pruning too, so it can pass for having none
        yield Guess(guess.name, tuple((own | {"prune": "none"}).items()))
    for name, value in (*(entry[:2] for entry in NEIGHBOURS), *_LIMITS, ("max_depth", depth)):
        if learner and is_neighbour(learner.base, name, value):
            yield evolve(guess, changes=tuple((own | {name: value}).items()))


def _climbed(
    guess: Guess, scores: _Scores, depth: int, in_time: Callable[[], bool], to_beat: float
) -> tuple[float, Guess]:
    def cost(guess: Guess, unexplained: float) -> float:
        return unexplained + _CHANGE * len(guess.changes) + _WAIVER * guess.one_branch

    best = cost(guess, scores.total(guess))
    while in_time() and cost(guess, _CHANGE) < to_beat:
        start, failing = guess, [t for t in range(len(scores.questions)) if scores.of(guess, t)]
        for step in _steps(start, depth, scores.regression):
            if (
                in_time()
                and (found := cost(step, scores.total(step, best - cost(step, 0), failing))) < best
            ):
                best, guess = found, step
        if guess is start:
            break
    return best, guess


def nearest(questions: Sequence[Question], regression: bool, in_time: Callable[[], bool]) -> Guess:
    """The fewest changes to a named recipe that explain most of these trees."""
    readable = []
    for question in questions:
        with suppress(PurityError):
            readable += [question] * bool(question.claims.nodes)
    scores = _Scores(readable, regression)
    depth = max((depth_of(question.claims.nodes) for question in readable), default=0)
    named = [Guess(name) for name in RECIPES if Guess(name).learner(regression)]

    def promise(guess: Guess) -> float:
        """Pruning and limits hide how well the splits agree, so these are left out."""
        bare = evolve(
            guess, changes=(("prune", "none"), ("min_split", 0), ("min_leaf", 0)), one_branch=True
        )
        return min(scores.total(guess), scores.total(bare) + 1)

    best: tuple[float, Guess] = math.inf, named[0]
    for start in sorted(named, key=promise)[:_STARTS]:
        if best[0] > _CHANGE:
            climbed = _climbed(start, scores, depth, in_time, best[0])
            best = min(best, climbed, key=lambda found: found[0])
    return best[1]
