"""Each decision of pruning, with its arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

from purity.peers.j48 import Collapse
from purity.peers.spark import MergeLeaves
from purity.show.words import counted
from purity.show.working.figures import decimal, figure
from purity.spec.numbers import Rational, decimals, to_decimal
from purity.spec.parts.custom import CustomPruner, CustomRule
from purity.spec.prune.accounts import Account, ByRule, Decision, Rule, decisions, errors
from purity.spec.prune.cost_complexity import CostComplexity
from purity.spec.prune.error_based import ErrorBased
from purity.spec.prune.pessimistic import Pessimistic, corrected
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.prune.raising import Raising
from purity.spec.prune.validation import ByValidation, ReducedError, ValidationStop
from purity.spec.rows import Example, Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Node, Tree, origins
from purity.spec.walks import unfold

_OUTCOMES = {True: "replace", False: "keep"}


def pruner_words(pruner: Pruner) -> tuple[str, str]:
    """A method's title, and its rule."""
    match pruner:
        case ValidationStop(strict):
            how = "worse" if strict else "no better"
            return (
                "Pre-pruning by validation",
                f"Top-down, a split is refused if the whole tree does {how} with it.",
            )
        case ReducedError(strict):
            how = "better" if strict else "no worse"
            return (
                "Reduced-error pruning",
                f"Bottom-up, a subtree is replaced if the whole tree does {how} without it.",
            )
        case Pessimistic():
            root = " + √(E(N − E)/N)" if pruner.standard_error else ""
            return "Pessimistic pruning", (
                "A subtree of weight N with L leaves is charged E = errors + L/2. "
                f"A leaf with J errors replaces it when E{root} ≥ J + 1/2."
            )
        case Collapse():
            return (
                "Collapse",
                "A subtree is undone unless it makes fewer training errors than one leaf.",
            )
        case MergeLeaves():
            return "Merging", "Bottom-up, two leaves of one class become one."
        case ErrorBased() | Raising():
            return "Error-based pruning", (
                "A leaf is charged the upper confidence limit of its errors. "
                "The simpler tree wins unless worse by over 0.1."
            )
        case CostComplexity():
            return "Cost-complexity pruning", (
                "Bottom-up, a leaf replaces a subtree when its cost, with a price for each leaf, is no greater."
            )
    name = pruner.own.name if isinstance(pruner, CustomRule) else cast("CustomPruner", pruner).name
    return f"Pruning by {name}", "This method is the learner's own."


def _pessimistic(node: Node, below: Account, method: Pessimistic) -> str:
    wrong, n = cast("Rational", below.cost), weight_of(node.tally)
    e, leaf = corrected(wrong, below.leaves), corrected(errors(node), 1)
    words = f"N = {figure(n)}; E = {figure(wrong)} + {below.leaves}/2 = {decimal(e)}; "
    if method.standard_error:
        # The root is only shown: the rule decides without it.
        root = Fraction(decimals(20).sqrt(to_decimal(max(e * (n - e) / n, Fraction(0)), 20)))
        words += f"E + root = {decimal(e)} + {decimal(root)} = {decimal(e + root)}; "
    return f"{words}J + 1/2 = {decimal(leaf)}"


def _accounts(pruner: ByRule, rule: Rule, node: Node, below: Account, root: Node) -> str:
    if isinstance(pruner, Pessimistic):
        return _pessimistic(node, below, pruner)
    if isinstance(pruner, MergeLeaves):
        return counted(below.leaves, "leaf", "leaves") + " below"
    own = rule.as_leaf(node).cost
    if not isinstance(pruner, CostComplexity):
        return f"as a leaf {decimal(own)}; as a subtree {decimal(below.cost)}"
    price = pruner.price(root)
    return (
        f"as a leaf {decimal(own)} + {decimal(price)} = {decimal(own + price)}; as a subtree "
        f"{decimal(below.cost)} + {below.leaves}·{decimal(price)} = {decimal(below.cost + price * below.leaves)}"
    )


def _order(rule: Rule, tree: Tree, found: Sequence[Decision]) -> Sequence[int]:
    """The nodes as the rule meets them. Top-down, it never meets those below a replaced one."""
    if rule.bottom_up:
        return list(unfold(lambda at: (at, tree.children[at][::-1]), 0))[::-1]
    return list(unfold(lambda at: (at, () if found[at].replaced else tree.children[at]), 0))


def _trials(
    pruner: ByValidation, tree: Tree, held_out: Sequence[Example]
) -> Iterator[tuple[int, str]]:
    total = sum(row.weight for row in held_out)

    def score(loss: Rational) -> str:
        if not tree.schema.classes:
            return f"squared error {decimal(loss)}"
        return f"{figure(total - loss)} of {figure(total)} right"

    for trial in pruner.trials(tree, held_out):
        scores = f"as a leaf {score(trial.as_leaf)}; with the test {score(trial.as_fork)}"
        yield trial.position, f"{scores}: {_OUTCOMES[trial.replaced]}"


def pruner_lines(
    pruner: Pruner, tree: Tree, pruned: Tree, evidence: Evidence
) -> Iterator[tuple[int, str]]:
    """Each decision: the node's position, and the arithmetic."""
    if isinstance(pruner, ByRule):
        found = decisions(rule := pruner.rule(tree.nodes[0], tree.rounded), tree)
        for at in filter(tree.children.__getitem__, _order(rule, tree, found)):
            accounts = _accounts(pruner, rule, tree.nodes[at], found[at].below, tree.nodes[0])
            yield at, f"{accounts}: {_OUTCOMES[found[at].replaced]}"
    elif isinstance(pruner, Raising):
        for w in pruner.weigh(tree, cast("Rows", evidence.training))[1]:
            estimates = f"as a leaf {decimal(w.as_leaf)}; as a subtree {decimal(w.as_subtree)}"
            yield (
                w.origin,
                f"{estimates}; as its largest branch {decimal(w.as_largest_branch)}: {w.action}",
            )
    elif isinstance(pruner, ByValidation):
        yield from _trials(pruner, tree, evidence.held_out[pruner.occasion])
    else:
        for at, node in zip(origins(pruned, tree), pruned.nodes, strict=True):
            if tree.children[at]:
                yield at, _OUTCOMES[not node.branches]
