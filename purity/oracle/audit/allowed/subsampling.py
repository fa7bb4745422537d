"""Feature subsampling. A forest does not record which attributes a node sampled.

So a split is right if it wins under some sample, and a leaf is right if some sample gives no split.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from attrs import frozen

from purity.oracle.readers.parsed import ParsedTree
from purity.spec.numbers import Rational, Real
from purity.spec.rows import Rows, Site
from purity.spec.splits import Split
from purity.spec.tied import MAX_COMBINATIONS, TiedSelection, TooManyTies, ties_at
from purity.spec.tree import Known


def _is_constant(rows: Rows, attribute: int) -> bool:
    values = rows.values(attribute)
    if not values or rows.measure(Known(attribute)).missing:
        return not values
    is_categorical = rows.problem.schema.attributes[attribute].kind == "categorical"
    apart = rows.problem.learner.search.numeric.apart
    return len(values) == 1 or (not is_categorical and not apart(values[0], values[-1]))


@frozen
class Subsampling:
    """How the nodes of one tree sample their attributes."""

    rivals: int  # how many attributes a node searches beside the one that wins
    until_a_split: (
        bool  # whether it draws on until it has a split, or only until an attribute varies
    )
    order: Sequence[int]  # the attributes, the likeliest to lose first

    def first_sample(self, attribute: int) -> list[int]:
        """The attribute, and the rivals that it is likeliest to beat."""
        return [attribute, *[a for a in self.order if a != attribute][: self.rivals]]

    def most_favourable(self, site: Site, attribute: int) -> TiedSelection:
        """A selection that the attribute wins if there is one, or else that with its weakest rivals."""
        others = [a for a in self.order if a != attribute]
        unbeaten = [*others]
        while len(unbeaten) >= self.rivals:
            selection = ties_at(site, ties=2, attributes=[attribute, *unbeaten[: self.rivals]])
            if selection.preferred is None or selection.preferred.attribute == attribute:
                return selection
            unbeaten.remove(selection.preferred.attribute)
        scores = {
            a: [c.score for c in ties_at(site, ties=1, attributes=[a]).competitors] for a in others
        }
        weakest = sorted(scores, key=scores.__getitem__)
        # Under C4.5's average-gain rule the weakest rivals need not be the best, as they move the mean.
        samples = combinations(weakest, self.rivals) if selection.choice.guard else ()
        for tried, sample in enumerate(samples):
            if tried == MAX_COMBINATIONS:
                raise TooManyTies(f"more than {tried:,} samples could move the mean gain")
            selection = ties_at(site, ties=2, attributes=[attribute, *sample])
            if any(winner.attribute == attribute for winner in selection.winners()):
                return selection
        return ties_at(site, ties=2, attributes=[attribute, *weakest[: self.rivals]])

    def for_split(self, selection: TiedSelection, split: Split) -> TiedSelection:
        """The sample that is most favourable to one split: the same as for its attribute."""
        return selection

    def may_stop(self, site: Site, float_tolerance: Rational = 0) -> bool:
        """Whether some full sample offers no split, and has an attribute that ends the drawing."""
        attributes = site.rows.problem.attributes
        reasons = {a: ties_at(site, float_tolerance, attributes=[a]).may_stop() for a in attributes}
        if self.until_a_split:
            ending = [a for a in attributes if reasons[a] != "no split"]
        else:
            ending = [a for a in attributes if not _is_constant(site.rows, a)]
        useless = sum(map(bool, reasons.values()))
        return not ending or (useless > self.rivals and any(map(reasons.get, ending)))

    def least_gain(self, site: Site) -> Real | None:
        """The least gain that a sample's winner can have; None if a sample can make a leaf."""
        if self.may_stop(site):
            return None
        attributes = site.rows.problem.attributes
        best = [ties_at(site, ties=1, attributes=[a]).preferred for a in attributes]
        gains = sorted(c.gain for c in best if c)
        return gains[max(0, self.rivals - (len(best) - len(gains)))]


def subsampling_of(tree: ParsedTree, attributes: Sequence[int]) -> Subsampling | None:
    """The tree's subsampling, if it has any. Attributes that it seldom tests are likely to lose."""
    if tree.drawn is None:
        return None
    tested = Counter(node.attribute for node in tree.nodes)
    return Subsampling(
        rivals=min(tree.drawn.size, len(attributes)) - 1,
        until_a_split=tree.drawn.until_a_split,
        order=sorted(attributes, key=tested.__getitem__),
    )
