"""The working for one attribute at one node: the tests tried, and the best one's scores."""

from collections.abc import Iterator
from fractions import Fraction

from purity.io.numbers import text_of, written
from purity.peers.j48 import CutPenalty, split_information_with_missing
from purity.show.document import Block, Plot, Working
from purity.show.words import branch_words, counted, gain_words, score_words, split_words
from purity.show.working.figures import (
    contents,
    decimal,
    entropy_terms,
    figure,
    impurity_terms,
    result,
    share,
    symbol,
)
from purity.spec.choose import Contest
from purity.spec.impurity import branch_weights, gini_index, known_fraction
from purity.spec.parts.choosing import Competitor, by_gain_ratio
from purity.spec.parts.custom import CustomGain
from purity.spec.rows import Candidate, PlainCandidate, Rows
from purity.spec.splits import Split, together
from purity.spec.tally import weight_of
from purity.spec.tree import OneLevel, Test, Threshold

_LISTED = 20  # tests whose scores are written out
_PLOTTED = 120  # cuts in a plot; of more, an even sample is drawn


def rho(split: Split) -> Fraction:
    """The share of the weight that the split places."""
    return known_fraction(sum(map(weight_of, split.table)), split.missing)


def _rivals(best: Split, rows: Rows) -> tuple[list[Candidate], int]:
    """The attribute's admissible cuts or levels, or a sample of them, and how many were made."""
    problem, attribute = rows.problem, best.test.attribute
    values, search = rows.values(attribute), problem.learner.search
    tests: list[Test] = []
    if isinstance(best.test, Threshold) and best.missing_side is None:
        gaps = (values[i - 1 : i + 1] for i in range(1, len(values), len(values) // _PLOTTED + 1))
        tests = [*filter(None, (search.numeric.between(problem, attribute, a, b) for a, b in gaps))]
    elif isinstance(best.test, OneLevel) and best.missing_side is None and len(values) <= _LISTED:
        tests = [OneLevel(attribute, int(level)) for level in values]
    splits = (rows.measure(test) for test in tests)
    allowed = (split for split in splits if search.admissible(split, rows.margins.weight))
    return [PlainCandidate(split, problem) for split in allowed], len(values) - 1


def _gain_lines(candidate: Candidate, rows: Rows) -> Iterator[str]:
    learner, schema, split = rows.problem.learner, rows.problem.schema, candidate.split
    name, known = symbol(learner), together(split.branches).tally
    before, terms = learner.impurity(known), []
    if split.missing:
        yield f"ρ = {figure(weight_of(known))} known of {figure(weight_of(rows.tally))} = {figure(rho(split))}"
        yield f"{name}(D') = {impurity_terms(known, learner)} = {result(before)}"
    for words, tally in zip(branch_words(split.test, schema), split.table, strict=True):
        if not weight_of(tally):
            yield f"{words}: no rows"
            continue
        impurity = learner.impurity(tally)
        formula = f"{impurity_terms(tally, learner)} = " if impurity else ""
        yield f"{words}: {contents(tally, schema)}; {name} = {formula}{result(impurity)}"
        terms.append(f"{share(weight_of(tally), weight_of(known))}·{figure(impurity)}")
    after = f"({' + '.join(terms)})"
    if name == "Gini":
        yield f"Gini index = {' + '.join(terms)} = {result(gini_index(split.table))}"
        after = figure(gini_index(split.table))
    difference = f"{figure(before)} − {after}"
    scaled = f"{figure(rho(split))}·({difference})" if split.missing else difference
    yield f"{gain_words(learner)} = {scaled} = {result(candidate.gain)}"


def _custom_lines(candidate: Candidate, rows: Rows) -> Iterator[str]:
    """A user's formula is out of sight, so these give only what goes in and what comes out."""
    schema, split = rows.problem.schema, candidate.split
    for words, tally in zip(branch_words(split.test, schema), split.table, strict=True):
        yield f"{words}: {contents(tally, schema)}"
    if split.missing:
        yield f"missing: weight {figure(split.missing)}"
    yield f"{gain_words(rows.problem.learner)} = {result(candidate.gain)}"


def _score_lines(competitor: Competitor, contest: Contest) -> Iterator[str]:
    rows, split, learner = contest.rows, competitor.candidate.split, contest.rows.problem.learner
    charge = learner.choice.charge
    if isinstance(charge, CutPenalty) and charge.applies(competitor.attribute, rows):
        cuts = charge.cuts(contest.candidates[competitor.attribute], rows)
        penalty = f"log2({cuts})/{decimal(weight_of(rows.tally))}"
        yield f"less the price of {counted(cuts, 'cut')}, {penalty}, it is {decimal(competitor.gain)}"
    if learner.choice.score is by_gain_ratio:
        counts_missing = learner.search.split_information is split_information_with_missing
        weights = [*branch_weights(split.table), split.missing if counts_missing else 0]
        information = decimal(competitor.candidate.split_information)
        yield f"split information = {entropy_terms(weights)} = {information}"
        ratio = f"{decimal(competitor.gain)} / {information} = {decimal(competitor.score)}"
        yield f"{score_words(learner, by_gain_ratio)} = {ratio}"


def working(competitor: Competitor, contest: Contest) -> Iterator[Block]:
    """The calculation behind an attribute's best test."""
    rows, score = contest.rows, contest.rank
    learner, schema, best = rows.problem.learner, rows.problem.schema, competitor.candidate.split
    attribute = schema.attributes[competitor.attribute]
    measure = score_words(learner, learner.choice.rank)
    rivals, gaps = _rivals(best, rows)

    def short(test: Test) -> str:
        if isinstance(test, OneLevel):
            return text_of(attribute.levels[test.level])
        numeric = isinstance(test, Threshold) and attribute.kind == "numeric"
        return (
            written(test.cut)
            if isinstance(test, Threshold) and numeric
            else branch_words(test, schema)[0]
        )

    tried = "; ".join(f"{short(r.split.test)} → {decimal(score(r))}" for r in rivals[:_LISTED])
    listed = [f"{measure} of each test: {tried}"] if gaps > 1 and 1 < len(rivals) <= _LISTED else []
    lines = _custom_lines if isinstance(learner.search.gain, CustomGain) else _gain_lines
    yield Working(
        split_words(best, schema),
        (*listed, *lines(competitor.candidate, rows), *_score_lines(competitor, contest)),
    )
    if isinstance(best.test, Threshold) and attribute.kind == "numeric" and len(rivals) > 1:
        cuts = [(r.split.test.cut, score(r)) for r in rivals if isinstance(r.split.test, Threshold)]
        if all(
            -(10**300) < value < 10**300
            for value in (score(competitor.candidate), *(v for _, v in cuts))
        ):  # a greater score has no double
            won = float(best.test.cut), float(score(competitor.candidate))
            points = sorted({won, *((float(cut), float(value)) for cut, value in cuts)})
            yield Plot(f"cut of {attribute.name}", measure, tuple(points), won)
