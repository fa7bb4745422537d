"""Small nodes are searched together, and a user still hears from a tree while it grows."""

import warnings
from functools import partial

import pytest
from attrs import evolve

import purity
from purity import C45, CART, ID3
from purity.api import growing
from purity.fast import batch
from tests.peers.tables import random_table
from tests.support import REGRESSION, UNPRUNED_C45

UNAIDED = evolve(CART, max_surrogates=0)


def dataset(rows, **shape):
    return purity.dataset(random_table(0, rows, **shape))


@pytest.fixture
def batches(monkeypatch):
    """The number of nodes in each batch so far."""
    sizes = []
    make = batch.Batch.__init__

    def counting(self, requests):
        sizes.append(len(requests))
        make(self, requests)

    monkeypatch.setattr(batch.Batch, "__init__", counting)
    return sizes


WORK = {
    "complete": lambda: purity.fit(dataset(400, categorical=0, missing=0), UNAIDED),
    "surrogates": lambda: purity.fit(dataset(300), CART),
    "fractional": lambda: purity.fit(dataset(120), C45),
    "regression": lambda: purity.fit(dataset(200, regression=True), REGRESSION),
    "forest": lambda: purity.fit_forest(dataset(40, missing=0), UNAIDED, trees=50),
    "folds": lambda: purity.validated_path(dataset(400, missing=0), UNAIDED, folds=2),
}


@pytest.mark.parametrize("name", WORK)
def test_a_batch_holds_several_nodes(name, batches):
    WORK[name]()
    assert sum(batches) > 2 * len(batches) > 0


@pytest.mark.parametrize("grow", [purity.fit, partial(purity.fit_forest, trees=2)])
@pytest.mark.parametrize("waive", [(), "attribute"])
def test_an_audit_searches_its_nodes_in_batches(grow, waive, batches):
    data = dataset(150, numeric=6, categorical=0, missing=0)
    model = grow(data, UNAIDED)
    batches.clear()
    assert purity.audit(model, data, UNAIDED, waive=waive).conforms
    assert sum(batches) > 2 * len(batches) > 0


def test_progress_is_reported_between_batches(batches):
    reports = []
    purity.fit(dataset(400), UNAIDED, progress=lambda done: reports.append((len(batches), done)))
    fractions = [done for _, done in reports]
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)
    assert len({searched for searched, done in reports if 0 < done < 1}) > 3


def test_runaway_growth_is_reported_before_it_ends(batches):
    data = dataset(50, numeric=8, categorical=0, missing=0.4)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*is still growing")
        with pytest.raises(purity.Notice, match="100 tests for 50 rows"):
            purity.fit(data, ID3)
    searched_by_then = sum(batches)
    batches.clear()
    purity.fit(data, ID3)
    assert searched_by_then < sum(batches)


def warnings_of(data, recipe):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tree = purity.fit(data, recipe)
    return tree, [str(w.message) for w in caught if "c45r8" in str(w.message)]


@pytest.mark.slow
def test_growth_that_pruning_removes_gets_a_warning_that_names_c45r8():
    data = dataset(1200, numeric=6, categorical=0, missing=0.3)
    full, unwarned = warnings_of(data, UNPRUNED_C45)
    kept, [warning] = warnings_of(data, C45)
    assert f"grew to {len(full.nodes):,} nodes, and pruning kept {len(kept.nodes):,}" in warning
    assert not unwarned
    suggested = purity.fit(data, evolve(purity.RECIPES["c45r8"], prune="none"))
    assert len(suggested.nodes) < len(full.nodes) / 2


@pytest.mark.parametrize(
    ("recipe", "shape", "is_expected"),
    [
        ("c45", {}, True),
        ("c45", {"missing": 0}, False),
        ("c45", {"numeric": 0}, False),
        ("c45r8", {}, False),
        ("cart", {}, False),
    ],
)
def test_c45r8_is_suggested_only_where_it_would_help(recipe, shape, is_expected, monkeypatch):
    monkeypatch.setattr(growing, "WASTED_NODES", 0)
    monkeypatch.setattr(growing, "WASTED_FACTOR", 0)
    assert bool(warnings_of(dataset(40, **shape), recipe)[1]) == is_expected
