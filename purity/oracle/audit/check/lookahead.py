"""Searching the next nodes of the audited tree in batches, before the walk asks for them one by one.

This only saves time. A node's shortlist is reused only for a search of the same attributes, and
its children only for the same test.
"""

from typing import TYPE_CHECKING

from purity.oracle.audit.allowed.rulings import Rulings
from purity.oracle.audit.check.matching import Match, MismatchError, literal_matches
from purity.oracle.readers.parsed import ParsedTree
from purity.spec.plain import PlainRows
from purity.spec.rows import Rows
from purity.spec.tally import is_pure

if TYPE_CHECKING:
    from purity.fast.rows import FastRows

# These limit what is held ahead of the walk.
_MAX_NODES = 128
_MAX_ROWS = 1 << 15


class Lookahead:
    """What is known of the nodes that one walk has yet to reach."""

    def __init__(self, tree: ParsedTree, rulings: Rulings) -> None:
        self._tree = tree
        self._rulings = rulings
        self._matches: dict[int, tuple[Rows, list[Match]]] = {}

    def literal_matches(self, rows: Rows, position: int) -> list[Match]:
        """The node's test as it is written."""
        known = self._matches.pop(position, None)
        if known and known[0] is rows:
            return known[1]
        return literal_matches(rows, self._tree.nodes[position])

    def search_below(self, top: Rows, start: int) -> None:
        """Search an internal node and some below it, as far as each test places all its rows."""
        if start in self._matches or isinstance(top, PlainRows):
            return
        from purity.fast.rows import FastRows, search_ahead  # noqa: PLC0415 - loads NumPy

        if not isinstance(top, FastRows):
            return
        waiting = [(top, start)]
        room = _MAX_ROWS
        nodes: list[FastRows] = []
        attributes = []
        while waiting and room > 0 and len(nodes) < _MAX_NODES:
            rows, position = waiting.pop()
            attribute = self._tree.nodes[position].attribute
            if attribute is None or not rows.count or is_pure(rows.tally):
                continue
            room -= rows.count
            nodes.append(rows)
            attributes.append(self._rulings.first_searched(rows.problem, attribute))
            waiting += reversed(self._children(rows, position))
        search_ahead(nodes, attributes, ties=2)

    def _children(self, rows: "FastRows", position: int) -> list[tuple["FastRows", int]]:
        """The rows and the position of each child, if the node's test alone decides them."""
        try:
            matches = literal_matches(rows, self._tree.nodes[position])
        except MismatchError:
            return []
        self._matches[position] = rows, matches
        if not matches:
            return []
        children = self._tree.children[position]
        below = zip(rows.partition_ahead(matches[0].split.test), matches[0].children, strict=False)
        return [(own, children[branch]) for own, branch in below if branch is not None]
