"""The theorems. Each calls the functions in `purity.spec` themselves, on symbolic weights.

A theorem takes a size: a number of classes or branches, or None for every number. It names one
planted fault, as a change to a function's source, that the prover must refute.
"""

import operator
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

import z3

from proofs.induction import Branches, conclude, induct, length, total, vector
from proofs.symbolic import (
    LOG2_E,
    Real,
    Truth,
    assume,
    claim,
    log2,
    log_of_one,
    monotone,
    product_rule,
    quotient,
    real,
    tangent,
    unknown,
)
from purity.peers import common
from purity.spec import impurity, information, missing, numbers, predict, tally
from purity.spec.prune import pessimistic

C = Real(LOG2_E)
EVERY = None


class Theorem(NamedTuple):
    proof: Callable
    sizes: tuple
    fault: tuple  # a function, some of its source, and what to put in its place
    tactic: str


THEOREMS = {}


def theorem(*sizes, fault, tactic="qfnra-nlsat"):
    def register(proof):
        THEOREMS[proof.__name__] = Theorem(proof, sizes, fault, tactic)
        return proof

    return register


def classes(k, equal=False):
    """Class weights that are not all 0, their number, and the proportions that are positive."""
    a = vector("a", k)
    assume(a.total > 0)
    count, seen = length() if k is EVERY else (k, None)
    assume(*(w * count == a.total for w in a.items if equal))
    return a, count, seen, [quotient(w, a.total) for w in a.items if w > 0]


# One node, with k classes.


@theorem(1, 2, 3, EVERY, fault=(impurity.entropy, "-sum", "sum"))
def entropy_is_nonnegative(k):
    """H ≥ 0."""
    a, _, _, proportions = classes(k)
    h = impurity.entropy(a.items)
    log_of_one(1)
    for p in proportions:
        monotone(p, 1)
        claim(log2(p) <= 0)
    if k is EVERY:
        induct(lambda so_far: so_far(h) >= 0)
    conclude(h >= 0)


@theorem(1, 2, 3, EVERY, fault=(impurity.entropy, "log2(p) * p", "log2(p)"))
def entropy_is_at_most_log_k(k):
    """H ≤ log2 k."""
    a, count, seen, proportions = classes(k)
    h = impurity.entropy(a.items)
    log_of_one(1)
    tangent(1, 1)
    product_rule(count, quotient(1, count), 1)
    for p in proportions:
        tangent(p, quotient(1, count))
    if k is EVERY:
        induct(lambda f: f(h) <= f(a.seen) / a.total * (log2(count) - C) + C * f(seen) / count)
    conclude(h <= log2(count))


@theorem(1, 2, 3, EVERY, fault=(impurity.entropy, "log2(p) * p", "log2(p) * p * p"))
def entropy_is_greatest_when_uniform(k):
    """k equal weights have H = log2 k."""
    a, count, seen, proportions = classes(k, equal=True)
    h = impurity.entropy(a.items)
    log_of_one(1)
    for p in proportions:
        product_rule(p, count, 1)
    if k is EVERY:
        induct(lambda so_far: so_far(h) * count == so_far(seen) * log2(count))
    conclude(h == log2(count))


@theorem(1, 2, 3, EVERY, fault=(impurity.gini, "1 - p", "p - 1"))
def gini_is_nonnegative(k):
    """Gini ≥ 0."""
    g = impurity.gini(classes(k)[0].items)
    if k is EVERY:
        induct(lambda so_far: so_far(g) >= 0)
    conclude(g >= 0)


@theorem(1, 2, 3, EVERY, fault=(impurity.gini, "p * (1 - p)", "1 - p"))
def gini_is_at_most_one_minus_one_over_k(k):
    """Gini ≤ 1 − 1/k."""
    a, count, seen, _ = classes(k)
    g = impurity.gini(a.items)
    if k is EVERY:
        induct(
            lambda f: (
                f(g) <= (1 - quotient(2, count)) * f(a.seen) / a.total + f(seen) / (count * count)
            )
        )
    conclude(g <= 1 - quotient(1, count))


