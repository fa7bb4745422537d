"""What must hold of a tree from a file before any function may rely on it."""

from purity.spec.data import Schema
from purity.spec.errors import PurityError
from purity.spec.problem import class_preference
from purity.spec.tally import Moments, weight_of
from purity.spec.tree import (
    Fork,
    Known,
    Multiway,
    Node,
    OneLevel,
    Subset,
    Test,
    Threshold,
    Tree,
    arity,
)


def _fits(test: Test, schema: Schema) -> bool:
    if not 0 <= test.attribute < len(schema.attributes):
        return False
    attribute = schema.attributes[test.attribute]
    levels = range(len(attribute.levels)) if attribute.kind == "categorical" else range(0)
    match test:
        case Threshold(_, cut, _, tolerance):
            in_range = (
                0 <= cut < len(attribute.levels) - 1
                if attribute.kind == "ordered"
                else -(2**1024) < cut < 2**1024
            )
            return attribute.kind != "categorical" and in_range and tolerance >= 0
        case Multiway(_, count):
            return count == len(levels) > 1
        case OneLevel(_, level):
            return level in levels
        case Subset(_, left, right):
            return (
                bool(left and right)
                and not {*left} & {*right}
                and all(v in levels for v in left + right)
            )
        case Known():
            return True


def _fault(node: Node, tree: Tree) -> str | None:
    classes = len(tree.schema.classes)
    if isinstance(node.tally, Moments):
        if node.tally.weight < 0 or (any(node.tally) and not node.tally.weight):
            return "a weight that is not positive"
    elif tree.recipe.regression or len(node.tally) != classes or min(node.tally, default=-1) < 0:
        return "weights that do not fit the classes"
    elif not isinstance(node.label, int) or not 0 <= node.label < classes:
        return "a label that is not a class"
    if not isinstance(node, Fork):
        return None
    if not all(
        _fits(test, tree.schema) for test in (node.test, *(s.test for s in node.surrogates))
    ):
        return "a test that does not fit the schema"
    if any(arity(s.test) != 2 or node.branches != 2 for s in node.surrogates):
        return "a surrogate for a test with many branches"
    return (
        None
        if node.fallback in ("every branch", "stay", *range(node.branches))
        else "a fallback that is no branch"
    )


def check_tree(tree: Tree) -> None:
    """Raise an error that names the first fault."""
    class_preference(tree.schema, tree.recipe)
    if len({attribute.name for attribute in tree.schema.attributes}) < len(tree.schema.attributes):
        raise PurityError("two attributes have one name")
    wanted = 1
    for position, node in enumerate(tree.nodes):
        if fault := "no parent" if not wanted else _fault(node, tree):
            raise PurityError(f"node {position} has {fault}")
        wanted += node.branches - 1
    if wanted or not any(tree.nodes[0].tally):
        raise PurityError("nodes are missing" if wanted else "the root has no weight")
    for position, children in enumerate(tree.children):
        if children and not (
            any(tree.nodes[position].tally)
            and any(weight_of(tree.nodes[c].tally) for c in children)
        ):
            raise PurityError(f"node {position} tests no rows")
