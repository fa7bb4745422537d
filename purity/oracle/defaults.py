"""The oracle's default bounds. They lie apart so that the command line can start without it."""

TOLERANCE = 1e-9  # the share of a node's impurity that counts as rounding
SEARCH = 10_000  # nodes grown or judged again under another way of breaking ties
TABLES, SECONDS, TIMEOUT = 1_000, 60.0, 10.0  # of a hunt, and of one run in it
