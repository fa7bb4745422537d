"""Pruning by accuracy on held-out rows: reduced-error pruning, and its pre-pruning twin.

Accuracy is always that of the whole tree on the whole validation set. A row with missing
cells ends in several leaves, so judging a node by its own rows alone could lose accuracy.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from toolz import groupby

from purity.spec.numbers import Rational
from purity.spec.predict import Visit, answer, blend, verdict, visits
from purity.spec.rows import Example
from purity.spec.tally import Tally, minus, plus
from purity.spec.tree import Tree, cut_back, unfold

Contributions: TypeAlias = dict[int, Tally]  # what some leaves add to each case's mixture


class Trial(NamedTuple):
    """The validation loss with a fork as a leaf and as a test, and whether the leaf won."""

    position: int
    as_leaf: Rational
    as_fork: Rational
    replaced: bool


class _Ledger:
    """Each case's mixture under the tree so far. Rows that fare alike are one case."""

    def __init__(self, tree: Tree, validation: Sequence[Example]) -> None:
        self.tree = tree
        alike = groupby(lambda row: (tuple(visits(tree, row.cells)), row.target), validation)
        self.cases = [
            (target, sum(row.weight for row in rows)) for (_, target), rows in alike.items()
        ]
        self.visitors: list[dict[int, Visit]] = [{} for _ in tree.nodes]
        for case, (path, _) in enumerate(alike):
            for visit in path:
                self.visitors[visit.position][case] = visit
        self.mixtures: Contributions = {}
        self.loss: Rational = 0

    def start(self, contributions: Contributions) -> None:
        self.mixtures = contributions
        self.loss = self._loss(contributions)

    def own(self, position: int, only_ending: bool = False) -> Contributions:
        """What the node contributes as a leaf, or for just the cases that stop at it."""
        visitors = self.visitors[position]
        distribution = answer(self.tree.nodes[position].tally) if visitors else []
        return {
            c: blend([(v.reach, distribution)])
            for c, v in visitors.items()
            if v.ends or not only_ending
        }

    def swap(self, old: Contributions, new: Contributions) -> tuple[Rational, Contributions]:
        """The loss, and the mixtures that change, if `new` took the place of `old`."""
        changed = {case: plus(minus(self.mixtures[case], old[case]), new[case]) for case in old}
        return self.loss - self._loss({case: self.mixtures[case] for case in old}) + self._loss(
            changed
        ), changed

    def accept(self, loss: Rational, changed: Contributions) -> None:
        self.loss = loss
        self.mixtures.update(changed)

    def _loss(self, mixtures: Contributions) -> Rational:
        return sum(
            self.cases[c][1] * loss_of(self.tree, mixed, self.cases[c][0])
            for c, mixed in mixtures.items()
        )


def loss_of(tree: Tree, mixed: Tally, target: Rational) -> Rational:
    """1 for a wrong class and 0 for the right one or, in regression, the squared error.

    >>> loss_of(purity.fit(weather), (Fraction(3, 5), Fraction(2, 5)), target=1)
    1
    """
    predicted = verdict(tree, mixed)
    return (predicted - target) ** 2 if tree.recipe.regression else int(predicted != target)


def _summed(parts: Iterable[Contributions]) -> Contributions:
    total: Contributions = {}
    for part in parts:
        for case, share in part.items():
            total[case] = plus(total[case], share) if case in total else share
    return total


def reduced_error_trials(tree: Tree, validation: Sequence[Example]) -> Iterator[Trial]:
    """In postorder, replace each fork if accuracy does not fall (by choice: only if it rises).

    >>> held = rows_of(weather, purity.ID3).examples
    >>> next(reduced_error_trials(purity.fit(weather), held))
    Trial(position=1, as_leaf=2, as_fork=0, replaced=False)
    """
    ledger = _Ledger(tree, validation)
    ledger.start(
        _summed(ledger.own(position, only_ending=True) for position in range(len(tree.nodes)))
    )
    mirrored: Iterator[int] = unfold(lambda position: (position, tree.children[position][::-1]), 0)
    subtrees: dict[int, Contributions] = {}
    for position in reversed(list(mirrored)):
        below = [subtrees.pop(child) for child in tree.children[position]]
        subtrees[position] = _summed([ledger.own(position, only_ending=True), *below])
        if below:
            leaf = ledger.own(position)
            loss, changed = ledger.swap(subtrees[position], leaf)
            replaced = loss < ledger.loss if tree.recipe.strict_improvement else loss <= ledger.loss
            yield Trial(position, loss, ledger.loss, replaced)
            if replaced:
                ledger.accept(loss, changed)
                subtrees[position] = leaf


def stopping_trials(tree: Tree, validation: Sequence[Example]) -> Iterator[Trial]:
    """In preorder, refuse each split that lowers accuracy (by choice: that does not raise it).

    Which test a node takes does not depend on the validation set, so this walk over the
    grown tree gives the tree that stopping during growth would.

    >>> held = rows_of(weather, purity.ID3).examples
    >>> next(stopping_trials(purity.fit(weather), held))
    Trial(position=0, as_leaf=5, as_fork=4, replaced=False)
    """
    ledger = _Ledger(tree, validation)
    ledger.start(ledger.own(0))

    def expand(position: int) -> tuple[Trial | None, Sequence[int]]:
        children = tree.children[position]
        if not children:
            return None, ()
        stump = _summed([ledger.own(position, only_ending=True), *map(ledger.own, children)])
        loss, changed = ledger.swap(ledger.own(position), stump)
        refused = (
            loss > ledger.loss if tree.recipe.validation_stop == "worse" else loss >= ledger.loss
        )
        trial = Trial(position, ledger.loss, loss, refused)
        if not refused:
            ledger.accept(loss, changed)
        return trial, () if refused else children

    return filter(None, unfold(expand, 0))


def prune_reduced_error(tree: Tree, validation: Sequence[Example]) -> Tree:
    """The tree after reduced-error pruning."""
    return cut_back(
        tree, {trial.position for trial in reduced_error_trials(tree, validation) if trial.replaced}
    )


def stop_by_validation(tree: Tree, validation: Sequence[Example]) -> Tree:
    """The tree after pre-pruning by validation accuracy."""
    return cut_back(
        tree, {trial.position for trial in stopping_trials(tree, validation) if trial.replaced}
    )
