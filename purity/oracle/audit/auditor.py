"""The steps of one tree's audit: choose the learner, search, look for fixes, and write the report."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from attrs import evolve, frozen

from purity.api.engine import Progress, held_out_rows
from purity.api.validating import validation_of
from purity.compiler import learner_of
from purity.oracle.audit.allowed.components import profile_of
from purity.oracle.audit.budget import Budget, Incomplete
from purity.oracle.audit.check.nodes import FindingWithRows, plain_finding
from purity.oracle.audit.check.pruning import rounded_out_of_sight
from purity.oracle.audit.hints.rule_sets import best_reading
from purity.oracle.audit.hints.suggestions import roundings, suggestions
from purity.oracle.audit.hints.survey import survey
from purity.oracle.audit.inputs import AuditInput
from purity.oracle.audit.provenance import learner_to_judge_by, recorded_learner, with_alpha_of
from purity.oracle.audit.report import SEVERITY, Finding, Report
from purity.oracle.audit.search.results import Result, undecided_if, with_finding
from purity.oracle.audit.search.walk import Goal
from purity.oracle.audit.waivers import WAIVERS, extent, in_force
from purity.oracle.defaults import SEARCH
from purity.oracle.readers.outline import outline_of
from purity.oracle.readers.parsed import ParsedTree
from purity.show.working.growth import node_working
from purity.show.working.opening import table_section
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.grow import step_at
from purity.spec.history import Sampled
from purity.spec.learner import Learner
from purity.spec.options import option
from purity.spec.prune.validation import occasions
from purity.spec.recipe import Recipe

_WORKED = 10  # faults whose right calculation a report holds


@frozen
class Watch:
    """Who is told of the progress, and of a first fault while a search may yet excuse it."""

    progress: Progress | None = None
    suspect: Callable[[Finding], object] | None = None


def report_on(
    given: AuditInput,
    named: Learner | None,
    search: int = SEARCH,
    suggest: bool = True,
    watch: Watch = Watch(),
    others: Sequence[AuditInput] = (),
) -> Report:
    """The report on one tree. A suggested fix must hold for the `others` too."""
    tree = given.tree
    for name, why in tree.untold.items():
        if named is None or not getattr(named.base, name):
            raise PurityError(f"{why}; give {option(name)} and {option('recipe')}")
    learner = learner_to_judge_by(tree, named)
    if learner is None and tree.only_its_own:
        learner = recorded_learner(tree)
    surveyed = None
    if learner is None:
        surveyed = survey(given, search, watch.progress)
        learner = surveyed.learner
    elif given.validation is not None and not occasions(learner.prune):
        held_out_rows(tree.data.schema, learner, given.validation)  # which refuses the unused set
    alpha_is_unknown = named is not None and validation_of(learner)
    if alpha_is_unknown:
        learner = with_alpha_of(tree, learner)

    given, other_readings = best_reading(given, learner, search)
    tree = given.tree
    result = _settled(given, _with_preferences_of(tree, learner), search, watch)
    times = occasions(learner.prune)
    if not result.ways and times > 1 and isinstance(given.validation, Dataset):
        raise PurityError(
            f"this tree was pruned by a validation set {times} times, and not always by this one; "
            "give purity.audit a list of the sets, in order"
        )
    if alpha_is_unknown and (fault := result.first_fault) and fault.aspect == "pruning":
        result = undecided_if(Incomplete.OTHER_ALPHA, result)
    is_of_unknown_program = tree.has_no_recipe and named is None and not result.ways
    if not result.ways:
        result = undecided_if(
            Incomplete.UNKNOWN_PROGRAM if is_of_unknown_program else other_readings, result
        )

    report = _report(given, learner, result, worked=suggest)
    if surveyed:
        notes = (*report.notes, *surveyed.notes)
        report = evolve(report, conforms_to=surveyed.conforms_to, notes=notes)
    if is_of_unknown_program:
        note = (
            f"purity has no recipe for {tree.program}, so it cannot call this tree wrong. "
            f"To hold it to another program's rules, give {option('recipe')}."
        )
        report = evolve(report, notes=(note, *report.notes))
    if not suggest or result.ways:
        return report
    blamed = report.findings[0].expected
    of_settings = not others and (surveyed is None or tree.recorded)  # or the survey tried them
    if fixes := suggestions(
        given, learner, blamed, others, watch.progress, of_settings=of_settings
    ):
        return evolve(report, remedies=tuple(fixes))
    return evolve(report, notes=(*report.notes, *_partial_fixes(given, learner, result)))


@lru_cache(maxsize=16)  # the trees of a forest, or of a hunt, have one recipe
def _preferences(recipe: Recipe) -> tuple[Label, ...]:
    return learner_of(recipe).choice.first


def _with_preferences_of(tree: ParsedTree, learner: Learner) -> Learner:
    """The learner, breaking ties first as the tree's own recipe does. That only saves time."""
    if learner.select:
        return learner  # a user's rule can tell the order of the splits
    order = _preferences(tree.recipe) if tree.recipe else ()
    if order and set(order) <= {attribute.name for attribute in tree.data.schema.attributes}:
        return evolve(learner, choice=evolve(learner.choice, first=order))
    return learner


