"""Whatever its CRS, a cloud is worked on in metres."""

import struct
from dataclasses import replace

import laspy
import numpy as np
import pytest
from pyproj import CRS, Transformer

import midrib
from midrib.pipeline.description import Frame
from midrib.pipeline.frame import ingested, stream_of, to_metres
from midrib.simulate import town

TOWN = town(1, 24)
LOCAL = TOWN.xyz - TOWN.xyz.min(axis=0)
FOOT, US_FOOT = 0.3048, 1200 / 3937


def wkt(code):
    return laspy.VLR("LASF_Projection", 2112, "", CRS(code).to_wkt("WKT1_GDAL").encode() + b"\0")


def geo_keys(keys):
    entries = [1, 1, 0, len(keys), *(part for key, value in keys.items() for part in (key, 0, 1, value))]
    return laspy.VLR("LASF_Projection", 34735, "", struct.pack(f"<{len(entries)}H", *entries))


def write_las(path, xyz, *records):
    header = laspy.LasHeader(version="1.4", point_format=3)
    header.vlrs.extend(records)
    header.offsets, header.scales = xyz.min(axis=0), np.ptp(xyz, axis=0) / 1e6
    las = laspy.LasData(header)
    las.x, las.y, las.z = xyz.T
    las.red, las.green, las.blue = (TOWN.channels["rgb"].T * 65535).astype(np.uint16)
    las.write(path)
    return path


def on_the_globe(code):
    """Put the town at 60 degrees north."""
    site = "+proj=tmerc +lat_0=60 +lon_0=10 +ellps=WGS84"
    return np.column_stack(
        Transformer.from_crs(CRS(site).to_3d(), CRS(code).to_3d(), always_xy=True).transform(*LOCAL.T)
    )


def in_metres(cloud, **frame):
    xyz = ingested(cloud, to_metres(stream_of(cloud), Frame(**frame), "outdoor"))["xyz"]
    return xyz - xyz.min(axis=0)


CASES = {
    "feet by WKT": (LOCAL / FOOT, wkt("EPSG:2994")),
    "feet by EPSG key": (LOCAL / US_FOOT, geo_keys({1024: 1, 3072: 2263})),
    "unit keys against a metric code": (LOCAL / US_FOOT, geo_keys({1024: 1, 3072: 26995, 3076: 9003})),
    "own projection in feet": (LOCAL / FOOT, geo_keys({1024: 1, 2048: 4269, 3072: 32767, 3076: 9002})),
    "heights in feet by WKT": (LOCAL / [1, 1, US_FOOT], wkt("EPSG:2991+6360")),
    "heights in feet by code": (LOCAL / [1, 1, US_FOOT], geo_keys({3072: 2991, 4096: 6360})),
    "heights in metres by key": (LOCAL / [FOOT, FOOT, 1], geo_keys({3072: 2994, 4099: 9001})),
    "degrees by WKT": (on_the_globe(4326), wkt(4326)),
    "degrees by key": (on_the_globe(4326), geo_keys({1024: 2, 2048: 4326})),
    "degrees without a CRS": (on_the_globe(4326),),
    "a CRS in degrees on metres": (LOCAL + 5e5, wkt(4326)),
    "web Mercator": (on_the_globe(3857), wkt(3857)),
    "geocentric": (on_the_globe(4978), wkt(4978)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_town_has_its_true_size_and_is_labelled_as_well(town_model, tmp_path, case):
    source = write_las(tmp_path / "a.las", *CASES[case])
    np.testing.assert_allclose(in_metres(midrib.read(source)), LOCAL, atol=0.1)
    copy = midrib.read(midrib.label_file(town_model, source, tmp_path / "b.laz"))
    assert (copy.labels == TOWN.labels).mean() > 0.9
    np.testing.assert_array_equal(copy.xyz, midrib.read(source).xyz)
    assert copy.crs == midrib.read(source).crs


def test_given_units_come_before_the_crs(tmp_path):
    cloud = midrib.read(write_las(tmp_path / "a.las", LOCAL * 100, wkt("EPSG:2994")))
    np.testing.assert_allclose(in_metres(cloud, units="cm"), LOCAL, atol=1e-3)


def test_the_training_frame_holds_only_for_clouds_without_a_crs(tmp_path):
    with_crs = midrib.read(write_las(tmp_path / "a.las", LOCAL, wkt(2154)))
    trained = Frame(units="mm", up="y")
    assert np.array_equal(to_metres(stream_of(with_crs), Frame(), "outdoor", trained), np.eye(3))
    assert to_metres(stream_of(replace(with_crs, crs=None)), Frame(), "outdoor", trained)[2].tolist() == [
        0,
        0.001,
        0,
    ]


@pytest.mark.parametrize("payload", [b"''", b"PROJCS[\xff", b"LOCAL_CS"])
def test_an_unreadable_crs_is_pointed_out_and_copied_untouched(town_model, tmp_path, caplog, payload):
    source = write_las(tmp_path / "a.las", LOCAL, laspy.VLR("LASF_Projection", 2112, "", payload))
    copy = midrib.label_file(town_model, source, tmp_path / "b.las")
    assert "CRS cannot be read" in caplog.text
    assert b"LASF_Projection" in copy.read_bytes() and payload in copy.read_bytes()
    assert midrib.read(copy).crs is None


def test_a_written_las_keeps_the_crs_and_other_formats_say_that_they_lose_it(tmp_path, caplog):
    cloud = midrib.read(write_las(tmp_path / "a.las", *CASES["feet by EPSG key"]))
    midrib.write(cloud[:50], tmp_path / "b.laz")
    assert laspy.read(tmp_path / "b.laz").header.parse_crs().to_epsg() == 2263 and not caplog.text
    midrib.write(cloud, tmp_path / "b.ply")
    assert "does not record that it is in US survey feet" in caplog.text
