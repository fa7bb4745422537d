"""Choosing a split: each attribute bids with its best test, and the best bid wins."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

from purity.spec import peers
from purity.spec.numbers import Rational, Real, exceeds, first_best
from purity.spec.recipe import Recipe
from purity.spec.rows import Candidate, Offer, Rows
from purity.spec.tally import weight_of


class Bid(NamedTuple):
    """An attribute's test, its gain, and the score on which it competes."""

    attribute: int
    candidate: Candidate
    gain: Real
    score: Real


def cut_score(recipe: Recipe) -> Callable[[Candidate], Real]:
    """What ranks the tests of one attribute: the criterion, or by choice the gain.

    >>> outlook = choose(rows_of(weather, purity.C45), [0]).candidate
    >>> cut_score(purity.C45)(outlook), cut_score(purity.J48)(outlook)
    (<Ratio 0.156428>, <Bits 0.246750>)
    """
    if recipe.criterion == "gain-ratio" and not recipe.cut_by_gain:
        return lambda candidate: candidate.gain / candidate.split_information
    return lambda candidate: candidate.gain


def is_penalised(offer: Offer, rows: Rows) -> bool:
    """Whether the attribute pays J48's price for choosing among cuts."""
    return (
        rows.problem.recipe.cut_penalty
        and rows.problem.schema.attributes[offer.attribute].kind != "categorical"
    )


def bid_of(candidate: Candidate, offer: Offer, rows: Rows) -> Bid | None:
    """The bid that a test makes, or None if a penalty leaves it no gain."""
    recipe, gain = rows.problem.recipe, candidate.gain
    if is_penalised(offer, rows):
        gain -= peers.cut_penalty(offer.number, weight_of(rows.tally))
        if not exceeds(gain, 0, rows.margins.score):
            return None
    elif recipe.tolerance and gain < recipe.tolerance:
        known = weight_of(rows.tally) - candidate.split.missing
        gain = gain * 0 if gain * known < recipe.tolerance else gain
    score = gain / candidate.split_information if recipe.criterion == "gain-ratio" else gain
    return Bid(offer.attribute, candidate, gain, score)


def best_bid(offer: Offer, rows: Rows) -> Bid | None:
    """The attribute's bid, with its first test of greatest score.

    >>> rows = rows_of(melon, purity.ID3)
    >>> best_bid(rows.offers([0])[0], rows).gain == Fraction(4, 7)
    True
    """
    candidates, margin = offer.candidates, rows.margins.score
    if is_penalised(offer, rows):
        candidates = [candidate for candidate in candidates if exceeds(candidate.gain, 0, margin)]
    if not candidates:
        return None
    return bid_of(first_best(candidates, cut_score(rows.problem.recipe), margin), offer, rows)


def mean_gain(bids: Sequence[Bid], rows: Rows) -> Real | None:
    """The gain that C4.5's guard asks for: the mean over the attributes that offer a split.

    >>> rows = rows_of(melon, purity.C45)
    >>> mean_gain(bids_of(rows.offers([0, 1]), rows), rows)  # of 0.571429 and 0.215682
    <Bits 0.393555>
    """
    problem = rows.problem
    lenient = problem.recipe.lenient_guard
    left_out = (
        peers.many_valued(problem.schema.attributes, problem.size) if lenient else frozenset()
    )
    gains = [bid.gain for bid in bids if bid.attribute not in left_out]
    if not gains:
        return None
    mean: Real = reduce(add, gains) / len(gains)
    return mean - peers.LENIENCE if lenient else mean


def reaches_mean(bid: Bid, mean: Real | None, rows: Rows, allowance: Rational = 0) -> bool:
    """The guard: gain ≥ mean gain. Without it the ratio favours lopsided splits.

    >>> rows = rows_of(melon, purity.C45)
    >>> reaches_mean(choose(rows, [0]), Fraction(4, 7), rows)
    True
    """
    slack = rows.margins.score - rows.problem.recipe.tolerance  # J48 compares this one bare
    return mean is not None and not exceeds(mean, bid.gain, slack + allowance)


def contenders(bids: Sequence[Bid], rows: Rows) -> Sequence[Bid]:
    """The bids that may win.

    >>> rows = rows_of(weather, purity.C45)
    >>> [bid.attribute for bid in contenders(bids_of(rows.offers(range(4)), rows), rows)]
    [0, 2]
    """
    recipe = rows.problem.recipe
    if recipe.average_gain_guard:
        mean = mean_gain(bids, rows)
        bids = [bid for bid in bids if reaches_mean(bid, mean, rows)]
    if recipe.stop_at_zero_gain:
        bids = [bid for bid in bids if exceeds(bid.score, 0, rows.margins.score)]
    return bids


def bids_of(offers: Sequence[Offer], rows: Rows) -> list[Bid]:
    """A bid from each attribute that has one."""
    return [bid for offer in offers if (bid := best_bid(offer, rows))]


def winner(bids: Sequence[Bid], rows: Rows) -> Bid | None:
    """The first contender of greatest score.

    >>> rows = rows_of(weather, purity.C45)
    >>> winner(bids_of(rows.offers(range(4)), rows), rows).score
    <Ratio 0.156428>
    """
    allowed = contenders(bids, rows)
    return first_best(allowed, lambda bid: bid.score, rows.margins.score) if allowed else None


def choose(rows: Rows, attributes: Sequence[int]) -> Bid | None:
    """The best split on one of these attributes, if any offers one.

    >>> choose(rows_of(weather, purity.ID3), range(4)).gain
    <Bits 0.246750>
    """
    return winner(bids_of(rows.offers(attributes), rows), rows)
