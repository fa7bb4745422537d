"""The questions of the conformance suite. `vectors` works out their answers."""

from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from purity.peers.scikit_learn import SKLEARN
from purity.spec.recipe import C45, CART, ID3, Recipe


@frozen
class Measure:
    """A measure of some class weights, or of a table with a row for each branch."""

    id: str
    mistake: str
    function: str
    weights: Sequence[float | Sequence[float]]
    missing: float = 0


@frozen
class Case:
    """A table, or a bundled example. Columns are parted by semicolons, and `w` is the weight."""

    id: str
    mistake: str
    table: str
    recipe: Recipe = ID3
    predict: Mapping[str, str | None] | None = None
    path: bool = False  # whether to give the pruning paths


@frozen
class PessimisticCase:
    """Whether one leaf replaces a subtree."""

    id: str
    mistake: str
    weight: int
    leaves: int
    subtree_errors: int
    leaf_errors: int


_OUTLOOK = [[2, 3], [4, 0], [3, 2]]

MEASURES = (
    Measure("weather-entropy", "Natural logarithms in place of base 2.", "entropy", [9, 5]),
    Measure("empty-class", "0 · log 0 must count as 0.", "entropy", [4, 0]),
    Measure("uniform-entropy", "The bound is log2 k, not log 2.", "entropy", [1] * 11),
    Measure("fractional-entropy", "Weights rounded to whole rows.", "entropy", [0.5, 1.25]),
    Measure("weather-gini", "The 1 taken inside the sum.", "gini", [9, 5]),
    Measure("weather-joint", "Margins in place of cells.", "joint_entropy", _OUTLOOK),
    Measure(
        "weather-conditional",
        "Branches not weighted by their size.",
        "conditional_entropy",
        _OUTLOOK,
    ),
    Measure(
        "weather-mutual",
        "One branch's entropy in place of the mean.",
        "mutual_information",
        _OUTLOOK,
    ),
    Measure("weather-gain", "Branches not weighted by their size.", "information_gain", _OUTLOOK),
    Measure(
        "weather-split-information",
        "A sum over classes, not branches.",
        "split_information",
        _OUTLOOK,
    ),
    Measure("weather-ratio", "The gain divided by the class entropy.", "gain_ratio", _OUTLOOK),
    Measure("weather-gini-index", "Branches not weighted by their size.", "gini_index", _OUTLOOK),
    Measure("gain-below-zero", "Doubles give −1.1e-16.", "information_gain", [[1, 3], [5, 15]]),
    Measure("split-on-noise", "Doubles give +1.1e-16.", "information_gain", [[2, 3], [4, 6]]),
    Measure("gini-below-zero", "Doubles give −5.6e-17.", "gini_decrease", [[1, 2], [4, 8]]),
    Measure("ratio-above-one", "Doubles give more than 1.", "gain_ratio", [[1, 1, 0], [0, 0, 3]]),
    Measure(
        "melon-colour", "Pure branches given entropy 1.", "information_gain", [[2, 0], [0, 2]], 3
    ),
    Measure("melon-texture", "The gain not scaled by ρ.", "information_gain", [[2, 2], [2, 0]], 1),
    Measure(
        "gini-with-missing",
        "ρ must scale the decrease, not the index.",
        "gini_decrease",
        [[2, 0], [0, 2]],
        3,
    ),
)

PESSIMISTIC = (
    PessimisticCase("pessimistic-prunes", "The standard error left out.", 20, 2, 2, 4),
    PessimisticCase(
        "pessimistic-keeps", "The variance in place of its root, or no ½ for the leaf.", 20, 2, 2, 5
    ),
    PessimisticCase("pessimistic-e-above-n", "A root of a negative number.", 1, 3, 0, 0),
)

_RATIO = evolve(C45, prune="none")
_TWO_MEANINGS = "x = 1 1 ? ?; y = N N Y Y"
_DISAGREE = "a = p q p q q q q; b = v v v u v v v; y = N N Y Y Y Y Y"
_NEIGHBOUR = "0.30000000000000004"

