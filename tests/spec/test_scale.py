"""Deep trees, long weights, and real tables."""

import copy
import inspect
import os
import pickle
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from attrs import evolve

import purity
from purity import C45, CART, ID3
from purity.show.nested import nested_json
from purity.show.words import places
from tests.peers.tables import ARFF_FILES
from tests.support import TEXTBOOK, UNPRUNED_C45, shared, staircase


@contextmanager
def shallow_stack():
    """Room for 150 more frames, so that anything that recurses on depth fails."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 150)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@pytest.mark.slow
def test_a_tree_1500_levels_deep(tmp_path):
    data = staircase(1501)
    tree = purity.fit(data, CART)
    assert tree.depth == 1500
    purity.to_json(tree)  # loads libraries, which needs a deep stack
    with shallow_stack():
        assert [purity.predict(tree, {"x": x}) for x in (1500, 1501)] == ["Y", "N"]
        assert purity.predict_all(tree, data) == ["NY"[i % 2] for i in range(1501)]
        assert len(str(tree).splitlines()) == 3002 and "3001 nodes" in repr(tree)
        assert nested_json(purity.to_nested(tree)).count("{") == 3000
        purity.save(tree, tmp_path / "deep.json")
        for twin in (
            pickle.loads(pickle.dumps(tree)),
            copy.deepcopy(tree),
            purity.load(tmp_path / "deep.json"),
        ):
            assert twin == tree and hash(twin) == hash(tree)
        assert purity.audit(purity.to_nested(tree), data, CART).conforms


@pytest.mark.slow
def test_growing_and_pruning_use_no_recursion():
    data = staircase(250)
    purity.fit(data, evolve(CART, max_depth=1))
    with shallow_stack():
        tree = purity.fit(data, CART)
        assert purity.prune_pessimistic(tree).leaves == 1
        assert purity.prune_reduced_error(tree, data).nodes == tree.nodes
        assert (
            purity.pruning_path(tree)[0].leaves
            == purity.prune_cost_complexity(tree, 0).leaves
            == 250
        )
        assert purity.prune_error_based(tree, data, confidence=0.9).leaves == 250
        assert purity.explain(data, CART, node=400).to_html().count("<details") == 1


def test_weights_grow_no_faster_than_depth():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 8))
    y = x[:, :3].sum(axis=1) + random.normal(size=500) > 0
    x[random.random(x.shape) < 0.3] = np.nan
    tree = purity.fit(purity.dataset(x, target=y), UNPRUNED_C45)
    assert tree.rounded and tree.depth > 20
    for place in places(tree):
        assert max(w.denominator.bit_length() for w in tree.nodes[place.position].tally) <= 140 * (
            place.depth + 1
        )


@pytest.mark.parametrize(
    ("file", "recipe"),
    [
        ("uci/labor.arff", ID3),
        ("uci/labor.arff", UNPRUNED_C45),
        ("uci/hepatitis.arff", UNPRUNED_C45),
        ("textbook/watermelon-2.0-alpha.csv", ID3),
        ("textbook/watermelon-2.0-alpha.csv", C45),
    ],
)
def test_rounded_shares_give_the_same_tests_and_labels(file, recipe):
    data = purity.read(shared(f"data/{file}"), ignore=["编号"] if "melon" in file else [])
    rounded, exact = purity.fit(data, recipe), purity.fit(data, evolve(recipe, round_shares=False))
    assert purity.to_nested(rounded) == purity.to_nested(exact) and not exact.rounded
    assert rounded.rounded or "hepatitis" not in file


@pytest.mark.slow
def test_every_arff_file_is_read():
    for name in ARFF_FILES:
        lines = [line.strip() for line in shared(f"data/uci/{name}.arff").read_text().splitlines()]
        lines = [line.lower() for line in lines if line and not line.startswith("%")]
        data = purity.read(shared(f"data/uci/{name}.arff"))
        assert len(data.columns) + 1 == sum(line.startswith("@attribute") for line in lines)
        assert len(data) == sum(not line.startswith("@") for line in lines)


@pytest.mark.parametrize("recipe", TEXTBOOK.values(), ids=TEXTBOOK)
@pytest.mark.parametrize("name", ["breast-cancer", "glass", "labor", "lymph"])
def test_fit_save_load_and_predict_on_real_tables(name, recipe):
    data = purity.read(shared(f"data/uci/{name}.arff"))
    tree = purity.fit(data, recipe)
    loaded = purity.from_json(purity.to_json(tree))
    right = sum(
        data.schema.classes[y] == guess
        for y, guess in zip(data.target.cells(), purity.predict_all(loaded, data), strict=True)
    )
    assert loaded == tree and right >= max(tree.nodes[0].tally)


@pytest.mark.slow
def test_equal_input_gives_equal_bytes_under_any_hash_seed():
    code = (
        "import purity\n"
        "for name in ('melon', 'weather-numeric', 'iris'):\n"
        "    for recipe in purity.RECIPES.values(): print(purity.to_json(purity.fit(purity.read(name), recipe)))\n"
        "print(purity.to_json(purity.fit_forest(purity.read('weather'), trees=3)))"
    )
    outputs = {
        subprocess.run(
            [sys.executable, "-c", code],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "012"
    }
    assert len(outputs) == 1
