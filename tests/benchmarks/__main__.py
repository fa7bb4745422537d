"""python -m tests.benchmarks [--runs N] [WORD ...]: purity beside its peers, in one run. Linux only.

Each job has a process of its own, so that its peak memory can be read, and runs there N times.
WORDs select the comparisons whose names hold them; `files` times every reference table instead.
"""

import argparse
import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import purity
from tests.benchmarks.jobs import ADULT, measure

# Our job, the jobs of which the fastest is the yardstick, and the target for the ratio.
COMPARISONS = [
    ("cart, no surrogates", ["scikit-learn"], 0.8),
    ("cart", ["scikit-learn"], 1.5),
    ("sklearn recipe", ["scikit-learn"], 0.8),
    ("audit", ["sklearn recipe"], 1.5),
    ("cart, 5 classes", ["scikit-learn, 5 classes"], 2),
    ("cart, regression", ["scikit-learn, regression"], 2),
    ("c45, 30% missing", ["c45, complete"], 10),
    ("c45, mixed", ["c50py", "chefboost"], 1),
    ("predict", ["scikit-learn's predict"], 5),
    ("1,000,000 rows", ["100,000 rows"], 15),
    ("purity fit weather", ["import sklearn.tree"], 0.4),
    ("j48 on adult", ["Weka"], 2),
    ("rpart on adult", ["R's rpart"], 8),
    ("read", ["pandas.read_csv"], 15),
    ("purity fit FILE", ["a script of pandas and scikit-learn"], 1),
    ("explain diabetes", ["fit diabetes"], 20),
    ("rpart, 10,000 identifiers", ["rpart, 1,000 identifiers"], 15),
    ("cart, 10,000 identifiers", ["cart, 1,000 identifiers"], 15),
    ("audit of a forest", ["fit of a forest"], 2),
]
ELSEWHERE = {
    "purity fit weather",
    "import sklearn.tree",
    "purity fit FILE",
    "a script of pandas and scikit-learn",
    "Weka",
    "R's rpart",
}  # memory is not measured


def compare(words, runs):
    @cache
    def measured(name):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(measure, name, runs).result()

    print(
        "| Work | Beside | Seconds | Ratio | Target | Added peak memory, MB |\n|---|---|---|---|---|---|"
    )
    for name, peers, target in COMPARISONS:
        if not words or any(word in name for word in words):
            (ours, our_peak), peer = measured(name), min(peers, key=measured)
            theirs, their_peak = measured(peer)
            memory = " / ".join(
                "-" if n in ELSEWHERE else f"{p:.0f}"
                for n, p in ((name, our_peak), (peer, their_peak))
            )
            missed = "" if ours / theirs <= target else ", missed"
            print(
                f"| {name} | {peer} | {ours:.3g} / {theirs:.3g} | {ours / theirs:.2f} | {target}{missed} | {memory} |",
                flush=True,
            )


def files():
    warnings.simplefilter("ignore")
    print("| Table | Rows | Recipe | Seconds to fit | Leaves |\n|---|---|---|---|---|")
    for path in [*sorted(ADULT.parent.glob("*.arff")), ADULT]:
        data = purity.read(path)
        for name in ("id3", "c45", "cart"):
            start = time.perf_counter()
            tree = purity.fit(data, purity.RECIPES[name])
            seconds, loaded = time.perf_counter() - start, purity.from_json(purity.to_json(tree))
            assert loaded == tree and len(purity.predict_all(loaded, data)) == len(data)
            print(
                f"| {path.stem} | {len(data)} | {name} | {seconds:.2f} | {tree.leaves} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    files() if given.words == ["files"] else compare(given.words, given.runs)
