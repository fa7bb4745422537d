"""Choosing α by cross-validation (Breiman and others, 1984, section 3.4).

Each subtree of the weakest-link sequence is best for a range of α. Every fold's own tree is pruned
at the geometric mean of that range, and tested on the rows that the fold held out.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from attrs import field, frozen

from purity.spec.data import Cell
from purity.spec.history import AlphaRule
from purity.spec.numbers import Rational, Real
from purity.spec.predict import Predictor, blend, visits


@frozen
class ValidatedStep:
    """A subtree of the sequence. All but `alpha` and `leaves` are shares of the root's risk."""

    alpha: Real  # the least at which it is the best subtree
    cp: Real
    leaves: int
    relative_error: Real  # on the training rows
    xerror: Fraction  # on the held-out rows
    xstd: float  # the standard error of that
    xvariance: Fraction = field(repr=False)  # its square, exactly


def held_out_losses(
    model: Predictor, from_step: Mapping[int, int], cells: Sequence[Cell], target: Rational
) -> Iterator[tuple[int, Rational]]:
    """Each step at which a row's way changes, and its loss from there on.

    The subtrees are nested, and `from_step` gives the first one that has each fork.

    >>> from purity.compiler import predictor
    >>> model = predictor(purity.fit(weather))
    >>> list(held_out_losses(model, {0: 1, 1: 3, 5: 2}, cells=[0, 0, 1, 0], target=1))
    [(0, 0), (1, 1), (3, 0)]
    """
    way = {visit.position: visit for visit in visits(model.tree, cells, model.label)}
    frontier, step = [way[0]], 0
    while True:
        opening = [v for v in frontier if not v.ends and from_step[v.position] <= step]
        if opening:
            below = (way[c] for v in opening for c in model.tree.children[v.position] if c in way)
            frontier = [*(v for v in frontier if v not in opening), *below]
            continue
        yield (
            step,
            model.loss(blend([(v.reach, model.answer(v.position)) for v in frontier]), target),
        )
        if all(v.ends for v in frontier):
            return
        step = min(from_step[v.position] for v in frontier if not v.ends)


def chosen_step(path: Sequence[ValidatedStep], rule: AlphaRule) -> int:
    """The smallest subtree of least error or, by the 1-SE rule, within a standard error of that.

    >>> path = [ValidatedStep(0, 0, 0, 0, Fraction(x), 2.0, Fraction(4)) for x in (9, 5, 3, 3)]
    >>> chosen_step(path, "cv"), chosen_step(path, "cv-1se")
    (2, 1)
    """
    best = min(path, key=lambda step: step.xerror)
    allowed = best.xvariance if rule == "cv-1se" else 0
    return next(i for i, step in enumerate(path) if (step.xerror - best.xerror) ** 2 <= allowed)
