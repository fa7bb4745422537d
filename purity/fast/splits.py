"""Every two-way split of a block of attributes, as arrays: `spec.parts.tests` in floating point."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from attrs import frozen

from purity.fast.arrays import Floats, Ints
from purity.fast.batch import FEW_ROWS, Batch, Block
from purity.fast.coded import Coded
from purity.fast.sample import Sample
from purity.fast.shortlisted import Build
from purity.spec.splits import Split
from purity.spec.tree import Known


@frozen(kw_only=True)
class Splits:
    """Two-way splits, one to a column, grouped by their line of a block and in tie order."""

    lines: Ints
    left: Floats
    right: Floats
    left_rows: Ints
    right_rows: Ints
    build: Callable[[int], Build]  # what it returns holds none of these arrays
    is_numeric: bool = False
    # For some of the splits, the set of rows in each branch, as a bit mask.
    row_sets: Callable[[Ints], tuple[Ints, Ints]] | None = None


@frozen(kw_only=True)
class Sweep:
    """The rows of each line in order, missing values last, and where a threshold can fall."""

    attributes: list[int]  # of each line
    order: Ints  # positions in the flattened batch
    ranks: Ints
    known: Ints  # how many rows of each line have a value
    lines: Ints  # the line of each threshold
    places: Ints  # and the last row below it, as a position in `order` flattened

    def gap(self, threshold: int) -> tuple[int, int, int]:
        """A threshold's attribute, and the ranks on either side of it."""
        place = self.places.item(threshold)
        attribute = self.attributes[self.lines.item(threshold)]
        return attribute, self.ranks.item(place), self.ranks.item(place + 1)

    def row_sets(self, thresholds: Ints) -> tuple[Ints, Ints]:
        """The rows on each side of some thresholds, as bit masks."""
        width, lines = self.order.shape[1], self.lines[thresholds]
        masks = (1 << self.order % width).cumsum(axis=1)
        below = masks.take(self.places[thresholds])
        return below, masks[lines, self.known[lines] - 1] - below


def _close_lines(batch: Batch, block: Block) -> Iterator[tuple[Coded, int, slice]]:
    """The runs of lines of one attribute in which values may be too close for a threshold."""
    if batch.plan.gap or batch.coded.bins:
        step = batch.nodes if batch.same_attributes else 1
        for line in range(0, len(block.attributes), step):
            coded = batch.samples[line % batch.nodes].coded
            if block.attributes[line] in coded.too_close:
                yield coded, block.attributes[line], slice(line, line + step)


def sweep(batch: Batch, block: Block) -> Sweep:
    """Sort the rows by each of some numeric attributes."""
    width = batch.width
    ranks, order = (
        a.reshape(-1, width) for a in batch.sort(block, batch.positions, batch.rows.size)
    )
    is_known = ranks < batch.coded.missing_rank
    steps = np.zeros(ranks.shape, bool)
    np.logical_and(ranks[:, :-1] != ranks[:, 1:], is_known[:, 1:], out=steps[:, :-1])
    for coded, attribute, lines in _close_lines(batch, block):
        own, own_ranks = steps[lines].ravel(), ranks[lines].ravel()
        at = own.nonzero()[0]
        own[at] = coded.apart(attribute, own_ranks[at], own_ranks[at + 1])
    places = steps.ravel().nonzero()[0]
    return Sweep(
        attributes=block.attributes,
        order=order.astype(np.intp),
        ranks=ranks,
        known=np.where(is_known[:, -1], width, is_known.argmin(axis=1)),
        lines=places // width,
        places=places,
    )


