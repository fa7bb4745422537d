"""ID3, C4.5 and CART in exact arithmetic, and an oracle for other tree learners.

>>> tree = fit(read("weather"), ID3)
>>> predict(tree, {"outlook": "sunny", "humidity": "normal"})
'yes'
"""

from importlib import import_module
from typing import TYPE_CHECKING

from purity.api.evaluating import evaluate
from purity.api.evaluation import Comparison, Evaluation, compare
from purity.api.fitting import fit, importances
from purity.api.forests import fit_forest
from purity.api.measures import (
    conditional_entropy,
    entropy,
    gain_ratio,
    gini,
    gini_decrease,
    gini_index,
    information_gain,
    joint_entropy,
    mutual_information,
    split_information,
)
from purity.api.nodes import ScoredSplit, best_splits, cut_back, partition, splits
from purity.api.plugins import learner
from purity.api.predicting import distribution, predict, predict_all, probabilities
from purity.api.pruning import (
    CpRow,
    cp_table,
    prune_cost_complexity,
    prune_error_based,
    prune_pessimistic,
    prune_reduced_error,
    pruning_path,
)
from purity.api.validating import cross_validated, validated_path
from purity.io.datasets import dataset, read
from purity.io.treefile import from_json, load, load_forest, save, to_json
from purity.oracle.defaults import Skip, Waiver
from purity.peers.c45r8 import C45R8
from purity.peers.j48 import J48
from purity.peers.rpart import RPART
from purity.peers.scikit_learn import SKLEARN
from purity.peers.spark import SPARK
from purity.recipes import RECIPES
from purity.show.nested import Nested, to_nested
from purity.show.pictures import to_dot, to_svg
from purity.show.rules import to_rules
from purity.show.text import to_text
from purity.spec.bits import Bits, Formula, Ratio, log2
from purity.spec.data import Attribute, Dataset, Label, Row, Schema
from purity.spec.errors import Notice, PurityError
from purity.spec.forest import Forest
from purity.spec.history import Custom, Pruned, Sampled, Validated
from purity.spec.learner import Learner
from purity.spec.numbers import Real
from purity.spec.prune.accounts import Account, Rule
from purity.spec.prune.choosing_alpha import ValidatedStep
from purity.spec.prune.cost_complexity import PathStep
from purity.spec.recipe import C45, CART, ID3, Recipe
from purity.spec.tally import Moments, Tally
from purity.spec.tree import (
    Fork,
    Known,
    Leaf,
    Multiway,
    Node,
    OneLevel,
    Subset,
    Surrogate,
    Test,
    Threshold,
    Tree,
)
from purity.spec.walks import fold

# These are loaded on first use, so that a first tree comes sooner.
if TYPE_CHECKING:
    from purity.api.explaining import Explanation, explain, explain_prediction
    from purity.oracle.audit.audit import audit
    from purity.oracle.audit.report import Finding, Report
    from purity.oracle.hunt.hunter import assert_conforms, hunt
    from purity.oracle.hunt.results import Counterexample, Hunt
    from purity.oracle.vectors.suite import write_vectors
else:
    _LATER = {
        "purity.api.explaining": ("Explanation", "explain", "explain_prediction"),
        "purity.oracle.audit.audit": ("audit",),
        "purity.oracle.audit.report": ("Finding", "Report"),
        "purity.oracle.hunt.hunter": ("assert_conforms", "hunt"),
        "purity.oracle.hunt.results": ("Counterexample", "Hunt"),
        "purity.oracle.vectors.suite": ("write_vectors",),
    }

    def __getattr__(name: str) -> object:
        for module in (module for module, names in _LATER.items() if name in names):
            return getattr(import_module(module), name)
        raise AttributeError(f"module 'purity' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "C45",
    "C45R8",
    "CART",
    "ID3",
    "J48",
    "RECIPES",
    "RPART",
    "SKLEARN",
    "SPARK",
    "Account",
    "Attribute",
    "Bits",
    "Comparison",
    "Counterexample",
    "CpRow",
    "Custom",
    "Dataset",
    "Evaluation",
    "Explanation",
    "Finding",
    "Forest",
    "Fork",
    "Formula",
    "Hunt",
    "Known",
    "Label",
    "Leaf",
    "Learner",
    "Moments",
    "Multiway",
    "Nested",
    "Node",
    "Notice",
    "OneLevel",
    "PathStep",
    "Pruned",
    "PurityError",
    "Ratio",
    "Real",
    "Recipe",
    "Report",
    "Row",
    "Rule",
    "Sampled",
    "Schema",
    "ScoredSplit",
    "Skip",
    "Subset",
    "Surrogate",
    "Tally",
    "Test",
    "Threshold",
    "Tree",
    "Validated",
    "ValidatedStep",
    "Waiver",
    "assert_conforms",
    "audit",
    "best_splits",
    "compare",
    "conditional_entropy",
    "cp_table",
    "cross_validated",
    "cut_back",
    "dataset",
    "distribution",
    "entropy",
    "evaluate",
    "explain",
    "explain_prediction",
    "fit",
    "fit_forest",
    "fold",
    "from_json",
    "gain_ratio",
    "gini",
    "gini_decrease",
    "gini_index",
    "hunt",
    "importances",
    "information_gain",
    "joint_entropy",
    "learner",
    "load",
    "load_forest",
    "log2",
    "mutual_information",
    "partition",
    "predict",
    "predict_all",
    "probabilities",
    "prune_cost_complexity",
    "prune_error_based",
    "prune_pessimistic",
    "prune_reduced_error",
    "pruning_path",
    "read",
    "save",
    "split_information",
    "splits",
    "to_dot",
    "to_json",
    "to_nested",
    "to_rules",
    "to_svg",
    "to_text",
    "validated_path",
    "write_vectors",
]
