"""`dense` for a numeric target: one running sum of y for each attribute gives every gain."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from purity.fast import screen
from purity.fast.candidates import FEW_ROWS, blocks, cut_split
from purity.fast.dense import in_order, is_too_close
from purity.fast.estimate import to_float
from purity.fast.sample import Sample
from purity.fast.screen import Screened
from purity.spec.rows import Candidate, Candidates


def candidates(
    sample: Sample, attributes: Sequence[int], ties: int, within: float
) -> list[Candidates] | None:
    """The shortlist, or None in the rare cases that the general search must take."""
    size, (y, unit) = len(sample.rows), sample.float_outcomes(None)
    scale, bits = to_float(unit * unit), size.bit_length()
    if size < 2 or not 1e-200 < scale < 1e200:
        return None
    fewest = min(max(math.ceil(sample.coded.plan.min_leaf), 1), size)
    # A short right side inherits the error of a long left sum, which costs a factor of √n.
    error = screen.error_bound(
        size * (math.isqrt(size) + 1), 6, screen.size_of_outcomes(float(y @ y) / size)
    )
    below, positions = np.arange(1.0, size), np.arange(size, dtype=np.int32)
    expected, per_pair = below * (float(y.sum()) / size), 1 / (below * below[::-1])
    floor, found = -0.5, []
    for block in blocks(attributes, size):
        ranks = in_order(sample, block, positions, bits)
        order = ranks & ((1 << bits) - 1)
        ranks >>= bits
        # The decrease is (Σ_L y − |L| mean)² / (|L| |R|).
        gains = y.take(order[:, :-1]).cumsum(axis=1)
        gains -= expected
        gains *= gains
        gains *= per_pair
        np.putmask(gains, ranks[:, :-1] == ranks[:, 1:], -1)
        gains[:, : fewest - 1] = gains[:, size - fewest :] = -1
        floor = max(floor, float(gains.max()) - 2 * error - min(within / scale, 9))
        for at in np.flatnonzero(gains >= max(floor, -0.5)).tolist():
            line, place = divmod(at, size - 1)
            rows = order[line].tolist() if size <= FEW_ROWS else []
            sides = (
                frozenset([frozenset(rows[: place + 1]), frozenset(rows[place + 1 :])])
                if rows
                else object()
            )
            gap = block[line], ranks.item(line, place), ranks.item(line, place + 1)
            found.append((gains.item(at), gap, sides))
    shortlists: dict[int, list[Candidate]] = {}
    seen: Counter[object] = Counter()
    for gain, gap, sides in found:
        if gain >= floor and seen[sides] < ties:
            if is_too_close(sample.coded, *gap):
                return None
            seen[sides] += 1
            bounds = (gain - error) * scale, (gain + error) * scale
            candidate = Screened(sample, gap[0], partial(cut_split, sample, gap), bounds)
            shortlists.setdefault(gap[0], []).append(candidate)
    return [Candidates(a, shortlist, len(shortlist)) for a, shortlist in shortlists.items()]
