"""Prove each theorem, and refute each of its planted faults."""

import pytest

from proofs import THEOREMS
from proofs.machinery.symbolic import Refuted
from proofs.machinery.theorems import planted, run


@pytest.mark.parametrize(
    ("name", "size"),
    [
        pytest.param(name, size, marks=[pytest.mark.slow] * (size in found.slow))
        for name, found in THEOREMS.items()
        for size in (*found.sizes, *found.slow)
    ],
)
def test_proved(name, size):
    assert run(name, size) >= 1


@pytest.mark.parametrize(
    ("name", "fault"), [(name, fault) for name, found in THEOREMS.items() for fault in found.faults]
)
def test_a_planted_fault_is_refuted(name, fault):
    with planted(*fault), pytest.raises(Refuted):
        for size in reversed(THEOREMS[name].sizes):
            run(name, size)


def test_every_theorem_has_a_sentence_and_a_fault():
    assert all(found.proof.__doc__ and found.faults for found in THEOREMS.values())
