"""Prediction. A row that a test cannot place follows every branch, and the answers are mixed."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import frozen

from purity.spec.data import Cell
from purity.spec.missing import portions, shares
from purity.spec.numbers import Rational
from purity.spec.parts.labels import majority
from purity.spec.surrogates import route
from purity.spec.tally import Moments, Tally, pool, weight_of
from purity.spec.ties import margins_at
from purity.spec.tree import Fork, Tree
from purity.spec.walks import unfold


@frozen
class Visit:
    """A node that a row reaches, the part of the row that does, and whether it ends there."""

    position: int
    reach: Rational
    ends: bool


def onward(
    tree: Tree, position: int, cells: Sequence[Cell], reach: Rational
) -> list[tuple[int, Rational]]:
    """The children that a row goes on to. It stops above a branch that had no training rows.

    >>> onward(purity.fit(weather), 1, [0, 0, None, 0], reach=1)  # sunny, of unknown humidity
    [(2, Fraction(3, 5)), (3, Fraction(2, 5))]
    """
    node, children = tree.nodes[position], tree.children[position]
    way = route(node, cells) if isinstance(node, Fork) else "stay"
    if way == "stay":
        return []
    if way == "every branch":
        parts = portions(reach, shares([weight_of(tree.nodes[child].tally) for child in children]))
        return [(child, part) for child, part in zip(children, parts, strict=True) if part]
    return [(children[way], reach)] if any(tree.nodes[children[way]].tally) else []


def visits(tree: Tree, cells: Sequence[Cell]) -> Iterator[Visit]:
    """Every node that a row reaches, in preorder.

    >>> [visit.position for visit in visits(purity.fit(weather), [0, 0, None, 0])]
    [0, 1, 2, 3]
    """

    def expand(at: tuple[int, Rational]) -> tuple[Visit, list[tuple[int, Rational]]]:
        position, reach = at
        below = onward(tree, position, cells, reach)
        return Visit(position, reach, not below), below

    return unfold(expand, (0, 1))


def answer(tally: Tally) -> list[Fraction]:
    """What a node predicts: its class distribution or, in regression, just its mean.

    >>> answer((3, 1))
    [Fraction(3, 4), Fraction(1, 4)]
    """
    return [tally.mean] if isinstance(tally, Moments) else shares(tally)


def blend(answers: Sequence[tuple[Rational, Sequence[Fraction]]]) -> Tally:
    """Σ r_v · p_v: answers mixed by the part of the row that reached each.

    >>> blend([(Fraction(3, 4), answer((3, 0))), (Fraction(1, 4), answer((0, 1)))])
    (Fraction(3, 4), Fraction(1, 4))
    """
    return pool(portions(reach, distribution) for reach, distribution in answers)


def mixture(tree: Tree, cells: Sequence[Cell]) -> Tally:
    """The probability of each class or, in regression, just the predicted number.

    >>> mixture(purity.fit(weather, purity.ID3), [None] * 4)
    (Fraction(5, 14), Fraction(9, 14))
    """
    return blend(
        [(v.reach, answer(tree.nodes[v.position].tally)) for v in visits(tree, cells) if v.ends]
    )


def verdict(tree: Tree, mixed: Tally, preference: Sequence[int]) -> Rational:
    """The position of the first most probable class, or the predicted number.

    >>> verdict(purity.fit(weather), (Fraction(1, 2), Fraction(1, 2)), preference=(1, 0))
    1
    """
    if not tree.schema.classes:
        return mixed[0]
    return majority(mixed, preference, margins_at(mixed, tree.recipe.tolerance, tree.rounded).score)
