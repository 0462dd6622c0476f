"""Damaged files give a result or a MidribError, and nothing else. FUZZ_ROUNDS sets how many are tried."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
import yaml
from safetensors import safe_open
from safetensors.numpy import save_file

import midrib
from midrib.jobs.config import Config, experiment_files, read_study, study_recipes
from midrib.pipeline.datasets import find_dataset
from midrib.pipeline.description import class_indices
from midrib.simulate import town

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
TESTS = Path(__file__).parent
SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", 40)))
CLOUD = town(0, 24)[::100]

SCRAPS = [
    *(bytes([code]) for code in b"\0\t\n\r \"#',-./:;[]{}|&*!\xff"),
    b"nan",
    b"-inf",
    b"1e999",
    b"9" * 30,
]
SCRAPS += [b"x", b"label", "²٣".encode(), b"true", b"2020-01-01", b"[" * 2000, b"a" * 200_000]
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    0.5,
    1e-30,
    10**6,
    2**70,
    1e300,
    "",
    "auto",
    "**x",
    "\0",
    "../a",
    [],
    [[]],
    [""],
    {},
]
TEXTS = {
    "a.csv": b'x,y,z,red,green,blue,label,note\n1.5,2,3,10,20,30,2,"a, b"\n4,5.25,6,0,255,7,6,\n',
    "a.txt": b"//X;Y;Z;Intensity\n2\n1,5;2,5;3;40\n4;5;6,75;50\n",
    "a.pts": b"2\n1 2 3 -20 1 2 3\n4 5 6 30 4 5 6\n1\n7 8 9 0 7 8 9\n",
    "a.xyz": b"# scan\n1.0\t2.0\t3.0\t0\t0\t1\n4.0\t5.0\t6.0\t0\t1\t0\n",
}
DESCRIPTION = {
    "scene": "indoor",
    "units": "mm",
    "spacing": 0.1,
    "columns": ["x", "y", "z", "label"],
    "classes": {"floor": [1, 2], "wall": 3},
    "weights": {"wall": 2},
    "splits": {"train": ["train/*"], "test": []},
}


def damaged_bytes(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 3, 20, len(text)])
        text = text[:start] + rng.choice([b"", text[start:stop] * 2, *rng.sample(SCRAPS, 4)]) + text[stop:]
    return text


def damaged_values(values, rng):
    """Change one value, at any depth."""
    if not isinstance(values, dict | list) or not values or rng.random() < 0.08:
        return rng.choice(VALUES)
    values, key = values.copy(), rng.choice(list(values) if isinstance(values, dict) else range(len(values)))
    if rng.random() < 0.08:
        del values[key]
    else:
        values[key] = damaged_values(values[key], rng)
    return values


def damaged_yaml(values, rng):
    if rng.random() < 0.5:
        return damaged_bytes(yaml.safe_dump(values).encode(), rng)
    return yaml.safe_dump(damaged_values(values, rng)).encode()


def damaged_array(array, rng):
    changes = [
        array.ravel()[:-1],
        array[None],
        array.astype(np.float64),
        array.astype(np.int8),
        array * 0,
        -array,
    ]
    return np.array(rng.choice([*changes, np.full(array.shape, np.nan, np.float32)]))


def outcomes(attempt):
    """Return how many attempts gave a result. All the others must end in one clear line."""
    results, faults = 0, {}
    for seed in SEEDS:
        try:
            attempt(random.Random(seed))
            results += 1
        except midrib.MidribError as error:
            if "\n" in str(error) or len(str(error)) > 2000:
                faults[f"unwieldy: {str(error)[:60]}"] = seed
        except Exception as error:
            faults[repr(error)[:120]] = seed
    assert not faults, "\n".join(f"seed {seed}: {fault}" for fault, seed in faults.items())
    return results


@pytest.mark.parametrize("name", TEXTS)
def test_text(name, tmp_path):
    def attempt(rng):
        (tmp_path / name).write_bytes(damaged_bytes(TEXTS[name], rng))
        cloud = midrib.read(tmp_path / name)
        assert cloud.xyz.dtype == np.float64 and all(
            len(each) == len(cloud) for each in cloud.channels.values()
        )

    assert 0 < outcomes(attempt) < len(SEEDS)


def test_the_dataset_description(tmp_path):
    midrib.write(CLOUD, tmp_path / "train/a.ply")

    def attempt(rng):
        (tmp_path / "dataset.yaml").write_bytes(damaged_yaml(DESCRIPTION, rng))
        dataset = find_dataset(tmp_path, tmp_path / "none", tmp_path)
        assert dataset.shards and len(class_indices(CLOUD.labels, dataset.description.classes)) == len(CLOUD)

    assert 0 < outcomes(attempt) < len(SEEDS)


def test_a_study(tmp_path):
    values = {
        "experiments": ["rgb"],
        "cases": {"a": {"medial": {"radius": 1}}},
        "grid": {"prepare.noise": [0, 1]},
    }
    path, experiments = tmp_path / "study.yaml", experiment_files(TESTS.parent / "config")

    def attempt(rng):
        path.write_bytes(damaged_yaml(values | {"seeds": [0]}, rng))
        assert study_recipes(read_study("study", {"study": path}, Config()), path, experiments, Config())

    assert 0 < outcomes(attempt) < len(SEEDS)


@pytest.mark.parametrize("stored", sorted(TESTS.glob("pipeline/*.midrib")), ids=lambda path: path.stem)
def test_a_model_file(stored, tmp_path):
    with safe_open(stored, "np") as file:
        header, arrays, path = json.loads(file.metadata()["midrib"]), file.get_tensors(), tmp_path / "model"

    def attempt(rng):
        name, kind = rng.choice(sorted(arrays)), rng.random()
        if kind < 0.15:
            path.write_bytes(damaged_bytes(stored.read_bytes(), rng))
        elif kind < 0.4:
            save_file(arrays | {name: damaged_array(arrays[name], rng)}, path, {"midrib": json.dumps(header)})
        else:
            part = rng.choice(["recipe", "recipe", *header])
            save_file(
                arrays, path, {"midrib": json.dumps(header | {part: damaged_values(header[part], rng)})}
            )
        model = midrib.load_model(path)
        is_sound = bool(np.isfinite(model.predict_proba(CLOUD)).all())
        assert is_sound and len(model.predict(CLOUD[:1])) == 1

    assert 0 < outcomes(attempt) < len(SEEDS)