@theorem(1, 2, 3, EVERY, fault=(impurity.gini, "p * (1 - p)", "p * p"))
def gini_is_greatest_when_uniform(k):
    """k equal weights have Gini = 1 − 1/k."""
    a, count, seen, _ = classes(k, equal=True)
    g = impurity.gini(a.items)
    if k is EVERY:
        induct(lambda so_far: so_far(g) * count == so_far(seen) * (1 - quotient(1, count)))
    conclude(g == 1 - quotient(1, count))


@theorem(1, 2, 3, EVERY, fault=(impurity.gini, "1 - p", "2 - p"))
def gini_is_at_most_entropy_in_nats(k):
    """Gini ≤ H / log2 e."""
    a, _, _, proportions = classes(k)
    g, h = impurity.gini(a.items), impurity.entropy(a.items)
    log_of_one(1)
    for p in proportions:
        tangent(1, p)
        claim(C * p * (1 - p) <= -p * log2(p))
    if k is EVERY:
        induct(lambda so_far: C * so_far(g) <= so_far(h))
    conclude(C * g <= h)


# Two branches that hold weight, with k classes.


def two_branches(k):
    a, b = vector("a", k), vector("b", k)
    assume(a.total > 0, b.total > 0)
    return a, b, a.total + b.total


def cells(a, b):
    """Each cell that is not 0, with its branch's weight and its class's."""
    pairs = zip(a.items, b.items, strict=True)
    return [(w, side.total, x + y) for x, y in pairs for w, side in ((x, a), (y, b)) if w > 0]


@theorem(1, 2, EVERY, fault=(impurity.mean_impurity, " * Fraction(sum(branch), known)", ""))
def gini_decrease_is_nonnegative_for_two_branches(k):
    """Gini decrease ≥ 0."""
    a, b, n = two_branches(k)
    decrease = impurity.gini_decrease([a.items, b.items])
    if k is EVERY:
        induct(lambda so_far: so_far(decrease) >= 0)
    else:
        gaps = [x / a.total - y / b.total for x, y in zip(a.items, b.items, strict=True)]
        claim(decrease == sum(gap * gap for gap in gaps) * a.total * b.total / (n * n))
    conclude(decrease >= 0)


@theorem(1, 2, EVERY, fault=(impurity.decrease, ") - mean", ") * 0 - mean"))
def gain_is_nonnegative_for_two_branches(k):
    """Gain ≥ 0."""
    a, b, n = two_branches(k)
    gain = information.information_gain([a.items, b.items])
    for w, branch, pooled in cells(a, b):
        tangent(w / branch, pooled / n)
    if k is EVERY:
        induct(lambda so_far: so_far(gain) >= 0)
    conclude(gain >= 0)


@theorem(1, 2, EVERY, fault=(impurity.decrease, ") - mean", ") + mean"))
def gain_is_at_most_split_information_for_two_branches(k):
    """Gain ≤ IV."""
    a, b, n = two_branches(k)
    gain, iv = (
        information.information_gain([a.items, b.items]),
        information.split_information([a.items, b.items]),
    )
    for w, branch, pooled in cells(a, b):
        product_rule(w / branch, branch / n, w / n)
        monotone(w / n, pooled / n)
        claim(log2(w / branch) + log2(branch / n) <= log2(pooled / n))
    if k is EVERY:
        induct(
            lambda f: f(gain) * n <= -f(a.seen) * log2(a.total / n) - f(b.seen) * log2(b.total / n)
        )
    conclude(gain <= iv)


