"""What the oracle's callers need before it runs. It lies apart so that purity can start without the oracle."""

from typing import Literal, TypeAlias

TOLERANCE = 1e-9  # the share of a node's impurity that counts as rounding
SEARCH = 10_000  # nodes grown or judged again under another way of breaking ties
TABLES, SECONDS, TIMEOUT, FAULTS = (
    1_000,
    60.0,
    10.0,
    5,
)  # of a hunt, of one run in it, and the kinds that it lists
SKIP_CODE = 77

Waiver: TypeAlias = Literal["stops", "labels", "weights", "pruning", "one-branch", "attribute"]


class Skip(Exception):
    """A learner raises this to decline one of a hunt's tables."""
