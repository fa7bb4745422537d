"""Change one thing that a right tree states, in any format: the audit must not pass it, but for a tie.

`is_right` and `tests.naive` judge the changed tree, and share no code with purity.
"""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction as F
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from attrs import evolve
from sklearn.tree import DecisionTreeClassifier

import purity
from tests import naive
from tests.support import AS_IN_THE_BOOKS

K = 3
HOLDS = {
    "<=": lambda a, b: a <= b,
    "<": lambda a, b: a < b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "=": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
}


class InexpressibleError(Exception):
    """A format cannot say this."""


@dataclass
class Node:
    label: int
    figures: dict
    attribute: int | None = None
    branches: list = field(default_factory=list)  # of [sign, value, child]

    def walk(self, number=1, way=None):
        """Each node, its number in rpart's scheme, and the test that leads to it."""
        yield self, number, way
        for v, (sign, value, child) in enumerate(self.branches):
            yield from child.walk(2 * number + v, (self.attribute, sign, value))


def figures(rows, label):
    tally = naive.counts(rows, K)
    shares = {f"share {c}": F(w, sum(tally) or 1) for c, w in enumerate(tally)}
    return (
        {"weight": sum(tally), "errors": sum(tally) - tally[label], "rows": len(rows)}
        | {"gini": 1 - sum(p * p for p in shares.values())}
        | {f"tally {c}": w for c, w in enumerate(tally)}
        | shares
    )


def known_parts(node, rows):
    known = [row for row in rows if row[0][node.attribute] is not None]
    return [[r for r in known if HOLDS[s](r[0][node.attribute], v)] for s, v, _ in node.branches]


def children(node, rows):
    parts, lost = known_parts(node, rows), [r for r in rows if r[0][node.attribute] is None]
    sizes = [sum(w for *_, w in part) for part in parts]
    return [
        part + [(c, y, w * F(size, sum(sizes))) for c, y, w in lost if size]
        for part, size in zip(parts, sizes, strict=True)
    ]


def grow(rows, kinds, name, random, inherited=0):
    """A right tree, with its ties broken at random."""
    tally = naive.counts(rows, K)
    label = random.choice([c for c in range(K) if tally[c] == max(tally)]) if rows else inherited
    node = Node(label, figures(rows, label))
    if sum(map(bool, tally)) > 1 and (best := list(naive.best_tests(rows, kinds, K, name))):
        kind, node.attribute, value = random.choice(best)
        signs = {"<=": ["<=", ">"], "=": ["=", "!="]}.get(kind)
        ways = [(s, value) for s in signs] if signs else [("=", v) for v in range(value)]
        node.branches = [[*way, None] for way in ways]
        for branch, part in zip(node.branches, children(node, rows), strict=True):
            branch[2] = grow(part, kinds, name, random, label)
    return node


def is_right(node, rows, kinds, name, form, above=()):
    tally, stated = naive.counts(rows or above, K), form.forks if node.branches else form.leaves
    true = figures(rows, node.label) | {"label": node.label}
    if any((node.figures | {"label": node.label})[key] != true[key] for key in stated):
        return False
    if "label" in stated and tally[node.label] < max(tally):
        return False
    best = list(naive.best_tests(rows, kinds, K, name)) if sum(map(bool, tally)) > 1 else []
    if not node.branches:
        return not best
    probes = [F(n, 4) for n in range(-8, 32)] if kinds[node.attribute] is None else range(4)
    if any(sum(HOLDS[s](x, v) for s, v, _ in node.branches) > 1 for x in probes):
        return False

    def partition(parts):
        return {frozenset(map(id, part)) for part in parts if part}

    made = partition(known_parts(node, rows))
    return any(
        t[1] == node.attribute and partition(naive.parts(rows, t)) == made for t in best
    ) and all(
        is_right(child, part, kinds, name, form, rows)
        for (*_, child), part in zip(node.branches, children(node, rows), strict=True)
    )


