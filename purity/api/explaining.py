"""Worked solutions, which show the calculations behind a tree or a prediction."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from typing import cast

from attrs import evolve, field, frozen
from toolz import concat

from purity.api.arguments import check_progress, learner_for
from purity.api.engine import Engine, Progress, held_out_rows, problem_of, root_rows
from purity.api.garbage import collecting_rarely
from purity.api.growing import located, pruned_by, watched
from purity.api.predicting import cells_of
from purity.api.pruning import training_rows
from purity.api.validating import at_step, own_path, validation_of
from purity.compiler import for_table
from purity.io.table import listed, match_name
from purity.show.document import Drawing, Section, as_markdown, as_text
from purity.show.methods import history_words
from purity.show.page import as_fragment, as_page
from purity.show.path import path_grid
from purity.show.pictures import boxes_of
from purity.show.text import to_text
from purity.show.words import STOPS, Place, counted, label_words, places, weight_words
from purity.show.working.figures import contents
from purity.show.working.growth import node_working
from purity.show.working.opening import cost_sections, table_section
from purity.show.working.prediction import prediction_working
from purity.show.working.pruning import Work, pruning_working
from purity.spec.data import Dataset
from purity.spec.errors import PurityError, expect
from purity.spec.grow import Draw, Step, assemble, decide, steps
from purity.spec.history import Given, Pruned, given_in
from purity.spec.learner import Learner
from purity.spec.numbers import native
from purity.spec.options import option_name, setting
from purity.spec.prune.choosing_alpha import chosen_step
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.prune.raising import Raising
from purity.spec.recipe import C45, Recipe
from purity.spec.rows import Rows, Site
from purity.spec.tree import Tree, origins

_PATH = 4  # the most branches to show in a node's title
_CHOOSING = (
    "xerror is the cross-validated loss divided by the root's risk, and xstd is its standard error. The rule cv "
    "chooses the smallest tree with the lowest xerror, and cv-1se the smallest tree within one xstd of that."
)
_IN_FULL = 1  # the depth down to which long lists of thresholds are scored


@frozen
class Explanation:
    """A worked solution, from `explain` or `explain_prediction`.

    `str` gives it as plain text, and Jupyter shows it as HTML.

    Attributes
    ----------
    tree
        The tree that the solution is about, after any pruning.

    Examples
    --------
    >>> import purity
    >>> explanation = purity.explain(purity.read("weather"), purity.ID3)
    >>> explanation.tree.leaves
    5
    >>> explanation.to_markdown().splitlines()[0]
    '# Predicting play from 14 rows, by id3'
    >>> explanation.to_html().splitlines()[0]
    '<!doctype html>'
    """

    tree: Tree
    _title: str
    _sections: tuple[Section, ...] = field(repr=False)

    def __str__(self) -> str:
        return as_text(self._title, self._sections)

    def to_markdown(self) -> str:
        """Format the solution as Markdown.

        Returns
        -------
        str
            A document with tables, and with formulas in LaTeX.
        """
        return as_markdown(self._title, self._sections)

    def to_html(self) -> str:
        """Format the solution as a web page.

        Returns
        -------
        str
            A self-contained page with a drawing of the tree, tables, formulas and plots.
        """
        return as_page(self._title, self._sections)

    def _repr_html_(self) -> str:
        return as_fragment(self._title, self._sections)


def _titles(where: Sequence[Place]) -> Iterator[str]:
    path: list[str] = []
    for place in where:
        path[place.depth :] = [place.branch]
        shown = [*(["..."] if place.depth > _PATH else []), *path[max(1, len(path) - _PATH) :]]
        yield f"Node {place.position}: {' and '.join(shown) or 'the root'}"


def _selection(node: int | None, depth: int | None) -> Callable[[int, int], bool]:
    if (node or 0) < 0 or (depth or 0) < 0:
        raise PurityError("a node's number and a depth must be 0 or more")
    return lambda position, level: node in (None, position) and (depth is None or level <= depth)


def _forcing(root: Rows, name: str | None) -> Draw | None:
    """A restriction that makes the root test one attribute, and leaves every other node free."""
    if name is None:
        return None
    names = [attribute.name for attribute in root.problem.schema.attributes]
    if (attribute := match_name(str(name), names)) is None:
        raise PurityError(
            f"{option_name('split')}: there is no attribute {name!r}; the attributes are {listed(names)}"
        )
    if isinstance(outcome := decide(Site(root), lambda: [[attribute]]), str):
        raise PurityError(
            f"{option_name('split')}: the root cannot test {name!r}, because {STOPS[outcome]}"
        )
    return partial(next, iter([[[attribute]]]), [root.problem.attributes])


def _drawing(tree: Tree, numbers: Sequence[int], shown: Container[int]) -> Drawing:
    boxes = (
        evolve(
            box,
            lines=(f"{n}: {box.lines[0]}", *concat(s.split(", ") for s in box.lines[1:])),
            link=f"node-{n}",
        )
        if n in shown
        else box
        for box, n in zip(boxes_of(tree), numbers, strict=True)
    )
    return Drawing(tuple(boxes), tuple(to_text(tree).splitlines()))


def _numbers_after(pruner: Pruner, before: Tree, after: Tree, evidence: Evidence) -> list[int]:
    """The position that each node of the pruned tree had before pruning."""
    if isinstance(pruner, Raising):
        return pruner.origins(before, cast("Rows", evidence.training))
    return origins(after, before)


def explain(
    data: Dataset,
    recipe: Recipe | Learner | str = C45,
    *,
    node: int | None = None,
    depth: int | None = None,
    split: str | None = None,
    tree: Tree | None = None,
    validation: Dataset | None = None,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Explanation:
    """Show every calculation that grows and prunes a tree, as a textbook would.

    Parameters
    ----------
    data
        The training data.
    recipe
        The algorithm: a `Recipe`, the name of one such as "cart", or a `Learner`.
    node
        Show only this node of the unpruned tree. Nodes are numbered in preorder, from 0.
    depth
        Show only the nodes down to this depth. The root has depth 0.
    split
        The name of an attribute that the root must test, even if it is not the best.
    tree
        An existing tree, such as one from `read_tree`. Nothing is then grown, and the solution
        shows how the recipe prunes this tree.
    validation
        Held-out data, for a recipe that needs it.
    engine
        "plain" runs the specification itself, and "fast" uses NumPy. Both give the same result.
        "auto" chooses by the size of the data.
    progress
        A function that is called with the fraction of the work done, from 0 to 1.

    Returns
    -------
    Explanation
        The worked solution.

    Examples
    --------
    >>> import purity
    >>> text = str(purity.explain(purity.read("weather"), purity.ID3, node=0))
    >>> "H(D) = −5/14·log2(5/14) − 9/14·log2(9/14) = 0.940286" in text
    True
    """
    for level in (node, depth):
        expect(native(level), int | float | None, "a node or a depth as a number")
    check_progress(progress)
    learner = learner_for(recipe)
    selected = _selection(node, depth)
    choosing: list[Section] = []
    if tree is not None:
        expect(tree, Tree, "a tree, as read_tree gives")
        if split is not None:
            raise PurityError(f"{option_name('split')} cannot be combined with a given tree")
        return _of_given_tree(tree, data, learner, selected, validation, with_opening=node is None)
    if how := validation_of(learner):
        path = own_path(data, learner, how, progress)
        learner = at_step(
            learner, [(step.alpha, step.cp) for step in path], chosen_step(path, how.rule)
        )
        choosing = [Section("Choosing α by cross-validation", (path_grid(path), _CHOOSING))]
    # Keep every tie, so that the losing subsets are listed too.
    problem = evolve(problem_of(data, learner), every_tie=True)
    held_out = held_out_rows(problem.schema, learner, validation)
    root = root_rows(problem, engine)
    workings = {}

    def noted() -> Iterator[Step]:
        for position, step in enumerate(
            watched(steps(root, _forcing(root, split)), root, progress)
        ):
            if selected(position, step.site.depth):
                in_full = node is not None or step.site.depth <= _IN_FULL
                workings[position] = tuple(
                    node_working(step, in_full, split is not None and not position)
                )
            yield step

    with collecting_rarely():
        grown = assemble(root, located(noted(), problem.schema))
    if not workings:
        raise PurityError(
            f"no node is selected: the grown tree has the nodes 0 to {len(grown.nodes) - 1}"
        )
    titles = enumerate(_titles(list(places(grown))))
    sections = [
        Section(title, workings[at], f"node-{at}") for at, title in titles if at in workings
    ] + choosing
    tree, drawings, pruning = _pruning(
        grown, root.problem.learner.prune, Evidence(root, held_out), workings
    )
    method = history_words(learner.base, learner.history)
    title = f"Predicting {data.schema.target} from {counted(root.count, 'row')}, by {method}"
    opening = [table_section(data), *drawings] if node is None else []
    return Explanation(tree, title, (*opening, *cost_sections(root), *sections, *pruning))


def _pruning(
    grown: Tree, pruners: Sequence[Pruner], evidence: Evidence, workings: Container[int]
) -> tuple[Tree, list[Section], list[Section]]:
    """Prune a tree. Return the result, drawings from after and before, and each method's calculations."""
    tree = grown
    sections = list[Section]()
    numbers = list(range(len(grown.nodes)))
    for pruner in pruners:
        before = tree
        tree = pruned_by(pruner, tree, evidence)
        shown = {at: number for at, number in enumerate(numbers) if number in workings}
        if any(before.children[at] for at in shown):
            title, blocks = pruning_working(pruner, Work(before, tree, evidence, shown))
            sections.append(Section(title, tuple(blocks)))
        numbers = [numbers[at] for at in _numbers_after(pruner, before, tree, evidence)]
    is_pruned = tree.nodes != grown.nodes
    title = "The tree after pruning" if is_pruned else "The tree"
    drawings = [Section(title, (_drawing(tree, numbers, workings),))]
    if is_pruned:
        as_grown = evolve(grown, recipe=evolve(grown.recipe, prune="none"))
        drawings.append(
            Section(
                "The tree before pruning", (_drawing(as_grown, range(len(grown.nodes)), workings),)
            )
        )
    return tree, drawings, sections