def _settled(given: AuditInput, learner: Learner, search: int, watch: Watch) -> Result:
    """The default way of breaking ties is tried alone first, so that a finding comes at once."""

    def searched(*, exact: bool) -> Result:
        return given.judged(learner, Goal.REPORT, Budget(search, watch.progress), exact=exact)

    result = given.judged(learner, Goal.REPORT, Budget(0), watch.progress)
    if watch.suspect and not result.ways and (fault := result.first_fault):
        watch.suspect(fault)
    needs_search = bool(search) and not result.ways and result.has("undecided")
    if needs_search:
        result = searched(exact=False)
    if not result.ways or not given.tolerance:
        return result
    # The verdict is "rounding" if, and only if, no exact way of breaking ties leads to the tree.
    aspects = {f.aspect for f in result.findings if f and f.verdict == "rounding"}
    if aspects:
        hides_ties = learner.prune and not aspects & {"label", "weight"}
        exact = searched(exact=True) if hides_ties else result
        return exact if exact.ways else result
    if not needs_search:
        return result
    exact = searched(exact=True)
    fault = None if exact.ways or exact.incomplete else exact.first_fault
    return with_finding(result, fault and rounded_out_of_sight(fault))


def _partial_fixes(given: AuditInput, learner: Learner, result: Result) -> Iterator[str]:
    for rounding in roundings(given, learner):
        if (other := rounding.result(given)) and other.fault_position > result.fault_position:
            yield f"The first finding goes away if {rounding.words}."


def _report(given: AuditInput, learner: Learner, result: Result, *, worked: bool) -> Report:
    """The result as a report. If it is `worked`, it holds the calculations for its first faults."""
    tree = given.tree
    judged = result.findings
    findings = sorted(
        (f for f in judged if f and f.verdict != "right"),
        key=lambda finding: (-SEVERITY[finding.verdict], finding.node),
    )
    waived = in_force(given.waive, learner, tree)
    passed_over = sum(f is not None and f.verdict == "right" for f in judged)
    is_whole = len(judged) == len(tree.nodes)
    notes = list(tree.notes)
    if tree.doubts:
        notes.append("The rules fit several trees, and are right if any of those is.")
    if waived > given.waive:
        notes.append(
            "Pruning is waived too, since it is not known how the subtrees that it removed were grown."
        )
    if not result.ways and (unknown := profile_of(learner).unknown):
        notes.append(f"The audit does not know these components: {', '.join(unknown)}.")
    unchecked = list(tree.unchecked)
    if tree.weightless and len(tree.nodes) > 1:
        unchecked.append("where rows of weight 0 go when they lack the tested value")
    if validation_of(learner):
        unchecked.append("the folds that chose α")
    sites = [f.site for f in findings[:_WORKED] if isinstance(f, FindingWithRows) and f.site]
    return Report(
        recipe=learner.base,
        nodes=len(judged),
        findings=tuple(map(plain_finding, findings)),
        outline=outline_of(tree, learner.regression),
        history=(*learner.history, *(e for e in tree.history if isinstance(e, Sampled))),
        notes=tuple(notes),
        unchecked=tuple(unchecked),
        waived=tuple(name for name in WAIVERS if name in waived),
        judged=tuple(extent(tree, waived, passed_over).items()) if is_whole else (),
        table=(table_section(tree.data),) if worked else (),
        workings=tuple(tuple(node_working(step_at(site)[0])) for site in sites) if worked else (),
    )
