"""Each fault of a published learner: the learner, the smallest table, and the right answer at the first wrong node."""

FAULTS = [
    ("c45-decision-tree", "x0 = p q; y = N Y", "x0"),
    ("c45-decision-tree", "x0 = t t p p; x1 = r t q s; y = Y N Y Y", "x1"),
    ("c50py", "x0 = 0.3 0.30000000000000004; y = Y N", "x0 <= 0.30000000000000002"),
    ("chefboost", "x0 = p q ?; x1 = u v u; y = N N Y", "x1"),
    (
        "chefboost, numbers",
        f"x0 = {' '.join(map(str, range(1, 22)))}; y = N N{' Y' * 19}",
        "x0 <= 2.5",
    ),
    ("imodels", "x0 = 0 0 2 0 0; x1 = 0 0 2 2 2; y = Y Y N Y N", "x1 <= 1"),
    ("mlpack", "x0 = 0 1; y = N Y", "x0 <= 0.5"),
    ("LightGBM", "x0 = 1 7 1 1; x1 = 0 1 0 1; y = 0 0 1 1", "x1 <= 0.5"),
    ("decision-tree", "x0 = p p p; y = M N N", "N"),
    ("c4.5", "x0 = r r r; y = N Y N", "N"),
    ("c4.5", "x0 = p t p; x1 = r r p; y = Y N Y", "x0"),
    ("ml-cart", "x0 = 1 0 0; y = N Y N", "x0 <= 0.5"),
    ("tree, gini", "x0 = 1 4 5; y = Y N N", "x0 <= 2.5"),
    ("randomForest", "x0 = 2 2; y = Y N", "a leaf"),
]


def columns_in(text):
    def cell(word):
        return None if word == "?" else word if word.isalpha() else float(word)

    parts = (column.partition(" = ") for column in text.split("; "))
    return {name: [*map(cell, cells.split())] for name, _, cells in parts}
