import struct

import laspy
import numpy as np
import pytest
from laspy.vlrs.vlrlist import VLRList

from midrib import io
from midrib.cloud import Cloud
from midrib.errors import MidribError

# laspy would add a NUL to this record.
WKT = laspy.VLR("LASF_Projection", 2112, "crs", b'LOCAL_CS["site"]')


def survey(path, version="1.2", point_format=3, vlrs=(), evlrs=()):
    """Write ten points whose every attribute is random."""
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = np.array([0.001, 0.002, 0.01]), np.array([5e5, 6e6, 0.3])
    header.add_extra_dim(laspy.ExtraBytesParams("echo", "i2", scales=[0.01], offsets=[3]))
    header.vlrs.extend([WKT, *vlrs])
    noise = np.random.default_rng(0).integers(0, 120, 10 * header.point_format.size, np.uint8)
    points = laspy.PackedPointRecord(noise.view(header.point_format.dtype()), header.point_format)
    las = laspy.LasData(header, points)
    las.evlrs = VLRList(evlrs)
    las.write(path)
    return laspy.read(path)


def label(source, destination, code):
    io.write_labelled(source, destination, np.full(10, code), np.full(10, 0.5))
    return laspy.read(destination)


def assert_kept(before, after, *but):
    for name in set(before.point_format.dimension_names) - {"classification", *but}:
        np.testing.assert_array_equal(after[name], before[name], err_msg=name)
    np.testing.assert_equal(after.header.scales, before.header.scales)
    np.testing.assert_equal(after.header.offsets, before.header.offsets)


@pytest.mark.parametrize("name", ["b.las", "b.laz"])
@pytest.mark.parametrize("point_format", [0, 3, 6, 8])
def test_copy_keeps_attributes_and_records(tmp_path, name, point_format):
    before = survey(tmp_path / "a.las", "1.4", point_format, evlrs=[laspy.VLR("firm", 7, "", b"notes")])
    after = label(tmp_path / "a.las", tmp_path / name, 31)
    assert_kept(before, after)
    assert after.point_format.id == point_format
    assert set(after.classification) == {31} and after.confidence.dtype == np.float32
    assert [evlr.record_data for evlr in after.evlrs] == [b"notes"]
    source = (tmp_path / "a.las").read_bytes()
    start = source.index(b"LASF_Projection")
    assert source[start : start + 52 + len(WKT.record_data)] in (tmp_path / name).read_bytes()


@pytest.mark.parametrize(("old", "new"), [(0, 6), (1, 6), (2, 7), (3, 7), (4, 9), (5, 10)])
def test_high_codes_widen_the_point_format(tmp_path, caplog, old, new):
    before = survey(tmp_path / "a.las", "1.3", old)
    after = label(tmp_path / "a.las", tmp_path / "b.las", 65)
    assert_kept(before, after, "scan_angle_rank")
    np.testing.assert_allclose(after.scan_angle * 0.006, before.scan_angle_rank, atol=0.003)
    assert after.point_format.id == new and set(after.classification) == {65}
    assert "above 31" in caplog.text


@pytest.mark.parametrize("code", [-1, 256])
def test_codes_beyond_a_byte_are_refused(tmp_path, code):
    survey(tmp_path / "a.las")
    with pytest.raises(MidribError, match="do not fit into classification"):
        label(tmp_path / "a.las", tmp_path / "b.las", code)


def test_version_1_0_is_raised(tmp_path):
    before = survey(tmp_path / "a.las", "1.1", 1)
    content = bytearray((tmp_path / "a.las").read_bytes())
    content[25] = 0
    (tmp_path / "a.las").write_bytes(content)
    after = label(tmp_path / "a.las", tmp_path / "b.las", 2)
    assert_kept(before, after)
    assert after.header.version == "1.2"


def test_copc_becomes_plain_laz(tmp_path):
    index = {
        "vlrs": [laspy.VLR("copc", 1, "", bytes(160))],
        "evlrs": [laspy.VLR("copc", 1000, "", bytes(32))],
    }
    before = survey(tmp_path / "a.copc.laz", "1.4", 7, **index)
    assert_kept(before, label(tmp_path / "a.copc.laz", tmp_path / "b.laz", 2))
    assert b"copc" not in (tmp_path / "b.laz").read_bytes()


def test_waveforms_follow_the_points(tmp_path):
    survey(tmp_path / "a.las", "1.3", 4)
    content = bytearray((tmp_path / "a.las").read_bytes())
    content[6] |= 2
    struct.pack_into("<Q", content, 227, len(content))
    waves = struct.pack("<2s16sHQ32s", b"", b"LASF_Spec", 65535, 5, b"") + b"waves"
    (tmp_path / "a.las").write_bytes(content + waves)
    start = label(tmp_path / "a.las", tmp_path / "b.las", 2).header.start_of_waveform_data_packet_record
    assert (tmp_path / "b.las").read_bytes()[start:] == waves


def test_cut_at_a_record_boundary(tmp_path, refusal):
    path = tmp_path / "a.las"
    size = survey(path).point_format.size
    path.write_bytes(path.read_bytes()[: -3 * size])
    assert "promises 10 points, but there are 7" in refusal(path)


def test_cut_in_the_last_record(tmp_path, refusal):
    path = tmp_path / "a.las"
    survey(path, "1.4", evlrs=[WKT])
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut off" in refusal(path)


def test_unused_attributes_are_no_channels(tmp_path):
    las = laspy.create(point_format=3)
    las.x = las.y = las.z = np.arange(3.0)
    las.write(tmp_path / "a.las")
    cloud = io.read(tmp_path / "a.las")
    assert cloud.channels == {} and cloud.labels.tolist() == [0, 0, 0]


def test_scale_follows_the_data(tmp_path):
    xyz = np.array([[0.001, 6e6 + 0.00001, np.pi], [4000, 6e6, 0]])
    io.write(Cloud(xyz), tmp_path / "a.las")
    assert laspy.read(tmp_path / "a.las").header.scales.tolist()[:2] == [1e-3, 1e-5]
    np.testing.assert_allclose(io.read(tmp_path / "a.las").xyz, xyz, rtol=0, atol=1e-8)


@pytest.mark.parametrize(("x", "cause"), [(np.nan, "not finite"), (1e8, "too wide")])
def test_coordinates_that_las_cannot_hold(tmp_path, x, cause):
    with pytest.raises(MidribError, match=cause):
        io.write(Cloud(np.array([[0, 0, 0], [x, 0, 0]])), tmp_path / "a.las")
    assert not list(tmp_path.iterdir())
