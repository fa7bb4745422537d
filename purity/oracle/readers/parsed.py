"""Another program's tree, parsed against a dataset: its tests, its labels, and any weights."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

from attrs import Factory, frozen

from purity.oracle.readers.printed import Stated
from purity.spec.data import Dataset, Label
from purity.spec.history import History
from purity.spec.numbers import Rational
from purity.spec.recipe import Recipe
from purity.spec.tree import Fork, Tree
from purity.spec.walks import children_of

Sign: TypeAlias = Literal["<=", "<", ">", ">="]

COMPARE = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}
BEYOND = 2**1100  # stands for infinity: no cell is as great


@frozen
class Inequality:
    """x <= t, or one of its three relatives. Printing may have moved t by as much as `slack`."""

    sign: Sign
    bound: Rational
    slack: Rational = 0


@frozen
class Among:
    """x is one of these cells or, if `negated`, none of them."""

    cells: frozenset[Rational]
    negated: bool = False
    written: tuple[Label, ...] = ()  # the categories as the tree lists them
    strays: tuple[Label, ...] = ()  # those of them that the data lacks
    compared: bool = False  # whether the tree wrote this as a comparison, as of a number


@frozen
class Branch:
    """A branch's condition, and the words for it."""

    condition: Inequality | Among
    words: str

    def holds(self, cell: Rational) -> bool:
        """Whether a known cell takes this branch."""
        if isinstance(self.condition, Among):
            return (cell in self.condition.cells) != self.condition.negated
        return bool(COMPARE[self.condition.sign](cell, self.condition.bound))


@frozen
class Cut:
    """x <= bound, or x < bound if `strict`, which is the branch at position `low`."""

    bound: Rational
    strict: bool
    low: int
    slack: Rational


@frozen
class Doubles:
    """A node's figures as a program holds them. Each may be off by its own noise."""

    shares: Sequence[float]  # of each class, in the data's order; none in regression
    impurity: float
    measure: Literal["gini", "entropy", "variance"]
    noise: float  # of the impurity


@frozen
class ParsedNode:
    """One node. A leaf has no attribute; a leaf with no rows may have no label."""

    label: Stated | None = None
    attribute: int | None = None
    tests: tuple[Branch, ...] = ()
    weight: Stated | None = None
    errors: Stated | None = None  # in regression, the squared error about the mean
    errors_are_risk: bool = False  # whether priors and losses weigh them
    rows: int | None = None
    tally: tuple[Rational, ...] | None = None
    shares: tuple[Stated, ...] = ()  # of the classes, in an order that is not given
    doubles: Doubles | None = None
    missing_side: int | None = None
    turn: int = 0  # under `max_leaves`, forks were split in the order of this
    fork: Fork | None = None  # if the tree is purity's own, with its surrogates

    @property
    def branches(self) -> int:
        """The number of children."""
        return len(self.tests)

    @cached_property
    def cut(self) -> "Cut | None":
        """The test as one threshold, if its branches are a comparison and its opposite."""
        match [branch.condition for branch in self.tests]:
            case [Inequality(first, bound, slack), Inequality(second, other)] if bound == other:
                if {first, second} in ({"<=", ">"}, {"<", ">="}):
                    return Cut(bound, "<" in (first, second), int(first in (">", ">=")), slack)
        return None


@frozen
class Drawn:
    """Each node searches only so many attributes, drawn at random."""

    size: int
    until_a_split: bool = (
        False  # whether it draws on until it has one, or only until an attribute varies
    )


@frozen
class Doubt:
    """A node of a rule set at which any of several tests could come next."""

    node: int
    pick: int
    options: int


@frozen
class Shape:
    """Which of the trees that fit a rule set to read it as."""

    guide: Tree | None = None  # where the rules allow a test of this tree, that is the first option
    picks: tuple[int, ...] = ()  # the option at each doubt, in preorder; by default the first


AS_WRITTEN = Shape()


@frozen(eq=False)
class ParsedTree:
    """The nodes in preorder, and what else the tree and its format tell."""

    nodes: Sequence[ParsedNode]
    data: Dataset  # as the program saw it; every row keeps its position, unless `rows` is given
    recipe: Recipe | None = None  # the one that the tree records, or that its format suggests
    recorded: bool = False  # whether that recipe is the tree's own word
    only_its_own: bool = False  # whether it is idle to ask what other recipes it meets
    told: Mapping[str, object] = Factory(dict)  # the parameters that a printout states
    regression: bool | None = None  # what a format with no recipe shows
    refusal: str = ""  # why it has no recipe, and can be judged only under one that is named
    untold: Mapping[str, str] = Factory(dict)  # the parameters that the user must give, and why
    history: History = ()
    rows: Sequence[int] = ()  # of a sample: where each is in the user's dataset
    drawn: Drawn | None = None
    max_leaves: int | None = None  # if it was grown best first, until it had so many
    totals: Mapping[str, tuple[int, int]] = Factory(dict)  # each as it is stated, and as it is
    weightless: tuple[int, ...] = ()  # rows of weight 0 that the program counts
    notes: tuple[str, ...] = ()  # on how the tree was read
    unchecked: tuple[str, ...] = ()  # what it states that no audit checks
    program: str = ""  # the one that printed it, if the text shows that
    unstated: tuple[str, ...] = ()  # settings that it may have been given, the likeliest first
    has_no_recipe: bool = False  # whether purity lacks that program's rules; `recipe` is only near
    doubts: tuple[Doubt, ...] = ()

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """For each node, the positions of its children."""
        return children_of(self.nodes)

    @property
    def leaves(self) -> int:
        """The number of leaves."""
        return sum(not node.tests for node in self.nodes)

    @property
    def regresses(self) -> bool | None:
        """Whether the tree predicts numbers, if it or its format says."""
        return self.recipe.regression if self.recipe else self.regression

    def conditions(self) -> Iterator[tuple[int, Inequality | Among]]:
        """The condition of every branch, with its attribute."""
        return (
            (node.attribute, b.condition)
            for node in self.nodes
            if node.attribute is not None
            for b in node.tests
        )
