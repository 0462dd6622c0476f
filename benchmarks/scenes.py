"""Labelled clouds of any size, laid out from real training scans, and three awkward kinds."""

from dataclasses import replace
from itertools import count
from math import ceil, sqrt
from pathlib import Path

import numpy as np
import yaml

import midrib
from midrib.cloud import joined

# No speed was tuned on ign.
SOURCES = {
    "airborne": "ahn",
    "street": "kitti",
    "indoor": "nyu",
    "shuffled": "ign",
    "graded": "ign",
    "copies": "ign",
}


def write_dataset(data: Path, kind: str, points: int, folder: Path) -> None:
    """Write one training cloud, and a description with the classes that it has."""
    source = data / SOURCES[kind]
    cloud = _cloud(kind, [midrib.read(path) for path in sorted((source / "train").iterdir())], points)
    midrib.write(cloud, folder / "train" / "cloud.laz")
    description = yaml.safe_load((source / "dataset.yaml").read_text())
    classes = description["classes"].items()
    description["classes"] = {
        name: codes for name, codes in classes if np.isin(cloud.labels, codes).sum() >= 100
    }
    (folder / "dataset.yaml").write_text(yaml.safe_dump(description))


def as_one(clouds: list[midrib.Cloud]) -> midrib.Cloud:
    table = joined({"xyz": cloud.xyz, "labels": cloud.labels, **cloud.channels} for cloud in clouds)
    return midrib.Cloud(table.pop("xyz"), labels=table.pop("labels"), channels=table)


def _cloud(kind: str, scans: list[midrib.Cloud], points: int) -> midrib.Cloud:
    rng = np.random.default_rng(0)
    if kind == "copies":  # Every point ten times, and a tenth of them all in one place.
        rows = np.arange(points) // 10
        return _laid_out(scans, points // 10)[np.where(rng.random(points) < 0.1, 0, rows)]
    cloud = _laid_out(scans, points)
    if kind == "graded":  # Stretched about its corner, so that density falls a thousandfold.
        reach = cloud.xyz[:, :2].max(axis=1, keepdims=True)
        cloud.xyz[:] *= 0.2 * 16.25 ** (reach / reach.max())
    return cloud[rng.permutation(points)] if kind == "shuffled" else cloud


def _laid_out(scans: list[midrib.Cloud], points: int) -> midrib.Cloud:
    """Lay scans in a square, and keep the points nearest to its corner."""
    pitch = np.max([np.ptp(scan.xyz[:, :2], axis=0) for scan in scans], axis=0)
    side, parts = ceil(sqrt(points / np.mean(list(map(len, scans))))), []
    for index in count():
        scan = scans[index % len(scans)]
        xyz = scan.xyz - scan.xyz.min(axis=0) + [*(pitch * divmod(index, side)), 0]
        parts.append(replace(scan, xyz=xyz))
        if sum(map(len, parts)) >= points:
            break
    cloud = as_one(parts)
    return cloud[np.sort(np.argsort(cloud.xyz[:, :2].max(axis=1), kind="stable")[:points])]
