"""The working at one node of a growing tree."""

from collections.abc import Iterator, Sequence

from purity.show.document import Block, Grid
from purity.show.words import (
    STOPS,
    branch_words,
    counted,
    criterion_words,
    label_words,
    split_words,
)
from purity.show.working.attributes import gain_words, rho, working
from purity.show.working.figures import bars, decimal, figure, impurity_terms, result, symbol
from purity.spec.choose import Bid, best_bid, contenders, cut_score, mean_gain, reaches_mean, winner
from purity.spec.grow import Step
from purity.spec.numbers import all_best
from purity.spec.problem import impurity_of
from purity.spec.rows import Offer, Rows, branch_shares
from purity.spec.splits import Split
from purity.spec.tally import Moments, weight_of
from purity.spec.tree import Fork

_TIES = 12  # that are named


def _scoreboard(bids: Sequence[Bid], rows: Rows) -> Iterator[Block]:
    recipe, mean = rows.problem.recipe, mean_gain(bids, rows)
    columns = {
        "test": [split_words(bid.candidate.split, rows.problem.schema) for bid in bids],
        "ρ": [figure(rho(bid.candidate.split)) for bid in bids],
        gain_words(recipe): [decimal(bid.gain) for bid in bids],
    }
    if recipe.criterion == "gain-ratio":
        columns["split information"] = [decimal(bid.candidate.split_information) for bid in bids]
        columns["gain ratio"] = [decimal(bid.score) for bid in bids]
    if recipe.average_gain_guard:
        columns["guard"] = ["passes" if reaches_mean(bid, mean, rows) else "fails" for bid in bids]
    yield Grid((tuple(columns), *zip(*columns.values(), strict=True)))
    if recipe.average_gain_guard and mean is None:
        yield "No attribute counts toward the mean gain, so none passes the guard."
    elif recipe.average_gain_guard and mean is not None:
        terms = f"the mean, ({' + '.join(decimal(bid.gain) for bid in bids)})/{len(bids)}"
        lenient = "the mean over the attributes that are not many-valued, less 0.001"
        yield f"The guard asks for a gain of at least {lenient if recipe.lenient_guard else terms} = {decimal(mean)}."


def _winner(best: Bid, bids: Sequence[Bid], offers: dict[int, Offer], rows: Rows) -> Iterator[str]:
    recipe, schema, margin = rows.problem.recipe, rows.problem.schema, rows.margins.score
    chosen = split_words(best.candidate.split, schema)
    yield f"The best test is {chosen}, with {criterion_words(recipe)} {decimal(best.score)}."
    tied = [
        words
        for bid in all_best(contenders(bids, rows), lambda bid: bid.score, margin)
        for candidate in all_best(offers[bid.attribute].candidates, cut_score(recipe), margin)
        if (words := split_words(candidate.split, schema)) != chosen
    ]
    if tied:
        more = ", ..." if len(tied) > _TIES else ""
        yield f"It ties with {', '.join(tied[:_TIES])}{more}; the first wins."


def _missing_rows(fork: Fork, split: Split, rows: Rows) -> Iterator[str]:
    recipe, schema = rows.problem.recipe, rows.problem.schema
    words = branch_words(fork.test, schema)
    if split.missing_side is not None:
        yield f"Rows with no value go with {words[split.missing_side]}."
    elif split.missing and fork.fallback == "every branch":
        shares, _ = branch_shares([weight_of(tally) for tally in split.table], recipe)
        parts = (
            f"{figure(part)} to {branch}"
            for part, branch in zip(shares, words, strict=True)
            if part
        )
        yield f"Rows with no value, of weight {figure(split.missing)}, go down every branch: {', '.join(parts)}."
    elif split.missing:
        stand_ins = [
            f"{branch_words(s.test, schema)[s.reverse]} for {words[0]} (agrees on weight {figure(s.agreement)})"
            for s in fork.surrogates
        ]
        rule = (
            f"take the first surrogate that they can: {'; '.join(stand_ins)}. The rest "
            if stand_ins
            else ""
        )
        yield f"Rows with no value, of weight {figure(split.missing)}, {rule}go to the heavier side."


def _label(step: Step) -> str:
    rows, label = step.bud.rows, label_words(step.node.label, step.bud.rows.problem.schema)
    if not rows.count:
        return f"{label}, as its parent does"
    if isinstance(rows.tally, Moments):
        return f"the mean, {label}"
    tied = all_best(rows.problem.classes, rows.tally.__getitem__, rows.margins.weight)
    return f"{label}, the first of {len(tied)} tied classes" if len(tied) > 1 else label


def node_working(step: Step) -> Iterator[Block]:
    """The node's weights and impurity, each attribute's bid, and what was decided."""
    rows = step.bud.rows
    recipe, schema = rows.problem.recipe, rows.problem.schema
    if rows.count:
        yield f"{counted(rows.count, 'row')}, of weight {figure(weight_of(rows.tally))}"
        yield bars(rows.tally, schema)
        impurity = impurity_of(rows.tally, recipe)
        yield f"{symbol(recipe)}(D) = {impurity_terms(rows.tally, recipe)} = {result(impurity)}"
    if isinstance(step.reason, Bid) or step.reason in ("no split", "min_gain"):
        # One attribute at a time, or a shortlist would leave out those that cannot win.
        offers = {a: o for a in rows.problem.attributes for o in rows.offers([a], ties=_TIES + 2)}
        bids = [bid for offer in offers.values() if (bid := best_bid(offer, rows))]
        for bid in bids:
            yield from working(bid, offers[bid.attribute], rows)
        bidders = {bid.attribute for bid in bids}
        if idle := [
            a.name for position, a in enumerate(schema.attributes) if position not in bidders
        ]:
            yield f"No split is offered by {', '.join(idle)}."
        if bids:
            yield from _scoreboard(bids, rows)
        if best := step.reason if isinstance(step.reason, Bid) else winner(bids, rows):
            yield from _winner(best, bids, offers, rows)
    if not isinstance(step.reason, Bid):
        yield f"A leaf, because {STOPS[step.reason]}. It predicts {_label(step)}."
    elif isinstance(step.node, Fork):
        yield from _missing_rows(step.node, step.reason.candidate.split, rows)
