"""The package as pip installs it, used in a folder far from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

import midrib

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the wheel in it, which borrows the dependencies from this one."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    venv.create(folder / "env")
    pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    packages = next(folder.glob("env/lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "env/bin/midrib"


def run(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert str(ROOT / "src") not in result.stderr + result.stdout
    return result


def test_run_finds_the_bundled_workflow_its_profile_and_the_demo(installed, tmp_path):
    result = run(
        installed,
        "run",
        "--dry-run",
        "--config",
        "seed=1",
        "--",
        "results/demo/mat_rs/metrics.csv",
        folder=tmp_path,
    )
    assert "simulated_town_0.laz" in result.stdout and "bundled/profiles/default" in result.stderr


def test_train_without_test_clouds_then_predict(installed, fresh, tmp_path):
    dataset = (tmp_path / "data/tiny").rename(tmp_path / "my scans: 2")
    new = shutil.move(dataset / "test", tmp_path / "new")
    (work := tmp_path / "work").mkdir()
    small = "--set", "training={steps: 16, batch_size: 2}", "--set", "model.block_points=512"
    result = run(installed, "train", dataset, "-o", "m.midrib", "--experiment", "rgb", *small, folder=work)
    assert "step 16/16" in result.stderr and "Warning: " in result.stderr and "rule " not in result.stderr
    card = json.loads(run(installed, "info", "m.midrib", "--json", folder=work).stdout)
    assert card["recipe"]["training"]["steps"] == 16 and 0.2 < card["seen"]["spacing"][0] < 0.5

    run(installed, "predict", "m.midrib", new, "-o", "out", folder=work)
    expected = midrib.load_model(work / "m.midrib").predict(midrib.read(tmp_path / "new/d.laz"))
    np.testing.assert_array_equal(midrib.read(work / "out/d.laz").labels, expected)
