"""python -m tests.campaign PROGRAM [--trees N] [--seed S]: audit a live program's trees for drawn tables.

It fails if any wrong verdict is not one of the program's documented faults, confirmed without purity.
"""

import argparse
import importlib
import sys
import warnings
from collections import Counter


def campaign(program, seeds):
    """How many trees got each verdict, and the reports that no fault explains."""
    counts, unexplained = Counter(), {}
    with warnings.catch_warnings(action="ignore"):
        for seed, report, faults in importlib.import_module(f"tests.campaign.{program}").audits(
            seeds
        ):
            if report.verdict != "wrong":
                counts["conforms" if report.conforms else "undecided"] += 1
            elif faults and all(faults):
                counts[f"wrong: {faults[0]}"] += 1
            else:
                unexplained[seed] = report
    return counts, unexplained


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=["scikit_learn", "rpart", "j48", "spark"])
    parser.add_argument("--trees", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first table")
    given = parser.parse_args()
    counts, unexplained = campaign(given.program, range(given.seed, given.seed + given.trees))
    for seed, report in unexplained.items():
        print(f"Seed {seed}: {report}\n")
    for words, count in [*sorted(counts.items()), ("wrong, and unexplained", len(unexplained))]:
        print(f"{count:6,}  {words}")
    sys.exit(bool(unexplained))
