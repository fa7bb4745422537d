"""The fast path gives the tree of the plain path."""

from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from attrs import evolve
from hypothesis import assume, given
from hypothesis import strategies as st

import purity
from purity import C45, CART, ID3, J48, RPART, SKLEARN, strategies
from purity.api.engine import problem_of
from purity.compiler import learner_of
from purity.fast import sample, screen
from purity.fast.plan import knows
from purity.fast.rows import fast_rows
from purity.spec.numbers import exactly
from purity.spec.parts.missing import Surrogates
from purity.spec.parts.tests import Cuts, Subsets
from tests.peers.tables import random_table
from tests.support import REGRESSION, UNPRUNED_C45, mostly_slow, rows_of, shared

SMALL_RPART = evolve(RPART, min_split=2, min_leaf=1, alpha=0)
RECIPES = {
    **purity.RECIPES,
    "c45": UNPRUNED_C45,
    "rpart": SMALL_RPART,
    "j48 -U -M 1": evolve(J48, prune="none", min_leaf=1, collapse=False),
    "c45 unguarded": evolve(UNPRUNED_C45, average_gain_guard=False),
    "c45 subsets": evolve(C45, cut_by_gain=True, categorical="subset", prune="error-based"),
    "cart fractional": evolve(CART, missing="fractional"),
    "sklearn entropy": evolve(SKLEARN, criterion="gain"),
    "regression": REGRESSION,
    "regression fractional": evolve(REGRESSION, missing="fractional", categorical="multiway"),
    "sklearn regression": evolve(SKLEARN, regression=True),
    "rpart anova": evolve(SMALL_RPART, regression=True),
}


def assert_paths_agree(data, recipe):
    tree = purity.fit(data, recipe, engine="fast")
    assert tree == purity.fit(data, recipe, engine="plain")
    assert purity.predict_all(tree, data, engine="fast") == purity.predict_all(
        tree, data, engine="plain"
    )


@pytest.mark.parametrize("name", mostly_slow(RECIPES))
@given(more=st.data(), weights=st.booleans())
def test_on_hard_tables(name, more, weights):
    recipe = more.draw(strategies.recipes(RECIPES[name]))
    data = more.draw(
        strategies.datasets(min_rows=4, max_rows=20, weights=weights, regression=recipe.regression)
    )
    assume(rows_of(data, recipe).count)
    assert_paths_agree(data, recipe)


@pytest.mark.parametrize(
    "recipe", [ID3, CART, SKLEARN, SMALL_RPART], ids=["id3", "cart", "sklearn", "rpart"]
)
@given(data=strategies.datasets(min_rows=10, max_rows=40, categorical=False, missing=False))
def test_on_complete_numeric_tables(recipe, data):
    assert_paths_agree(data, recipe)


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("shape", [{}, {"categorical": 0, "missing": 0}], ids=["mixed", "complete"])
def test_on_batches_of_unequal_nodes(name, shape):
    recipe = evolve(RECIPES[name], max_depth=6)
    columns = random_table(2, 100, regression=recipe.regression, **shape)
    assert_paths_agree(purity.dataset(columns), recipe)


@pytest.mark.slow
@pytest.mark.parametrize("name", purity.RECIPES)
@pytest.mark.parametrize("file", ["labor", "zoo", "iris", "contact-lenses", "weather.numeric"])
def test_on_real_tables(file, name):
    data = purity.read(shared(f"data/uci/{file}.arff"), ignore=["animal"] if file == "zoo" else [])
    assert_paths_agree(data, purity.RECIPES[name])


@pytest.mark.parametrize("name", ["id3", "c45", "cart", "regression"])
@given(more=st.data())
def test_every_estimate_brackets_its_exact_score(name, more):
    recipe = RECIPES[name]
    data = more.draw(
        strategies.datasets(min_rows=4, max_rows=30, weights=True, regression=recipe.regression)
    )
    rows = fast_rows(problem_of(data, learner_of(recipe)))
    for among in rows.candidates(rows.problem.attributes, ties=99, within=1e30):
        for candidate in among.kept:
            assert candidate.gain.low <= exactly(candidate.gain) <= candidate.gain.high
            if name == "c45":
                information = candidate.split_information
                assert information.low <= exactly(information) <= information.high


@pytest.mark.parametrize("rows", [5, 63, 300])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_sums_in_fixed_point_bracket_the_exact_gain(rows, scale):
    """One outlier sets the unit, and leaves few bits for the other targets."""
    y = [scale, *np.random.default_rng(rows).normal(size=rows - 1)]
    data = purity.dataset({"x": range(rows), "y": y})
    root = fast_rows(problem_of(data, learner_of(REGRESSION)))
    [among] = root.candidates([0], ties=999, within=1e300)
    assert len(among.kept) == rows - 1
    assert all(c.gain.low <= exactly(c.gain) <= c.gain.high for c in among.kept)