@theorem(1, 2, EVERY, fault=(impurity.mean_impurity, "Fraction(sum(branch), known)", "sum(branch)"))
def chain_rule_for_two_branches(k):
    """H(X, Y) = H(X) + H(Y|X)."""
    a, b, n = two_branches(k)
    table = [a.items, b.items]
    rest = information.joint_entropy(table) - information.conditional_entropy(table)
    for w, branch, _ in cells(a, b):
        product_rule(w / branch, branch / n, w / n)
        claim(log2(w / n) == log2(w / branch) + log2(branch / n))
    if k is EVERY:
        induct(
            lambda f: f(rest) * n == -f(a.seen) * log2(a.total / n) - f(b.seen) * log2(b.total / n)
        )
    conclude(rest == information.split_information(table))


# Every number of branches, and so of classes: the step is the theorem for two branches.


@contextmanager
def many_branches():
    """The branches, and any weight of rows whose value is unknown."""
    m, lost = Branches(), real("lost")
    assume(lost >= 0)
    with (
        patch.multiple(impurity, pool=m.merge, gini=m.opaque(impurity.gini)),
        patch.multiple(information, concat=m.merge, entropy=m.opaque(information.entropy)),
    ):
        yield m, lost


def left_over(m):
    """The mean of the branches' impurities."""
    return impurity.mean_impurity(m.opaque(lambda _: 0), m.table)


def mean_is_at_most_pooled(m, decrease):
    mean = left_over(m)

    def two(before, _):
        if pair := m.pair(before):
            assume(decrease(pair) >= 0)

    induct(lambda f: (f(m.seen) >= 0) & (f(mean) * m.weight <= f(m.merged.final) * f(m.seen)), two)


def grouping(m, compare, two_branch_theorem):
    """The induction that relates pooled impurity, mean impurity and split information."""
    mean, iv = left_over(m), information.split_information(m.table)

    def invariant(f):
        share = f(m.seen) / m.weight
        return (share >= 0) & compare(
            f(m.merged.final) * share - f(mean), f(iv) + share * unknown("log2", share)
        )

    def two(before, after):
        weight, seen = m.table[0].weight, after(m.seen) / m.weight
        if pair := m.pair(before):
            assume(two_branch_theorem(pair))
            for row, part in zip(pair, (before(m.seen), weight), strict=True):
                within = row.weight / (pair[0].weight + pair[1].weight)
                product_rule(within, seen, part / m.weight)
                claim(log2(part / m.weight) == log2(within) + log2(seen))
        else:
            monotone(seen, weight / m.weight)

    induct(invariant, two)
    log_of_one(m.seen / m.weight)


@theorem(EVERY, fault=(impurity.decrease, ") * rho", ") * (rho - 1)"))
def gini_decrease_is_nonnegative(_):
    """Gini decrease ≥ 0, with or without missing values."""
    with many_branches() as (m, lost):
        mean_is_at_most_pooled(m, impurity.gini_decrease)
        conclude(impurity.gini_decrease(m.table, lost) >= 0)


@theorem(EVERY, fault=(impurity.known_fraction, "Fraction(known,", "Fraction(known - missing,"))
def gain_is_nonnegative(_):
    """Gain ≥ 0, with or without missing values."""
    with many_branches() as (m, lost):
        mean_is_at_most_pooled(m, information.information_gain)
        conclude(information.information_gain(m.table, lost) >= 0)


def bounds_of_gain(m, lost):
    gain, iv = information.information_gain, information.split_information
    mean_is_at_most_pooled(m, gain)
    grouping(m, operator.le, lambda pair: gain(pair) <= iv(pair))
    conclude(gain(m.table) >= 0, gain(m.table) <= iv(m.table), gain(m.table, lost) <= iv(m.table))


@theorem(EVERY, fault=(impurity.known_fraction, "known, known + missing", "known + missing, known"))
def gain_is_at_most_split_information(_):
    """Gain ≤ IV, with or without missing values."""
    with many_branches() as (m, lost):
        bounds_of_gain(m, lost)


