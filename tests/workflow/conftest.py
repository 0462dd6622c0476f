import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

import midrib
from midrib.simulate import town

ROOT = Path(__file__).parents[2]
DESCRIPTION = """\
classes:
  terrain: [0, 1]
  "=<b>green</b>": [3, 2]
  building: [4, 5]
"""
CONFIG = """\
settings:
  model: {width: 0.25, block_points: 512}
  training: {steps: 16, batch_size: 2}
"""
CLOUDS = "train/a.laz", "train/b {1}.ply", "val/c.parquet", "test/d.laz", "test/e.csv"


@dataclass
class Run:
    status: int
    output: str

    @property
    def jobs(self):
        """Each job as its rule's name, and its shard's split if it has one."""
        blocks = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", self.output, re.MULTILINE)
        return sorted(" ".join([rule, *re.findall(r"shard=(\w+)-", details)]) for rule, details in blocks)


@dataclass
class Project:
    """A working folder with a small simulated dataset called `tiny`."""

    folder: Path
    environment: dict = field(default_factory=dict)
    snakefile: Path = ROOT / "Snakefile"
    launcher: tuple = ()

    def start(self, *options, target="tiny/mat_rs"):
        targets = [f"results/{each}/metrics.csv" if each.count("/") == 1 else each for each in target.split()]
        command = [sys.executable, "-m", "snakemake", "-s", self.snakefile, "--cores", "2", *options]
        return subprocess.Popen(
            [*self.launcher, *command, "--", *targets],
            cwd=self.folder,
            env=os.environ | {"CUDA_VISIBLE_DEVICES": ""} | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def attempt(self, *options, **target):
        process = self.start(*options, **target)
        output = process.communicate()[0]
        return Run(process.returncode, output)

    def run(self, *options, **target):
        run = self.attempt(*options, **target)
        assert run.status == 0, run.output
        return run

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))


def new_project(folder):
    for seed, path in enumerate(CLOUDS):
        cloud = town(seed, 24)
        midrib.write(replace(cloud, channels={"rgb": cloud.channels["rgb"]}), folder / "data/tiny" / path)
    for split in "train", "test":
        midrib.write(cloud[:0], folder / "data/tiny" / split / "empty.las")
    (folder / "data/tiny/dataset.yaml").write_text(DESCRIPTION)
    (folder / "config/experiments").mkdir(parents=True)
    (folder / "config/config.yaml").write_text(CONFIG)
    return Project(folder)


@pytest.fixture
def fresh(tmp_path):
    return new_project(tmp_path)


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("first_run"))
    return project, project.run()


@pytest.fixture
def built(first_run, tmp_path):
    """A project of its own, in which `mat_rs` is up to date."""
    return Project(shutil.copytree(first_run[0].folder, tmp_path / "project"))
