"""Which splits may win at a node. This is the only statement of it.

Each attribute sends its best test to compete, and of the competitors that pass the guard the
best wins. Every step can tie. `fit` takes the first outcome, `audit` asks whether a split is
among them, and `explain`, `best_splits` and the conformance vectors list them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import TypeAlias

from toolz import concat

from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, Real
from purity.spec.parts.choosing import Competitor, MeanGain
from purity.spec.parts.stops import Reason
from purity.spec.rows import Candidate, Candidates, Site
from purity.spec.ties import all_best, exceeds, first_best

Outcome: TypeAlias = Competitor | Reason  # a split to make, or why the node is a leaf

EVERY_TIE = 2**62
MAX_COMBINATIONS = 4096


class TooManyTies(PurityError):
    """Whether a split may win was not settled. It is an error, so that none takes it for a no."""


class Contest:
    """The candidates at a node. With an `allowance`, scores that differ by less count as tied.

    >>> contest = contest_at(site_of(weather, purity.C45))
    >>> [c.attribute for c in contest.competitors], [c.attribute for c in contest.contenders()]
    ([0, 1, 2, 3], [0, 2])
    >>> contest.preferred.score
    <Ratio 0.156428>
    """

    def __init__(
        self,
        site: Site,
        candidates: Iterable[Candidates],
        allowance: Rational = 0,
        among: Sequence[int] = (),
    ) -> None:
        self.among = among  # the attributes that were searched
        self.site, self.rows, self.allowance = site, site.rows, allowance
        self.choice = site.rows.problem.learner.choice
        self.candidates = {among.attribute: among for among in candidates}
        self.margin = self.rows.margins.score + allowance if allowance else self.rows.margins.score

    def rank(self, candidate: Candidate) -> Real:
        """What a test is worth beside the others of its attribute."""
        return self.choice.rank(candidate.gain, candidate)

    def scored(self, candidate: Candidate, among: Candidates) -> Competitor:
        """A test, with the gain and the score on which it would compete."""
        gain = self.choice.charge.net_gain(candidate, among, self.rows)
        return Competitor(among.attribute, candidate, gain, self.choice.score(gain, candidate))

    def entered(self, candidates: Iterable[Candidate], among: Candidates) -> list[Competitor]:
        """Those of some tests that can compete."""
        scored = (self.scored(candidate, among) for candidate in candidates)
        return [c for c in scored if self.choice.charge.allows(c.gain, c.attribute, self.rows)]

    def veto(self, winner: Competitor, off_by: Rational = 0) -> Reason | None:
        """Why the winner would not be split on, if its gain were off by so much."""
        gain = winner.gain + off_by if off_by else winner.gain
        reasons = (
            veto(winner.candidate, gain, self.site) for veto in self.rows.problem.learner.vetoes
        )
        return next(filter(None, reasons), None)

    def _above_floor(self, competitor: Competitor, margin: Rational) -> bool:
        return self.choice.floor is None or exceeds(competitor.score, self.choice.floor, margin)

    # The learner's own way of breaking ties: the first always wins.

    @cached_property
    def competitors(self) -> list[Competitor]:
        """Each attribute's first best test."""
        found, allows = [], self.choice.charge.allows
        for among in self.candidates.values():
            if kept := [c for c in among.kept if allows(c.gain, among.attribute, self.rows)]:
                found += self.entered([first_best(kept, self.rank, self.rows.margins.score)], among)
        return found

    def contenders(self) -> list[Competitor]:
        """The competitors that pass the guard and the floor."""
        found = self.competitors
        if guard := self.choice.guard:
            bar = guard.bar(found, self.rows)
            found = [c for c in found if guard.passes(c, bar, self.rows)]
        return [c for c in found if self._above_floor(c, self.rows.margins.score)]

    @cached_property
    def preferred(self) -> Competitor | None:
        """The first contender of greatest score."""
        found = self.contenders()
        return first_best(found, lambda c: c.score, self.rows.margins.score) if found else None

    # Every way of breaking ties.

    @cached_property
    def tied(self) -> dict[int, list[Competitor]]:
        """For each attribute, all the tests that it might send."""
        found = {
            attribute: self.entered(all_best(among.kept, self.rank, self.margin), among)
            for attribute, among in self.candidates.items()
        }
        return {attribute: tests for attribute, tests in found.items() if tests}

    def better_test(self, competitor: Competitor) -> Candidate | None:
        """A test of the same attribute that beats this one."""
        own, among = competitor.candidate, self.candidates.get(competitor.attribute)
        rivals = (c for c in among.kept if c is not own) if among else ()
        return next((c for c in rivals if exceeds(self.rank(c), self.rank(own), self.margin)), None)

    def _beats(self, rival: Competitor, own: Competitor) -> bool:
        return rival.candidate is not own.candidate and exceeds(rival.score, own.score, self.margin)

    def _kinds(
        self, tied: Sequence[Competitor], own: Competitor, guard: MeanGain
    ) -> list[tuple[Competitor, bool]]:
        """One rival of each kind: what matters is its gain, and whether it beats ours."""
        kinds: list[tuple[Competitor, bool]] = []
        for rival in tied:
            beats = self._beats(rival, own) and guard.admits(rival)
            if not any(beats == b and rival.gain == other.gain for other, b in kinds):
                kinds.append((rival, beats))
        return kinds

    def may_win(self, own: Competitor) -> bool:
        """Whether this test wins for some choice of the other attributes' competitors.

        An attribute's tests can tie on the ratio and differ in gain. Which of them a loser
        sends moves the mean gain, so under the guard each combination is tried.
        """
        if not self._above_floor(own, self.rows.margins.score) or self.better_test(own):
            return False
        others = [tied for attribute, tied in self.tied.items() if attribute != own.attribute]
        if (guard := self.choice.guard) is None:
            return not any(all(self._beats(rival, own) for rival in tied) for tied in others)
        for tried, rivals in enumerate(
            product(*(self._kinds(tied, own, guard) for tied in others))
        ):
            if tried == MAX_COMBINATIONS:
                raise TooManyTies(f"tied tests move the mean gain in more than {tried:,} ways")
            bar = guard.bar([own, *(rival for rival, _ in rivals)], self.rows)
            if guard.passes(own, bar, self.rows, self.allowance) and not any(
                beats and guard.passes(rival, bar, self.rows, -self.allowance)
                for rival, beats in rivals
            ):
                return True
        return False

    def may_split(self, competitor: Competitor) -> bool:
        """Whether the test may win, and is not vetoed."""
        return not self.veto(competitor, self.allowance) and self.may_win(competitor)

    def may_stop(self) -> Reason | None:
        """Why the node may be a leaf, if some way of breaking ties leaves no split to make."""
        if self.preferred is None or not self._above_floor(self.preferred, self.margin):
            return "no split"
        tests = concat(self.tied.values()) if self.rows.problem.learner.vetoes else ()
        vetoed = ((self.veto(c, -self.allowance), c) for c in tests)
        return next((reason for reason, c in vetoed if reason and self.may_win(c)), None)

    def outcomes(self) -> Iterator[Outcome]:
        """All that may happen here, each worked out only on need. The preferred comes first."""
        best = self.preferred
        first = "no split" if best is None else self.veto(best) or best
        yield first
        made = first.candidate if isinstance(first, Competitor) else None
        yield from (
            c for c in concat(self.tied.values()) if c.candidate is not made and self.may_split(c)
        )
        if made and (reason := self.may_stop()):
            yield reason

    def winners(self) -> Iterator[Competitor]:
        """The outcomes that are splits."""
        return (outcome for outcome in self.outcomes() if isinstance(outcome, Competitor))


def contest_at(
    site: Site,
    allowance: Rational = 0,
    ties: int = EVERY_TIE,
    attributes: Sequence[int] | None = None,
) -> Contest:
    """The contest among some attributes, or all. It need know only so many of any splits that tie.

    >>> contest_at(site_of(melon, purity.ID3)).preferred.gain == Fraction(4, 7)
    True
    """
    rows, within = site.rows, float(min(allowance, 10**300)) * (1 + 2.0**-40)
    among = rows.problem.attributes if attributes is None else attributes
    return Contest(site, rows.candidates(among, ties, within), allowance, among)
