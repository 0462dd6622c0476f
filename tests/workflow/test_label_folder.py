import os
import shutil

import numpy as np
import pytest

import midrib
from midrib.simulate import town


@pytest.fixture
def project(fresh, town_model_path):
    shutil.copy(town_model_path, fresh.folder / "model.midrib")
    for name in "a.laz", "deep/b c.PLY":
        midrib.write(town(1, 24), fresh.folder / "tiles" / name)
    return fresh


def test_a_job_for_each_file_and_only_for_those_that_changed(project, town_model):
    config = "--config", "model=model.midrib", "clouds=tiles", "out=done", "labelling={probabilities: true}"
    assert project.run(*config, target="label").jobs == ["label", "label_cloud", "label_cloud"]
    copy = midrib.read(project.folder / "done/deep/b c.PLY")
    np.testing.assert_array_equal(copy.labels, town_model.predict(copy))
    assert "probability_roof" in copy.extras
    os.utime(project.folder / "tiles/a.laz", (0, 0))
    assert project.run("--dry-run", *config, target="label").jobs == ["label", "label_cloud"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [("model=model.midrib clouds=tiles out=tiles", "never overwritten"), ("clouds=tiles", "needs a model")],
)
def test_refusals_leave_the_inputs(project, config, cause):
    run = project.attempt("--config", *config.split(), target="label")
    assert run.status != 0 and cause in run.output.splitlines()[-1]
    assert (project.folder / "tiles/a.laz").exists()
