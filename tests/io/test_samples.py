"""Files from other programs, against the values that independent readers get."""

import csv

import laspy
import numpy as np
import pytest

from midrib import io


@pytest.fixture(scope="module")
def samples(real_data):
    folder = real_data / "formats"
    with (folder / "expected.csv").open() as file:
        return {folder / row["file"]: row for row in csv.DictReader(file)}


def test_samples_give_the_expected_values(samples):
    assert samples
    for path, expected in samples.items():
        cloud = io.read(path)
        assert len(cloud) == int(expected["point_count"]), path
        assert (cloud.labels is not None) == bool(expected["label_field"]), path
        if not len(cloud):
            continue
        placed = np.isfinite(cloud.xyz).all(axis=1)
        assert placed.sum() == int(expected["finite_point_count"]), path
        cloud = cloud[placed]
        bounds = [[float(expected[f"{end}_{axis}"]) for axis in "xyz"] for end in ("min", "max")]
        assert np.allclose([cloud.xyz.min(0), cloud.xyz.max(0)], bounds, rtol=0, atol=1e-8), path
        if cloud.labels is not None:
            assert " ".join(map(str, np.unique(cloud.labels))) == expected["label_values"], path
        brightest = float(expected["rgb_raw_max"] or 0)
        assert ("rgb" in cloud.channels) == (brightest > 0), path
        if brightest:
            white = 255 if brightest <= 255 else 65535
            assert cloud.channels["rgb"].max() == pytest.approx(brightest / white), path


def test_labelled_samples_change_only_in_their_labels(samples, tmp_path):
    for path in (path for path in samples if path.suffix != ".e57"):
        before = io.read(path)
        codes = np.arange(len(before)) % 7
        io.write_labelled(path, tmp_path / f"copy{path.suffix}", codes, codes / 8)
        after = io.read(tmp_path / f"copy{path.suffix}")
        np.testing.assert_equal(
            (after.xyz, after.channels, after.labels, after.extras),
            (before.xyz, before.channels, codes, before.extras | {"confidence": codes / 8}),
            err_msg=path.name,
        )


def test_units_of_the_samples(samples):
    units = {path.name: crs.units for path in samples if (crs := io.read(path).crs)}
    assert {name: each for name, each in units.items() if each != "metres"} == {
        "pdal_mvk-thin.las": "US survey feet",
        "laspy_autzen.las": "feet",
        "pdal_epsg_4326.las": "degrees, with heights in metres",
        "pdal_no-points.las": "degrees, with heights in metres",
        "laspy_1_4_w_evlr.laz": "US survey feet",
        "derived_format9.laz": "US survey feet",
        "laspy_simple.copc.laz": "metres, with heights in US survey feet",
    }


def test_labelled_las_samples_open_in_laszip(samples, tmp_path):
    for path in (path for path in samples if path.suffix in (".las", ".laz")):
        before = laspy.read(path, laz_backend=laspy.LazBackend.Laszip)
        codes = np.full(len(before), 40)
        io.write_labelled(path, tmp_path / "copy.laz", codes, codes / 80)
        after = laspy.read(tmp_path / "copy.laz", laz_backend=laspy.LazBackend.Laszip)
        assert np.array_equal(after.classification, codes), path
        for name in set(before.point_format.dimension_names) - {"classification", "scan_angle_rank"}:
            np.testing.assert_array_equal(after[name], before[name], err_msg=f"{path.name} {name}")
