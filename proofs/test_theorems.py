"""Prove each theorem, refute its planted fault, and test the prover's own guards."""

import ast
import inspect

import pytest

from proofs import symbolic
from proofs.induction import conclude, total, vector
from proofs.symbolic import Refuted, Undecided, assume, claim, prove, real
from proofs.theorems import EVERY, THEOREMS
from purity.spec import impurity, information, missing, numbers, predict, tally
from purity.spec.prune import pessimistic


@pytest.fixture(autouse=True)
def symbolic_arithmetic(monkeypatch):
    """The functions stay as they are. Only these four names, which they look up, are rebound."""
    for module in (impurity, missing, numbers, pessimistic):
        monkeypatch.setattr(module, "Fraction", symbolic.quotient)
    for module in (impurity, missing):
        monkeypatch.setattr(module, "sum", total, raising=False)
    monkeypatch.setattr(impurity, "log2", symbolic.log2)
    monkeypatch.setattr(impurity, "NO_BITS", 0)


def run(name, size):
    return prove(lambda: THEOREMS[name].proof(size), THEOREMS[name].tactic)


def plant(monkeypatch, function, old, new):
    head, doc, body = inspect.getsource(function).split('"""')
    assert old in body
    scope = dict(function.__globals__)
    exec('"""'.join([head, doc, body.replace(old, new)]), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


@pytest.mark.parametrize(
    ("name", "size"), [(name, size) for name, found in THEOREMS.items() for size in found.sizes]
)
def test_proved(name, size):
    assert run(name, size) >= 1


@pytest.mark.parametrize("name", THEOREMS)
def test_its_planted_fault_is_refuted(name, monkeypatch):
    plant(monkeypatch, *THEOREMS[name].fault)
    with pytest.raises(Refuted):
        run(name, EVERY)


def test_a_fault_that_the_generic_element_hides_is_refuted_at_a_fixed_size(monkeypatch):
    plant(monkeypatch, impurity.gini, "p * (1 - p)", "p * (1 - p) * len(weights)")
    assert run("gini_is_at_most_one_minus_one_over_k", EVERY)
    with pytest.raises(Refuted):
        run("gini_is_at_most_one_minus_one_over_k", 2)


def test_the_proved_functions_only_map_filter_and_sum():
    functions = [
        *(
            f
            for module in (impurity, information)
            for _, f in inspect.getmembers(module, inspect.isfunction)
            if f.__module__ == module.__name__
        ),
        *(missing.shares, missing.portions, predict.answer, predict.blend, tally.pool),
    ]
    for function in functions:
        body = ast.parse(inspect.getsource(function)).body[0].body
        nodes = [node for statement in body for node in ast.walk(statement)]
        assert not any(isinstance(node, ast.Subscript | ast.For | ast.While) for node in nodes)
        assert not {node.id for node in nodes if isinstance(node, ast.Name)} & {
            "len",
            "enumerate",
            "range",
            "max",
            "min",
            "sorted",
            "any",
            "all",
            "next",
        }


def test_contradictory_hypotheses_prove_nothing():
    with pytest.raises(Undecided, match="contradict"):
        prove(lambda: (assume(real("x") > 0, real("x") < 0), claim(False)))


def test_unknown_is_a_failure(monkeypatch):
    monkeypatch.setattr(symbolic, "EFFORT", 1)
    with pytest.raises(Undecided):
        run("gini_is_at_most_one_minus_one_over_k", 3)


def test_a_reachable_zero_divisor_or_logarithm_fails_a_proof():
    for careless in (lambda: real("x") / real("y"), lambda: symbolic.log2(real("x"))):
        with pytest.raises(Refuted):
            prove(careless)


def test_a_conclusion_may_not_depend_on_one_elements_path():
    def depends():
        a = vector("a")
        conclude(a.total > 0 if a.items[0] > 0 else a.total >= 0)

    with pytest.raises(Undecided, match="path to path"):
        prove(depends)
