"""Running a procedure once for each way of making its choices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from purity.oracle.audit.budget import Budget, Untried, sifted

T = TypeVar("T")


class Choices:
    """The choices of one run: those of the script, and then always the first option."""

    def __init__(self, script: Sequence[int]) -> None:
        self.script, self.widths, self.untried = script, list[int](), set[Untried]()

    def choose(self, offered: Iterable[T | Untried]) -> T:
        """The option that this run takes next."""
        (options, untried), turn = sifted(offered), len(self.widths)
        self.untried |= {untried} if untried else set()
        self.widths.append(len(options))
        return options[self.script[turn] if turn < len(self.script) else 0]


def every_way(run: Callable[[Choices], T], budget: Budget) -> Iterator[T | Untried]:
    """The result of each run, like an odometer: the last choice turns fastest."""
    script: list[int] = []
    while True:
        yield run(choices := Choices(script))
        yield from choices.untried
        script += [0] * (len(choices.widths) - len(script))
        while script and script[-1] + 1 == choices.widths[len(script) - 1]:
            script.pop()
        if not script:
            return
        if not budget.spend(len(choices.widths) / 4):
            yield Untried.PAST_THE_BOUND
            return
        script[-1] += 1
