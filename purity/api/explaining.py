"""A whole worked solution: growth, then pruning, then the tree."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from attrs import field, frozen

from purity.api.arguments import learner_for
from purity.api.engine import Engine, held_out_rows, problem_of, root_rows
from purity.api.growing import located, pruned_by
from purity.api.predicting import cells_of
from purity.api.validating import tuned
from purity.show.document import Listing, Section, as_markdown, as_text
from purity.show.methods import history_words
from purity.show.page import as_fragment, as_page
from purity.show.text import to_text
from purity.show.words import Place, counted, places
from purity.show.working.growth import node_working
from purity.show.working.prediction import prediction_working
from purity.show.working.pruning import pruner_lines, pruner_words
from purity.spec.data import Dataset
from purity.spec.errors import PurityError, expect
from purity.spec.grow import Step, assemble, steps
from purity.spec.learner import Learner
from purity.spec.numbers import native
from purity.spec.prune.pruner import Evidence
from purity.spec.recipe import C45, Recipe
from purity.spec.tree import Tree, origins

_PATH = 4  # the branches in a node's title


@frozen
class Explanation:
    """A worked solution, and the tree that it is about. `str` gives it as text."""

    tree: Tree
    _title: str
    _sections: tuple[Section, ...] = field(repr=False)

    def __str__(self) -> str:
        return as_text(self._title, self._sections)

    def to_markdown(self) -> str:
        """The solution as Markdown."""
        return as_markdown(self._title, self._sections)

    def to_html(self) -> str:
        """The solution as one page, with a foldable tree, bars and plots."""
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


def explain(
    data: Dataset,
    recipe: Recipe | Learner | str = C45,
    *,
    node: int | None = None,
    depth: int | None = None,
    validation: Dataset | None = None,
    engine: Engine = "auto",
) -> Explanation:
    """The whole calculation, as a textbook would give it.

    `node` selects one node of the grown tree, counted in preorder from 0. `depth` selects
    the nodes down to that depth; the root's is 0.

    >>> "H(D) = −5/14·log2(5/14) − 9/14·log2(9/14) = 0.940286" in str(explain(weather))
    True
    """
    for level in (node, depth):
        expect(native(level), int | float | None, "a node or a depth as a number")
    learner = tuned(data, learner_for(recipe))
    problem, selected = problem_of(data, learner), _selection(node, depth)
    held_out, root = held_out_rows(problem.schema, learner, validation), root_rows(problem, engine)
    workings = {}

    def noted() -> Iterator[Step]:
        for position, step in enumerate(steps(root)):
            if selected(position, step.site.depth):
                workings[position] = tuple(node_working(step))
            yield step

    tree = grown = assemble(root, located(noted(), problem.schema))
    if not workings:
        raise PurityError(
            f"no node is selected: the grown tree has the nodes 0 to {len(grown.nodes) - 1}"
        )
    where = list(places(grown))
    sections = [
        Section(title, workings[place.position], place.depth)
        for place, title in zip(where, _titles(where), strict=True)
        if place.position in workings
    ]
    evidence = Evidence(root, held_out)
    for pruner in root.problem.learner.prune:
        before, tree = tree, pruned_by(pruner, tree, evidence)
        was, (title, rule) = origins(before, grown), pruner_words(pruner)
        decided = ((was[at], line) for at, line in pruner_lines(pruner, before, tree, evidence))
        lines = [f"Node {origin}: {line}" for origin, line in decided if origin in workings]
        sections += [Section(title, (rule, *lines))] if lines else []
    if node is None and depth is None:
        sections.append(Section("The tree", (Listing(tuple(to_text(tree).splitlines())),)))
    method = history_words(learner.base, learner.history)
    title = f"Predicting {data.schema.target} from {counted(root.count, 'row')}, by {method}"
    return Explanation(tree, title, tuple(sections))


def explain_prediction(tree: Tree, row: Mapping[str, object]) -> Explanation:
    """A row's way through a tree, and the arithmetic of its prediction."""
    expect(tree, Tree, "a tree")
    section = Section(
        "The way through the tree", tuple(prediction_working(tree, cells_of(tree, row)))
    )
    return Explanation(tree, f"Predicting {tree.schema.target} for one row", (section,))
