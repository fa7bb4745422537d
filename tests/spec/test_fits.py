"""Which tests fit a schema."""

import pytest

from purity import OneLevel, Subset, Threshold
from purity.spec.tree import fits
from tests.support import table

SCHEMA = table(
    "x = 1 2 3; c = p q r; o = lo mid hi; y = N Y Y", ordered={"o": ["lo", "mid", "hi"]}
).schema


@pytest.mark.parametrize(
    "test", [Threshold(0, -7), Threshold(2, 0), OneLevel(1, 0), Subset(1, (0,), (2,))]
)
def test_these_fit(test):
    assert fits(test, SCHEMA)


@pytest.mark.parametrize(
    "test",
    [
        Threshold(3, 0),
        Threshold(0, 2**1024),
        Threshold(0, -(2**1024)),
        Threshold(2, 2),
        OneLevel(0, 0),
        Subset(1, (0,), ()),
        Subset(1, (), (0,)),
        "x <= 2",
    ],
)
def test_these_do_not(test):
    assert not fits(test, SCHEMA)
