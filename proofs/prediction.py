"""A row that a test cannot place follows every branch, and the leaves' answers are mixed."""

from types import SimpleNamespace
from unittest.mock import patch

from proofs.machinery.induction import conclude, induct, total, vector
from proofs.machinery.symbolic import assume, claim, real, unknown
from proofs.machinery.theorems import EVERY, step_of, theorem
from purity import Fork, Leaf, Multiway
from purity.spec import missing, predict, tally
from purity.spec.parts import labels


@theorem(1, 2, 3, EVERY, fault=(missing.portions, "weight * share", "share"))
def one_more_answer_adds_its_reach_to_a_blend(k):
    """A blend of any weight, and a leaf's answer that a part r of the row reaches, weigh r more."""
    blended, leaf, reach = vector("a", k), vector("b", k), real("reach")
    assume(leaf.total > 0)
    mixed = total(predict.blend([(1, blended.items), (reach, labels.answer(leaf.items))]))
    if k is EVERY:
        induct(lambda f: f(mixed) == f(blended.seen) + reach * f(leaf.seen) / leaf.total)
    conclude(mixed == blended.total + reach)


@theorem(1, 2, 3, EVERY, fault=(missing.portions, "weight * share", "share"))
def a_blended_prediction_sums_to_one(m):
    """Distributions over three classes, mixed by the branches' shares, make a distribution."""
    known = vector("a", m)
    distributions = [[unknown(f"p{c}", w) for c in range(3)] for w in known.items]
    assume(known.total > 0, *(sum(distribution) == 1 for distribution in distributions))
    with patch.object(tally, "sum", total, create=True):
        mixed = sum(
            predict.blend(list(zip(missing.shares(known.items), distributions, strict=True)))
        )
    if m is EVERY:
        induct(lambda so_far: so_far(mixed) * known.total == so_far(known.seen))
    conclude(mixed == 1)


@theorem(
    0,
    2,
    3,
    4,
    faults=[
        (predict.onward, " if label.has_answer(tree.nodes[children[way]]) else []", ""),
        (predict.onward, " if part]", "]"),
        (predict.onward, "portions(reach,", "portions(1,"),
    ],
)
def probabilities_sum_to_one_at_any_depth(m):
    """The part of a row that reaches a node ends there, or goes on whole to children that have weight.

    So the parts that end sum to 1, and each ends at a node whose answer is a distribution.
    """
    own, reach = vector("own", 2), real("reach")
    children = [Leaf((weight, 0), 0) for weight in vector("child", m).items]
    assume(reach > 0, own.total > 0, not m or sum(child.weight for child in children) > 0)
    for fallback in ("every branch", "stay", 0):
        node = Fork(own.items, 0, Multiway(0, m), (), fallback) if m else Leaf(own.items, 0)
        tree = SimpleNamespace(nodes=[node, *children], children=[range(1, m + 1)])
        for cell in (None, *range(m + 1)):
            step = step_of(predict, "unfold", lambda t=tree, x=cell: predict.visits(t, [x]))
            visit, onward = step((0, reach))
            claim(visit.ends == (not onward), visit.reach == reach)
            claim(visit.ends or sum(part for _, part in onward) == reach)
            claim(*((part > 0) & (tree.nodes[child].weight > 0) for child, part in onward))
    claim(sum(labels.answer(own.items)) == 1)
