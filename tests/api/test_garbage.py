"""The cycle collector runs less often while a tree grows, and is left as the program had it."""

import gc

import pytest

import purity
from purity.api.garbage import NEW_OBJECTS


@pytest.fixture(autouse=True)
def restored():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


def fit(progress):
    purity.fit(purity.read("weather"), purity.ID3, progress=progress)


@pytest.mark.parametrize(("own", "meanwhile"), [(700, NEW_OBJECTS), (0, 0), (10**6, 10**6)])
def test_the_threshold_is_only_ever_raised_and_comes_back(own, meanwhile):
    gc.set_threshold(own, 7, 9)
    seen = []
    fit(lambda _: seen.append(gc.get_threshold()))
    assert seen[0] == (meanwhile, 7, 9)
    assert gc.get_threshold() == (own, 7, 9)


def test_it_comes_back_after_an_error():
    gc.set_threshold(700)
    with pytest.raises(ZeroDivisionError):
        fit(lambda _: 1 / 0)
    assert gc.get_threshold()[0] == 700


def test_a_threshold_that_the_program_sets_meanwhile_stays():
    gc.set_threshold(700)
    fit(lambda _: gc.set_threshold(123))
    assert gc.get_threshold()[0] == 123
