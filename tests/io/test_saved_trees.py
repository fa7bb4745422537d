"""The json format. The samples in tests/data must open in every later release: never rewrite them."""

import hashlib
import json
from fractions import Fraction as F
from importlib.resources import files

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purity
from purity.io.treefile import load_model
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "data" / "format-1"
SCHEMA = json.loads((files("purity") / "schemas" / "tree.schema.json").read_text())


@pytest.mark.parametrize(
    ("name", "row", "label"),
    [
        ("melon-id3", {"colour": "pale", "texture": "clear"}, "no"),
        ("weather-j48", {"outlook": "sunny", "humidity": 75}, "yes"),
        ("weather-rpart", {"outlook": "overcast"}, "yes"),
        ("labels-sklearn", {"x": 1}, F(1, 3)),
        ("regression", {"x": 2}, F(3, 4)),
        ("forest", {"colour": "dark", "texture": "blurred"}, "yes"),
    ],
)
def test_a_sample_of_format_1_opens_whole(name, row, label):
    model, saved = (
        load_model(SAMPLES / f"{name}.json"),
        json.loads((SAMPLES / f"{name}.json").read_text()),
    )
    assert purity.predict(model, row) == label
    assert json.loads(purity.to_json(model)) == saved
    jsonschema.validate(saved, SCHEMA)


@pytest.mark.parametrize(
    ("name", "events"),
    [("tree", [purity.Custom, purity.Pruned]), ("forest", [purity.Custom, purity.Sampled])],
)
def test_a_sample_of_format_2_opens_whole(name, events):
    path = SAMPLES.with_name("format-2") / f"{name}.json"
    model, saved = load_model(path), json.loads(path.read_text())
    assert list(map(type, getattr(model, "trees", [model])[0].history)) == events
    assert purity.predict(model, {"colour": "dark", "texture": "blurred"}) == "yes"
    assert json.loads(purity.to_json(model)) == saved and saved["version"] == 2
    jsonschema.validate(saved, SCHEMA)


def test_the_schema_refuses_a_bad_node():
    saved = json.loads((SAMPLES / "melon-id3.json").read_text())
    saved["nodes"][0]["tally"] = [4, 3]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(saved, SCHEMA)


def test_a_tree_and_a_forest_are_not_taken_for_each_other():
    with pytest.raises(purity.PurityError, match="load_forest"):
        purity.load(SAMPLES / "forest.json")
    with pytest.raises(purity.PurityError, match="not a forest"):
        purity.load_forest(SAMPLES / "regression.json")


def spots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from spots(value[key])


ODD = [
    None,
    True,
    -1,
    0,
    1,
    99,
    1.5,
    "",
    "0",
    "-1",
    "1/0",
    "7/3",
    "stay",
    "every branch",
    "subset",
    [],
    [0],
    ["1"],
    {},
    {"kind": "known"},
]


@settings(max_examples=8 * settings.default.max_examples)
@given(
    st.sampled_from([p for p in sorted(SAMPLES.parent.glob("format-*/*")) if p.stem != "forest"]),
    st.data(),
)
def test_a_forged_file_works_or_raises_puritys_error(path, more):
    document = json.loads(path.read_text())
    del document["sha256"]
    holder, key = more.draw(st.sampled_from(list(spots(document))))
    holder[key] = more.draw(st.sampled_from(ODD))
    digest = hashlib.sha256(
        json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()
    try:
        tree = purity.from_json(json.dumps(document | {"sha256": digest}))
        (
            purity.predict(tree, {}),
            purity.to_text(tree),
            purity.to_dot(tree),
            purity.pruning_path(tree),
        )
    except purity.PurityError as error:
        assert "checksum" not in str(error) or key == "version"


@given(st.text())
def test_arbitrary_text_is_refused(text):
    with pytest.raises(purity.PurityError):
        purity.from_json(text)
