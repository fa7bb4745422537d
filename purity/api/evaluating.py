"""How well a recipe does on rows that it has not seen."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial

from attrs import frozen
from toolz import concat

from purity.api.arguments import learner_for, whole
from purity.api.engine import Progress, counted_rows, held_out_problem, problem_of
from purity.api.evaluation import Evaluation
from purity.api.fitting import fit
from purity.api.folds import stratified, summable
from purity.api.predicting import verdicts_of
from purity.api.workers import mapped
from purity.compiler import losses_of
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.problem import Problem
from purity.spec.recipe import C45, Recipe

MAX_REPEATS = 1_000


@frozen
class _Tested:
    """One tree's size, and the weight of each pair of a true and a predicted class or number."""

    leaves: int
    depth: int
    pairs: Mapping[tuple[Rational, Rational], Rational]

    def total(self, loss: Callable[[Rational, Rational, Rational], Rational]) -> Rational:
        return sum(loss(weight, *pair) for pair, weight in self.pairs.items())


def _tested(learner: Learner, validation: Dataset | None, train: Dataset, test: Problem) -> _Tested:
    tree, pairs = (
        fit(train, learner, validation=validation),
        dict[tuple[Rational, Rational], Rational](),
    )
    predicted = verdicts_of(tree, test.data.columns, len(test.data))
    for row in counted_rows(test):
        pair = row.target, predicted[row.row]
        pairs[pair] = pairs.get(pair, 0) + row.weight
    if not pairs:
        raise PurityError("no test row has both a target and some weight")
    return _Tested(tree.leaves, tree.depth, pairs)


def _fold(
    problem: Problem, validation: Dataset | None, rows: Sequence[int], held: Sequence[int]
) -> _Tested:
    data, learner = problem.data, problem.learner
    return _tested(
        learner,
        validation,
        data.take(sorted({*rows} - {*held})),
        problem_of(data.take(held), learner),
    )


def evaluate(
    data: Dataset,
    recipe: Recipe | Learner | str = C45,
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    test: Dataset | None = None,
    validation: Dataset | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Stratified cross-validation or, if `test` is given, one tree tested on those rows.

    The folds depend only on the data and the seed, so recipes can be compared.

    >>> evaluate(weather, purity.ID3, test=weather).accuracy
    Fraction(1, 1)
    """
    learner, folds, seed = learner_for(recipe), whole(folds, "folds"), whole(seed, "seed")
    if not 1 <= (repeats := whole(repeats, "repeats")) <= MAX_REPEATS:
        raise PurityError(f"the repeats must number from 1 to {MAX_REPEATS:,}, not {repeats}")
    problem, digest = problem_of(data, learner), hashlib.sha256(data.target.packed)
    if test is None:
        rows, labels = counted_rows(problem), problem.schema.classes
        held = [fold for repeat in range(repeats) for fold in stratified(rows, folds, seed, repeat)]
        digest.update(repr(held).encode())
        results = [
            *mapped(
                partial(_fold, problem, validation, [row.row for row in rows]),
                held,
                executor,
                progress,
            )
        ]
    else:
        tested, repeats = held_out_problem(problem.schema, learner, test), 1
        labels = () if learner.regression else tested.data.target.labels
        results = [*mapped(partial(_tested, learner, validation, data), [tested], None, progress)]
    weights, costs = [sum(r.pairs.values()) for r in results], losses_of(learner.base, labels)

    def means(
        loss: Callable[[Rational, Rational, Rational], Rational],
    ) -> tuple[Fraction, tuple[Fraction, ...]]:
        totals = [result.total(loss) for result in results]
        return Fraction(sum(totals), sum(weights)), tuple(map(Fraction, totals, weights))

    error, errors = means(
        lambda w, y, guess: w * (y != guess) if labels else summable(w * (y - guess) ** 2)
    )
    mean_loss, losses = (
        means(lambda w, y, guess: w * costs.get((int(y), int(guess)), y != guess))
        if costs
        else (None, ())
    )
    confusion: list[list[Rational]] = [[0] * len(labels) for _ in labels]
    for (y, guess), weight in concat(result.pairs.items() for result in results if labels):
        confusion[int(y)][int(guess)] += weight
    return Evaluation(
        learner.base,
        sum(weights),
        error,
        labels,
        tuple(map(tuple, confusion)),
        tuple(result.leaves for result in results),
        tuple(result.depth for result in results),
        learner.history,
        errors,
        losses,
        mean_loss,
        repeats,
        digest.hexdigest(),
    )