def running_sums(swept: Sweep, channels: Floats, is_exact: bool) -> tuple[Floats, Floats]:
    """The sums over the known rows below and above each threshold."""
    count, width = len(channels), swept.order.shape[1]
    if is_exact:  # then they are whole numbers, and NumPy accumulates integers faster
        wholes = channels.reshape(count, -1).astype(np.int64).take(swept.order, axis=1, mode="clip")
        below = wholes.cumsum(axis=2, out=wholes).reshape(count, -1)
        lower = below.take(swept.places, axis=1).astype(float)
        last = swept.lines * width + (swept.known - 1).take(swept.lines)
        return lower, below.take(last, axis=1) - lower
    # Subtracting would lose a light branch in the rounding of a heavy one.
    values = channels.reshape(count, -1).take(swept.order, axis=1)
    if swept.known.min() < width:
        values *= np.arange(width) < swept.known[:, None]
    left = values.cumsum(axis=2).reshape(count, -1).take(swept.places, axis=1)
    above = values[:, :, ::-1].cumsum(axis=2).reshape(count, -1)
    return left, above.take((2 * swept.lines + 1) * width - 2 - swept.places, axis=1)


def threshold_split(sample: Sample, gap: tuple[int, int, int]) -> Split:
    """The exact split of an attribute between two ranks."""
    if gap[0] in sample.coded.complete:
        return sample.split_above(*gap)
    return sample.split(sample.coded.threshold(*gap))


def thresholds(batch: Batch, block: Block, channels: Floats, is_exact: bool) -> Splits:
    """The thresholds of some numeric attributes."""
    swept = sweep(batch, block)
    left, right = running_sums(swept, channels, is_exact)
    below = swept.places - swept.lines * batch.width + 1

    def build(i: int) -> Build:
        sample = batch.samples[swept.lines.item(i) % batch.nodes]
        return partial(threshold_split, sample, swept.gap(i))

    return Splits(
        lines=swept.lines,
        left=left,
        right=right,
        left_rows=below,
        right_rows=swept.known.take(swept.lines) - below,
        build=build,
        is_numeric=True,
        row_sets=swept.row_sets if batch.width <= FEW_ROWS else None,
    )


def with_missing_sides(
    batch: Batch, block: Block, channels: Floats, tests: Callable[[Block], Splits]
) -> Splits:
    """Each attribute's splits with its missing rows on the right, alone, and on the left."""
    is_known = block.ranks < batch.coded.missing_rank
    known_rows = is_known.sum(axis=2)
    missing_rows = (batch.sizes - known_rows).ravel()
    known_rows = known_rows.ravel()
    known, missing = (
        np.einsum("cnr,anr->can", channels, rows).reshape(len(channels), -1)
        for rows in (is_known, ~is_known)
    )
    own = tests(block)
    lines, count = own.lines, len(own.lines)
    alone = ((missing_rows > 0) & (known_rows > 0)).nonzero()[0]
    again = missing_rows[lines].nonzero()[0]
    all_lines = np.concatenate([lines, alone, lines[again]])
    order = all_lines.argsort(kind="stable")

    def build(i: int) -> Build:
        at, line = order.item(i), all_lines.item(order.item(i))
        sample = batch.samples[line % batch.nodes]
        if count <= at < count + len(alone):
            return partial(sample.split, Known(block.attributes[line]), 1)
        known_only = own.build(at if at < count else again.item(at - count - len(alone)))
        return lambda: sample.split(known_only().test, int(at < count))

    def joined(*parts: Floats | Ints) -> np.ndarray:
        return np.concatenate(parts, axis=-1).take(order, axis=-1)

    def row_sets(some: Ints) -> tuple[Ints, Ints]:
        assert own.row_sets is not None
        with_value = (is_known @ (1 << np.arange(batch.width))).ravel()
        every = np.array([(1 << size) - 1 for size in batch.sizes] * len(is_known))
        below, above = own.row_sets(np.arange(count))
        left = joined(below, with_value[alone], (every[lines] - above)[again])[some]
        return left, every[all_lines[order[some]]] - left

    return Splits(
        lines=all_lines[order],
        left=joined(own.left, known[:, alone], (own.left + missing[:, lines])[:, again]),
        right=joined(own.right + missing[:, lines], missing[:, alone], own.right[:, again]),
        left_rows=joined(
            own.left_rows, known_rows[alone], (own.left_rows + missing_rows[lines])[again]
        ),
        right_rows=joined(
            own.right_rows + missing_rows[lines], missing_rows[alone], own.right_rows[again]
        ),
        build=build,
        is_numeric=own.is_numeric,
        row_sets=row_sets if own.row_sets else None,
    )
