import logging
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import midrib
from midrib.cli import main
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.model_file import Card
from midrib.pipeline.recipe import Recipe


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scans, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real scans are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def town_model_path():
    """Trained on `town(0)`, with colour. Its classes have the codes 0 to 5."""
    return Path(__file__).parent / "pipeline" / "format_1.midrib"


@pytest.fixture(scope="session")
def town_model(town_model_path):
    return midrib.load_model(town_model_path)


@pytest.fixture(scope="session")
def untrained():
    """Return a small model with random weights, for tests of what happens around the network."""

    def make(classes=None, features=("height",), scene="outdoor", voxel="auto", **card):
        network = {"features": features, "width": 0.125, "block_points": 256}
        survey = Survey(scene, 0.32 if scene == "outdoor" else 0.05)
        recipe = resolve(Recipe(model=network, prepare={"voxel": voxel}), survey)
        classes = classes or {"ground": [2], "tree": [5, 3], "building": [6]}
        return Classifier.untrained(Card(recipe=recipe, classes=classes, **{"frame": {}} | card))

    return make


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `midrib` in this process, in a folder of its own. Return its status and what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    log = logging.getLogger("midrib")
    monkeypatch.setattr(log, "handlers", [])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["midrib", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        is_message = isinstance(stop.value.code, str)
        return SimpleNamespace(
            status=1 if is_message else int(stop.value.code or 0),
            out=out,
            err=err + is_message * str(stop.value.code),
        )

    yield run
    log.setLevel(logging.NOTSET)
