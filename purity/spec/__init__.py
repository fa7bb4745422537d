"""The engine: one grower, and the pure parts that a learner is made of, in exact arithmetic.

For ID3, C4.5 and CART as the books print them, read `purity.textbook` first. Then:

    numbers, bits, ties        exact numbers, logarithms included, and how they tie
    impurity, information      the measures, on plain weights
    data, tally, tree, walks   the records
    learner, algorithms        a learner as a record of parts; the three algorithms as such
    parts/                     tests, choosing, stops, missing values and labels
    choose, grow               which splits may win, and the grower
    prune/, predict            what follows growth

Rules see rows only as tallies, through `rows`; `plain` is what looks at each row.

Notation: D is the rows at a node, D' those whose value of the attribute is known,
D'_v those of them in branch v, and |D| is a sum of row weights.
"""
