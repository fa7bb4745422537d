"""Every split that some way of breaking ties lets win at a node.

An attribute's cuts can tie on the ratio and differ in gain. Which of them a losing attribute
bids with moves the mean gain, and so can decide the winner; all the combinations are tried.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from purity.fast.estimate import exactly
from purity.spec.choose import Bid, bid_of, bids_of, cut_score, mean_gain, reaches_mean, winner
from purity.spec.numbers import Rational, all_best, exceeds
from purity.spec.rows import Candidate, Offer, Rows, Scored
from purity.spec.splits import Split, admissible
from purity.spec.stopping import gains_enough

MAX_COMBINATIONS = 4096
ALL = 2**62


class Contest:
    """The bids at a node. With an `allowance`, scores that differ by less count as tied."""

    def __init__(
        self, rows: Rows, root_weight: Rational, allowance: Rational = 0, ties: int = ALL
    ) -> None:
        self.rows, self.recipe, self.root_weight, self.allowance = (
            rows,
            rows.problem.recipe,
            root_weight,
            allowance,
        )
        self.margin = rows.margins.score + allowance
        within = float(min(allowance, 10**300)) * (1 + 2.0**-40)
        self.offers = {
            offer.attribute: offer for offer in rows.offers(rows.problem.attributes, ties, within)
        }
        self.complete = True  # until some combinations go untried

    @cached_property
    def default(self) -> Bid | None:
        """The bid that wins under the recipe's own preference."""
        return winner(bids_of(list(self.offers.values()), self.rows), self.rows)

    @cached_property
    def options(self) -> dict[int, list[Bid]]:
        """For each attribute, the bids that it could make."""
        score = cut_score(self.recipe)
        best = {
            a: all_best(offer.candidates, score, self.margin) for a, offer in self.offers.items()
        }
        bids = {
            a: [b for c in tied if (b := bid_of(c, self.offers[a], self.rows))]
            for a, tied in best.items()
        }
        return {attribute: tied for attribute, tied in bids.items() if tied}

    def bid_for(self, split: Split) -> Bid | None:
        """The bid that a split would make, or None if it can make none."""
        attribute = split.test.attribute
        if not admissible(split, self.recipe, self.rows.margins.weight):
            return None
        # A shortlisted split with the same table has the same scores, and floats to compare them by.
        tables = (split.branches, split.branches[::-1])
        shortlisted = (c for offer in self.offers.values() for c in offer.candidates)
        own = self.offers.get(attribute, Offer(attribute, (), 1))
        pool = own.candidates if self.recipe.criterion == "gain-ratio" else shortlisted
        candidate: Candidate = next(
            (c for c in pool if c.split.branches in tables), Scored(split, self.recipe)
        )
        return bid_of(candidate, own, self.rows)

    def better_cut(self, bid: Bid) -> Candidate | None:
        """A test of the bid's own attribute that beats it."""
        score, offer = cut_score(self.recipe), self.offers.get(bid.attribute)
        rivals = (c for c in offer.candidates if c is not bid.candidate) if offer else ()
        return next(
            (c for c in rivals if exceeds(score(c), score(bid.candidate), self.margin)), None
        )

    def _beats(self, rival: Bid, bid: Bid) -> bool:
        return rival.candidate is not bid.candidate and exceeds(rival.score, bid.score, self.margin)

    def can_win(self, bid: Bid) -> bool:
        """Whether some choice of the other attributes' bids lets this one win."""
        if self.recipe.stop_at_zero_gain and not exceeds(bid.score, 0, self.rows.margins.score):
            return False
        if self.better_cut(bid):
            return False
        others = [tied for attribute, tied in self.options.items() if attribute != bid.attribute]
        if not self.recipe.average_gain_guard:
            return not any(all(self._beats(rival, bid) for rival in tied) for tied in others)
        choices = [self._distinct(tied, bid) for tied in others]
        if math.prod(map(len, choices)) > MAX_COMBINATIONS:
            self.complete = False
            choices = [tied[:1] for tied in choices]
        for rivals in product(*choices):
            mean = mean_gain([bid, *(rival for rival, _ in rivals)], self.rows)
            if reaches_mean(bid, mean, self.rows, self.allowance) and not any(
                beats and reaches_mean(rival, mean, self.rows, -self.allowance)
                for rival, beats in rivals
            ):
                return True
        return False

    def _distinct(self, tied: list[Bid], bid: Bid) -> list[tuple[Bid, bool]]:
        """One of each kind of bid: what matters is its gain, and whether it beats ours."""
        kinds: list[tuple[Bid, bool]] = []
        for rival in tied:
            beats = self._beats(rival, bid)
            if not any(
                beats == b and exactly(rival.gain) == exactly(other.gain) for other, b in kinds
            ):
                kinds.append((rival, beats))
        return kinds

    def can_split(self, bid: Bid) -> bool:
        """Whether the bid can win, and gains enough to be made."""
        gain = bid.gain + self.allowance if self.allowance else bid.gain
        return gains_enough(gain, self.rows, self.root_weight) and self.can_win(bid)

    def winners(self) -> Iterator[Bid]:
        """Every bid that can be made, the default first."""
        first = self.default
        bids = [bid for tied in self.options.values() for bid in tied]
        for bid in sorted(
            bids, key=lambda bid: first is None or bid.candidate is not first.candidate
        ):
            if self.can_split(bid):
                yield bid

    def can_stop(self) -> bool:
        """Whether some way of breaking ties leaves no split to make."""
        if self.default is None:
            return True
        if (
            self.recipe.stop_at_zero_gain
            and self.allowance
            and not exceeds(self.default.score, 0, self.margin)
        ):
            return True
        return bool(self.recipe.min_gain) and any(
            not gains_enough(bid.gain - self.allowance, self.rows, self.root_weight)
            and self.can_win(bid)
            for tied in self.options.values()
            for bid in tied
        )
