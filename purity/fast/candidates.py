"""Every split of many attributes at once, as arrays: `spec.parts.tests` in floating point."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from attrs import frozen

from purity.fast.arrays import Floats, Ints
from purity.fast.sample import Sample
from purity.fast.screen import Batch, Build, Screen
from purity.spec.parts.tests import subset
from purity.spec.splits import Groups, Part, Split
from purity.spec.tree import Known, OneLevel

BLOCK = 1 << 16  # numbers in one array: attributes are taken a few at a time, to stay in cache
FEW_ROWS = 64  # up to here, attributes often part the rows alike


def blocks(attributes: Sequence[int], cells_each: int) -> Iterator[Sequence[int]]:
    """The attributes, in runs small enough to handle together."""
    step = max(1, BLOCK // cells_each)
    return (attributes[start : start + step] for start in range(0, len(attributes), step))


def ranks_of(sample: Sample, attributes: Sequence[int]) -> Ints:
    """A row of ranks for each attribute."""
    ranks = sample.coded.ranks
    first = attributes[0]
    if list(attributes) == list(range(first, first + len(attributes))):
        return ranks[first : first + len(attributes)].take(sample.rows, axis=1)
    places: Ints = np.array(attributes)[:, None] * ranks.shape[1] + sample.rows
    return ranks.take(places)


@frozen
class Sweep:
    """Rows sorted by each attribute, missing last, and the places where a cut can fall."""

    attributes: Sequence[int]
    order: Ints
    ranks: Ints
    known: Ints  # how many rows have each attribute
    line: Ints  # for each cut, its attribute's row in `order`
    place: Ints  # and the position of the last row below it, in `order` flattened

    def gap(self, cut: int) -> tuple[int, int, int]:
        """A cut's attribute, and the ranks on either side of it."""
        place = self.place.item(cut)
        return (
            self.attributes[self.line.item(cut)],
            self.ranks.item(place),
            self.ranks.item(place + 1),
        )

    def sides(self, cut: int) -> object:
        """The two sets of rows that a cut makes, in either order."""
        line = self.line.item(cut)
        order, below = self.order[line].tolist(), self.place.item(cut) % self.order.shape[1] + 1
        return frozenset(
            [frozenset(order[:below]), frozenset(order[below : self.known.item(line)])]
        )