@theorem(EVERY, fault=(information.gain_ratio, "/ split_information(table)", "+ 0"))
def gain_ratio_lies_between_zero_and_one(_):
    """0 ≤ gain ratio ≤ 1, and it is defined, when two or more branches hold weight."""
    with many_branches() as (m, lost):
        iv, share = information.split_information(m.table), m.table[0].weight / m.weight
        assume(share < 1)
        log_of_one(1)
        monotone(share, 1)
        induct(lambda f: (f(iv) > 0) | (f(iv) == 0) & (f(m.seen) == 0))
        bounds_of_gain(m, lost)
        ratio = information.gain_ratio(m.table, lost)
        conclude(ratio >= 0, ratio <= 1)


@theorem(EVERY, fault=(information.split_information, "return ", "return 2 * "))
def chain_rule(_):
    """H(X, Y) = H(X) + H(Y|X). To merge branches is here to put their cells side by side."""

    def holds(table):
        return information.joint_entropy(table) == information.split_information(
            table
        ) + information.conditional_entropy(table)

    with many_branches() as (m, _):
        grouping(m, operator.eq, holds)
        conclude(holds(m.table))


# Missing values, with m branches.


@theorem(
    1,
    2,
    3,
    4,
    EVERY,
    fault=(missing.shares, "Fraction(weight, total)", "Fraction(weight, total + 1)"),
)
def shares_conserve_weight(m):
    """The parts in which a row enters the branches add up to its weight."""
    known, weight = vector("a", m), real("weight")
    assume(known.total > 0)
    sent = total(missing.portions(weight, missing.shares(known.items)))
    if m is EVERY:
        induct(lambda so_far: so_far(sent) * known.total == weight * so_far(known.seen))
    conclude(sent == weight)


@theorem(1, 2, 3, EVERY, fault=(missing.portions, "weight * share", "share"))
def one_more_answer_adds_its_reach_to_a_blend(k):
    """A blend of any weight, and a leaf's answer that a part r of the row reaches, weigh r more."""
    blended, leaf, reach = vector("a", k), vector("b", k), real("reach")
    assume(leaf.total > 0)
    mixed = total(predict.blend([(1, blended.items), (reach, predict.answer(leaf.items))]))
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


# Pruning and cuts. These have no size.


@theorem(EVERY, fault=(pessimistic.within_standard_error, "gap <= 0 or ", ""))
def pessimistic_test_is_the_textbook_inequality(_):
    """The test without a root holds just when E + √(E (N − E) / N) ≥ J + ½; past N the root is 0."""
    n, errors, leaves, j, root = map(real, ("N", "errors", "L", "J", "root"))
    e = errors + leaves / 2
    assume(n > 0, errors >= 0, leaves >= 1, j >= 0, root >= 0)
    assume(root * root == e * (n - e) / n if e <= n else root == 0)
    replaced = pessimistic.within_standard_error(
        n, pessimistic.corrected(errors, leaves), pessimistic.corrected(j, 1)
    )
    textbook = e + root >= j + quotient(1, 2)
    claim(textbook if replaced else ~textbook)


@theorem(EVERY, fault=(numbers.midpoint, "low + high", "high - low"))
def midpoint_separates_its_neighbours(_):
    """a < (a + b)/2 < b."""
    low, high = real("low"), real("high")
    assume(low < high)
    cut = numbers.midpoint(low, high)
    claim(low < cut, cut < high)


class Double(NamedTuple):
    """An IEEE double. Its arithmetic may give any double at all, so no rounding is assumed."""

    term: z3.FPRef

    def __add__(self, _):
        return Double(z3.FreshConst(z3.Float64()))

    __truediv__ = __add__

    def __le__(self, other):
        return Truth(self.term <= other.term)

    def __lt__(self, other):
        return Truth(self.term < other.term)


@theorem(
    EVERY, fault=(common.double_midpoint, " if low <= middle < high else low", ""), tactic="qffp"
)
def double_midpoint_separates_its_neighbours(_):
    """a ≤ t < b for all doubles a < b, the infinities included."""
    low, high = (Double(z3.FP(name, z3.Float64())) for name in ("low", "high"))
    assume(low < high)
    cut = common.double_midpoint(low, high)
    claim(low <= cut, cut < high)
