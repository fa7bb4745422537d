"""What every pruning method is: a frozen record that makes a smaller tree of a tree."""

from abc import abstractmethod
from collections.abc import Sequence

from attrs import frozen

from purity.spec.rows import Example, Rows
from purity.spec.tree import Tree


@frozen(eq=False)
class Evidence:
    """The rows that a method may need beside the tree."""

    training: Rows | None = None
    held_out: Sequence[Sequence[Example]] = ()  # a set for each time that some were used


class Pruner:
    """A pruning method with its choices."""

    __slots__ = ()

    @abstractmethod
    def __call__(self, tree: Tree, evidence: Evidence) -> Tree: ...