def sweep(sample: Sample, attributes: Sequence[int]) -> Sweep:
    """Sort the rows. Packing each row's position under its rank makes it one plain sort."""
    coded, count = sample.coded, len(sample.rows)
    bits = count.bit_length()
    packed = ranks_of(sample, attributes)
    if bits + coded.missing_rank.bit_length() > 31:
        packed = packed.astype(np.int64)
    packed <<= bits
    packed |= np.arange(count, dtype=packed.dtype)
    packed.sort()
    ranks, order = packed >> bits, (packed & ((1 << bits) - 1)).astype(np.intp, copy=False)
    steps = np.zeros(ranks.shape, bool)
    np.not_equal(ranks[:, :-1], ranks[:, 1:], out=steps[:, :-1])
    known = np.full(len(attributes), count)
    if any(coded.has_missing[a] for a in attributes):
        known = np.count_nonzero(ranks < coded.missing_rank, axis=1)
        steps[np.arange(len(attributes)), known - 1] = False
    for line, attribute in enumerate(attributes):
        if attribute in coded.crowded:
            at = steps[line].nonzero()[0]
            steps[line, at] = coded.apart(attribute, ranks[line, at], ranks[line, at + 1])
    place = steps.ravel().nonzero()[0]
    return Sweep(attributes, order, ranks, known, place // count, place)


def running_sums(swept: Sweep, channels: Floats, whole: bool) -> tuple[Floats, Floats, Floats]:
    """The sums below and above each cut, and over each attribute's known rows."""
    values = channels.take(swept.order, axis=1)
    count = swept.order.shape[1]
    if swept.known.min() < count:
        values *= np.arange(count) < swept.known[:, None]
    below = values.cumsum(axis=2)
    left, known = below.reshape(len(channels), -1).take(swept.place, axis=1), below[:, :, -1]
    if whole:
        return left, known.take(swept.line, axis=1) - left, known
    # Subtracting would lose a light branch in the rounding of a heavy one.
    above = values[:, :, ::-1].cumsum(axis=2).reshape(len(channels), -1)
    return left, above.take((2 * swept.line + 1) * count - 2 - swept.place, axis=1), known


def cut_split(sample: Sample, gap: tuple[int, int, int]) -> Split:
    """The exact split of an attribute between two ranks."""
    return sample.split(sample.coded.threshold(*gap))


def cut_batch(screen: Screen, attributes: Sequence[int]) -> Batch:
    """The cuts of some numeric attributes."""
    sample, swept = screen.sample, sweep(screen.sample, attributes)
    left, right, _ = running_sums(swept, screen.channels, screen.whole)
    below = swept.place - swept.line * len(sample.rows) + 1
    above = swept.known[swept.line] - below
    ids = np.array(attributes)[swept.line]

    def build(cut: int) -> Build:
        return partial(cut_split, sample, swept.gap(cut))

    return Batch(
        ids,
        left,
        right,
        below,
        above,
        build,
        True,
        swept.sides if len(sample.rows) <= FEW_ROWS else None,
    )


@frozen
class Histogram:
    """The tally of each level that is present, grouped by attribute."""

    attributes: Ints
    levels: Ints
    tallies: Floats
    rows: Ints
    starts: Ints
    lengths: Ints


@lru_cache(maxsize=64)
def _layout(levels: tuple[int, ...]) -> tuple[Ints, Ints, Ints]:
    """Bins for each attribute's levels and its missing rows: how many levels, the first, and whose."""
    widths = np.array(levels)
    return widths, (widths + 1).cumsum() - widths - 1, np.repeat(np.arange(len(levels)), widths + 1)


def _binned(bins: Ints, count: int, channels: Floats, unweighted: bool) -> tuple[Floats, Ints]:
    """The sum of each channel in each bin, and its number of rows."""
    if unweighted:  # a row is 1 in one channel at most, so one count without weights gives all
        width = len(channels) + 1
        bins *= width
        bins += (np.arange(1.0, width) @ channels).astype(np.intp)
        counts = np.bincount(bins.ravel(), minlength=count * width).reshape(count, width).T
        return counts[1:].astype(float), np.add.reduce(counts)
    cells, tallies = np.empty(bins.shape), []
    for channel in channels:
        cells[:] = channel
        tallies.append(np.bincount(bins.ravel(), cells.ravel(), count))
    return np.array(tallies), np.bincount(bins.ravel(), minlength=count)


def histogram(sample: Sample, channels: Floats, attributes: Sequence[int]) -> Histogram:
    """Tally the levels of some categorical attributes. Those with one level here are left out."""
    coded = sample.coded
    ranks, counts = ranks_of(sample, attributes), [len(coded.distinct[a]) for a in attributes]
    # An attribute of far more levels than there are rows here gets bins for just those that are present.
    sparse = {
        line: levels_present(sample, a)
        for line, a in enumerate(attributes)
        if counts[line] > 4 * len(sample.rows) + 1000
    }
    for line, (here, places) in sparse.items():
        counts[line], ranks[line] = len(here), places
    widths, firsts, lines = _layout(tuple(counts))
    bins = np.minimum(ranks, widths[:, None])
    bins += firsts[:, None]
    unweighted = sample.numerators is None and not coded.plan.regression
    tallies, rows = _binned(bins, len(lines), channels, unweighted)
    rows[firsts + widths] = 0
    lengths = np.add.reduceat(rows > 0, firsts, dtype=np.intp)
    present = ((rows > 0) & (lengths > 1)[lines]).nonzero()[0]
    lines, lengths = lines[present], lengths[lengths > 1]
    levels = present - firsts[lines]
    for line, (here, _) in sparse.items():
        levels[lines == line] = np.array(here)[levels[lines == line]]
    return Histogram(
        np.array(attributes)[lines],
        levels,
        tallies[:, present],
        rows[present],
        lengths.cumsum() - lengths,
        lengths,
    )


def one_level_batch(sample: Sample, levels: Histogram, whole: bool) -> Batch:
    """Each level against the rest. If the tallies are `whole`, they can be subtracted."""
    if whole:
        rest = (
            np.add.reduceat(levels.tallies, levels.starts, axis=1).repeat(levels.lengths, axis=1)
            - levels.tallies
        )
    else:
        rest = np.zeros_like(levels.tallies)
        for start, end in zip(
            levels.starts.tolist(), (levels.starts + levels.lengths).tolist(), strict=True
        ):
            own = levels.tallies[:, start:end]
            rest[:, start + 1 : end] += own[:, :-1].cumsum(axis=1)
            rest[:, start : end - 1] += own[:, :0:-1].cumsum(axis=1)[:, ::-1]
    rest_rows = np.add.reduceat(levels.rows, levels.starts).repeat(levels.lengths) - levels.rows
    at = np.delete(np.arange(len(rest_rows)), levels.starts[levels.lengths == 2] + 1)

    def build(i: int) -> Build:
        return partial(
            sample.split, OneLevel(int(levels.attributes[at[i]]), int(levels.levels[at[i]]))
        )

    return Batch(
        levels.attributes[at],
        levels.tallies[:, at],
        rest[:, at],
        levels.rows[at],
        rest_rows[at],
        build,
        False,
    )


def levels_present(sample: Sample, attribute: int) -> tuple[list[int], Ints]:
    """The levels that some row has; and for each row, its level's place among those, or their number if it has none."""
    ranks, missing = sample.coded.ranks[attribute][sample.rows], sample.coded.missing_rank
    width = len(sample.coded.distinct[attribute])
    if width <= FEW_ROWS:
        is_here = np.bincount(ranks := np.minimum(ranks, width), minlength=width + 1) > 0
        is_here[width] = True
        return is_here[:width].nonzero()[0].tolist(), (is_here.cumsum() - 1)[ranks]
    levels, places = np.unique(ranks, return_inverse=True)
    return levels[levels < missing].tolist(), places


def groups_of(sample: Sample, attribute: int) -> tuple[Groups, Part]:
    """The exact tally of each level that is present, and of the rows that have none."""
    levels, places = levels_present(sample, attribute)
    *parts, missing = sample.parts(places, len(levels) + 1)
    return dict(zip(levels, parts, strict=True)), missing


def subset_batches(
    screen: Screen, attribute: int, groups: Groups, tallies: Floats, masks: Sequence[int]
) -> Iterator[Batch]:
    """Some subsets of one attribute's levels."""
    sums = np.vstack([tallies, [part.rows for part in groups.values()]])

    def batch(some: Sequence[int], left: Floats, right: Floats) -> Batch:
        def build(i: int) -> Build:
            return lambda: screen.sample.split(subset(attribute, groups, some[i]).test)

        rows = left[-1].astype(np.intp), right[-1].astype(np.intp)
        return Batch(np.full(len(some), attribute), left[:-1], right[:-1], *rows, build, False)

    added = [after - before for before, after in pairwise([0, *masks, 2 ** len(groups) - 1])]
    if len(added) == len(groups) and all(bit > 0 and bit.bit_count() == 1 for bit in added):
        in_order = sums[:, [bit.bit_length() - 1 for bit in added]]  # these are prefixes
        yield batch(
            masks, in_order.cumsum(axis=1)[:, :-1], in_order[:, ::-1].cumsum(axis=1)[:, -2::-1]
        )
        return
    for some in blocks(masks, len(groups)):
        packed = b"".join(mask.to_bytes(len(groups) // 8 + 1, "little") for mask in some)
        inside = np.unpackbits(
            np.frombuffer(packed, np.uint8).reshape(len(some), -1), axis=1, bitorder="little"
        )
        inside = inside[:, : len(groups)].T
        yield batch(some, sums @ inside, sums @ (1 - inside))


def with_missing_sides(screen: Screen, batch: Batch | None, attribute: int) -> Batch | None:
    """One attribute's splits with its missing rows right, alone, and left."""
    sample = screen.sample
    lost = sample.coded.ranks[attribute][sample.rows] == sample.coded.missing_rank
    count = int(np.count_nonzero(lost))
    if count in (0, len(lost)):
        return batch
    missing, known = (screen.channels[:, rows].sum(axis=1, keepdims=True) for rows in (lost, ~lost))
    none = np.zeros(0, np.intp)
    left, right, left_rows, right_rows = (
        (batch.left, batch.right, batch.left_rows, batch.right_rows)
        if batch
        else (missing[:, :0], missing[:, :0], none, none)
    )
    tests = len(left_rows)

    def build(i: int) -> Build:
        if batch is None or i == tests:
            return partial(sample.split, Known(attribute), 1)
        known_only, side = batch.build(i % (tests + 1)), int(i < tests)
        return lambda: sample.split(known_only().test, side)

    return Batch(
        np.full(2 * tests + 1, attribute),
        np.hstack([left, known, left + missing]),
        np.hstack([right + missing, missing, right]),
        np.concatenate([left_rows, [len(lost) - count], left_rows + count]),
        np.concatenate([right_rows + count, [count], right_rows]),
        build,
        sample.coded.is_cut[attribute],
    )
