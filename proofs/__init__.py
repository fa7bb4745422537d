"""Theorems about the shipped functions, one file for each subject. docs/guarantees.md lists them."""

from proofs import growing, measures, missing_values, prediction, pruning, splitting
from proofs.machinery.theorems import THEOREMS

__all__ = [
    "THEOREMS",
    "growing",
    "measures",
    "missing_values",
    "prediction",
    "pruning",
    "splitting",
]