def change(tree, kinds, form, random):
    """Change one thing, and say what kind of thing."""
    node = random.choice([node for node, *_ in tree.walk()])
    stated, a = form.forks if node.branches else form.leaves, node.attribute
    choices = [
        *stated,
        *["value", "sign", "drop", "add", "leaf", "attribute"] * bool(node.branches),
    ]
    match how := random.choice(choices):
        case "label":
            node.label = (node.label + random.randint(1, K - 1)) % K
        case "value":
            value = random.randrange(3) if kinds[a] else F(random.randrange(10), 2)
            for branch in node.branches if random.random() < 0.7 else node.branches[:1]:
                branch[1] = value
        case "sign" if kinds[a] is None:  # onto a row, where < and <= differ
            value = F(int(node.branches[0][1]))
            node.branches[0][:2], node.branches[1][:2] = ("<", value), (">=", value)
        case "drop" | "sign":
            del node.branches[random.randrange(len(node.branches))]
        case "add":
            sign, value, _ = random.choice(node.branches)
            value = random.choice([value, 2 if kinds[a] else value + 1])
            node.branches.append([sign, value, Node(node.label, figures([], 0))])
        case "leaf":
            node.branches = []
        case "attribute":
            node.attribute = random.choice([b for b, kind in enumerate(kinds) if kind == kinds[a]])
        case _:
            node.figures[how] += F(1, 8) if how.startswith(("share", "gini")) else 1
    return how.split()[0]


def words(kinds, attribute, sign, value):
    return f"{sign} {f'v{value}' if kinds[attribute] else float(value)}"


def nested(node, kinds):
    keys = [words(kinds, node.attribute, sign, value) for sign, value, _ in node.branches]
    if len(set(keys)) < len(keys):
        raise InexpressibleError
    below = {key: nested(b[2], kinds) for key, b in zip(keys, node.branches, strict=True)}
    return {f"x{node.attribute}": below} if below else f"c{node.label}"


def weka(heading, indent, leaf):
    def lines(node, kinds, depth=0):
        for sign, value, child in node.branches:
            if sign in ("<", ">="):
                raise InexpressibleError
            test = f"{indent * depth}x{node.attribute} {words(kinds, node.attribute, sign, value)}"
            yield test + leaf(child) * (not child.branches)
            yield from lines(child, kinds, depth + 1)

    return lambda tree, kinds: heading + ("\n".join(lines(tree, kinds)) or leaf(tree)) + "\n"


def j48_leaf(node):
    return ": c{} ({:.2f}/{:.2f})".format(
        node.label, *(float(node.figures[f]) for f in ("weight", "errors"))
    )


def rpart(tree, kinds):
    def line(node, number, way):
        cut = way and way[2] + F(way[1] in ("<=", ">"), 8)  # rpart has only < and >=
        sign = way and {"<=": "< ", "<": "< ", ">": ">=", ">=": ">="}[way[1]]
        test = f"x{way[0]}{sign}{float(cut):g}" if way else "root"
        shares = " ".join(f"{float(node.figures[f'share {c}']):.7f}" for c in range(K))
        stated = f"{node.figures['rows']} {node.figures['errors']} c{node.label} ({shares})"
        return f"{number}) {test} {stated}{' *' * (not node.branches)}\n"

    heading = "node), split, n, loss, yval, (yprob)\n      * denotes terminal node\n\n"
    return heading + "".join(line(*each) for each in tree.walk())


def plain_cuts(tree):
    """The nodes in preorder, if each test is one that an array of thresholds can hold."""
    nodes = [node for node, *_ in tree.walk()]
    for branches in (node.branches for node in nodes if node.branches):
        if [b[:2] for b in branches] != [["<=", branches[0][1]], [">", branches[0][1]]]:
            raise InexpressibleError
    return nodes


def estimator(tree, kinds):
    nodes, model = plain_cuts(tree), DecisionTreeClassifier()
    position = {id(node): at for at, node in enumerate(nodes)}

    def each(value, otherwise):
        return np.array([value(n) if n.branches else otherwise for n in nodes])

    def figure(name):
        return np.array([float(n.figures[name]) for n in nodes])

    model.classes_ = np.array([f"c{c}" for c in range(K)])
    model.tree_ = SimpleNamespace(
        n_outputs=1,
        n_features=len(kinds),
        children_left=each(lambda n: position[id(n.branches[0][2])], -1),
        children_right=each(lambda n: position[id(n.branches[1][2])], -1),
        feature=each(lambda n: n.attribute, -2),
        threshold=each(lambda n: float(n.branches[0][1]), -2),
        missing_go_to_left=each(
            lambda n: 2 * n.branches[0][2].figures["rows"] > n.figures["rows"], 0
        ),
        n_node_samples=figure("rows").astype(int),
        weighted_n_node_samples=figure("weight"),
        impurity=figure("gini"),
        value=np.stack([figure(f"share {c}") for c in range(K)], axis=1)[:, None],
    )
    return model


