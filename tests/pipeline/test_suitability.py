"""Clouds that are unlike the training data."""

from dataclasses import replace

import numpy as np
import pytest

import midrib
from midrib.pipeline.suitability import measures, seen_in
from midrib.simulate import room, town

TOWN, ROOM = town(1, 24), room(0, 0.05)
INTENSITY = np.linspace(0, 255, len(ROOM), dtype=np.float32)
ROOM = replace(ROOM, channels={"intensity": INTENSITY})


@pytest.fixture(scope="module")
def room_model(untrained):
    seen = seen_in([measures({"xyz": ROOM.xyz, **ROOM.channels})])
    return untrained(features=["intensity", "height"], scene="indoor", seen=seen)


def test_a_cloud_like_the_training_data_gets_no_warning_at_any_floor_level(room_model, caplog):
    upstairs = room_model.predict_proba(replace(ROOM, xyz=ROOM.xyz + np.array([0, 0, 64])))
    np.testing.assert_allclose(upstairs, room_model.predict_proba(ROOM), atol=0.01)
    assert not caplog.text


@pytest.mark.parametrize(
    ("cloud", "warning"),
    [
        (ROOM[np.random.default_rng(0).random(len(ROOM)) < 0.04], "points are 0.2"),
        (replace(ROOM[::8], xyz=ROOM.xyz[::8] * 1000), "check its units"),
        (replace(ROOM, xyz=ROOM.xyz / 1000), "distinct points"),
        (replace(ROOM, xyz=ROOM.xyz * [1, 1, 2.5]), "which axis is up"),
        (replace(ROOM, channels={"intensity": INTENSITY * 256}), "intensity reaches"),
    ],
)
def test_each_mismatch_is_named(room_model, caplog, cloud, warning):
    room_model.predict(cloud)
    assert "may get poor labels" in caplog.text and warning in caplog.text


def test_units_and_the_up_axis_can_be_given(town_model):
    lying = replace(TOWN, xyz=TOWN.xyz[:, [1, 2, 0]] * 1000)
    assert (town_model.predict(lying, units="mm", up="y") == TOWN.labels).mean() > 0.9


def denser(cloud, times):
    copies = cloud[np.tile(np.arange(len(cloud)), times)]
    return replace(
        copies, xyz=copies.xyz + np.random.default_rng(0).normal(0, [0.1, 0.1, 0.01], copies.xyz.shape)
    )


def test_a_much_denser_cloud_is_labelled_as_well(town_model):
    cloud = denser(TOWN, 25)
    assert (town_model.predict(cloud) == cloud.labels).mean() > 0.88


def test_a_denser_cloud_is_thinned_even_if_training_clouds_were_not(untrained, monkeypatch):
    model, sizes = untrained(voxel=0), []
    real = model.model.predict_proba
    monkeypatch.setattr(
        model.model, "predict_proba", lambda scan, *rest: sizes.append(len(scan.points)) or real(scan, *rest)
    )
    model.predict(TOWN), model.predict(denser(TOWN, 25))
    assert sizes[0] == len(TOWN) and sizes[1] < 3 * len(TOWN)


def test_a_missing_channel_is_filled_in_only_on_request(town_model, caplog):
    bare = replace(TOWN, channels={})
    with pytest.raises(midrib.MidribError, match=r"has no rgb.*--fill-missing"):
        town_model.predict(bare)
    is_roof = town_model.predict(bare, fill_missing=True) == 5
    assert (is_roof == (TOWN.labels == 5)).mean() > 0.9 and is_roof.any()
    assert "has no rgb" in caplog.text
