import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from tests.support import assert_close

STORED = Path(__file__).parent.parent / "stored" / "fit-1.json"
SCALED = STORED.with_name("fit-2.json")
POLL = noe.load("clinton-gore")


@pytest.mark.parametrize(
    "model",
    [
        noe.PaperModel(2, 3),
        noe.LayeredModel(2, 1, 2),
        noe.ProjectiveModel(2, 2),
        noe.InstrumentModel(2, 1),
        noe.OrderFreeModel(2),
        noe.RepetitionModel(2),
        noe.MarkovModel(2),
        noe.CarelessModel(2),
        noe.LatentClassModel(2, 2),
        noe.LatentRepetitionModel(2, 1),
        noe.CarryOverModel(2, 2),
        noe.HiddenMarkovModel(2, 2),
        noe.QubitModel(2),
        noe.RotationModel(),
        noe.SaturatedModel(POLL.orders),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_fit_comes_back_exactly(model, tmp_path):
    best = noe.fit(model, POLL, rng=0, restarts=1)
    noe.save_fit(tmp_path / "fit.json", best, POLL.questions)
    loaded = noe.load_fit(tmp_path / "fit.json")
    assert (loaded.model, loaded.deviance) == (model, best.deviance)
    assert_close(loaded.predict("Gore > Clinton"), model.distribution(best.params, [1, 0]), 0)
    with pytest.raises(FileExistsError):
        noe.save_fit(tmp_path / "fit.json", best)


def test_the_stored_file_predicts_an_unseen_order():
    loaded = noe.load_fit(STORED)
    assert (loaded.model, round(loaded.deviance, 2)) == (noe.RepetitionModel(2), 2.94)
    assert loaded.scales == (noe.Scale.yes_no(),) * 2
    assert_close(loaded.predict(["Gore", "Gore"]), [103 / 432, 0, 0, 329 / 432], 0.02)
    with pytest.raises(ValueError, match="names 'Bush'"):
        loaded.predict("Gore>Bush")


SCALES = (
    noe.Scale.rating([1, 2, float("nan")], ["low", "high", "don't know"]),
    noe.Scale("yes/no", ("under 50", "50 or more"), (0.0, 1.0), merged=True),
    noe.Scale.lead_in(),
)


def test_a_fit_keeps_its_scales(tmp_path):
    tasks = noe.Tasks.from_answers([2, 0, 1], [[None, 2, 0], [None, 0, 1]], scales=SCALES)
    best = noe.fit(noe.named_model("latent:1", tasks), tasks, rng=0)
    noe.save_fit(tmp_path / "scaled.json", best, tasks)
    noe.save_fit(tmp_path / "bare.json", best)
    assert noe.load_fit(tmp_path / "scaled.json").scales == SCALES
    assert noe.load_fit(tmp_path / "bare.json").scales[0].labels == ("0", "1", "2")
    with pytest.raises(ValueError, match=r"scales must have the levels of .* got \(2, 2, 3\)"):
        noe.save_fit(tmp_path / "wrong.json", best, scales=SCALES[::-1])


def test_the_stored_file_of_version_2_has_its_scales():
    loaded = noe.load_fit(SCALED)
    assert (loaded.model, loaded.scales) == (noe.LatentClassModel(3, 1, levels=(3, 2, 2)), SCALES)
    assert_close(loaded.predict("A"), [0.5, 0.3, 0.2], 1e-4)


NAMES = st.sampled_from(["PaperModel", "SaturatedModel", "n_questions", "orders", "dim", "x"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NAMES | st.just(10**400),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=6,
)
FIELDS = [
    "version",
    "model",
    "class",
    "arguments",
    "n_questions",
    "questions",
    "params",
    "scales",
    "labels",
    "values",
    "deviance",
]


@given(
    st.sampled_from([STORED, SCALED]),
    st.dictionaries(st.sampled_from(FIELDS), JUNK, min_size=1, max_size=2),
)
def test_a_damaged_file_loads_or_is_named(tmp_path_factory, stored, changes):
    def damaged(fields):
        return {name: changes.get(name, value) for name, value in fields.items()}

    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(json.loads(stored.read_text(), object_hook=damaged)))
    try:
        loaded = noe.load_fit(path)
    except ValueError as error:
        said = str(error)
    else:
        assert_close(loaded.predict([0, 1]).sum(), 1, 1e-9)
        return
    assert "damaged.json" in said
