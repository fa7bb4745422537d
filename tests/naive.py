"""ID3, C4.5 and CART by brute force, from the textbook rules and without importing purity.

A row is (cells, class, weight). An attribute's kind is its number of levels, or None if it is
numeric. Logarithms have 80 digits, and scores within 1e-60 tie. A tree is (class weights, label)
or (class weights, label, test, children).
"""

from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

DIGITS = Context(prec=80)
UNIT, TIE = 10**75, 10**15  # logarithmic scores are whole numbers of 1/UNIT


def counts(rows, k):
    return tuple(sum(w for _, y, w in rows if y == c) for c in range(k))


@cache
def entropy(weights):
    total = sum(weights)
    shares = [Fraction(w, total) for w in weights if w]
    nats = [
        -p * Fraction(DIGITS.ln(DIGITS.divide(Decimal(p.numerator), p.denominator))) for p in shares
    ]
    return round(sum(nats) / Fraction(DIGITS.ln(Decimal(2))) * UNIT)


def gini(weights):
    return (1 - sum(Fraction(w, sum(weights)) ** 2 for w in weights)) * UNIT


@cache
def scores(table, total, name):
    """A split's gain, and the score that ranks it."""
    impurity, sizes = gini if name == "cart" else entropy, tuple(map(sum, table))
    before = impurity(tuple(map(sum, zip(*table, strict=True))))
    after = sum(
        Fraction(sum(branch), sum(sizes)) * impurity(branch) for branch in table if sum(branch)
    )
    gain = round(Fraction(sum(sizes), total) * (before - after))
    return gain, gain * UNIT // entropy(sizes) if name == "c45" else gain


def side(test, cells):
    kind, attribute, value = test
    if (cell := cells[attribute]) is None:
        return None
    return cell if kind == "each" else int(cell > value if kind == "<=" else cell != value)


def tests(rows, attribute, kind, name):
    values = sorted({cells[attribute] for cells, _, _ in rows} - {None})
    if len(values) < 2:
        return []
    if kind is None:
        return [("<=", attribute, Fraction(a + b, 2)) for a, b in pairwise(values)]
    return [("=", attribute, v) for v in values] if name == "cart" else [("each", attribute, kind)]


def parts(rows, test):
    return [
        [r for r in rows if side(test, r[0]) == v]
        for v in range(test[2] if test[0] == "each" else 2)
    ]


def all_best(options):
    top = max((option[0] for option in options), default=0)
    return [option for option in options if option[0] >= top - TIE]


def best_tests(rows, kinds, k, name):
    """Every test that can win under some breaking of ties. The usual winner is first."""
    tied, total = [], sum(w for _, _, w in rows)
    for attribute, kind in enumerate(kinds):
        options = []
        for test in tests(rows, attribute, kind, name):
            table = tuple(counts(part, k) for part in parts(rows, test))
            if name != "c45" or sum(sum(branch) >= 1 for branch in table) >= 2:
                gain, score = scores(table, total, name)
                options.append((score, gain, test))
        tied += [all_best(options)] if options else []
    for bids in product(*tied):
        gains = sum(gain for _, gain, _ in bids)
        passing = [bid for bid in bids if name != "c45" or bid[1] * len(bids) >= gains - TIE]
        yield from (test for _, _, test in all_best(passing))


def by_surrogates(rows, kinds, test, branches):
    sizes = [sum(w for _, _, w in branch) for branch in branches]
    placed, found = branches[0] + branches[1], []
    for attribute, kind in enumerate(kinds):
        options = [
            (sum(w for c, _, w in placed if side(other, c) == side(test, c) ^ flip), other, flip)
            for other in (tests(rows, attribute, kind, "cart") if attribute != test[1] else [])
            for flip in (0, 1)
        ]
        best = max(options, key=lambda option: option[0], default=(0,))
        if best[0] > max(sizes):
            found.append(best)
    ranked = sorted(found, key=lambda option: -option[0])[:5]
    for row in (row for row in rows if side(test, row[0]) is None):
        ways = [
            side(other, row[0]) ^ flip
            for _, other, flip in ranked
            if side(other, row[0]) is not None
        ]
        branches[ways[0] if ways else sizes.index(max(sizes))].append(row)


def grow(rows, kinds, k, name, inherited=None):
    weights = counts(rows, k)
    label = weights.index(max(weights)) if rows else inherited
    test = next(best_tests(rows, kinds, k, name), None) if sum(map(bool, weights)) > 1 else None
    if test is None:
        return weights, label
    branches, lost = parts(rows, test), [row for row in rows if side(test, row[0]) is None]
    if lost and name == "cart":
        by_surrogates(rows, kinds, test, branches)
    elif lost:
        sizes = [sum(w for _, _, w in branch) for branch in branches]
        for branch, size in zip(branches, sizes, strict=True):
            branch += [(c, y, w * Fraction(size, sum(sizes))) for c, y, w in lost if size]
    return weights, label, test, [grow(branch, kinds, k, name, label) for branch in branches]


def leaves(tree):
    return [tree[0]] if len(tree) == 2 else [leaf for child in tree[3] for leaf in leaves(child)]


def pessimistic(tree):
    if len(tree) == 2:
        return tree
    n = sum(tree[0])
    e = sum(sum(leaf) - max(leaf) + Fraction(1, 2) for leaf in leaves(tree) if any(leaf))
    square = max(e * (n - e) / n, Fraction(0))
    root = DIGITS.sqrt(DIGITS.divide(Decimal(square.numerator), square.denominator))
    if (e + Fraction(root) - (n - max(tree[0]) + Fraction(1, 2))) * UNIT >= -TIE:
        return tree[:2]
    return *tree[:3], [pessimistic(child) for child in tree[3]]


def preorder(tree):
    return [
        tree[:3],
        *(node for child in (tree[3] if len(tree) > 2 else []) for node in preorder(child)),
    ]
