"""How well a recipe does on rows that it has not seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import field, frozen

from purity.api.arguments import check_progress, learner_for, whole
from purity.api.engine import Counted, Progress, counted_rows, held_out_problem, problem_of
from purity.api.fitting import fit
from purity.api.predicting import verdicts_of
from purity.io.numbers import rounded, text_of
from purity.show.document import grid_lines
from purity.show.methods import history_words, recipe_words
from purity.show.words import visible
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.forest import shuffled, stream
from purity.spec.history import History
from purity.spec.learner import Learner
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
    history: History = field(default=(), repr=False)  # names a learner with parts of its own

    @property
    def accuracy(self) -> Fraction:
        """The share of the weight that was classified correctly."""
        if not self.classes:
            raise PurityError("a regression tree has no accuracy; see error")
        return 1 - self.error

    def __str__(self) -> str:
        return side_by_side([self])


def stratified(rows: Sequence[Counted], folds: int, seed: int) -> list[list[int]]:
    """Shuffle the rows, sort them by target, and deal them out to the folds in turn."""
    if not 2 <= folds <= len(rows):
        raise PurityError(
            f"the folds must number from 2 to the number of rows, {len(rows):,}, not {folds}"
        )
    order = sorted(shuffled(range(len(rows)), stream(seed, "folds")), key=lambda i: rows[i].target)
    return [sorted(rows[i].row for i in order[fold::folds]) for fold in range(folds)]


def _trials(problem: Problem, folds: int, seed: int) -> Iterator[tuple[Dataset, Problem]]:
    rows = counted_rows(problem)
    for fold in stratified(rows, folds, seed):
        held = set(fold)
        train = problem.data.take([row.row for row in rows if row.row not in held])
        yield train, problem_of(problem.data.take(fold), problem.learner)


def evaluate(
    data: Dataset,
    recipe: Recipe | Learner | str = C45,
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
    check_progress(progress)
    learner, folds, seed = learner_for(recipe), whole(folds, "folds"), whole(seed, "seed")
    problem = problem_of(data, learner)
    trials = (
        _trials(problem, folds, seed)
        if test is None
        else [(data, held_out_problem(problem.schema, learner, test))]
    )
    pairs: Counter[tuple[Rational, Rational]] = Counter()
    labels, sizes = data.schema.classes, []
    for train, tested in trials:
        tree = fit(train, learner, validation=validation)
        predicted = verdicts_of(tree, tested.data.columns, len(tested.data))
        for row in counted_rows(tested):
            pairs[row.target, predicted[row.row]] += row.weight  # type: ignore[assignment]
        labels = labels if test is None else tested.data.target.labels
        sizes.append((tree.leaves, tree.depth))
        if progress:
            progress(len(sizes) / folds if test is None else 1)
    if not (total := pairs.total()):
        raise PurityError("no test row has both a target and some weight")
    if learner.regression:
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
    return Evaluation(
        learner.base,
        total,
        Fraction(loss, total),
        labels,
        confusion,
        leaves,
        depths,
        learner.history,
    )


def side_by_side(results: Sequence[Evaluation]) -> str:
    """A line for each recipe, and then each one's confusion matrix."""

    def line(found: Evaluation) -> list[str]:
        score = f"{float(found.accuracy):.2%}" if found.classes else rounded(found.error)
        means = (
            rounded(Fraction(sum(sizes), len(sizes)), 3) for sizes in (found.leaves, found.depths)
        )
        return [history_words(found.recipe, found.history), score, *means]

    score = "accuracy" if results[0].classes else "mean squared error"
    lines = grid_lines([["recipe", score, "leaves", "depth"], *map(line, results)])
    for found in (found for found in results if found.classes):
        names = [text_of(label) for label in found.classes]
        rows = (
            [name, *map(rounded, row)] for name, row in zip(names, found.confusion, strict=True)
        )
        title = f"{history_words(found.recipe, found.history)}: true classes down, predicted across"
        lines += ["", visible(title), *grid_lines([["", *names], *rows])]
    return "\n".join(lines)
