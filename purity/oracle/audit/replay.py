"""Auditing pruning that tallies cannot settle: subtree raising, and pruning by held-out rows.

Whole trees are grown, each under one way of breaking ties, and pruned by the real pruner,
until one is the claimed tree. The recipe's own preference goes first.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations
from math import factorial

from attrs import evolve
from toolz import unique

from purity.oracle.audit.budget import Budget
from purity.oracle.audit.growths import Growths, Option, unguided
from purity.oracle.audit.judge import Judge, Spot, is_fault, worst
from purity.oracle.audit.matching import (
    MismatchError,
    Reading,
    literal_readings,
    partial_readings,
    rounded_readings,
)
from purity.oracle.audit.odometer import Dials, every_way
from purity.oracle.audit.report import Finding
from purity.oracle.audit.results import Result, Trail, doubted
from purity.oracle.audit.walk import spots_below
from purity.show.words import test_words
from purity.spec import peers
from purity.spec.grow import Bud, branch_out, grow
from purity.spec.learn import after, finish, needs_validation, raises_subtrees, stages
from purity.spec.numbers import all_best
from purity.spec.prune.error_based import Weighing, weigh_and_raise
from purity.spec.rows import Example, Rows
from purity.spec.surrogates import fallback_sides
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Recursion, Subset, Threshold, Tree, branch_of, recurse, unfold

_ORDERED_CLASSES = 4  # every order of so many classes is tried
_NEAREST = 8  # candidates to try for a wrong tree, to find the one that explains most


def _effect(weighing: Weighing) -> int | str:
    return weighing.largest.origin if weighing.action == "raise" else weighing.action


class Replay:
    """One audit under one recipe."""

    def __init__(
        self, judge: Judge, start: Spot, validation: Sequence[Example], budget: Budget
    ) -> None:
        self.judge, self.claims, self.start, self.validation, self.budget = (
            judge,
            judge.claims,
            start,
            validation,
            budget,
        )
        self.root, self.raises = start.rows, raises_subtrees(judge.recipe)
        self.growths = Growths(self.root, budget, judge.allowance)
        self._held_out = [  # each attribute's cells that a test might not place
            {row.cells[a] for row in validation if attribute.levels or row.cells[a] is None}
            for a, attribute in enumerate(judge.schema.attributes)
        ]

    def reading(self, position: int, rows: Rows, fork: Fork) -> Reading | None:
        """The claimed test, with its branches in the fork's order, if it parts these rows as the fork does."""
        claim = self.claims.nodes[position]
        if claim.attribute != fork.test.attribute:
            return None
        literal: list[Reading] = []
        with suppress(MismatchError):
            literal = literal_readings(rows, claim)
        if not literal and isinstance(fork.test, Subset):
            return next(partial_readings(rows, claim, fork.test), None)
        values = rows.values(fork.test.attribute)
        for reading in [*literal, *rounded_readings(rows, claim, self.claims.printing)]:
            split, edges = reading.split, values
            if isinstance(
                split.test, Threshold
            ):  # two cuts that agree on either side of one agree everywhere
                at = bisect_left(values, 1, key=lambda value: branch_of(split.test, value) or 0)
                edges = values[at - 1 : at + 1]
            pairs = {(branch_of(fork.test, value), branch_of(split.test, value)) for value in edges}
            if split.missing_side is not None and isinstance(fork.fallback, int):
                pairs.add((fork.fallback, split.missing_side))
            mapping = {
                own: reading.children[other]
                for own, other in pairs
                if own is not None and other is not None
            }
            if len(mapping) == len(pairs) == len(set(mapping.values())):
                return reading._replace(children=tuple(map(mapping.get, range(fork.branches))))
        return None

    def compare(self, tree: Tree, in_full: bool) -> Iterator[Finding | None]:
        """Each claimed node against the tree's, in preorder. `in_full` also looks for ties."""
        judge = self.judge

        def expand(
            at: tuple[Spot, int | None],
        ) -> tuple[Finding | None, list[tuple[Spot, int | None]]]:
            spot, position = at
            claim, node = (
                self.claims.nodes[spot.position],
                None if position is None else tree.nodes[position],
            )
            own = worst(judge.label(spot), judge.weights(spot))
            if position is None or not isinstance(node, Fork):
                reason = "growth stops here, or pruning replaces the subtree"
                return (
                    spot.finding("wrong", "pruning", judge.test_words(claim), "a leaf", reason)
                    if claim.tests
                    else own
                ), []
            expected = test_words(node.test, tree.schema)
            if not claim.tests:
                return spot.finding(
                    "wrong",
                    "pruning",
                    judge.leaf_words(claim),
                    expected,
                    "pruning keeps a subtree here",
                ), []
            reading = self.reading(spot.position, spot.rows, node)
            judged = next(judge.readings(spot))[1] if in_full else None
            if reading is None:
                reason = "pruning raises another branch to here"
                return (
                    judged
                    if is_fault(judged)
                    else spot.finding("wrong", "pruning", judge.test_words(claim), expected, reason)
                ), []
            children = dict(zip(reading.children, tree.children[position], strict=True))
            below = spots_below(
                spot,
                judge,
                reading,
                node,
                branch_out(self._in_training(node, spot.rows), spot.bud)[1],
            )
            return worst(own, None if is_fault(judged) else judged), [
                (child, children.get(v)) for v, child in enumerate(below)
            ]

        return unfold(expand, (self.start, 0))

    def _in_training(self, fork: Fork, rows: Rows) -> Fork:
        recipe = self.judge.recipe
        if self.raises or not peers.is_cautious(recipe):
            return fork
        sides = fallback_sides(rows.measure(fork.test), recipe, rows.margins.weight)
        return evolve(fork, fallback=sides[0])

    def guide(
        self, position: object, bud: Bud, options: Sequence[Option]
    ) -> list[tuple[Option, Sequence[object]]]:
        """The options that match the claimed node; and after them, if raising could hide one, the rest."""
        if not isinstance(position, int) or not self.claims.nodes[position].tests:
            return unguided(None, bud, options)
        matching: list[tuple[Option, Sequence[object]]] = []
        others: list[tuple[Option, Sequence[object]]] = []
        for node, buds in options:
            if isinstance(node, Fork) and (reading := self.reading(position, bud.rows, node)):
                matching.append(
                    (
                        (node, buds),
                        [
                            None if v is None else self.claims.children[position][v]
                            for v in reading.children
                        ],
                    )
                )
            else:
                others.append(((node, buds), [position if self.raises else None] * len(buds)))
        return matching + others if self.raises or not matching else matching

    def candidates(self) -> Iterator[Tree]:
        """Pruned trees. Held-out accuracy also depends on which class wins a tie."""
        recipe, classes = self.judge.recipe, self.judge.schema.classes
        yield finish(grow(self.root), self.root, self.validation)
        orders = (
            list(islice(permutations(classes), factorial(_ORDERED_CLASSES)))
            if needs_validation(recipe)
            else [recipe.class_order]
        )
        for tree in self.growths.trees(self.guide, 0):
            if (needs_validation(recipe) and self._ties_matter(tree)) or self._reroutes(tree):
                self.budget.refusals += 1
            for order in orders:
                yield from self._prunings(evolve(tree, recipe=evolve(recipe, class_order=order)))

    def _prunings(self, tree: Tree) -> Iterator[Tree]:
        """The tree pruned, under each way of breaking ties for the largest branch."""
        for stage in stages(tree):
            if stage != "raising":  # which comes last
                tree = after(stage, tree, self.root, self.validation)

        def raised(dials: Dials) -> Tree:
            return weigh_and_raise(
                tree, self.root, lambda tied: dials.choose(list(unique(tied, key=_effect)))
            )[0]

        return every_way(raised, self.budget) if self.raises else iter([tree])

    def _ties_matter(self, tree: Tree) -> bool:
        """Whether ties that are not enumerated could change accuracy on the held-out rows."""
        every_order = len(tree.schema.classes) <= _ORDERED_CLASSES
        # A row that goes down several branches makes it matter which sibling is pruned first.
        siblings = any(sum(bool(tree.children[c]) for c in below) > 1 for below in tree.children)
        if (siblings or not every_order or tree.recipe.missing != "fractional") and any(
            branch_of(node.test, cell) is None
            for node in tree.nodes
            if isinstance(node, Fork)
            for cell in self._held_out[node.test.attribute]
        ):
            return True
        tallies = [node.tally for node in tree.nodes if any(node.tally)]
        tied = sum(tally.count(max(tally)) > 1 for tally in tallies)
        return not tree.recipe.regression and tied > (1 if every_order else 0)

    def _reroutes(self, tree: Tree) -> bool:
        """Whether raising could send a row by surrogates or sides whose ties growth never met."""
        return (
            self.raises
            and tree.recipe.missing != "fractional"
            and any(self.root.unplaced(n.test) for n in tree.nodes[1:] if isinstance(n, Fork))
        )

    def embeds(self, spot: Spot, bud: Bud, direct: bool) -> Recursion[bool]:
        """Whether the claimed tests could have been grown at or below the bud, as raising requires.

        `direct` says that nothing above was raised; then only a largest branch can come up.
        """
        if not self.claims.nodes[spot.position].tests:
            return True
        for node, buds in self.growths.options(bud):
            if not isinstance(node, Fork):
                continue
            if not self.budget.spend(0.5):
                return True
            if reading := self.reading(spot.position, spot.rows, node):
                grown = dict(zip(reading.children, buds, strict=True))
                for v, child in enumerate(
                    spots_below(spot, self.judge, reading, node, branch_out(node, spot.bud)[1])
                ):
                    if not (yield self.embeds(child, grown.get(v, child.bud), direct)):
                        break
                else:
                    return True
            largest = all_best(
                buds, lambda child: weight_of(child.rows.tally), bud.rows.margins.weight
            )
            for child_bud in largest if direct else buds:
                if (yield self.embeds(spot, child_bud, direct=False)):
                    return True
        return False

    def run(self) -> Result:
        """The claimed tree's findings against the first candidate that it matches, or the nearest."""
        refusals, nearest, furthest, impossible = self.budget.refusals, None, -1, False
        for tried, tree in enumerate(self.candidates()):
            fault = next((f for f in self.compare(tree, in_full=False) if f and is_fault(f)), None)
            if fault is None:
                return Result({(): Trail.of(list(self.compare(tree, in_full=True)))})
            if fault.node > furthest:
                nearest, furthest = tree, fault.node
            if self.raises and self.judge.recipe.missing == "fractional" and not tried:
                impossible = self._mislabelled() or not (
                    recurse(self.embeds(self.start, self.start.bud, direct=True))
                    or self.budget.refusals > refusals
                )
            if impossible and tried >= _NEAREST:
                break
        assert nearest is not None
        result = Result({}, Trail.of(list(self.compare(nearest, in_full=True))), furthest)
        return result if impossible or self.budget.refusals == refusals else doubted(result)

    def _mislabelled(self) -> bool:
        """Whether a label or a weight is wrong for the rows that the claimed tests send there."""

        def expand(spot: Spot) -> tuple[bool, list[Spot]]:
            claim = self.claims.nodes[spot.position]
            wrong = is_fault(worst(self.judge.label(spot), self.judge.weights(spot)))
            with suppress(MismatchError):
                if claim.tests and not any(
                    rounded_readings(spot.rows, claim, self.claims.printing)
                ):
                    reading = literal_readings(spot.rows, claim)[0]
                    fork = Fork(spot.rows.tally, 0, reading.split.test)
                    return wrong, spots_below(
                        spot, self.judge, reading, fork, branch_out(fork, spot.bud)[1]
                    )
            return wrong, []

        return any(unfold(expand, self.start))