CASES = (
    Case("weather", "The worked example of Quinlan (1986).", "weather"),
    Case(
        "melon",
        "Rows with missing values dropped, not shared out.",
        "melon",
        predict={"colour": None, "texture": None},
    ),
    Case("tied-attributes", "One right tree taken for the only one.", "a = 0 1; b = 0 1; y = N Y"),
    Case("tied-cuts", "A number used only once on a path.", "x = 1 2 3; y = N Y N"),
    Case("tied-classes", "A label that changes from run to run.", "x = 0 0; y = N Y"),
    Case(
        "neighbouring-doubles",
        "The float midpoint is the upper value.",
        f"x = 0.3 0.3 {_NEIGHBOUR} {_NEIGHBOUR}; y = N N Y Y",
    ),
    Case("hidden-epsilon", "Close values taken as equal.", "x = 0 1e-7; y = N Y"),
    Case(
        "cast-to-float32", "Values rounded to single precision.", "x = 16777216 16777217; y = N Y"
    ),
    Case("first-cut-skipped", "The lowest cut not tried.", "x = 1 2 3 4; y = N Y Y Y"),
    Case("last-cut-skipped", "The highest cut not tried.", "x = 1 2 3 4; y = Y Y Y N"),
    Case(
        "only-some-cuts",
        "Cuts tried only at quantiles.",
        f"x = {' '.join(map(str, range(1, 22)))}; y = N N{' Y' * 19}",
    ),
    Case(
        "zero-gain",
        "Stopping at zero gain, so XOR is not learnt.",
        "a = 0 0 1 1; b = 0 1 0 1; y = N Y Y N",
    ),
    Case(
        "zero-gain-stop",
        "A split of zero gain made.",
        "a = 0 0 1 1; b = 0 1 0 1; y = N Y Y N",
        evolve(ID3, stop_at_zero_gain=True),
    ),
    Case(
        "no-candidate", "A crash, or endless growth, when nothing splits.", "x = 7 7 7; y = N N Y"
    ),
    Case("last-column", "The last attribute never used.", "a = p q; y = N Y"),
    Case(
        "gain-for-ratio",
        "The gain used in place of the ratio.",
        "id = p q r s; b = u u v v; y = N N Y Y",
        _RATIO,
    ),
    Case(
        "split-information-carried-over",
        "Split information not reset between attributes.",
        "a = p p p p q; b = u u u v u; y = N N Y Y N",
        evolve(_RATIO, average_gain_guard=False),
    ),
    Case(
        "no-guard",
        "The greatest ratio taken though its gain is below average.",
        "a = 0 0 0 0 0 1 1; b = 0 0 0 1 1 1 1; y = N N N N Y Y Y",
        _RATIO,
    ),
    Case(
        "tied-cuts-move-the-guard",
        "One right root taken for the only one.",
        "x = 1 2 3 3; b = p p q r; y = A B C C",
        _RATIO,
    ),
    Case(
        "gain-not-scaled",
        "The gain not scaled by ρ.",
        "a = p p q q ?; b = u u v v u; y = N N Y Y N",
    ),
    Case(
        "missing-as-pure",
        "Missing rows scored as a pure branch.",
        "a = p q ?; b = u v u; y = N N Y",
    ),
    Case(
        "missing-is-unknown",
        "Missing taken as a value, which C4.5 does not do.",
        _TWO_MEANINGS,
        _RATIO,
    ),
    Case(
        "missing-is-a-value",
        "No split of known against missing, which scikit-learn makes.",
        _TWO_MEANINGS,
        SKLEARN,
    ),
    Case(
        "unseen-level",
        "A crash on a level not seen in training.",
        "a = p p p q; y = N N N Y",
        predict={"a": "r"},
    ),
    Case(
        "rows-for-weight",
        "Rows counted in place of their weight.",
        "x = 1 2; w = 3 3; y = N Y",
        evolve(ID3, min_leaf=2),
    ),
    Case("gini-not-entropy", "Entropy used for Gini.", _DISAGREE, CART),
    Case("entropy-not-gini", "Gini used for entropy.", _DISAGREE),
    Case(
        "which-cost",
        "Errors and impurity confused as the cost of pruning.",
        "a = p p q q q; y = N N N N Y",
        CART,
        path=True,
    ),
    Case(
        "recursion",
        "The depth is n − 1, so a long table of this form overflows a stack.",
        "x = 1 2 3 4 5 6; y = N Y N Y N Y",
        CART,
    ),
)