def test_long_weights_are_reduced_as_fractions_are():
    random = Random(0)
    for _ in range(300):
        common = random.getrandbits(random.choice([1, 90])) + 1
        top, bottom = (
            common * (random.getrandbits(random.choice([1, 2, 400])) + 1)
            << random.choice([0, 3, 2000])
            for _ in range(2)
        )
        found, expected = sample._quotient(top, bottom), F(top, bottom)
        assert found.as_integer_ratio() == expected.as_integer_ratio()
        assert isinstance(found, int) == (expected.denominator == 1)


def test_an_estimate_equals_its_exact_score():
    rows = fast_rows(problem_of(purity.read("melon"), learner_of(ID3)))
    gain = rows.candidates([0])[0].kept[0].gain
    assert (
        gain == F(4, 7) == gain and hash(gain) == hash(F(4, 7)) and gain != F(4, 7) + F(1, 10**40)
    )
    assert 1 - gain == F(3, 7) and 1 / gain == F(7, 4) and purity.log2(2) * gain == gain


def test_the_shortlists_take_only_parts_that_they_know():
    known = learner_of(CART)
    unknown = [
        evolve(known, search=evolve(known.search, gain=lambda table, missing: 0)),
        evolve(known, search=evolve(known.search, admissible=lambda split, margin: True)),
        evolve(known, search=evolve(known.search, categorical=Subsets(by_prefixes=False))),
        evolve(known, search=evolve(known.search, numeric=Cuts(apart=lambda a, b: True))),
        evolve(known, choice=evolve(known.choice, score=lambda gain, candidate: -gain)),
        evolve(known, missing=type("Other", (Surrogates,), {})()),
    ]
    assert all(knows(learner_of(recipe)) for recipe in RECIPES.values())
    assert not any(map(knows, unknown))


def near_ties():
    """Mirror-image cuts, whose tie is broken by far less than a double can see."""
    random = np.random.default_rng(0)
    for _ in range(40):
        half = [F(int(n), 1000) for n in random.integers(1, 1000, 6)]
        weights = [
            half[0],
            *half[1:],
            *half[:0:-1],
            half[0] + F(int(random.choice([-1, 1])), 10**25),
        ]
        yield purity.dataset({"x": range(12), "y": [*"NYNYYY", *"YYYNYN"]}, weight=weights)


def disagreements(recipe):
    recipe = evolve(recipe, max_depth=1)
    return sum(
        purity.fit(d, recipe, engine="fast") != purity.fit(d, recipe, engine="plain")
        for d in near_ties()
    )


@pytest.mark.parametrize("recipe", [ID3, CART], ids=["entropy", "gini"])
def test_a_bound_that_is_too_narrow_would_be_caught(recipe, monkeypatch):
    assert disagreements(recipe) == 0
    true_bound = screen.error_bound
    monkeypatch.setattr(screen, "error_bound", lambda *sizes: true_bound(*sizes) / 10**5)
    assert disagreements(recipe) > 0


def test_numbers_too_long_for_doubles():
    big = [10**30 + i for i in range(40)]
    data = purity.dataset(
        {"x": big, "z": [F(1, 3) + i % 5 for i in range(40)], "y": [i // 7 % 2 for i in range(40)]}
    )
    for recipe in (ID3, CART, J48, SMALL_RPART):
        assert_paths_agree(data, recipe)
    assert purity.predict_all(purity.fit(data, ID3), data, engine="fast") == [
        i // 7 % 2 for i in range(40)
    ]


@given(strategies.datasets(min_rows=6), strategies.recipes(*purity.RECIPES.values()))
def test_batch_probabilities_are_the_exact_ones_rounded(data, recipe):
    assume(rows_of(data, recipe).count)
    tree = purity.fit(data, recipe)
    names = [a.name for a in data.schema.attributes]
    rows = [
        dict.fromkeys(names),
        {a.name: a.levels[0] if a.levels else 1 for a in data.schema.attributes},
    ]
    expected = [[float(p) for p in purity.distribution(tree, row).values()] for row in rows]
    assert np.allclose(purity.probabilities(tree, rows), expected, atol=1e-14)


@pytest.mark.parametrize("name", ["regression", "sklearn regression", "rpart anova"])
@given(more=st.data())
def test_on_complete_numeric_regression(name, more):
    data = more.draw(
        strategies.datasets(
            min_rows=4, max_rows=40, categorical=False, missing=False, regression=True
        )
    )
    assert_paths_agree(data, more.draw(strategies.recipes(RECIPES[name])))


@pytest.mark.parametrize("name", ["cart", "rpart", "sklearn", "j48"])
def test_a_column_of_identifiers(name):
    """Its levels are far more than a node's rows, and most of its splits tie."""
    columns = random_table(1, 1200, numeric=1, categorical=1)
    columns |= {
        "y": [min(y, "B") for y in columns["y"]],
        "x1": [f"n{row}" if row % 9 else None for row in range(1200)],
    }
    data = purity.dataset(columns).take(range(0, 1200, 12 if name == "rpart" else 8))
    assert_paths_agree(data, evolve(RECIPES[name], max_depth=4, min_leaf=1))
