"""Whether one given split, or a leaf, is allowed at a node. This is cheaper than listing them all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal

from attrs import evolve, frozen
from toolz import concat

from purity.oracle.audit.allowed.category_orders import common_splits, order_matters
from purity.oracle.audit.allowed.components import Profile, traits
from purity.oracle.audit.allowed.selected import SampledSelect, as_offered
from purity.oracle.audit.allowed.splits import tolerant_selections
from purity.oracle.audit.allowed.subsampling import Subsampling
from purity.oracle.audit.allowed.tolerance import Tolerance
from purity.oracle.audit.budget import Incomplete
from purity.oracle.audit.rows import under
from purity.oracle.defaults import Waiver
from purity.spec.numbers import Real
from purity.spec.parts.choosing import Charge, Competitor, by_gain_ratio
from purity.spec.parts.stops import stop_at
from purity.spec.parts.tests import MinLeaf
from purity.spec.problem import Problem
from purity.spec.rows import Candidates, PlainCandidate, Site
from purity.spec.splits import Split
from purity.spec.tied import EVERY_TIE, TiedSelection, TooManyTies, ties_at


@frozen(eq=False)
class Ruling:
    """The answer about a split or a leaf. An `Incomplete` means that it could not be settled."""

    verdict: Literal["right", "tie", "rounding", "wrong"] | Incomplete
    own: Competitor | None = None  # the split as it competes
    rival: Competitor | None = None  # what ties with it, or is expected in its place

    @property
    def allows(self) -> bool:
        return self.verdict in ("right", "tie", "rounding")


def winners(selection: TiedSelection) -> Iterator[Competitor]:
    """The splits that are known to be able to win, the preferred first."""
    with suppress(TooManyTies):
        yield from selection.winners()


def _tied_rival(own: Competitor, split: Split, selection: TiedSelection) -> Competitor | None:
    """Another split that may win. `own` may hold a mirror image of this one."""
    if all(c is own.candidate for among in selection.candidates.values() for c in among.kept):
        return None  # the usual case, which needs no scores
    rival = next((c for c in winners(selection) if c.candidate is not own.candidate), None)
    if rival is None:
        return None
    other = rival.candidate.split
    if other.test != split.test or other.missing_side != split.missing_side:
        return rival
    return own if own.candidate.split.test != split.test else None


def _without_size_limits(site: Site) -> Site:
    learner = site.rows.problem.learner
    unlimited = evolve(
        learner,
        search=evolve(learner.search, admissible=MinLeaf()),
        choice=evolve(learner.choice, charge=Charge(), guard=None),
    )
    return evolve(site, rows=under(site.rows, unlimited))


@frozen(eq=False)
class Rulings:
    """The rulings of one learner on one tree."""

    profile: Profile
    tolerance: Tolerance
    _subsampling: Subsampling | None
    waive: frozenset[Waiver]

    @property
    def _has_select(self) -> bool:
        return self.tolerance.learner.select is not None

    @cached_property
    def subsampling(self) -> Subsampling | None:
        """How the tree's nodes sample their attributes, if they do."""
        if (own := self._subsampling) and self._has_select:
            return SampledSelect(own.rivals, own.until_a_split, own.order)
        return own

    @property
    def _too_many(self) -> Incomplete:
        """What there were too many of to try."""
        return Incomplete.SAMPLES if self._has_select else Incomplete.MEAN_GAIN

    def selection(self, site: Site, attribute: int) -> tuple[TiedSelection, Incomplete | None]:
        """The selection that a test of the attribute must win, and any doubt that it is the one."""
        try:
            selection = self._among_rivals(site, attribute)
            if "stops" in self.waive and selection.preferred is None:
                # To find no admissible split is a way to stop, so that is not judged either.
                selection = self._among_rivals(_without_size_limits(site), attribute)
        except TooManyTies:
            return ties_at(site, ties=2), self._too_many
        if "stops" in self.waive and selection.outcome() == "not selected":
            return selection, Incomplete.NOT_SELECTED
        return selection, None

    def first_searched(self, problem: Problem, attribute: int) -> Sequence[int]:
        """The attributes that `selection` searches first."""
        if "attribute" in self.waive:
            return [attribute]
        return self.subsampling.first_sample(attribute) if self.subsampling else problem.attributes

    def _among_rivals(self, site: Site, attribute: int) -> TiedSelection:
        if "attribute" in self.waive:
            # A user's select may pass over, among one attribute's tests, what it takes among all.
            if self._has_select and attribute in (whole := ties_at(site)).tied:
                return whole
            return ties_at(site, ties=2, attributes=[attribute])
        if self.subsampling:
            return self.subsampling.most_favourable(site, attribute)
        return ties_at(site, ties=2)

    def competitor(self, split: Split, selection: TiedSelection) -> Competitor | None:
        """The split as it would compete, or None if it cannot."""
        problem = selection.rows.problem
        if self._has_select:
            return as_offered(split, selection)
        if not problem.learner.search.admissible(split, selection.rows.margins.weight):
            return None
        attribute = split.test.attribute
        own = selection.candidates.get(attribute, Candidates(attribute, (), 1))
        mirrored = split.branches[::-1]
        if self.profile.unknown and not any(
            c.split.branches in (split.branches, mirrored) for c in own.kept
        ):
            return None  # an unknown generator of tests may not offer it
        # A shortlisted split with the same contingency table has the same scores, with floats to
        # compare them by. So has its mirror image, if the gain is one of ours.
        tables = [split.branches]
        if not traits(problem.learner.search.gain).opaque:
            tables.append(mirrored)
        by_ratio = selection.choice.score is by_gain_ratio
        pool = own.kept if by_ratio else concat(a.kept for a in selection.candidates.values())
        same = next((c for c in pool if c.split.branches in tables), None)
        return next(iter(selection.entered([same or PlainCandidate(split, problem)], own)), None)

    def on_split(self, site: Site, split: Split, selection: TiedSelection | None) -> Ruling:
        """Whether the split may be made. `selection` is None if a stopping rule applies."""
        own = None
        try:
            if selection and self.subsampling:
                selection = self.subsampling.for_split(selection, split)
            own = self.competitor(split, selection) if selection else None
            if selection and own and selection.may_split(own):
                rival = _tied_rival(own, split, selection)
                return Ruling("tie" if rival else "right", own, rival)
            for tolerant in filter(None, self._tolerant(site, split, selection)):
                if (near := self.competitor(split, tolerant)) and tolerant.may_split(near):
                    return Ruling("rounding", near, selection.preferred if selection else None)
            if selection and self._may_win_by_order(split, selection):
                return Ruling(Incomplete.CATEGORY_ORDER, own)
        except TooManyTies:
            return Ruling(self._too_many, own)
        return Ruling("wrong", own)

    def _tolerant(
        self, site: Site, split: Split, exact: TiedSelection | None
    ) -> Iterable[TiedSelection | None]:
        """The node as floating point might see it, among the same attributes."""
        if not self.tolerance.relative:
            return ()
        site = exact.site if exact else site
        if not self.subsampling and "attribute" not in self.waive:
            return tolerant_selections(site, self.tolerance)
        searched = (exact or self._among_rivals(site, split.test.attribute)).candidates
        return tolerant_selections(site, self.tolerance, [*searched])

    def _may_win_by_order(self, split: Split, selection: TiedSelection) -> bool:
        """Whether an order of the categories that was not tried might let the split win."""
        if not order_matters(selection.site, self.tolerance):
            return False
        if self._has_select:
            return True
        common = common_splits(selection.site, self.tolerance, [*selection.candidates])
        if (own := self.competitor(split, common)) is None:
            return False
        # Where the greatest score simply wins, more rivals can only hurt. Elsewhere they may help.
        choice = selection.choice
        if choice.rank is choice.score and not choice.guard and not self.subsampling:
            return common.may_split(own)
        return not common.better_test(own)

    def on_leaf(self, site: Site) -> Ruling:
        """Whether growth may end here."""
        if stop_at(site):
            return Ruling("right")
        selection = _selection_for_leaf(site)
        try:
            if self.subsampling:
                if self.subsampling.may_stop(site):
                    return Ruling("right")
            elif selection.may_stop():
                rival = next(winners(selection), None)
                return Ruling("tie" if rival else "right", rival=rival)
            if self._may_stop_by_rounding(site):
                return Ruling("rounding", rival=selection.preferred)
        except TooManyTies:
            return Ruling(self._too_many, rival=selection.preferred)
        if order_matters(site, self.tolerance):
            return Ruling(Incomplete.CATEGORY_ORDER, rival=selection.preferred)
        return Ruling("wrong", rival=selection.preferred)

    def _may_stop_by_rounding(self, site: Site) -> bool:
        def may_stop(selection: TiedSelection) -> object:
            if self.subsampling:
                return self.subsampling.may_stop(selection.site, selection.float_tolerance)
            return selection.may_stop()

        selections = tolerant_selections(site, self.tolerance) if self.tolerance.relative else ()
        return any(selection is None or may_stop(selection) for selection in selections)

    def gain_forgone(self, site: Site) -> Real | Incomplete | None:
        """The least gain that a split here would have had; None if the node may be a leaf anyway."""
        if stop_at(site):
            return None
        try:
            if self.subsampling:
                gain = self.subsampling.least_gain(site)
            else:
                selection = _selection_for_leaf(site)
                best = None if selection.may_stop() else selection.preferred
                gain = best.gain if best else None
                if best and self._has_select:
                    gain = min(winner.gain for winner in selection.winners())
            if gain is None or self._may_stop_by_rounding(site):
                return None
        except TooManyTies:
            return self._too_many
        return None if order_matters(site, self.tolerance) else gain


def _selection_for_leaf(site: Site) -> TiedSelection:
    """Ties matter to a leaf only if a veto may refuse some of the tied splits."""
    return ties_at(site, ties=EVERY_TIE if site.rows.problem.learner.vetoes else 1)