def own(tree, data, recipe):
    def record(node):
        tally = tuple(node.figures[f"tally {c[1]}"] for c in data.schema.classes)
        label = data.schema.classes.index(f"c{node.label}")
        if not node.branches:
            return purity.Leaf(tally, label)
        return purity.Fork(tally, label, purity.Threshold(node.attribute, node.branches[0][1]))

    return purity.to_json(purity.Tree(data.schema, recipe, tuple(map(record, plain_cuts(tree)))))


SHARES, TALLY = ([f"{name} {c}" for c in range(K)] for name in ("share", "tally"))


def form(write, leaves, forks=None, kinds=(None, 3), missing=True):
    forks = leaves if forks is None else forks
    return SimpleNamespace(write=write, leaves=leaves, forks=forks, kinds=kinds, missing=missing)


FORMS = {
    "nested": form(nested, ["label"], []),
    "J48": form(
        weka("J48 unpruned tree\n---\n\n", "|   ", j48_leaf), ["label", "weight", "errors"], []
    ),
    "Id3": form(
        weka("Id3\n\n\n", "|  ", lambda node: f": c{node.label}"), ["label"], [], [3], False
    ),
    "rpart": form(rpart, ["label", "rows", "errors", *SHARES], None, [None], False),
    "scikit-learn": form(estimator, ["rows", "weight", "gini", *SHARES], None, [None], False),
    "json": form(None, ["label", *TALLY], None, [None]),
}


def drawn(random, form):
    kinds = random.choices(form.kinds, k=random.randint(2, 4))
    gaps = random.choice([0, 0.15]) * form.missing
    rows = [
        (
            tuple(
                None
                if r > 2 and random.random() < gaps
                else r
                if r < 3
                else random.randrange(kind or 5)
                for kind in kinds
            ),
            r if r < K else random.randrange(K),
            1,
        )
        for r in range(random.randint(5, 12))
    ]
    columns = {
        f"x{a}": [f"v{c[a]}" if kind and c[a] is not None else c[a] for c, *_ in rows]
        for a, kind in enumerate(kinds)
    }
    return rows, kinds, purity.dataset(columns | {"y": [f"c{y}" for _, y, _ in rows]})


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        "nested id3",
        "nested c45",
        "nested cart",
        "J48 c45",
        "Id3 id3",
        "rpart cart",
        "scikit-learn cart",
        "json c45",
    ],
)
def test_a_changed_tree_conforms_only_if_it_is_still_right(case):
    written, name = case.split()
    form, recipe, seen = FORMS[written], evolve(AS_IN_THE_BOOKS[name], prune="none"), Counter()
    for seed in range(30):
        random = Random(seed)
        rows, kinds, data = drawn(random, form)

        # In doubles, shares of rows that sum to exactly `min_leaf` may fall short of it.
        tolerance = 0 if any(None in cells for cells, *_ in rows) else 1e-9

        def conforms(tree, data=data, kinds=kinds, tolerance=tolerance):
            theirs = form.write(tree, kinds) if form.write else own(tree, data, recipe)
            return purity.audit(theirs, data, recipe, suggest=False, tolerance=tolerance).conforms

        right = grow(rows, kinds, name, random)
        assert is_right(right, rows, kinds, name, form) and conforms(right), seed
        for _ in range(8):
            how = change(tree := deepcopy(right), kinds, form, random)
            try:
                passed = conforms(tree)
            except (InexpressibleError, purity.PurityError):
                continue
            assert not passed or is_right(tree, rows, kinds, name, form), (seed, how, tree)
            seen[passed] += 1
    assert seen[False] > 60 and seen[True]


@pytest.mark.slow
def test_the_guard_is_held_to_an_independent_one():
    """Every root test of a stump is judged alike, on tables where the guard overrules the best ratio."""
    recipe, overruled = evolve(AS_IN_THE_BOOKS["c45"], prune="none", max_depth=1), 0
    for seed in range(150):
        rows, kinds, data = drawn(Random(seed), FORMS["nested"])
        best = set(naive.best_tests(rows, kinds, K, "c45"))
        if (
            purity.fit(data, recipe).nodes
            == purity.fit(data, evolve(recipe, average_gain_guard=False)).nodes
        ):
            continue
        overruled += 1
        for a, kind in enumerate(kinds):
            for test in naive.tests(rows, a, kind, "c45"):
                ways = (
                    [("=", v) for v in range(kind)] if kind else [("<=", test[2]), (">", test[2])]
                )
                stump = nested(Node(0, {}, a, [[*way, Node(0, {})] for way in ways]), kinds)
                findings = purity.audit(stump, data, recipe, suggest=False).findings
                assert any(f.node == 0 and f.verdict == "wrong" for f in findings) == (
                    test not in best
                )
    assert overruled >= 10
