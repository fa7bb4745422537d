"""A tree says how it was made, and so passes its own audit."""

import pickle
from fractions import Fraction as F
from pathlib import Path
from random import Random

import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import purity
from purity import C45, CART, ID3, RPART, strategies
from tests.support import rows_of, table

IRIS = purity.read("iris")
SMALL_RPART = evolve(RPART, min_split=2, min_leaf=1)


def pruned_again(tree, data, sets, random):
    held = data.take(random.choices(range(len(data)), k=6))
    match random.randrange(5):
        case 0:
            return purity.prune_pessimistic(
                tree, bottom_up=random.random() < 0.5, standard_error=False
            )
        case 1:
            return purity.prune_error_based(
                tree, data, confidence=0.5, subtree_raising=random.random() < 0.7
            )
        case 2:
            return purity.prune_cost_complexity(tree, random.choice([0, 0.02, 0.06]))
        case 3:
            return purity.prune_cost_complexity(
                tree, random.choice(purity.pruning_path(tree, cost="impurity")[:3])
            )
    again = purity.prune_reduced_error(tree, held, strict_improvement=random.random() < 0.7)
    sets.append(held)
    return again


@pytest.mark.slow
@settings(max_examples=5 * settings.default.max_examples)
@given(
    data=strategies.datasets(min_rows=8, max_rows=24, extremes=False),
    recipe=st.sampled_from([*purity.RECIPES.values(), SMALL_RPART]),
    seed=st.integers(0, 10**6),
)
def test_after_any_sequence_of_pruners_a_tree_passes_its_own_audit(data, recipe, seed):
    assume(rows_of(data, recipe).count)
    tree, sets, random = purity.fit(data, recipe), [], Random(seed)
    for _ in range(random.randint(1, 4)):
        tree = pruned_again(tree, data, sets, random)
        report = purity.audit(tree, data, validation=sets or None, tolerance=0, suggest=False)
        assert report.conforms, str(report)
    assert purity.from_json(purity.to_json(tree)) == tree


def test_the_recipe_tells_what_it_truly_can():
    grown = purity.fit(IRIS, CART)
    once = purity.prune_cost_complexity(grown, 0.01)
    assert once == purity.fit(IRIS, evolve(CART, prune="cost-complexity", alpha=0.01))
    assert purity.prune_cost_complexity(once, 0.1) == purity.prune_cost_complexity(grown, 0.1)
    less = purity.prune_cost_complexity(once, 0.001)
    assert less.recipe == once.recipe and less.history == (
        purity.Pruned(evolve(once.recipe, alpha=0.001)),
    )


def test_later_pruning_is_named_replayed_and_checked(run):
    tree = purity.prune_cost_complexity(purity.fit(IRIS), 0.1)
    words = "c45, pruned again with prune=cost-complexity, alpha=0.1"
    assert words in str(tree) and str(purity.audit(tree, IRIS)).startswith(f"RIGHT under {words}.")
    alone = purity.audit(tree, IRIS, C45)
    assert alone.verdict == "wrong" and "name no recipe" in alone.remedies[0]
    assert purity.audit(purity.cut_back(tree, [2]), IRIS).verdict == "wrong"
    purity.save(purity.prune_reduced_error(tree, IRIS), "t.json")
    assert run("audit", "t.json", "iris", "--validation", "iris")[0] == 0


def test_an_alpha_in_bits_is_recorded_as_a_fraction_that_prunes_alike():
    # The two lower forks differ in strength by far less than a double can show.
    data = purity.dataset(
        {"a": [*"ppqq"], "b": [*"uvuv"], "y": [*"ABCD"]}, weight=[1, 2, 1, 2 + F(1, 10**40)]
    )
    tree = purity.fit(data, ID3)
    path = purity.pruning_path(tree, cost="impurity")
    assert [step.leaves for step in path] == [4, 3, 2, 1]
    for step in path:
        pruned = purity.prune_cost_complexity(tree, step)
        assert pruned.leaves == step.leaves and pruned == purity.fit(data, pruned.recipe)


def test_two_validation_sets_are_asked_for_and_not_guessed():
    data = table("a = p p q q; b = u v u v; y = A B C D")
    first, second = table("a = p q q; b = u u v; y = A C D"), table("a = p; b = u; y = A")
    tree = purity.prune_reduced_error(
        purity.fit(data, evolve(ID3, prune="reduced-error"), validation=first), second
    )
    assert purity.audit(tree, data, validation=[first, second]).conforms
    with pytest.raises(purity.PurityError, match="2 times, and not always by this one"):
        purity.audit(tree, data, validation=first)
    with pytest.raises(purity.PurityError, match="one for each of the 2"):
        purity.audit(tree, data, validation=[first] * 3)


def test_a_forests_member_is_audited_on_its_own_sample(run):
    forest = purity.fit_forest(IRIS, trees=2, seed=3)
    member = purity.prune_pessimistic(forest.trees[1])
    assert member.history[0] == purity.Sampled(seed=3, number=1, attributes_per_node=2)
    purity.save(member, "t.json")
    report = purity.audit(Path("t.json"), IRIS)
    assert report.conforms and report.waived == ("pruning",) and "tree 1 of a forest" in str(report)
    assert run("audit", "t.json", "iris", "--max-depth", 1)[0] == 1
    for trees in (forest.trees[::-1], (purity.fit(IRIS, CART),)):
        purity.save(other := evolve(forest, trees=trees), "f.json")
        assert purity.load_forest("f.json") == other == pickle.loads(pickle.dumps(other))
