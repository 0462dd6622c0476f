import re
import struct

import laspy
import numpy as np
import pytest
from laspy.vlrs.vlrlist import VLRList

from midrib import io
from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.io import scans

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
def test_codes_beyond_a_byte_get_a_field_of_their_own(tmp_path, caplog, code):
    before = survey(tmp_path / "a.las")
    after = label(tmp_path / "a.las", tmp_path / "b.las", code)
    assert set(after.label) == {code} and "go into the field label" in caplog.text
    np.testing.assert_array_equal(after.classification, before.classification)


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


def test_points_without_a_position_keep_their_rows_and_are_withheld(tmp_path):
    io.write(Cloud([[np.nan, 0, 0], [1, 2, 3], [4, 5, 6]]), tmp_path / "a.las")
    cloud = io.read(tmp_path / "a.las")
    assert cloud.extras["withheld"].tolist() == [1, 0, 0]
    assert cloud.xyz.tolist() == [[1, 2, 3], [1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize("point_format", [1, 6])
@pytest.mark.parametrize("promised", [60_020, 99_000, 4_000_000_000])
def test_a_laz_header_that_promises_too_much(tmp_path, refusal, point_format, promised):
    las = laspy.create(point_format=point_format, file_version="1.4")
    las.x, las.y, las.z = np.random.default_rng(0).uniform(0, 1000, (3, 60_000))
    las.write(tmp_path / "a.laz")
    content = bytearray((tmp_path / "a.laz").read_bytes())
    struct.pack_into("<Q", content, 247, promised)
    (tmp_path / "a.laz").write_bytes(content)
    assert f"promises {promised} points, but there are 60000" in refusal(tmp_path / "a.laz")


def test_a_cut_laz_file_says_about_how_much_is_left(tmp_path, refusal):
    io.write(Cloud(np.random.default_rng(0).random((10_000, 3)).round(3)), tmp_path / "a.laz")
    whole = (tmp_path / "a.laz").read_bytes()
    (tmp_path / "a.laz").write_bytes(whole[: len(whole) * 55 // 100])
    assert re.search(r"promises 10000 points, but there are about 5\d\d\d;", refusal(tmp_path / "a.laz"))


def test_a_cloud_too_wide_for_las(tmp_path):
    with pytest.raises(MidribError, match="too wide"):
        io.write(Cloud(np.array([[0, 0, 0], [1e8, 0, 0]])), tmp_path / "a.las")
    assert not list(tmp_path.iterdir())


def test_a_file_from_the_first_versions_of_laszip(tmp_path):
    """It is one stream without chunks, and makes lazrs panic."""
    before = survey(tmp_path / "a.laz")
    content = bytearray((tmp_path / "a.laz").read_bytes())
    start = struct.unpack_from("<I", content, 96)[0]
    table = struct.unpack_from("<q", content, start)[0]
    struct.pack_into("<H", content, content.index(b"laszip encoded") + 52, 1)
    (tmp_path / "a.laz").write_bytes(content[:start] + content[start + 8 : table])
    assert_kept(before, label(tmp_path / "a.laz", tmp_path / "b.laz", 2))


@pytest.mark.parametrize(("brightest", "white"), [(250, 255), (60_000, 65_535)])
def test_colour_depth_is_decided_once_for_all_chunks(tmp_path, monkeypatch, brightest, white):
    monkeypatch.setattr(scans, "CHUNK_POINTS", 1)
    las = laspy.create(point_format=3)
    las.x = las.y = las.z = np.arange(3.0)
    las.red = np.array([0, 200, brightest])
    las.write(tmp_path / "a.las")
    reds = [chunk.channels["rgb"][0, 0] for chunk in io.CloudFile(tmp_path / "a.las").chunks()]
    np.testing.assert_allclose(reds, las.red / white, rtol=1e-6)
