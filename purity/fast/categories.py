"""The counts of each category in a block of attributes, and the splits that they allow."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from attrs import frozen

from purity.fast.arrays import Floats, Ints, runs
from purity.fast.batch import BLOCK, Batch, Block
from purity.fast.sample import Sample, counted_part
from purity.fast.shortlisted import Build
from purity.fast.splits import Splits
from purity.spec.splits import Groups, Part
from purity.spec.tree import OneLevel


@frozen(kw_only=True)
class Histogram:
    """A column for each category that is present, in runs: one for each line with two or more."""

    lines: Ints
    categories: Ints
    counts: Floats
    rows: Ints
    starts: Ints  # of each run
    lengths: Ints

    def span(self, run: int) -> slice:
        """The columns of a run."""
        return slice(start := self.starts.item(run), start + self.lengths.item(run))

    def one_against_rest(self) -> Ints:
        """The columns that make a split against the rest. Two categories make only one."""
        wanted = np.ones(len(self.lines), bool)
        wanted[self.starts[self.lengths == 2] + 1] = False
        return wanted.nonzero()[0]


def _binned(bins: Ints, count: int, channels: Floats, unweighted: bool) -> tuple[Floats, Ints]:
    """The sum of each channel in each bin, and its number of rows."""
    if unweighted:  # a row is 1 in one channel at most, so one count without weights gives all
        width = len(channels) + 1
        bins *= width
        bins += (np.arange(1.0, width) @ channels.reshape(width - 1, -1)).astype(np.intp)
        counts = np.bincount(bins.ravel(), minlength=count * width).reshape(count, width).T
        return counts[1:].astype(float), np.add.reduce(counts)
    weights, sums = np.empty(bins.shape), []
    for channel in channels:
        weights[:] = channel.ravel()
        sums.append(np.bincount(bins.ravel(), weights.ravel(), count))
    return np.array(sums), np.bincount(bins.ravel(), minlength=count)


def histogram(batch: Batch, block: Block, channels: Floats) -> Histogram:
    """Count the categories of some categorical attributes."""
    # Each line has a bin for each category, and then one for the missing values.
    widths = batch.coded.categories.take(block.attributes)
    ends = (widths + 1).cumsum()
    firsts = ends - widths - 1
    bins = np.minimum(block.ranks.reshape(len(widths), -1), widths[:, None])
    bins += firsts[:, None]
    count, used = ends.item(-1), None
    if count > 4 * bins.size + 1000:  # so many categories that only those present get bins
        used, bins = np.unique(bins, return_inverse=True)
        count = len(used)
    unweighted = batch.unweighted and not batch.plan.regression
    counts, rows = _binned(bins.reshape(len(block.ranks), -1), count, channels, unweighted)
    present = rows.nonzero()[0]
    numbers = present if used is None else used
    lines = ends.searchsorted(numbers, side="right")
    categories = numbers - firsts[lines]
    is_known = categories < widths[lines]
    lengths = np.bincount(lines[is_known], minlength=len(widths))
    kept = (is_known & (lengths > 1)[lines]).nonzero()[0]
    present, lengths = present[kept], lengths[lengths > 1]
    return Histogram(
        lines=lines[kept],
        categories=categories[kept],
        counts=counts.take(present, axis=1),
        rows=rows[present],
        starts=lengths.cumsum() - lengths,
        lengths=lengths,
    )


def _others(found: Histogram) -> Floats:
    """The counts of the other categories of each column's line, by additions alone."""
    others = np.zeros_like(found.counts)
    by_length = found.lengths.argsort()
    for first, count in zip(*runs(found.lengths[by_length]), strict=True):
        same = by_length[first : first + count]
        columns = found.starts[same, None] + np.arange(found.lengths[same[0]])
        own = found.counts[:, columns]
        others[:, columns[:, 1:]] += own[:, :, :-1].cumsum(axis=2)
        others[:, columns[:, :-1]] += own[:, :, :0:-1].cumsum(axis=2)[:, :, ::-1]
    return others


def one_against_rest(batch: Batch, block: Block, found: Histogram, is_exact: bool) -> Splits:
    """Each category against the rest. Counts that are exact can be subtracted."""

    def others(sums: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(sums, found.starts, axis=-1)
        return np.asarray(totals.repeat(found.lengths, axis=-1) - sums)

    at = found.one_against_rest()

    def build(i: int) -> Build:
        line = found.lines.item(at[i])
        test = OneLevel(block.attributes[line], found.categories.item(at[i]))
        return partial(batch.samples[line % batch.nodes].split, test)

    return Splits(
        lines=found.lines[at],
        left=found.counts[:, at],
        right=(others(found.counts) if is_exact else _others(found))[:, at],
        left_rows=found.rows[at],
        right_rows=others(found.rows)[at],
        build=build,
    )


def categories_present(sample: Sample, attribute: int) -> tuple[list[int], Ints]:
    """The categories that some row has, and each row's place among them; missing values come last."""
    coded = sample.coded
    ranks, width = sample.ranks(attribute), len(coded.distinct[attribute])
    if width <= 64:
        is_here = np.bincount(ranks := np.minimum(ranks, width), minlength=width + 1) > 0
        is_here[width] = True
        return is_here[:width].nonzero()[0].tolist(), (is_here.cumsum() - 1)[ranks]
    categories, places = np.unique(ranks, return_inverse=True)
    return categories[categories < coded.missing_rank].tolist(), places


def groups_of(sample: Sample, attribute: int) -> tuple[Groups, Part]:
    """The exact counts of each category that is present, and of the rows that have none."""
    categories, places = categories_present(sample, attribute)
    *parts, missing = sample.parts(places, len(categories) + 1)
    return dict(zip(categories, parts, strict=True)), missing


def counted_groups(found: Histogram, run: int) -> Groups:
    """The groups of one run, if its counts are numbers of rows in each of two channels."""
    span = found.span(run)
    counts = zip(*found.counts[:, span].astype(np.intp).tolist(), strict=True)
    return dict(zip(found.categories[span].tolist(), map(counted_part, counts), strict=True))


def subset_sums(
    sums: Floats, masks: Sequence[int]
) -> Iterator[tuple[Sequence[int], Floats, Floats]]:
    """Subsets of some columns, a block at a time, with the sums inside and outside each."""
    count = sums.shape[1]
    added = [after - before for before, after in pairwise([0, *masks, 2**count - 1])]
    if len(added) == count and all(bit > 0 and bit.bit_count() == 1 for bit in added):
        in_order = sums.take([bit.bit_length() - 1 for bit in added], axis=1)  # they are prefixes
        yield masks, in_order.cumsum(axis=1)[:, :-1], in_order[:, ::-1].cumsum(axis=1)[:, -2::-1]
        return
    step = max(1, BLOCK // count)
    for start in range(0, len(masks), step):
        some = masks[start : start + step]
        packed = b"".join(mask.to_bytes(count // 8 + 1, "little") for mask in some)
        bits = np.frombuffer(packed, np.uint8).reshape(len(some), -1)
        inside = np.unpackbits(bits, axis=1, bitorder="little")[:, :count].T
        yield some, sums @ inside, sums @ (1 - inside)
