"""Each decision of pruning, with its arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

from purity.show.working.figures import decimal, figure
from purity.spec.learn import Stage
from purity.spec.numbers import Rational, decimals, to_decimal
from purity.spec.prune.accounts import Account, Decision, Rule, decisions, errors
from purity.spec.prune.cost_complexity import leaf_price
from purity.spec.prune.error_based import weigh_and_raise
from purity.spec.prune.pessimistic import corrected
from purity.spec.prune.validation import reduced_error_trials, stopping_trials
from purity.spec.rows import Example, Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Node, Tree, unfold

# Each stage's title, and its rule in words.
METHODS = {
    "validation-stop": (
        "Pre-pruning by validation",
        "Top-down, a split is refused if the whole tree does {stop} with it.",
    ),
    "reduced-error": (
        "Reduced-error pruning",
        "Bottom-up, a subtree is replaced if the whole tree does {keep} without it.",
    ),
    "pessimistic": (
        "Pessimistic pruning",
        "A subtree of weight N with L leaves is charged E = errors + L/2. "
        "A leaf with J errors replaces it when E{root} ≥ J + 1/2.",
    ),
    "collapse": (
        "Collapse",
        "A subtree is undone unless it makes fewer training errors than one leaf.",
    ),
    "error-based": (
        "Error-based pruning",
        "A leaf is charged the upper confidence limit of its errors. The simpler tree wins unless worse by over 0.1.",
    ),
    "cost-complexity": (
        "Cost-complexity pruning",
        "Bottom-up, a leaf replaces a subtree when its cost, with a price for each leaf, is no greater.",
    ),
}


def method_words(stage: Stage, tree: Tree) -> tuple[str, str]:
    """A stage's title and its rule."""
    recipe, name = tree.recipe, stage.name if isinstance(stage, Rule) else stage
    title, rule = METHODS["error-based" if name == "raising" else name]
    return title, rule.format(
        stop="worse" if recipe.validation_stop == "worse" else "no better",
        keep="better" if recipe.strict_improvement else "no worse",
        root=" + √(E(N − E)/N)" if recipe.standard_error else "",
    )


def _pessimistic(node: Node, below: Account, tree: Tree) -> str:
    wrong, n = cast("Rational", below.cost), weight_of(node.tally)
    e, leaf = corrected(wrong, below.leaves), corrected(errors(node), 1)
    words = f"N = {figure(n)}; E = {figure(wrong)} + {below.leaves}/2 = {decimal(e)}; "
    if tree.recipe.standard_error:
        # The root is only shown: the rule decides without it.
        root = Fraction(decimals(20).sqrt(to_decimal(max(e * (n - e) / n, Fraction(0)), 20)))
        words += f"E + root = {decimal(e)} + {decimal(root)} = {decimal(e + root)}; "
    return f"{words}J + 1/2 = {decimal(leaf)}"


def _accounts(rule: Rule, node: Node, below: Account, tree: Tree) -> str:
    if rule.name == "pessimistic":
        return _pessimistic(node, below, tree)
    own = rule.as_leaf(node).cost
    if rule.name != "cost-complexity":
        return f"as a leaf {decimal(own)}; as a subtree {decimal(below.cost)}"
    price = leaf_price(tree.recipe, tree.nodes[0])
    return (
        f"as a leaf {decimal(own)} + {decimal(price)} = {decimal(own + price)}; as a subtree "
        f"{decimal(below.cost)} + {below.leaves}·{decimal(price)} = {decimal(below.cost + price * below.leaves)}"
    )


def _order(rule: Rule, tree: Tree, found: Sequence[Decision]) -> Sequence[int]:
    """The nodes as the rule meets them. Top-down, it never meets those below a replaced one."""
    if rule.bottom_up:
        return list(unfold(lambda at: (at, tree.children[at][::-1]), 0))[::-1]
    return list(unfold(lambda at: (at, () if found[at].replaced else tree.children[at]), 0))


def stage_lines(
    stage: Stage, tree: Tree, root: Rows, held: Sequence[Example]
) -> Iterator[tuple[int, str]]:
    """Each decision: the node's position, and the arithmetic."""
    outcome = {True: "replace", False: "keep"}
    if isinstance(stage, Rule):
        found = decisions(stage, tree)
        for at in filter(tree.children.__getitem__, _order(stage, tree, found)):
            yield (
                at,
                f"{_accounts(stage, tree.nodes[at], found[at].below, tree)}: {outcome[found[at].replaced]}",
            )
    elif stage == "raising":
        for w in weigh_and_raise(tree, root)[1]:
            estimates = f"as a leaf {decimal(w.as_leaf)}; as a subtree {decimal(w.as_subtree)}"
            yield (
                w.origin,
                f"{estimates}; as its largest branch {decimal(w.as_largest_branch)}: {w.action}",
            )
    else:
        total = sum(row.weight for row in held)

        def score(loss: Rational) -> str:
            return (
                f"squared error {decimal(loss)}"
                if tree.recipe.regression
                else f"{figure(total - loss)} of {figure(total)} right"
            )

        for trial in (reduced_error_trials if stage == "reduced-error" else stopping_trials)(
            tree, held
        ):
            yield (
                trial.position,
                f"as a leaf {score(trial.as_leaf)}; with the test {score(trial.as_fork)}: {outcome[trial.replaced]}",
            )
