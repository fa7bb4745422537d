"""Judging what a tree states of a node's rows: its label, and any weights."""

from fractions import Fraction

from purity.io.numbers import rounded
from purity.oracle.audit.claimed import ClaimedNode, worst
from purity.oracle.audit.report import Finding, Verdict
from purity.oracle.readers.claims import Claims, Stated
from purity.show.words import label_words
from purity.spec.data import Schema
from purity.spec.grow import label_at
from purity.spec.impurity import variance
from purity.spec.numbers import Rational
from purity.spec.prune.accounts import errors
from purity.spec.tally import Moments, weight_of
from purity.spec.ties import all_best, exceeds, magnitude
from purity.spec.tree import Leaf


class Figures:
    """The labels and weights of one claimed tree."""

    def __init__(self, claims: Claims, schema: Schema, tolerance: Rational) -> None:
        self.claims, self.schema, self.tolerance = claims, schema, tolerance

    def of(self, claimed: ClaimedNode) -> Finding | None:
        """The gravest finding about a node's own figures."""
        return worst(self.label(claimed), self.weights(claimed))

    def label(self, claimed: ClaimedNode) -> Finding | None:
        """The label must be a majority class, or the mean. A node with no rows takes its parent's."""
        claim = self.claims.nodes[claimed.position]
        rows = claimed.rows if claimed.rows.count or claimed.parent is None else claimed.parent
        if claim.label is None:
            if claim.tests or not claimed.rows.count:
                return None
            return claimed.finding(
                "wrong", "label", "no label", label_words(label_at(claimed.site), self.schema)
            )
        if isinstance(rows.tally, Moments):
            return self._mean(claimed, claim.label, rows.tally)
        tally, chosen = rows.tally, int(claim.label.value)
        if 2 * tally[chosen] > sum(tally) + rows.margins.weight:
            return None
        best = all_best(rows.problem.classes, tally.__getitem__, rows.margins.weight)
        other = next((label for label in best if label != chosen), None)
        if other is None or (claim.tests and chosen in best):
            return None
        close = claimed.fractional and not exceeds(
            max(tally), tally[chosen], self.tolerance * sum(tally)
        )
        verdict: Verdict = "tie" if chosen in best else "rounding" if close else "wrong"
        reason = "" if claimed.rows.count else "a branch with no rows takes its parent's majority"
        words = label_words(chosen, self.schema), label_words(other, self.schema)
        return claimed.finding(
            verdict, "label", *words, reason, ("weight", tally[chosen], tally[other])
        )

    def _mean(self, claimed: ClaimedNode, label: Stated, tally: Moments) -> Finding | None:
        miss = abs(label.value - tally.mean) - label.slack
        if miss <= 0:
            return None
        # Summing doubles loses a few digits of the mean itself, however small the spread is.
        noise = abs(tally.mean) * Fraction(1, 2**44)
        close = self.tolerance and (
            miss <= noise or miss * miss <= self.tolerance**2 * variance(tally)
        )
        return claimed.finding(
            "rounding" if close else "wrong",
            "label",
            rounded(label.value, 17),
            rounded(tally.mean, 17),
            "a leaf predicts the mean",
        )

    def weights(self, claimed: ClaimedNode) -> Finding | None:
        """Any weight, count or error that the tree states must be that of the rows."""
        claim, tally = self.claims.nodes[claimed.position], claimed.rows.tally
        checks: list[tuple[str, Stated, Rational]] = []
        if claim.weight:
            checks.append(("weight", claim.weight, weight_of(tally)))
        if claim.rows is not None:
            checks.append(("rows", Stated(claim.rows), claimed.rows.count))
        if claim.errors and claim.label:
            checks.append(("errors", claim.errors, errors(Leaf(tally, claim.label.value))))
        if claim.tally:
            checks += [
                ("tally", Stated(stated), true)
                for stated, true in zip(claim.tally, tally, strict=True)
            ]
        for name, figure, true in checks:
            stated, slack = figure.value, figure.slack
            if stated != true and (miss := abs(Fraction(stated - true)) - slack) > 0:
                scale = Fraction(2) ** magnitude(max(abs(Fraction(part)) for part in tally))
                close = (
                    claimed.fractional
                    and miss <= max(self.tolerance, claimed.rows.margins.score) * scale
                )
                return claimed.finding(
                    "rounding" if close else "wrong",
                    "weight",
                    f"{name} {rounded(stated, 10)}",
                    f"{name} {rounded(true, 10)}",
                )
        return None
