"""How well a recipe does on rows that it has not seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import field, frozen

from purity.api.engine import Outcome, Progress, held_out_problem, outcomes_of, problem_of, take
from purity.api.fitting import fit
from purity.api.predicting import verdicts_of
from purity.io.numbers import rounded, text_of
from purity.show.document import grid_lines
from purity.show.words import recipe_words, visible
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.forest import shuffled, stream
from purity.spec.numbers import Rational, to_decimal
from purity.spec.problem import Problem
from purity.spec.recipe import C45, Recipe

_DIGITS = 30  # of each squared error: exact ones share no denominator, so their sum would be vast


@frozen
class Evaluation:
    """Results pooled over the folds. `confusion[true][predicted]` is a weight, by `classes`."""

    recipe: Recipe = field(repr=recipe_words)
    weight: Rational  # of all the rows tested
    error: Fraction  # the share of that weight misclassified, or the mean squared error
    classes: tuple[Label, ...]
    confusion: tuple[tuple[Rational, ...], ...]
    leaves: tuple[int, ...]  # of each fold's tree
    depths: tuple[int, ...]

    @property
    def accuracy(self) -> Fraction:
        """The share of the weight that was classified correctly."""
        if self.recipe.regression:
            raise PurityError("a regression tree has no accuracy; see error")
        return 1 - self.error

    def __str__(self) -> str:
        return side_by_side([self])


def stratified(rows: Sequence[Outcome], folds: int, seed: int) -> list[list[int]]:
    """Shuffle the rows, sort them by target, and deal them out to the folds in turn."""
    if not 2 <= folds <= len(rows):
        raise PurityError(
            f"the folds must number from 2 to the number of rows, {len(rows):,}, not {folds}"
        )
    order = sorted(shuffled(range(len(rows)), stream(seed, "folds")), key=lambda i: rows[i].target)
    return [sorted(rows[i].row for i in order[fold::folds]) for fold in range(folds)]


def _trials(problem: Problem, folds: int, seed: int) -> Iterator[tuple[Dataset, Problem]]:
    rows = outcomes_of(problem)
    for fold in stratified(rows, folds, seed):
        held = set(fold)
        train = take(problem.data, [row.row for row in rows if row.row not in held])
        yield train, problem_of(take(problem.data, fold), problem.recipe)


def evaluate(
    data: Dataset,
    recipe: Recipe = C45,
    *,
    folds: int = 10,
    seed: int = 0,
    test: Dataset | None = None,
    validation: Dataset | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Stratified cross-validation or, if `test` is given, one tree tested on those rows.

    The folds depend only on the data and the seed, so recipes can be compared.

    >>> evaluate(weather, purity.ID3, test=weather).accuracy
    Fraction(1, 1)
    """
    problem = problem_of(data, recipe)
    trials = (
        _trials(problem, folds, seed)
        if test is None
        else [(data, held_out_problem(problem.schema, recipe, test))]
    )
    pairs: Counter[tuple[Rational, Rational]] = Counter()
    labels, sizes = data.schema.classes, []
    for train, tested in trials:
        tree = fit(train, recipe, validation=validation)
        predicted = verdicts_of(tree, tested.data.columns, len(tested.data))
        for row, target, weight in outcomes_of(tested):
            pairs[target, predicted[row]] += weight  # type: ignore[assignment]
        labels = labels if test is None else tested.data.target.labels
        sizes.append((tree.leaves, tree.depth))
        if progress:
            progress(len(sizes) / folds if test is None else 1)
    if not (total := pairs.total()):
        raise PurityError("no test row has both a target and some weight")
    if recipe.regression:
        labels = ()
        loss: Rational
        loss = sum(
            Fraction(to_decimal(w * (y - guess) ** 2, _DIGITS)) for (y, guess), w in pairs.items()
        )
    else:
        loss = sum(w for (y, guess), w in pairs.items() if y != guess)
    confusion = tuple(
        tuple(pairs[y, guess] for guess in range(len(labels))) for y in range(len(labels))
    )
    leaves, depths = zip(*sizes, strict=True)
    return Evaluation(recipe, total, Fraction(loss, total), labels, confusion, leaves, depths)


def side_by_side(results: Sequence[Evaluation]) -> str:
    """A line for each recipe, and then each one's confusion matrix."""

    def line(found: Evaluation) -> list[str]:
        score = rounded(found.error) if found.recipe.regression else f"{float(found.accuracy):.2%}"
        means = (
            rounded(Fraction(sum(sizes), len(sizes)), 3) for sizes in (found.leaves, found.depths)
        )
        return [recipe_words(found.recipe), score, *means]

    score = "mean squared error" if results[0].recipe.regression else "accuracy"
    lines = grid_lines([["recipe", score, "leaves", "depth"], *map(line, results)])
    for found in (found for found in results if found.classes):
        names = [text_of(label) for label in found.classes]
        rows = (
            [name, *map(rounded, row)] for name, row in zip(names, found.confusion, strict=True)
        )
        title = f"{recipe_words(found.recipe)}: true classes down, predicted across"
        lines += ["", visible(title), *grid_lines([["", *names], *rows])]
    return "\n".join(lines)
