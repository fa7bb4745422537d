"""The list of theorems, and how each is run on the shipped functions."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest.mock import patch

from proofs.machinery import symbolic
from proofs.machinery.induction import total
from purity.fast import links
from purity.spec import impurity, missing, numbers, subsets, tally
from purity.spec.prune import accounts, pessimistic
from purity.textbook import samples

EVERY = None  # as a size: every number of classes or branches


class Theorem(NamedTuple):
    """The first line of a proof's docstring is the theorem."""

    proof: Callable
    sizes: tuple
    slow: tuple  # more sizes
    faults: list  # each is a function, some of its source, and what to put in its place
    tactic: str


THEOREMS = {}


def theorem(*sizes, fault=None, faults=(), slow=(), tactic="qfnra-nlsat"):
    def register(proof):
        every_fault = [fault, *faults] if fault else faults
        THEOREMS[proof.__name__] = Theorem(proof, sizes or (EVERY,), slow, every_fault, tactic)
        return proof

    return register


@contextmanager
def symbolic_arithmetic():
    """The functions stay as they are. Only these names, which they look up, are rebound."""
    with ExitStack() as stack:
        for module in (impurity, links, missing, numbers, pessimistic, samples, subsets, tally):
            stack.enter_context(patch.object(module, "Fraction", symbolic.Quotient))
        for module in (impurity, missing):
            stack.enter_context(patch.object(module, "sum", total, create=True))
        stack.enter_context(patch.multiple(impurity, log2=symbolic.log2, NO_BITS=0))
        stack.enter_context(patch.object(accounts, "as_real", lambda number: number))
        yield


def run(name, size):
    """Prove a theorem at one size. Returns the number of paths."""
    with symbolic_arithmetic():
        return symbolic.prove(lambda: THEOREMS[name].proof(size), THEOREMS[name].tactic)


@contextmanager
def planted(function, old, new):
    """A function with a fault in its source. The source is spelt as `ast.unparse` spells it."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    definition.body = definition.body[bool(ast.get_docstring(definition)) :]
    source, scope = ast.unparse(definition), dict(function.__globals__)
    assert old in source, source
    exec(source.replace(old, new), scope)
    sound, function.__code__ = function.__code__, scope[function.__name__].__code__
    try:
        yield
    finally:
        function.__code__ = sound


def step_of(module, walk, call):
    """The function that some code hands to `fold` or `unfold`: the step of an induction on trees."""
    with patch.object(module, walk, lambda step, _: step):
        return call()
