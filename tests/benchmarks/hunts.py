"""python -m tests.benchmarks.hunts: datasets per CPU second in a hunt of scikit-learn's trees.

The working tree and the last release take turns, each in a process of its own.
"""

import os
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory

from tests.release.releases import RELEASES, unpack
from tests.support import ROOT

RUNS = 7
HUNT = """
import time
import purity
from sklearn.tree import DecisionTreeClassifier

def learn(rows):
    X = [[value for name, value in row.items() if name != "y"] for row in rows]
    return DecisionTreeClassifier(random_state=0).fit(X, [row["y"] for row in rows])

options = {"categorical": False, "missing": False, "extremes": False, "seconds": 3600}
purity.hunt(learn, "sklearn", tables=5, **options)  # which imports what it needs
start = time.process_time()
found = purity.hunt(learn, "sklearn", tables=300, **options)
assert found, str(found)
seconds = time.process_time() - start
print(found.tables / seconds, found.splits / seconds)
"""


def rates(folder):
    env = os.environ | {"PYTHONPATH": str(folder)}
    output = subprocess.check_output([sys.executable, "-P", "-c", HUNT], env=env)
    return [float(word) for word in output.split()]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        release = unpack(RELEASES[-1], folder)
        pairs = [(rates(ROOT), rates(release)) for _ in range(RUNS)]
    for at, unit in enumerate(("datasets", "splits")):
        now = statistics.median(ours[at] for ours, _ in pairs)
        before = statistics.median(theirs[at] for _, theirs in pairs)
        print(f"{now:.0f} {unit} per CPU second, against {before:.0f}: {now / before:.1f} times")
