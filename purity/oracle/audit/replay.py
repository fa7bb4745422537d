"""Auditing pruning that tallies cannot settle: raising, held-out rows, or a user's function.

Whole trees are grown, each under one way of breaking ties, and pruned by the real pruner,
until one is the claimed tree. The recipe's own preference goes first.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from math import factorial

from attrs import evolve
from toolz import concat, unique

from purity.api.fitting import finished, pruned_by
from purity.oracle.audit.budget import Budget, Untried, sifted
from purity.oracle.audit.claimed import ClaimedNode, is_fault, worst
from purity.oracle.audit.growths import Growths, Option, unguided
from purity.oracle.audit.judge import Judge
from purity.oracle.audit.matching import (
    MismatchError,
    Reading,
    literal_readings,
    partial_readings,
    rounded_readings,
)
from purity.oracle.audit.odometer import Choices, every_way
from purity.oracle.audit.report import Finding
from purity.oracle.audit.results import Result, Trail, unless_untried
from purity.oracle.audit.rows import unplaced
from purity.oracle.audit.walk import claimed_children
from purity.peers.rpart import CautiousSurrogates
from purity.show.words import test_words
from purity.spec.grow import branch_out, steps
from purity.spec.parts.custom import CustomPruner
from purity.spec.parts.labels import Majority
from purity.spec.parts.missing import Fractional
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.prune.raising import Raising, Weighing
from purity.spec.prune.validation import ByValidation, occasions
from purity.spec.rows import Example, Rows, Site
from purity.spec.tally import weight_of
from purity.spec.ties import all_best
from purity.spec.tree import Fork, Subset, Threshold, Tree, branch_of
from purity.spec.walks import Recursion, recurse, unfold

_ORDERED_CLASSES = 4  # every order of so many classes is tried
_NEAREST = 8  # candidates to try for a wrong tree, to find the one that explains most


def _effect(weighing: Weighing) -> int | str:
    return weighing.largest.origin if weighing.action == "raise" else weighing.action


def _tied_labels(tree: Tree) -> int:
    tallies = [node.tally for node in tree.nodes if any(node.tally) and tree.schema.classes]
    return sum(tally.count(max(tally)) > 1 for tally in tallies)


class Replay:
    """One audit under one learner."""

    def __init__(
        self,
        judge: Judge,
        start: ClaimedNode,
        held_out: Sequence[Sequence[Example]],
        budget: Budget,
    ) -> None:
        self.judge, self.claims, self.start, self.budget = judge, judge.claims, start, budget
        self.root, self.learner, self.evidence = (
            start.rows,
            judge.learner,
            Evidence(start.rows, held_out),
        )
        self.raises = any(isinstance(pruner, Raising) for pruner in self.learner.prune)
        self.fractional = isinstance(self.learner.missing, Fractional)
        validation = list(concat(held_out))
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
                return evolve(reading, children=tuple(map(mapping.get, range(fork.branches))))
        return None

    def compare(self, tree: Tree, in_full: bool) -> Iterator[Finding | None]:
        """Each claimed node against the tree's, in preorder. `in_full` also looks for ties."""
        judge = self.judge

        def expand(
            at: tuple[ClaimedNode, int | None],
        ) -> tuple[Finding | None, list[tuple[ClaimedNode, int | None]]]:
            claimed, position = at
            claim, node = (
                self.claims.nodes[claimed.position],
                None if position is None else tree.nodes[position],
            )
            own = judge.figures.of(claimed)
            if position is None or not isinstance(node, Fork):
                reason = "growth stops here, or pruning replaces the subtree"
                return (
                    claimed.finding("wrong", "pruning", judge.test_words(claim), "a leaf", reason)
                    if claim.tests
                    else own
                ), []
            expected = test_words(node.test, tree.schema)
            if not claim.tests:
                return claimed.finding(
                    "wrong",
                    "pruning",
                    judge.leaf_words(claim),
                    expected,
                    "pruning keeps a subtree here",
                ), []
            reading = self.reading(claimed.position, claimed.rows, node)
            judged = next(judge.readings(claimed))[1] if in_full else None
            if reading is None:
                reason = "pruning raises another branch to here"
                return (
                    judged
                    if is_fault(judged)
                    else claimed.finding(
                        "wrong", "pruning", judge.test_words(claim), expected, reason
                    )
                ), []
            children = dict(zip(reading.children, tree.children[position], strict=True))
            below = claimed_children(
                claimed,
                judge,
                reading,
                node,
                branch_out(self._in_training(node, claimed.rows), claimed.site)[1],
            )
            return worst(own, None if is_fault(judged) else judged), [
                (child, children.get(v)) for v, child in enumerate(below)
            ]

        return unfold(expand, (self.start, 0))

    def _in_training(self, fork: Fork, rows: Rows) -> Fork:
        if self.raises or not isinstance(routing := self.learner.missing, CautiousSurrogates):
            return fork
        return evolve(
            fork, fallback=routing.fallbacks(rows.measure(fork.test), rows.margins.weight)[0]
        )

    def guide(
        self, position: object, site: Site, options: Sequence[Option]
    ) -> list[tuple[Option, Sequence[object]]]:
        """The options that match the claimed node; and after them, if raising could hide one, the rest."""
        if not isinstance(position, int) or not self.claims.nodes[position].tests:
            return unguided(None, site, options)
        matching: list[tuple[Option, Sequence[object]]] = []
        others: list[tuple[Option, Sequence[object]]] = []
        for node, sites in options:
            if isinstance(node, Fork) and (reading := self.reading(position, site.rows, node)):
                matching.append(
                    (
                        (node, sites),
                        [
                            None if v is None else self.claims.children[position][v]
                            for v in reading.children
                        ],
                    )
                )
            else:
                others.append(((node, sites), [position if self.raises else None] * len(sites)))
        return matching + others if self.raises or not matching else matching

    def candidates(self) -> Iterator[Tree | Untried]:
        """Pruned trees. Held-out accuracy also depends on which class wins a tie."""
        pruners, validates = self.learner.prune, occasions(self.learner.prune)
        yield finished(self.root, steps(self.root), self.evidence.held_out)
        orders = islice(permutations(self.judge.schema.classes), factorial(_ORDERED_CLASSES))
        variants = [
            [
                evolve(p, label=Majority(order)) if isinstance(p, ByValidation) else p
                for p in pruners
            ]
            for order in (orders if validates else [()])
        ]
        reads_labels = any(isinstance(pruner, CustomPruner) for pruner in pruners)
        for tree in self.growths.trees(self.guide, 0):
            if isinstance(tree, Untried):
                yield tree
                continue
            if (
                (validates and self._ties_matter(tree))
                or (reads_labels and _tied_labels(tree))
                or self._reroutes(tree)
            ):
                yield Untried.NOT_LISTED
            for variant in variants:
                yield from every_way(partial(self._pruned, tree, variant), self.budget)

    def _pruned(self, tree: Tree, pruners: Sequence[Pruner], choices: Choices) -> Tree:
        """The tree pruned, under one way of breaking ties for the largest branch."""
        for pruner in pruners:
            if isinstance(pruner, Raising):
                tree = pruner.weigh(
                    tree, self.root, lambda tied: choices.choose(unique(tied, key=_effect))
                )[0]
            else:
                tree = pruned_by(pruner, tree, self.evidence)
        return tree

    def _ties_matter(self, tree: Tree) -> bool:
        """Whether ties that are not enumerated could change accuracy on the held-out rows."""
        every_order = len(tree.schema.classes) <= _ORDERED_CLASSES
        # A row that goes down several branches makes it matter which sibling is pruned first.
        siblings = any(sum(bool(tree.children[c]) for c in below) > 1 for below in tree.children)
        if (siblings or not every_order or not self.fractional) and any(
            branch_of(node.test, cell) is None
            for node in tree.nodes
            if isinstance(node, Fork)
            for cell in self._held_out[node.test.attribute]
        ):
            return True
        return _tied_labels(tree) > (1 if every_order else 0)

    def _reroutes(self, tree: Tree) -> bool:
        """Whether raising could send a row by surrogates or sides whose ties growth never met."""
        return (
            self.raises
            and not self.fractional
            and any(unplaced(self.root, n.test) for n in tree.nodes[1:] if isinstance(n, Fork))
        )

    def embeds(self, claimed: ClaimedNode, site: Site, direct: bool) -> Recursion[bool]:
        """Whether the claimed tests may have been grown at or below the site, as raising requires.

        `direct` says that nothing above was raised; then only a largest branch can come up.
        """
        if not self.claims.nodes[claimed.position].tests:
            return True
        options, untried = sifted(self.growths.options(site))
        if untried:
            return True
        for node, sites in options:
            if not isinstance(node, Fork):
                continue
            if not self.budget.spend(0.5):
                return True
            if reading := self.reading(claimed.position, claimed.rows, node):
                grown = dict(zip(reading.children, sites, strict=True))
                for v, child in enumerate(
                    claimed_children(
                        claimed, self.judge, reading, node, branch_out(node, claimed.site)[1]
                    )
                ):
                    if not (yield self.embeds(child, grown.get(v, child.site), direct)):
                        break
                else:
                    return True
            largest = all_best(
                sites, lambda child: weight_of(child.rows.tally), site.rows.margins.weight
            )
            for child_site in largest if direct else sites:
                if (yield self.embeds(claimed, child_site, direct=False)):
                    return True
        return False

    def run(self) -> Result:
        """The claimed tree's findings against the first candidate that it matches, or the nearest."""
        nearest, furthest, impossible, tried, left_out = None, -1, False, 0, list[Untried]()
        for tree in self.candidates():
            if isinstance(tree, Untried):
                left_out.append(tree)
                continue
            fault = next((f for f in self.compare(tree, in_full=False) if f and is_fault(f)), None)
            if fault is None:
                return Result({(): Trail.of(list(self.compare(tree, in_full=True)))})
            if fault.node > furthest:
                nearest, furthest = tree, fault.node
            if self.raises and self.fractional and not tried:
                impossible = self._mislabelled() or not recurse(
                    self.embeds(self.start, self.start.site, direct=True)
                )
            if impossible and tried >= _NEAREST:
                break
            tried += 1
        assert nearest is not None
        result = Result({}, Trail.of(list(self.compare(nearest, in_full=True))), furthest)
        return result if impossible else unless_untried(result, sifted(left_out)[1])

    def _mislabelled(self) -> bool:
        """Whether a label or a weight is wrong for the rows that the claimed tests send there."""

        def expand(claimed: ClaimedNode) -> tuple[bool, list[ClaimedNode]]:
            claim = self.claims.nodes[claimed.position]
            wrong = is_fault(self.judge.figures.of(claimed))
            with suppress(MismatchError):
                if claim.tests and not any(
                    rounded_readings(claimed.rows, claim, self.claims.printing)
                ):
                    reading = literal_readings(claimed.rows, claim)[0]
                    fork = Fork(claimed.rows.tally, 0, reading.split.test)
                    return wrong, claimed_children(
                        claimed, self.judge, reading, fork, branch_out(fork, claimed.site)[1]
                    )
            return wrong, []

        return any(unfold(expand, self.start))