def _given_node(tree: Tree, position: int) -> str:
    node = tree.nodes[position]
    label = f"{label_words(node.label, tree.schema)} ({weight_words(node)})"
    counts = f"It has {contents(node.tally, tree.schema)}." if node.weight else "No row reaches it."
    return f"{counts} {'As a leaf it would predict' if node.branches else 'It predicts'} {label}."


def _of_given_tree(
    tree: Tree,
    data: Dataset,
    learner: Learner,
    selected: Callable[[int, int], bool],
    validation: Dataset | None,
    with_opening: bool,
) -> Explanation:
    """Explain an existing tree: the class counts at each node, and then how a learner prunes it."""
    if learner.regression != tree.recipe.regression:
        kind = "is" if tree.recipe.regression else "is not"
        raise PurityError(f"this {kind} a regression tree, and the recipe must agree")
    if validation_of(learner):
        raise PurityError(
            f"cross-validation grows other trees; give {option_name('alpha')} a number"
        )
    if not learner.prune:
        raise PurityError(
            "the recipe does not prune, so there is nothing to explain for a given tree; "
            f"give it {setting('prune', 'cost-complexity')} or another method"
        )
    tree = evolve(tree, history=tree.history if given_in(tree.history) else (Given(),))
    root = training_rows(tree, data, "explaining its pruning")
    learner = for_table(learner, tree.schema.classes, root.tally)
    where = list(places(tree))
    sections = {
        place.position: Section(
            title, (_given_node(tree, place.position),), f"node-{place.position}"
        )
        for place, title in zip(where, _titles(where), strict=True)
        if selected(place.position, place.depth)
    }
    if not sections:
        raise PurityError(f"no node is selected: the tree has the nodes 0 to {len(where) - 1}")
    evidence = Evidence(root, held_out_rows(tree.schema, learner, validation))
    pruned, drawings, pruning = _pruning(tree, learner.prune, evidence, sections)
    method = history_words(learner.base, learner.history)
    return Explanation(
        evolve(pruned, history=(*tree.history, Pruned(learner.base))),
        f"Pruning a given tree for {tree.schema.target} with {counted(root.count, 'row')} (recipe: {method})",
        (*([table_section(data), *drawings] if with_opening else []), *sections.values(), *pruning),
    )


def explain_prediction(tree: Tree, row: Mapping[str, object]) -> Explanation:
    """Show a row's path through a tree, and how its prediction is calculated.

    Parameters
    ----------
    tree
        The tree that predicts.
    row
        A mapping from attribute names to values, as for `predict`.

    Returns
    -------
    Explanation
        The worked solution.

    Examples
    --------
    >>> import purity
    >>> tree = purity.fit(purity.read("weather"))
    >>> text = str(purity.explain_prediction(tree, {"outlook": "overcast"}))
    >>> print(text.splitlines()[3].strip())
    Node 0: outlook is overcast, so the row takes outlook = overcast.
    """
    expect(tree, Tree, "a tree")
    section = Section(
        "The path through the tree", tuple(prediction_working(tree, cells_of(tree, row)))
    )
    return Explanation(tree, f"Predicting {tree.schema.target} for one row", (section,))
