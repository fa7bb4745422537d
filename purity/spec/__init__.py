"""ID3, C4.5 and CART as pure functions in exact arithmetic.

Read in this order:

    numbers, bits              exact numbers, logarithms included
    impurity, information      the measures, on plain weights
    data, tally, tree, recipe  the records
    splits, subsets            the tests an attribute offers
    missing, surrogates        rows whose value is unknown
    choose, stopping, grow     the grower
    prune/, predict, learn     what follows growth

Rules see rows only as tallies, through `rows`; `plain` is what looks at each row.
`peers` holds the special rules of J48, scikit-learn and rpart, and can be skipped.

Notation: D is the rows at a node, D' those whose value of the attribute is known,
D'_v those of them in branch v, and |D| is a sum of row weights.
"""
