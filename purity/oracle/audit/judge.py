"""Judging one node by the rows that reach it: its split, its stopping, its label, its weights."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from attrs import evolve

from purity.fast.estimate import exactly
from purity.io.numbers import rounded
from purity.oracle.audit.contest import ALL, Contest
from purity.oracle.audit.matching import MismatchError, Reading, literal_readings, rounded_readings
from purity.oracle.audit.report import SEVERITY, Aspect, Finding, Verdict
from purity.oracle.readers.claims import Claim, Claims, Stated
from purity.show.words import STOPS, criterion_words, label_words, split_words
from purity.spec.choose import Bid, bids_of, cut_score, mean_gain, reaches_mean
from purity.spec.grow import Bud, label_at
from purity.spec.impurity import variance
from purity.spec.numbers import Rational, Real, all_best, exact, exceeds
from purity.spec.problem import impurity_of, magnitude
from purity.spec.prune.accounts import errors
from purity.spec.rows import Rows
from purity.spec.stopping import gains_enough, stop_before_search
from purity.spec.tally import Moments, weight_of
from purity.spec.tree import Leaf


class Spot(NamedTuple):
    """A claimed node, and the rows that reach it. `parent` is the rows that reach its parent."""

    position: int
    bud: Bud
    path: tuple[str, ...] = ()
    parent: Rows | None = None
    fractional: bool = False  # whether some weights here may not be whole

    @property
    def rows(self) -> Rows:
        return self.bud.rows

    def finding(
        self,
        verdict: Verdict,
        aspect: Aspect,
        chose: str,
        expected: str,
        reason: str = "",
        scores: tuple[str, Real | None, Real | None] = ("", None, None),
    ) -> Finding:
        """A finding about this node."""
        chosen, best = (None if score is None else exactly(score) for score in scores[1:])
        here = (self.position, self.path, tuple(self.rows.positions()), weight_of(self.rows.tally))
        return Finding(verdict, aspect, *here, chose, expected, scores[0], chosen, best, reason)


def worst(*findings: Finding | None) -> Finding | None:
    """The gravest finding, and the first of those."""
    return max(filter(None, findings), key=lambda finding: SEVERITY[finding.verdict], default=None)


def is_fault(finding: Finding | None) -> bool:
    """Whether a finding keeps the tree from conforming."""
    return finding is not None and finding.verdict in ("undecided", "wrong")


class Judge:
    """The rules, applied to one claimed tree."""

    def __init__(self, claims: Claims, root: Rows, tolerance: Rational) -> None:
        self.claims, self.tolerance = claims, tolerance
        self.recipe, self.schema = root.problem.recipe, root.problem.schema
        self.root_weight = weight_of(root.tally)

    def allowance(self, rows: Rows) -> Rational:
        """How far off a score may be and count as rounding."""
        if not self.tolerance:
            return 0
        impurity = impurity_of(rows.tally, self.recipe)
        return self.tolerance * (
            impurity if isinstance(impurity, Fraction) else exact(float(impurity))
        )

    def lenient_contests(self, spot: Spot) -> Iterator[Contest | None]:
        """The node as floating point might see it; None if it might not search at all."""
        if not self.tolerance:
            return
        recipe, variants = self.recipe, [spot.rows]
        sizes = spot.fractional and not recipe.count_rows and (recipe.min_leaf or recipe.min_split)
        for factor in (
            (1 - self.tolerance, 1 + self.tolerance) if sizes or recipe.min_impurity else ()
        ):
            moved = evolve(recipe, min_impurity=recipe.min_impurity * factor)
            if sizes:
                moved = evolve(
                    moved, min_leaf=recipe.min_leaf * factor, min_split=recipe.min_split * factor
                )
            variants.append(spot.rows.under(evolve(spot.rows.problem, recipe=moved)))
        for rows in variants:
            yield (
                None
                if stop_before_search(rows, spot.bud.depth)
                else Contest(rows, self.root_weight, self.allowance(rows))
            )

    def test_words(self, claim: Claim) -> str:
        """A claimed test in few words."""
        assert claim.attribute is not None
        name, words = self.schema.attributes[claim.attribute].name, claim.tests[0].words
        return (
            name if all(branch.words.startswith(f"{name} = ") for branch in claim.tests) else words
        )

    def leaf_words(self, claim: Claim) -> str:
        """A claimed leaf in few words."""
        return (
            "a leaf"
            if claim.label is None
            else f"the leaf {label_words(claim.label.value, self.schema)}"
        )

    def readings(self, spot: Spot) -> Iterator[tuple[Reading | None, Finding | None]]:
        """Each reading of the node's test that conforms; or if none does, the plain one and its fault."""
        claim, rows = self.claims.nodes[spot.position], spot.rows
        stop = stop_before_search(rows, spot.bud.depth)
        contest = None if stop else Contest(rows, self.root_weight, ties=2)
        literal, mismatch, found = [], "", False
        try:
            literal = literal_readings(rows, claim) if rows.count else []
        except MismatchError as error:
            mismatch = str(error)
        for readings in (literal, rounded_readings(rows, claim, self.claims.printing)):
            for reading in readings:
                conforms, finding = self._admit(spot, reading, contest)
                if conforms:
                    found = True
                    yield reading, finding
        if found:
            return
        if contest is None:
            fault = spot.finding(
                "wrong", "stop", self.test_words(claim), "a leaf", STOPS[stop or "empty"]
            )
            yield next(iter(literal), None), fault
        else:
            yield next(iter(literal), None), self._refusal(spot, contest, literal, mismatch)

    def _admit(
        self, spot: Spot, reading: Reading, contest: Contest | None
    ) -> tuple[bool, Finding | None]:
        claim = self.claims.nodes[spot.position]
        if reading.guessed and not self.tolerance:
            return False, None
        bid = contest and contest.bid_for(reading.split)
        if contest and bid and contest.can_split(bid):
            if reading.guessed:
                expected = split_words(reading.split, self.schema)
                return True, spot.finding(
                    "rounding",
                    "split",
                    self.test_words(claim),
                    expected,
                    "the threshold was rounded",
                )
            rivals = (
                b
                for tied in contest.options.values()
                for b in tied
                if b.candidate is not bid.candidate
            )
            rival = next((b for b in rivals if contest.can_split(b)), None)
            if (
                rival
                and rival.candidate.split.test == reading.split.test
                and rival.candidate.split.missing_side == reading.split.missing_side
            ):
                rival = bid if bid.candidate.split.test != reading.split.test else None
            return True, rival and self._against(spot, "tie", bid, rival)
        for lenient in filter(None, self.lenient_contests(spot)):
            if (near := lenient.bid_for(reading.split)) and lenient.can_split(near):
                return True, self._against(
                    spot, "rounding", near, contest.default if contest else None
                )
            if contest and not lenient.complete:
                contest.complete = False
        return False, None

    def _against(
        self, spot: Spot, verdict: Verdict, bid: Bid | None, rival: Bid | None, reason: str = ""
    ) -> Finding:
        claim = self.claims.nodes[spot.position]
        chose = self.test_words(claim) if claim.tests else self.leaf_words(claim)
        expected = split_words(rival.candidate.split, self.schema) if rival else "a leaf"
        scores = criterion_words(self.recipe), bid and bid.score, rival and rival.score
        return spot.finding(
            verdict, "split" if claim.tests and rival else "stop", chose, expected, reason, scores
        )

    def _refusal(
        self, spot: Spot, contest: Contest, literal: list[Reading], mismatch: str
    ) -> Finding:
        """Why the claimed test cannot win."""
        rows, best = spot.rows, next(contest.winners(), None)
        bid = contest.bid_for(literal[0].split) if literal else None
        verdict: Verdict = "wrong" if contest.complete else "undecided"
        if bid is None:
            return self._against(
                spot,
                verdict,
                None,
                best,
                mismatch or "its branches are too small, or its gain does not pay for the cut",
            )
        if better := contest.better_cut(bid):
            score, words = cut_score(self.recipe), self.test_words(self.claims.nodes[spot.position])
            if best and best.attribute == bid.attribute and self.recipe.cut_by_gain:
                scores = "gain", score(bid.candidate), score(better)
                return spot.finding(
                    verdict,
                    "split",
                    words,
                    split_words(best.candidate.split, self.schema),
                    "the attribute has a better test",
                    scores,
                )
            return self._against(spot, verdict, bid, best, "the attribute has a better test")
        mean = mean_gain(bids_of(list(contest.offers.values()), rows), rows)
        if self.recipe.average_gain_guard and not reaches_mean(bid, mean, rows):
            reason = (
                "no attribute counts toward the mean gain"
                if mean is None
                else f"its gain, {float(bid.gain):.6g}, is below the mean gain, {float(mean):.6g}"
            )
        elif not gains_enough(bid.gain, rows, self.root_weight):
            reason = STOPS["min_gain"]
        else:
            reason = "" if best else "it gains nothing"
        return self._against(spot, verdict, bid, best, reason)

    def stopping(self, spot: Spot) -> tuple[Finding | None, Contest | None]:
        """Whether growth can end at this node; and the contest, if there is a split to make."""
        if stop_before_search(spot.rows, spot.bud.depth):
            return None, None
        contest = Contest(spot.rows, self.root_weight, ties=ALL if self.recipe.min_gain else 1)
        if contest.can_stop():
            best = next(contest.winners(), None)
            return best and self._against(spot, "tie", None, best), contest
        if any(lenient is None or lenient.can_stop() for lenient in self.lenient_contests(spot)):
            return self._against(spot, "rounding", None, contest.default), contest
        verdict: Verdict = "wrong" if contest.complete else "undecided"
        return self._against(
            spot, verdict, None, contest.default, "no stopping rule applies"
        ), contest

    def label(self, spot: Spot) -> Finding | None:
        """The label must be a majority class, or the mean. A node with no rows takes its parent's."""
        claim = self.claims.nodes[spot.position]
        rows = spot.rows if spot.rows.count or spot.parent is None else spot.parent
        if claim.label is None:
            if claim.tests or not spot.rows.count:
                return None
            return spot.finding(
                "wrong", "label", "no label", label_words(label_at(spot.bud), self.schema)
            )
        if isinstance(rows.tally, Moments):
            return self._mean(spot, claim.label, rows.tally)
        tally, chosen = rows.tally, int(claim.label.value)
        if 2 * tally[chosen] > sum(tally) + rows.margins.weight:
            return None
        best = all_best(rows.problem.classes, tally.__getitem__, rows.margins.weight)
        other = next((label for label in best if label != chosen), None)
        if other is None or (claim.tests and chosen in best):
            return None
        close = spot.fractional and not exceeds(
            max(tally), tally[chosen], self.tolerance * sum(tally)
        )
        verdict: Verdict = "tie" if chosen in best else "rounding" if close else "wrong"
        reason = "" if spot.rows.count else "a branch with no rows takes its parent's majority"
        words = label_words(chosen, self.schema), label_words(other, self.schema)
        return spot.finding(
            verdict, "label", *words, reason, ("weight", tally[chosen], tally[other])
        )

    def _mean(self, spot: Spot, label: Stated, tally: Moments) -> Finding | None:
        miss = abs(label.value - tally.mean) - label.slack
        if miss <= 0:
            return None
        # Summing doubles loses a few digits of the mean itself, however small the spread is.
        noise = abs(tally.mean) * Fraction(1, 2**44)
        close = self.tolerance and (
            miss <= noise or miss * miss <= self.tolerance**2 * variance(tally)
        )
        return spot.finding(
            "rounding" if close else "wrong",
            "label",
            rounded(label.value, 17),
            rounded(tally.mean, 17),
            "a leaf predicts the mean",
        )

    def weights(self, spot: Spot) -> Finding | None:
        """Any weight, count or error that the tree states must be that of the rows."""
        claim, tally = self.claims.nodes[spot.position], spot.rows.tally
        checks: list[tuple[str, Stated, Rational]] = []
        if claim.weight:
            checks.append(("weight", claim.weight, weight_of(tally)))
        if claim.rows is not None:
            checks.append(("rows", Stated(claim.rows), spot.rows.count))
        if claim.errors and claim.label:
            checks.append(("errors", claim.errors, errors(Leaf(tally, claim.label.value))))
        if claim.tally:
            checks += [
                ("tally", Stated(stated), true)
                for stated, true in zip(claim.tally, tally, strict=True)
            ]
        for name, (stated, slack), true in checks:
            if stated != true and (miss := abs(Fraction(stated - true)) - slack) > 0:
                scale = Fraction(2) ** magnitude(max(abs(Fraction(part)) for part in tally))
                close = (
                    spot.fractional and miss <= max(self.tolerance, spot.rows.margins.score) * scale
                )
                return spot.finding(
                    "rounding" if close else "wrong",
                    "weight",
                    f"{name} {rounded(stated, 10)}",
                    f"{name} {rounded(true, 10)}",
                )
        return None
