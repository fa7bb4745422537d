"""The list of theorems, and how each is run on the shipped functions."""

from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest.mock import patch

from proofs.machinery import logarithm, paths, symbolic
from proofs.machinery.datasets import count
from proofs.machinery.induction import total
from purity.fast import links
from purity.spec import impurity, missing, numbers, plain, tally
from purity.spec.prune import accounts, pessimistic
from purity.textbook import c45, cart, classify, samples

EVERY = None  # as a size: every number of classes or branches


class Case(NamedTuple):
    """A theorem at one size. If both the textbook and the engine must meet it, `code` says which."""

    name: str
    size: object
    code: str | None = None

    def __str__(self):
        size = [] if self.size is EVERY else [str(self.size)]
        return ", ".join(filter(None, [self.name, self.code, *size]))


class Theorem(NamedTuple):
    """The statement of a theorem is the docstring of its proof."""

    proof: Callable
    cases: list
    slow: list  # more cases
    faults: list  # each is a function, some of its source, and what to put in its place
    tactic: str
    adapters: dict

    def cases_of(self, function):
        """The default cases, without those of the implementation that the function is no part of."""
        code = "textbook" if function.__module__.startswith("purity.textbook") else "engine"
        return [case for case in self.cases if case.code in (None, code)]


THEOREMS = {}


def theorem(*sizes, fault=None, faults=(), slow=(), tactic="qfnra-nlsat", **adapters):
    """Register a proof, which takes a size.

    With `textbook=` and `engine=`, it also takes each of those two adapters in turn. They call their
    own code and give its result in one form, so that both are held to one statement.
    """

    def register(proof):
        def cases(sizes):
            return [Case(proof.__name__, size, c) for size in sizes for c in adapters or [None]]

        THEOREMS[proof.__name__] = Theorem(
            proof,
            cases=cases(sizes or [EVERY]),
            slow=cases(slow),
            faults=[fault, *faults] if fault else faults,
            tactic=tactic,
            adapters=adapters,
        )
        return proof

    return register


@contextmanager
def symbolic_arithmetic():
    """The functions stay as they are. Only these names, which they look up, are rebound."""
    engine = (impurity, links, missing, numbers, pessimistic, tally)
    with ExitStack() as stack:
        for module in (*engine, c45, cart, classify, samples):
            stack.enter_context(patch.object(module, "Fraction", symbolic.Quotient))
        for module in (impurity, missing):
            stack.enter_context(patch.object(module, "sum", total, create=True))
        stack.enter_context(patch.object(plain, "len", count, create=True))
        stack.enter_context(patch.multiple(impurity, log2=logarithm.log2, NO_BITS=0))
        stack.enter_context(patch.object(accounts, "as_real", lambda number: number))
        yield


def run(case):
    """Prove one case. Returns the number of paths."""
    found = THEOREMS[case.name]
    adapter = [found.adapters[case.code]] if case.code else []
    with symbolic_arithmetic():
        return paths.prove(lambda: found.proof(case.size, *adapter), found.tactic)


def step_of(module, walk, call):
    """The function that some code hands to `fold` or `unfold`: the step of an induction on trees."""
    with patch.object(module, walk, lambda step, _: step):
        return call()
