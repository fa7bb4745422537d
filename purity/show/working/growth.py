"""The working at one node of a growing tree."""

from collections.abc import Iterator
from itertools import islice

from toolz import concat

from purity.peers.j48 import LenientMeanGain
from purity.show.document import Block, Grid
from purity.show.words import (
    STOPS,
    branch_words,
    counted,
    gain_words,
    label_words,
    score_words,
    split_words,
)
from purity.show.working.attributes import rho, working
from purity.show.working.figures import bars, decimal, figure, impurity_terms, result, symbol
from purity.spec.choose import Contest, TooManyTies
from purity.spec.grow import Step, tied_labels
from purity.spec.parts.choosing import Competitor, by_gain_ratio
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.tally import Moments, weight_of
from purity.spec.ties import all_best
from purity.spec.tree import Fork

_TIES = 12  # that are named


def _scoreboard(contest: Contest) -> Iterator[Block]:
    rows, competitors, learner = contest.rows, contest.competitors, contest.rows.problem.learner
    columns = {
        "test": [split_words(c.candidate.split, rows.problem.schema) for c in competitors],
        "ρ": [figure(rho(c.candidate.split)) for c in competitors],
    }
    scores = [(gain_words(learner), [decimal(c.gain) for c in competitors])]
    if learner.choice.score is by_gain_ratio:
        scores.append(
            ("split information", [decimal(c.candidate.split_information) for c in competitors])
        )
        scores.append(
            (score_words(learner, by_gain_ratio), [decimal(c.score) for c in competitors])
        )
    guard = learner.choice.guard
    bar = None if guard is None else guard.bar(competitors, rows)
    if guard:
        scores.append(
            ("guard", ["passes" if guard.passes(c, bar, rows) else "fails" for c in competitors])
        )
    names, cells = zip(*columns.items(), *scores, strict=True)
    yield Grid((names, *zip(*cells, strict=True)))
    if guard and bar is None:
        yield "No attribute counts toward the mean gain, so none passes the guard."
    elif bar is not None:
        terms = f"the mean, ({' + '.join(decimal(c.gain) for c in competitors)})/{len(competitors)}"
        lenient = "the mean over the attributes that are not many-valued, less 0.001"
        mean = lenient if isinstance(guard, LenientMeanGain) else terms
        yield f"The guard asks for a gain of at least {mean} = {decimal(bar)}."


def _winner(best: Competitor, contest: Contest) -> Iterator[str]:
    learner, schema = contest.rows.problem.learner, contest.rows.problem.schema
    chosen = split_words(best.candidate.split, schema)
    yield f"The best test is {chosen}, with {score_words(learner, learner.choice.score)} {decimal(best.score)}."
    others: list[Competitor] = []
    try:
        others.extend(islice((c for c in contest.winners() if c is not best), _TIES + 1))
    except TooManyTies as error:
        yield f"Not every tie is listed, for {error}."
    # Another test of a losing attribute can move the guard, and so let a different score win.
    equal = [c for c in others if len(all_best([best, c], lambda c: c.score, contest.margin)) == 2]
    for found, words in (
        (equal, "It ties with {}; the first wins."),
        (
            [c for c in others if c not in equal],
            "Under another way of breaking ties, {} could win.",
        ),
    ):
        if names := [split_words(c.candidate.split, schema) for c in found]:
            yield words.format(", ".join([*names[:_TIES], *["..."] * (len(others) > _TIES)]))


def _missing_rows(fork: Fork, split: Split, rows: Rows) -> Iterator[str]:
    schema = rows.problem.schema
    words = branch_words(fork.test, schema)
    if split.missing_side is not None:
        yield f"Rows with no value go with {words[split.missing_side]}."
    elif split.missing and fork.fallback == "every branch":
        shares, _ = rows.problem.learner.missing.shares([weight_of(tally) for tally in split.table])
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
    rows, label = step.site.rows, label_words(step.node.label, step.site.rows.problem.schema)
    if not rows.count:
        return f"{label}, as its parent does"
    if isinstance(rows.tally, Moments):
        return f"the mean, {label}"
    tied = tied_labels(rows)
    return f"{label}, the first of {len(tied)} tied classes" if len(tied) > 1 else label


def node_working(step: Step) -> Iterator[Block]:
    """The node's weights and impurity, each attribute's best test, and what was decided."""
    rows, outcome = step.site.rows, step.outcome
    learner, schema = rows.problem.learner, rows.problem.schema
    if rows.count:
        yield f"{counted(rows.count, 'row')}, of weight {figure(weight_of(rows.tally))}"
        yield bars(rows.tally, schema)
        yield f"{symbol(learner)}(D) = {impurity_terms(rows.tally, learner)} = {result(learner.impurity(rows.tally))}"
    if outcome in ("no split", "min_gain", "small branch") or isinstance(outcome, Competitor):
        # One attribute at a time, or a shortlist would leave out those that cannot win.
        each = (rows.candidates([a], ties=_TIES + 2) for a in rows.problem.attributes)
        contest = Contest(step.site, concat(each))
        for competitor in contest.competitors:
            yield from working(competitor, contest)
        competing = {competitor.attribute for competitor in contest.competitors}
        if idle := [
            a.name for position, a in enumerate(schema.attributes) if position not in competing
        ]:
            yield f"No split is offered by {', '.join(idle)}."
        if competing:
            yield from _scoreboard(contest)
        if contest.preferred:
            yield from _winner(contest.preferred, contest)
    if not isinstance(outcome, Competitor):
        yield f"A leaf, because {STOPS[outcome]}. It predicts {_label(step)}."
    elif isinstance(step.node, Fork):
        yield from _missing_rows(step.node, outcome.candidate.split, rows)
