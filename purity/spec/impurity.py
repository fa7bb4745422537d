"""Impurity measures, and the decrease in impurity that a split achieves.

See Zhou, sections 4.2.1 and 4.2.3, and Therneau and Atkinson, section 3.1. The argument `weights`
is the class counts of a set of rows. The argument `table` is the contingency table of a split, with
one row of class counts for each branch.

D is the rows at a node, D' those whose value of the attribute is known, and D'_v those in branch v.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias, TypeVar

from purity.spec.bits import NO_BITS, Bits, log2
from purity.spec.numbers import Rational
from purity.spec.tally import Moments, pool

Weights: TypeAlias = Sequence[Rational]
Table: TypeAlias = Sequence[Weights]
Impurity = TypeVar("Impurity", Fraction, Bits)


def proportions(weights: Weights) -> list[Fraction]:
    """The class proportions p_k = w_k / Σ w, leaving out the classes of weight 0.

    >>> from purity.spec.impurity import proportions
    >>> proportions([3, 0, 1])
    [Fraction(3, 4), Fraction(1, 4)]
    """
    total = sum(weights)
    return [Fraction(w, total) for w in weights if w > 0]


def entropy(weights: Weights) -> Bits:
    """The entropy in bits: H = −Σ p_k log2 p_k.

    Theorem: `the_impurities_are_their_definitions`.

    >>> from purity.spec.impurity import entropy
    >>> entropy([9, 5])
    <Bits 0.940286>
    """
    return -sum((log2(p) * p for p in proportions(weights)), NO_BITS)


def gini(weights: Weights) -> Fraction:
    """The Gini impurity: Gini = Σ p_k (1 − p_k) = 1 − Σ p_k².

    Theorem: `the_impurities_are_their_definitions`.

    >>> from purity.spec.impurity import gini
    >>> gini([9, 5])
    Fraction(45, 98)
    """
    return sum((p * (1 - p) for p in proportions(weights)), Fraction(0))


def misclassification(weights: Weights) -> Fraction:
    """The misclassification error of the majority class: Error = 1 − max p_k.

    >>> from purity.spec.impurity import misclassification
    >>> misclassification([9, 5])
    Fraction(5, 14)
    """
    return 1 - max(proportions(weights), default=Fraction(1))


def branch_weights(table: Table) -> list[Rational]:
    """The weight |D'_v| of each branch v.

    >>> from purity.spec.impurity import branch_weights
    >>> branch_weights([[2, 3], [4, 0]])
    [5, 4]
    """
    return [sum(branch) for branch in table]


def known_fraction(known: Rational, missing: Rational) -> Fraction:
    """The fraction of the weight whose value is known: ρ = |D'| / |D| (Zhou, section 4.4.2).

    Theorem: `each_recipes_score_is_the_textbook_formula`.

    >>> from purity.spec.impurity import known_fraction
    >>> known_fraction(4, 3)
    Fraction(4, 7)
    """
    return Fraction(known, known + missing)


def mean_impurity(impurity: Callable[[Weights], Impurity], table: Table) -> Impurity:
    """The weighted mean impurity of the branches: Σ |D'_v|/|D'| · I(D'_v).

    Theorem: `each_recipes_score_is_the_textbook_formula`.

    >>> from purity.spec.impurity import gini, mean_impurity
    >>> mean_impurity(gini, [[2, 0], [1, 1]])
    Fraction(1, 4)
    """
    known = sum(branch_weights(table))
    return sum((impurity(branch) * Fraction(sum(branch), known) for branch in table), impurity(()))


def decrease(
    impurity: Callable[[Weights], Impurity], table: Table, missing: Rational = 0
) -> Impurity:
    """The decrease in an impurity I: ρ · (I(D') − Σ |D'_v|/|D'| · I(D'_v)).

    `missing` is the weight of the rows whose value is missing, which the table leaves out.

    Theorem: `each_recipes_score_is_the_textbook_formula`.

    >>> from purity.spec.impurity import decrease, gini
    >>> decrease(gini, [[2, 0], [0, 2]], missing=4)
    Fraction(1, 4)
    """
    rho = known_fraction(sum(branch_weights(table)), missing)
    return (impurity(pool(table)) - mean_impurity(impurity, table)) * rho


def gini_index(table: Table) -> Fraction:
    """The Gini index of a split: Σ |D'_v|/|D'| · Gini(D'_v). Lower is better.

    >>> from purity.spec.impurity import gini_index
    >>> gini_index([[6, 0], [3, 6]])
    Fraction(4, 15)
    """
    return mean_impurity(gini, table)


def gini_decrease(table: Table, missing: Rational = 0) -> Fraction:
    """The decrease in Gini impurity: ρ · (Gini(D') − Σ |D'_v|/|D'| · Gini(D'_v)).

    Note that ρ multiplies the decrease, and not the Gini index.

    Theorem: `each_recipes_score_is_the_textbook_formula`.

    >>> from purity.spec.impurity import gini_decrease
    >>> gini_decrease([[6, 0], [3, 6]])
    Fraction(16, 75)
    """
    return decrease(gini, table, missing)


def error_decrease(table: Table, missing: Rational = 0) -> Fraction:
    """The decrease in misclassification error: ρ · (Error(D') − Σ |D'_v|/|D'| · Error(D'_v)).

    >>> from purity.spec.impurity import error_decrease
    >>> error_decrease([[6, 0], [3, 6]])
    Fraction(1, 5)
    """
    return decrease(misclassification, table, missing)


def squared_error(moments: Moments, prediction: Rational) -> Rational:
    """The squared error of a prediction ŷ: Σ w (y − ŷ)² = Σ w y² − 2 ŷ Σ w y + ŷ² Σ w.

    >>> from purity import Moments
    >>> from purity.spec.impurity import squared_error
    >>> squared_error(Moments(weight=2, total=4, squares=10), 2)  # y = 1, 3
    2
    """
    return moments.squares - prediction * (2 * moments.total - prediction * moments.weight)


def variance(moments: Moments) -> Fraction:
    """The variance of the target, which is the impurity in regression: Var = Σ w (y − ȳ)² / Σ w.

    >>> from purity import Moments
    >>> from purity.spec.impurity import variance
    >>> variance(Moments(weight=2, total=4, squares=10))
    Fraction(1, 1)
    """
    return Fraction(squared_error(moments, moments.mean), moments.weight)


def variance_decrease(table: Sequence[Moments], missing: Rational = 0) -> Fraction:
    """The decrease in variance: ρ · (Var(D') − Σ |D'_v|/|D'| · Var(D'_v)).

    Theorem: `the_gain_is_the_loss_that_the_means_save`.

    >>> from purity import Moments
    >>> from purity.spec.impurity import variance_decrease
    >>> variance_decrease([Moments(1, 1, 1), Moments(1, 3, 9)])
    Fraction(1, 1)
    """
    known = Moments(*pool(table))
    left = sum(squared_error(branch, branch.mean) for branch in table if branch.weight)
    return (variance(known) - Fraction(left, known.weight)) * known_fraction(known.weight, missing)
