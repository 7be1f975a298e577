import pytest

from engine.errors import ModelError
from engine.models.card import read_card
from engine.models.registry import MODELS, folder_of, settings_for


@pytest.mark.parametrize("name", MODELS)
def test_every_preset_and_grid_value_is_a_valid_setting(name):
    entry = MODELS[name]
    for preset in entry.presets:
        for setting, values in {
            **entry.grid,
            **{key: [one] for key, one in entry.presets[preset].items()},
        }.items():
            for value in values:
                assert getattr(settings_for(name, preset, {setting: value}), setting) == value


@pytest.mark.parametrize("name", MODELS)
def test_a_model_has_just_the_settings_that_its_presets_give_values_for(name):
    entry = MODELS[name]
    assert all(values.keys() == entry.settings.meanings().keys() for values in entry.presets.values())


def test_typed_values_are_understood():
    settings = settings_for("gru", "paper", {"learning_rate": "1e-5", "balanced": "yes", "base": None})
    assert (settings.learning_rate, settings.balanced, settings.hidden) == (1e-5, True, 300)


@pytest.mark.parametrize(
    ("preset", "changes", "message"),
    [
        ("slow", {}, "its presets are full, paper, quick"),
        ("full", {"trees": 5}, "trees is not a setting of gru; it has learning_rate"),
        ("full", {"epochs": "many"}, "epochs can't be many"),
        ("full", {"epochs": 0}, "epochs can't be 0"),
        ("full", {"hidden": 6}, "hidden can't be 6"),
        ("full", {"learning_rate": "nan"}, "learning_rate can't be nan"),
    ],
)
def test_a_wrong_setting_is_named(preset, changes, message):
    with pytest.raises(ModelError, match=message):
        settings_for("gru", preset, changes)


def test_a_setting_without_an_upper_limit_must_still_be_finite():
    with pytest.raises(ModelError, match="cost can't be inf"):
        settings_for("svm", "full", {"cost": "inf"})


def test_a_name_without_weights_says_to_train_it_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="upstander train gru"):
        read_card(folder_of("gru"))
    (tmp_path / "gru").mkdir()
    (tmp_path / "gru" / "card.json").touch()
    assert folder_of("gru") == tmp_path / "gru"
