"""Whether a node's test is one that the learner may choose."""

from collections.abc import Iterator
from itertools import chain

from attrs import evolve

from purity.oracle.audit.allowed.rulings import Ruling, winners
from purity.oracle.audit.budget import Incomplete
from purity.oracle.audit.check.matching import (
    Match,
    MismatchError,
    one_branch,
    rounded_matches,
)
from purity.oracle.audit.check.nodes import Checked, Context, ReachedNode, Scores
from purity.oracle.audit.check.words import chosen_words, expected_words, undecided_words
from purity.oracle.audit.report import Aspect, Finding
from purity.show.words import STOPS, gain_words, score_words
from purity.spec.parts.choosing import Competitor
from purity.spec.parts.stops import stop_at
from purity.spec.rows import PlainCandidate
from purity.spec.tally import weight_of
from purity.spec.tied import TiedSelection, ties_at


def ruling_finding(
    context: Context, node: ReachedNode, ruling: Ruling, reason: str = ""
) -> Finding | None:
    """A ruling on the node's split or leaf, in words; None if it is plainly right."""
    own, rival, verdict = ruling.own, ruling.rival, ruling.verdict
    if verdict == "right":
        return None
    about_split = node.parsed.tests and (rival or "stops" in context.waive)
    aspect: Aspect = "split" if about_split else "stop"
    scores = Scores(
        score_words(context.learner, context.learner.choice.score),
        own.score if own else None,
        rival.score if rival else None,
    )
    if context.learner.select:
        scores = Scores()  # they do not decide
    return node.finding(
        "undecided" if isinstance(verdict, Incomplete) else verdict,
        aspect,
        chosen_words(node),
        expected_words(node, rival.candidate.split) if rival else "a leaf",
        undecided_words(verdict) if isinstance(verdict, Incomplete) else reason,
        scores,
    )


def check_split(context: Context, node: ReachedNode) -> Iterator[tuple[Match | None, Checked]]:
    """Each match of the node's test that is allowed; or if there is none, the first and its fault.

    With no match, the rows of its children are unknown.
    """
    parsed, rows = node.parsed, node.rows
    assert parsed.attribute is not None
    passing = one_branch(rows, parsed) if "one-branch" in context.waive else None
    if passing or (not rows.count and "stops" in context.waive):
        yield (
            passing,
            Checked(node.position, node.finding("right", "split", chosen_words(node), "")),
        )
        return
    selection, doubt = None, None
    if not (stop := stop_at(node.site)):
        selection, doubt = context.rulings.selection(node.site, parsed.attribute)
    try:
        literal = context.lookahead.literal_matches(rows, node.position) if rows.count else []
        mismatch = ""
    except MismatchError as error:
        literal = []
        mismatch = str(error)
    any_allowed = False
    for match in chain(literal, rounded_matches(rows, parsed)):
        ruling = context.rulings.on_split(node.site, match.split, selection)
        if ruling.allows:
            any_allowed = True
            yield match, _checked(context, node, match, ruling)
        elif isinstance(ruling.verdict, Incomplete):
            doubt = ruling.verdict
    if any_allowed:
        return
    if selection:
        fault = _refusal(context, node, selection, next(iter(literal), None), mismatch)
    else:
        fault = node.finding("wrong", "stop", chosen_words(node), "a leaf", STOPS[stop or "empty"])
    if doubt:
        fault = evolve(fault, verdict="undecided", reason=undecided_words(doubt))
        # Any match may then be right, so the rows below are known only if there is just one.
        if len(literal) > 1 or any(rounded_matches(rows, parsed)):
            literal = []
    yield next(iter(literal), None), Checked(node.position, fault)


def _checked(context: Context, node: ReachedNode, match: Match, ruling: Ruling) -> Checked:
    finding = ruling_finding(context, node, ruling)
    if not context.is_full:
        return Checked(node.position, finding)
    gain = (ruling.own or PlainCandidate(match.split, node.rows.problem)).gain
    return Checked(node.position, finding, node, worth=gain * weight_of(node.rows.tally))


def _refusal(
    context: Context,
    node: ReachedNode,
    selection: TiedSelection,
    match: Match | None,
    mismatch: str,
) -> Finding:
    """The finding that the node's test cannot win."""
    best = next(winners(selection), None)
    own = context.rulings.competitor(match.split, selection) if match else None
    if own is None:
        reason = (
            mismatch or "its branches are too small, or its gain does not pay for the threshold"
        )
    elif context.learner.select and not selection.may_win(own):
        reason = "the learner's own select does not return it"
    elif _has_better_test(own, selection):
        reason = "the attribute has a better test"
        ranks_by_gain = selection.choice.rank is not selection.choice.score
        if best and best.attribute == own.attribute and ranks_by_gain:
            gains = Scores(
                gain_words(context.learner),
                selection.rank(own.candidate),
                selection.rank(best.candidate),
            )
            expected = expected_words(node, best.candidate.split)
            return node.finding("wrong", "split", chosen_words(node), expected, reason, gains)
    else:
        reason = _why_ineligible(own, selection) or ("" if best else "it gains nothing")
    finding = ruling_finding(context, node, Ruling("wrong", own, best), reason)
    assert finding is not None
    return finding


def _has_better_test(own: Competitor, selection: TiedSelection) -> bool:
    """A shortlist may leave out an attribute that loses, so that is also searched alone."""
    return bool(
        selection.better_test(own)
        or ties_at(selection.site, ties=1, attributes=[own.attribute]).better_test(own)
    )


def _why_ineligible(own: Competitor, selection: TiedSelection) -> str:
    """Why an attribute's best test could not win with any score; empty if it could."""
    if guard := selection.choice.guard:
        mean = guard.mean(selection.competitors, selection.rows)
        if mean is None:
            return "no attribute counts toward the mean gain"
        if not guard.passes(own, mean, selection.rows):
            return f"its gain, {float(own.gain):.6g}, is below the mean gain, {float(mean):.6g}"
    veto = selection.veto(own)
    return STOPS[veto] if veto else ""
