"""The working for one attribute at one node: the tests tried, and the best one's scores."""

from collections.abc import Iterator
from fractions import Fraction

from purity.io.numbers import text_of, written
from purity.show.document import Block, Plot, Working
from purity.show.words import branch_words, counted, criterion_words, split_words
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
from purity.spec import peers
from purity.spec.choose import Bid, cut_score, is_penalised
from purity.spec.impurity import branch_weights, gini_index, known_fraction
from purity.spec.problem import impurity_of
from purity.spec.recipe import Recipe
from purity.spec.rows import Offer, Rows, Scored
from purity.spec.splits import Split, admissible, threshold, together
from purity.spec.tally import weight_of
from purity.spec.tree import OneLevel, Test, Threshold

_LISTED = 20  # tests whose scores are written out
_PLOTTED = 120  # cuts in a plot; of more, an even sample is drawn


def gain_words(recipe: Recipe) -> str:
    """The name of the decrease in impurity."""
    return "gain" if symbol(recipe) == "H" else criterion_words(recipe)


def rho(split: Split) -> Fraction:
    """The share of the weight that the split places."""
    return known_fraction(sum(map(weight_of, split.table)), split.missing)


def _rivals(best: Split, rows: Rows) -> tuple[list[Scored], int]:
    """The attribute's admissible cuts or levels, or a sample of them, and how many were made."""
    problem, attribute = rows.problem, best.test.attribute
    values = rows.values(attribute)
    tests: list[Test] = []
    if isinstance(best.test, Threshold) and best.missing_side is None:
        gaps = (values[i - 1 : i + 1] for i in range(1, len(values), len(values) // _PLOTTED + 1))
        tests = [
            threshold(problem, attribute, a, b)
            for a, b in gaps
            if peers.apart(a, b, problem.recipe)
        ]
    elif isinstance(best.test, OneLevel) and best.missing_side is None and len(values) <= _LISTED:
        tests = [OneLevel(attribute, int(level)) for level in values]
    splits = (rows.measure(test) for test in tests)
    allowed = (split for split in splits if admissible(split, problem.recipe, rows.margins.weight))
    return [Scored(split, problem.recipe) for split in allowed], len(values) - 1


def _gain_lines(bid: Bid, offer: Offer, rows: Rows) -> Iterator[str]:
    recipe, schema, split = rows.problem.recipe, rows.problem.schema, bid.candidate.split
    name, known = symbol(recipe), together(split.branches).tally
    before, terms = impurity_of(known, recipe), []
    if split.missing:
        yield f"ρ = {figure(weight_of(known))} known of {figure(weight_of(rows.tally))} = {figure(rho(split))}"
        yield f"{name}(D') = {impurity_terms(known, recipe)} = {result(before)}"
    for words, tally in zip(branch_words(split.test, schema), split.table, strict=True):
        if not weight_of(tally):
            yield f"{words}: no rows"
            continue
        impurity = impurity_of(tally, recipe)
        formula = f"{impurity_terms(tally, recipe)} = " if impurity else ""
        yield f"{words}: {contents(tally, schema)}; {name} = {formula}{result(impurity)}"
        terms.append(f"{share(weight_of(tally), weight_of(known))}·{figure(impurity)}")
    after = f"({' + '.join(terms)})"
    if name == "Gini":
        yield f"Gini index = {' + '.join(terms)} = {result(gini_index(split.table))}"
        after = figure(gini_index(split.table))
    difference = f"{figure(before)} − {after}"
    scaled = f"{figure(rho(split))}·({difference})" if split.missing else difference
    yield f"{gain_words(recipe)} = {scaled} = {result(bid.candidate.gain)}"
    if is_penalised(offer, rows):
        penalty = f"log2({offer.number})/{decimal(weight_of(rows.tally))}"
        yield f"less the price of {counted(offer.number, 'cut')}, {penalty}, it is {decimal(bid.gain)}"
    if recipe.criterion == "gain-ratio":
        weights = [*branch_weights(split.table), split.missing if recipe.missing_as_branch else 0]
        information = decimal(bid.candidate.split_information)
        yield f"split information = {entropy_terms(weights)} = {information}"
        yield f"gain ratio = {decimal(bid.gain)} / {information} = {decimal(bid.score)}"


def working(bid: Bid, offer: Offer, rows: Rows) -> Iterator[Block]:
    """The calculation behind an attribute's bid."""
    recipe, schema, best = rows.problem.recipe, rows.problem.schema, bid.candidate.split
    attribute, score = schema.attributes[bid.attribute], cut_score(recipe)
    measure = gain_words(recipe) if recipe.cut_by_gain else criterion_words(recipe)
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
    yield Working(split_words(best, schema), (*listed, *_gain_lines(bid, offer, rows)))
    if isinstance(best.test, Threshold) and attribute.kind == "numeric" and len(rivals) > 1:
        cuts = [(r.split.test.cut, score(r)) for r in rivals if isinstance(r.split.test, Threshold)]
        top = max(score(bid.candidate), 1) if recipe.regression else 1
        if top < 10**300:  # a greater variance has no double
            won = float(best.test.cut), float(score(bid.candidate))
            points = sorted({won, *((float(cut), float(value)) for cut, value in cuts)})
            yield Plot(f"cut of {attribute.name}", measure, tuple(points), won)
