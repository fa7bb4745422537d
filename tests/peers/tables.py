"""The tables on which purity is compared with other programs."""

from random import Random

ARFF_FILES = [
    "anneal-orig",
    "anneal",
    "audiology",
    "autos",
    "balance-scale",
    "breast-cancer",
    "breast-w",
    "car",
    "colic",
    "contact-lenses",
    "credit-a",
    "credit-g",
    "diabetes",
    "glass",
    "heart-c",
    "heart-h",
    "hepatitis",
    "hypothyroid",
    "ionosphere",
    "iris.2D",
    "iris",
    "kr-vs-kp",
    "labor",
    "lymph",
    "mushroom",
    "primary-tumor",
    "segment-challenge",
    "segment-test",
    "sick",
    "soybean",
    "supermarket",
    "tic-tac-toe",
    "unbalanced",
    "vehicle",
    "vote",
    "weather.nominal",
    "weather.numeric",
    "zoo",
]


def random_table(seed, rows, numeric=3, categorical=2, missing=0.12, regression=False):
    """Columns whose target follows them, with noise."""
    random = Random(seed)
    steps = [random.choice([4, 10, 200]) for _ in range(numeric)] + [
        random.randint(2, 5) for _ in range(categorical)
    ]
    codes = [[random.randrange(step) for _ in range(rows)] for step in steps]
    pulls = [random.uniform(-1, 1) / step for step in steps]
    signal = [
        sum(p * c for p, c in zip(pulls, row, strict=True)) + random.gauss(0, 0.15)
        for row in zip(*codes, strict=True)
    ]
    columns = {
        f"x{i}": [
            None if random.random() < missing else c / 4 if i < numeric else "pqrst"[c]
            for c in cells
        ]
        for i, cells in enumerate(codes)
    }
    ranked, classes = sorted(signal), random.randint(2, 3)
    return columns | {
        "y": [
            round(s * 64) / 8 if regression else "ABC"[ranked.index(s) * classes // rows]
            for s in signal
        ]
    }
