"""Error-based pruning, the method of the C4.5 program. The module `raising` adds subtree raising.

A leaf with e errors in a weight of n is charged the upper confidence limit of its errors, at the
confidence level CF. That limit is irrational. The normal quantile z is the double that
`statistics.NormalDist` gives, and powers and roots are computed to 40 digits. Everything after that
is exact.
"""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from statistics import NormalDist

from attrs import frozen

from purity.spec.numbers import Rational, Real, decimals, to_decimal
from purity.spec.prune.accounts import Account, ByRule, Rule, errors
from purity.spec.ties import reaches
from purity.spec.tree import Node

ALLOWANCE = Fraction(1, 10)  # the simpler tree is kept unless it is worse by more than this
DIGITS = 40
HALF = Fraction(1, 2)


@lru_cache(maxsize=64)
def _ln(level: float) -> Decimal:
    return decimals(DIGITS).ln(Decimal(level))


@lru_cache(maxsize=64)
def _deviate(level: float) -> Fraction:
    return Fraction(-NormalDist().inv_cdf(level))


def flawless_limit(n: Rational, level: float) -> Fraction:
    """The upper confidence limit of the errors when none was observed: n · (1 − CF^(1/n)).

    >>> from purity.spec.prune.error_based import flawless_limit
    >>> round(float(flawless_limit(6, 0.25)) / 6, 3)
    0.206
    """
    with localcontext(decimals(DIGITS)):
        size = to_decimal(n, DIGITS)
        return Fraction(size * (1 - round((_ln(level) / size).exp(), DIGITS - 2)))


def normal_limit(n: Rational, e: Rational, deviate: Fraction) -> Fraction:
    """The upper confidence limit of the errors when e were observed, by the normal approximation.

    It is n · (h + z²/2 + z · √(h (1 − h/n) + z²/4)) / (n + z²), where h = e + ½.

    >>> from fractions import Fraction
    >>> from purity.spec.prune.error_based import normal_limit
    >>> round(float(normal_limit(16, 1, Fraction("0.6925"))) / 16, 3)
    0.157
    """
    with localcontext(decimals(DIGITS)):
        size = to_decimal(n, DIGITS)
        h = to_decimal(HALF + e, DIGITS)
        z = to_decimal(deviate, 2 * DIGITS)
        spread = z * (h * (1 - h / size) + z * z / 4).sqrt()
        return Fraction(size * (h + z * z / 2 + spread) / (size + z * z))


@lru_cache(maxsize=4096)
def added_errors(n: Rational, e: Rational, level: float) -> Rational:
    """X(n, e): the errors to add to the e observed ones to reach their upper confidence limit.

    For e between 0 and 1, it is interpolated linearly.

    >>> from purity.spec.prune.error_based import added_errors
    >>> [round(float(added_errors(6, e, 0.25)), 3) for e in (0, 1)]
    [1.238, 1.304]
    """
    if n == 0:
        return 0
    if e < 1:
        none = flawless_limit(n, level)
        return none + e * (added_errors(n, 1, level) - none) if e else none
    if HALF + e >= n:
        return max(n - e, 0)
    return normal_limit(n, e, _deviate(level)) - e


@frozen
class ErrorBased(ByRule):
    """From the bottom up, replace a subtree with a leaf if the leaf's estimated errors are no worse.

    >>> from purity import Account
    >>> from purity.spec.prune.error_based import ErrorBased
    >>> node, method = purity.Leaf((5, 1), 0), ErrorBased()
    >>> round(float(method.estimate(node)), 3)
    2.304
    >>> [method.rule(node, False).replaces(node, Account(cost, 2)) for cost in (3, 2)]
    [True, False]
    """

    confidence: Rational = Fraction(1, 4)
    precision: Callable[[Rational], float] = float  # rounds the confidence as the program stores it
    tolerance: Rational = 0

    def estimate(self, node: Node) -> Rational:
        """The estimated errors of the node as a leaf: e + X(n, e), or just e if CF is above ½."""
        wrong = errors(node)
        return (
            wrong if self._level is None else wrong + added_errors(node.weight, wrong, self._level)
        )

    @cached_property
    def _level(self) -> float | None:
        return None if 2 * self.confidence > 1 else self.precision(self.confidence)

    def no_worse(self, simpler: Real, other: Real) -> bool:
        """Whether the simpler tree's estimate is at most the other's plus 0.1.

        Theorem: `error_based_pruning_is_nearly_optimal`.
        """
        return reaches(other + ALLOWANCE, simpler, self.tolerance)

    def rule(self, root: Node, rounded: bool) -> Rule:
        return Rule(
            "error-based",
            lambda node: Account(self.estimate(node), 1),
            lambda node, below: self.no_worse(self.estimate(node), below.cost),
        )
