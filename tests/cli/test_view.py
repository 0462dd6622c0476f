import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

import midrib
from midrib.report.views import ViewOptions, Views
from midrib.simulate import town

TOWN = town(1, 24)
IS_WRONG = np.arange(len(TOWN)) % 4 == 0


@pytest.fixture
def files(tmp_path):
    midrib.write(TOWN, tmp_path / "truth.laz")
    guess = replace(TOWN, labels=(TOWN.labels + IS_WRONG) % 6, extras={"confidence": 1 - IS_WRONG / 2})
    midrib.write(guess, tmp_path / "guess.laz")
    return tmp_path / "guess.laz", tmp_path / "truth.laz"


def test_the_layers(files, town_model_path):
    layers = Views(files[0], ViewOptions(truth=files[1], model=town_model_path)).layers()
    assert list(layers)[:6] == ["errors", "labels", "colour", "height", "confidence", "balls"]
    errors = layers["errors"]()
    np.testing.assert_array_equal((errors.colours == errors.legend["wrong (25.0%)"]).all(axis=1), IS_WRONG)
    assert np.abs(errors.xyz).max() < 50
    assert "5 roof" in layers["labels"]().legend


@pytest.mark.parametrize("layer", ["balls", "sheets"])
def test_balls_are_shown_at_their_centres(tmp_path, layer):
    floor = np.mgrid[:60, :60, :1].reshape(3, -1).T * 0.05
    midrib.write(midrib.Cloud(np.r_[floor, floor + np.array([0, 0, 1])]), tmp_path / "a.ply")
    views = Views(tmp_path / "a.ply", ViewOptions(scene="indoor"))
    assert np.median(views.layers()[layer]().xyz[:, 2]) - views.xyz[:, 2].min() == pytest.approx(
        0.5, abs=1e-3
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--show lables", "did you mean 'labels'"),
        ("--show errors", "--truth"),
        ("--truth few.laz", "has 9 points"),
    ],
)
def test_refusals(command, files, options, cause):
    midrib.write(TOWN[:9], "few.laz")
    result = command("view", "guess.laz", "--screenshot", "a.png", *options.split())
    assert result.status == 1 and cause in result.err


def test_without_a_screen_it_does_not_wait_for_ever(command, files, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    assert "there is no screen" in command("view", "guess.laz").err


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="there is no virtual screen")
def test_a_screenshot_shows_the_errors_in_red(files, tmp_path):
    pytest.importorskip("open3d", exc_type=ImportError)
    view = ["view", files[0], "--truth", files[1], "--screenshot", tmp_path / "a.png"]
    subprocess.run(["xvfb-run", "-a", sys.executable, "-m", "midrib", *view], check=True)
    red, green, _ = imread(tmp_path / "a.png").T[:3]
    assert np.mean(red > green + 0.5) / np.mean(green < 0.9) == pytest.approx(0.25, abs=0.08)
