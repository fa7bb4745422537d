"""ID3, C4.5 and CART in exact arithmetic, and an oracle for other tree learners.

>>> tree = fit(read("weather"), ID3)
>>> predict(tree, {"outlook": "sunny", "humidity": "normal"})
'yes'
"""

from purity.api.evaluating import Evaluation, evaluate
from purity.api.explaining import Explanation, explain, explain_prediction
from purity.api.fitting import (
    CpRow,
    cp_table,
    fit,
    importances,
    prune_cost_complexity,
    prune_error_based,
    prune_pessimistic,
    prune_reduced_error,
    pruning_path,
)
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
from purity.api.predicting import distribution, predict, predict_all, probabilities
from purity.io.datasets import dataset, read
from purity.io.treefile import from_json, load, load_forest, save, to_json
from purity.oracle.audit.auditor import audit
from purity.oracle.audit.report import Finding, Report
from purity.oracle.hunt.hunter import Counterexample, Hunt, assert_conforms, hunt
from purity.oracle.vectors.suite import write_vectors
from purity.show.nested import Nested, to_nested
from purity.show.pictures import for_notebook, to_dot, to_svg
from purity.show.text import forest_summary, to_rules, to_text
from purity.spec.bits import Bits, Ratio, log2
from purity.spec.data import Attribute, Dataset, Label, Schema
from purity.spec.errors import Notice, PurityError
from purity.spec.forest import Forest
from purity.spec.prune.cost_complexity import PathStep
from purity.spec.recipe import C45, CART, ID3, J48, RECIPES, RPART, SKLEARN, Recipe
from purity.spec.tally import Moments
from purity.spec.tree import (
    Fork,
    Known,
    Leaf,
    Multiway,
    OneLevel,
    Subset,
    Surrogate,
    Threshold,
    Tree,
)

# `spec` knows nothing of printing, so its records learn to show themselves here.
Tree.__str__ = to_text  # type: ignore[method-assign, assignment]
Tree._repr_mimebundle_ = for_notebook  # type: ignore[attr-defined]
Forest.__str__ = forest_summary  # type: ignore[method-assign, assignment]

__all__ = [
    "C45",
    "CART",
    "ID3",
    "J48",
    "RECIPES",
    "RPART",
    "SKLEARN",
    "Attribute",
    "Bits",
    "Counterexample",
    "CpRow",
    "Dataset",
    "Evaluation",
    "Explanation",
    "Finding",
    "Forest",
    "Fork",
    "Hunt",
    "Known",
    "Label",
    "Leaf",
    "Moments",
    "Multiway",
    "Nested",
    "Notice",
    "OneLevel",
    "PathStep",
    "PurityError",
    "Ratio",
    "Recipe",
    "Report",
    "Schema",
    "Subset",
    "Surrogate",
    "Threshold",
    "Tree",
    "assert_conforms",
    "audit",
    "conditional_entropy",
    "cp_table",
    "dataset",
    "distribution",
    "entropy",
    "evaluate",
    "explain",
    "explain_prediction",
    "fit",
    "fit_forest",
    "from_json",
    "gain_ratio",
    "gini",
    "gini_decrease",
    "gini_index",
    "hunt",
    "importances",
    "information_gain",
    "joint_entropy",
    "load",
    "load_forest",
    "log2",
    "mutual_information",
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
    "to_dot",
    "to_json",
    "to_nested",
    "to_rules",
    "to_svg",
    "to_text",
    "write_vectors",
]
