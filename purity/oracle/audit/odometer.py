"""Running a procedure once for each way of making its choices."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from purity.oracle.audit.budget import Budget
from purity.spec.tree import Tree

T = TypeVar("T")


class Dials:
    """The choices of one run: those of the script, and then always the first option."""

    def __init__(self, script: Sequence[int]) -> None:
        self.script, self.widths = script, list[int]()

    def choose(self, options: Sequence[T]) -> T:
        """The option that the next dial shows."""
        dial = len(self.widths)
        self.widths.append(len(options))
        return options[self.script[dial] if dial < len(self.script) else 0]


def every_way(run: Callable[[Dials], Tree], budget: Budget) -> Iterator[Tree]:
    """The tree of each run, like an odometer: the last choice turns fastest."""
    script: list[int] = []
    while True:
        tree = run(dials := Dials(script))
        yield tree
        script += [0] * (len(dials.widths) - len(script))
        while script and script[-1] + 1 == dials.widths[len(script) - 1]:
            script.pop()
        if not script or not budget.spend(max(len(tree.nodes), len(dials.widths)) / 4):
            return
        script[-1] += 1
