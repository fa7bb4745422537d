"""The commonest search in the fewest passes: complete numeric attributes, and unweighted rows."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from operator import sub

import numpy as np

from purity.fast.arrays import first_few
from purity.fast.batch import Batch, Request
from purity.fast.dense_gains import ClassKernel, Kernel, VarianceKernel
from purity.fast.sample import Sample
from purity.fast.shortlist import MANY
from purity.fast.shortlisted import Build, Shortlisted, in_true_units
from purity.spec.rows import Candidate, Candidates
from purity.spec.splits import Split
from purity.spec.tally import is_pure

# A threshold: its gain and attribute, the ranks on either side, the rows below, and the kernel's sums.
Found = tuple[float, int, int, int, int, tuple[int, ...]]


def applies(request: Request) -> bool:
    """Whether `candidates` can search this node."""
    sample, coded = request.sample, request.sample.coded
    if (
        not (coded.plan.by_gain_alone and coded.complete.issuperset(request.attributes))
        or coded.bins
    ):
        return False
    if coded.plan.regression:
        return sample.numerators is None
    return not is_pure(request.tally) and (sample.numerators is None or _is_bootstrap(sample))


def _is_bootstrap(sample: Sample) -> bool:
    """Whether the weights are small integers, so that the search can repeat each row so often."""
    plan = sample.coded.plan
    assert sample.numerators is not None
    return (
        sample.denominator == 1
        and (plan.min_leaf <= 1 or not plan.counts_rows)
        and sample.numerators.sum() <= 4 * len(sample.rows) + 16
    )


def _repeated(request: Request) -> Request:
    sample = request.sample
    if sample.numerators is None:
        return request
    rows = sample.rows.repeat(sample.numerators.astype(np.intp))
    return request._replace(sample=Sample(sample.coded, rows))


def _near_top(batch: Batch, kernel: Kernel, ties: int, within: float) -> Iterator[list[Found]]:
    """For each node, the thresholds whose gain may be near the best, in tie order."""
    nodes, width = batch.nodes, batch.width
    fewest = min(max(math.ceil(batch.plan.min_leaf), 1), width)
    is_small = np.minimum(*kernel.sides) < fewest
    pairs = zip(kernel.errors, kernel.units, strict=True)
    reach = batch.column([2 * error + min(within / max(unit, 1e-300), 9) for error, unit in pairs])
    floors = np.float64(-0.5)
    found: list[list[Found]] = [[] for _ in range(nodes)]
    for block in batch.blocks(kernel.depth):
        ranks, tags = batch.sort(block, kernel.tags, kernel.tag_limit)
        gains, sums = kernel.gains(tags)
        in_order = ranks.ravel()
        is_barred = np.empty(ranks.shape, bool)
        np.equal(in_order[:-1], in_order[1:], out=is_barred.ravel()[:-1])
        is_barred |= is_small
        np.putmask(gains, is_barred, -1)
        best = gains.max() if nodes == 1 else gains.max(axis=0).max(axis=1, keepdims=True)
        floors = np.maximum(floors, best - reach)
        at = (gains >= floors).ravel().nonzero()[0]
        if sums and len(at) > MANY > ties:
            at = at[first_few(np.array([*(s.take(at) for s in sums), at % (nodes * width)]), ties)]
        columns = (c.tolist() for c in (at, gains.take(at), in_order[at], in_order[at + 1]))
        for place, gain, low, high, *own in zip(
            *columns, *(s.take(at).tolist() for s in sums), strict=True
        ):
            line, row = divmod(place, width)
            found[line % nodes].append((gain, block.attributes[line], low, high, row + 1, (*own,)))
    for thresholds, floor in zip(found, floors.ravel().tolist(), strict=True):
        yield [threshold for threshold in thresholds if threshold[0] >= floor]


def _counted_split(request: Request, present: Sequence[int], found: Found) -> Split:
    """The split that the running counts of the classes describe."""
    _, attribute, low, high, below, counts = found
    left = [0] * len(request.tally)
    for k, count in zip(present, (*counts, below - sum(counts)), strict=False):
        left[k] = count
    right = map(sub, request.tally, left)
    return request.sample.split_above(attribute, low, high, (tuple(left), tuple(right)))


def candidates(
    requests: Sequence[Request], ties: int, within: float
) -> Iterator[list[Candidates] | None]:
    """Each node's shortlist; or None in the rare cases that the general search must take."""
    batch = Batch([*map(_repeated, requests)])
    kernel: Kernel = VarianceKernel(batch) if batch.plan.regression else ClassKernel(batch)

    def shortlist(node: int, thresholds: list[Found]) -> list[Candidates] | None:
        request, size, totals = requests[node], batch.sizes[node], kernel.totals[node]
        sample = request.sample
        if not 1e-200 < kernel.units[node] < 1e200:
            return None
        kept: dict[int, list[Candidate]] = {}
        seen: dict[tuple[int, tuple[int, ...]], list[Shortlisted]] = {}
        for found in thresholds:
            gain, attribute, low, high, below, sums = found
            alike: list[Shortlisted] = []
            if sums and len(thresholds) > 1:
                # A split and its mirror image score alike.
                key = min((below, sums), (size - below, tuple(map(sub, totals, sums))))
                alike = seen.setdefault(key, alike)
                if len(alike) == ties:
                    continue
            if sample.coded.too_close and not sample.coded.are_apart(attribute, low, high):
                return None
            build: Build
            if isinstance(kernel, ClassKernel):
                build = partial(_counted_split, request, kernel.present[node], found)
            else:
                build = partial(sample.split_above, attribute, low, high)
            bounds = in_true_units(gain, kernel.errors[node], kernel.units[node])
            alike.append(candidate := Shortlisted(sample, build, bounds))
            candidate.gain = alike[0].gain  # so they tie without being worked out
            kept.setdefault(attribute, []).append(candidate)
        return [Candidates(attribute, own, len(own)) for attribute, own in kept.items()]

    return map(shortlist, range(batch.nodes), _near_top(batch, kernel, ties, within))
