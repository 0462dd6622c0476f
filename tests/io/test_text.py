import numpy as np
import pytest

from midrib import io

CLEAN = "x,y,z,label\n1.5,2,-3.25,4\n5,6.5,7,8\n"
SPACED = CLEAN.replace(",", " ")
XYZ = [[1.5, 2, -3.25], [5, 6.5, 7]]
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "runs of tabs": CLEAN.replace(",", "\t\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "comma and space": CLEAN.replace(",", ", "),
    "runs of spaces": " " + CLEAN.replace(",", " \t  ").replace("\n", "  \n  "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": SPACED.replace(".", ","),
    "quoted decimal commas": 'x,y,z,label\n"1,5",2,"-3,25",4\n5,"6,5",7,8\n',
    "title": "Scan 12, east wing\n\n" + CLEAN,
    "cloudcompare": "//X,Y,Z,Classification\n2\n1.5,2,-3.25,4.000\n5,6.5,7,8.000\n",
    "units": CLEAN.replace("x,y,z", "X (m),Y (m),Z [m]"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n,\n"),
    "comments": SPACED.replace("\n", "\n# a note\n"),
    "quotes": '"x","y","z","label"\n"1.5","2","-3.25","4"\n"5","6.5","7","8"',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "signs and exponents": "x y z label\n+1.5 2E0 -325e-2 +4\n5 6.5 7. 8\n",
}


@pytest.fixture
def file(tmp_path):
    def write(text, suffix=".txt"):
        path = tmp_path / f"a{suffix}"
        path.write_bytes(text.encode())
        return path

    return write


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_text_as_people_save_it(file, tmp_path, text):
    cloud = io.read(file(text))
    assert (cloud.xyz.tolist(), cloud.labels.tolist(), cloud.extras) == (XYZ, [4, 8], {})
    io.write_labelled(file(text), tmp_path / "b.txt", [1, 2], [0.5, 1])
    copy = io.read(tmp_path / "b.txt")
    assert (copy.xyz.tolist(), copy.labels.tolist()) == (XYZ, [1, 2])
    assert copy.extras["confidence"].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("tails", "channels", "extras"),
    [
        (("", ""), [], []),
        (("4", "5"), ["intensity"], []),
        (("10 20 30", "1 2 3"), ["rgb"], []),
        (("0 0 1", "0.6 -0.8 0"), ["normal"], []),
        (("-900 10 20 30", "-5 1 2 3"), ["rgb", "intensity"], []),
        (("10 20 30 255", "1 2 3 255"), ["rgb"], ["column_7"]),
        (("10 20 30 0 0 1", "1 2 3 0 1 0"), ["rgb", "normal"], []),
        (("-1.5 7.5 3", "2 2 2"), [], ["column_4", "column_5", "column_6"]),
    ],
)
def test_guesses_without_a_header(file, tails, channels, extras):
    cloud = io.read(file("My first scan\n" + "".join(f"1 2 3 {tail}\n" for tail in tails)))
    assert (list(cloud.channels), list(cloud.extras), cloud.labels) == (channels, extras, None)
    if "rgb" in channels:
        np.testing.assert_allclose(cloud.channels["rgb"][0] * 255, [10, 20, 30], rtol=1e-6)


def test_doubtful_guess_is_reported(file, caplog):
    assert io.read(file("1 2 3 4 5 6 7\n1 2 3 7 6 5 4\n")).channels["intensity"].tolist() == [4, 7]
    assert "set `columns`" in caplog.text


@pytest.mark.parametrize("header", ["", "a b c d e\n", "z y x label class\n"])
def test_columns_override_the_header(file, tmp_path, header):
    path, columns = file(header + "9 1.5 2 -3.25 4\n9 5 6.5 7 8\n"), ["_", "x", "y", "z", "label"]
    cloud = io.read(path, columns=columns)
    assert (cloud.xyz.tolist(), cloud.labels.tolist(), cloud.extras) == (XYZ, [4, 8], {})
    io.write_labelled(path, tmp_path / "b.txt", [1, 2], [0.5, 1], columns=columns)
    assert io.read(tmp_path / "b.txt", columns=columns).labels.tolist() == [1, 2]


def test_copy_keeps_the_spelling(file, tmp_path):
    io.write_labelled(file("Site A\n//X;Y;Z;Name\n1\n1,500;02;3;oak\n"), tmp_path / "b.txt", [6], [0.25])
    expected = "Site A\n//X;Y;Z;Name;classification;confidence\n1\n1,500;02;3;oak;6;0,25\n"
    assert (tmp_path / "b.txt").read_text() == expected


def test_pts_with_several_scans(file):
    assert io.read(file("1\n1.5 2 -3.25\n1\n5 6.5 7\n", ".pts")).xyz.tolist() == XYZ


@pytest.mark.parametrize("text", ["x,y,z\n", "0\n", "\n"])
def test_no_rows(file, text):
    assert len(io.read(file(text))) == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SPACED + "\n1 2", "line 5 ('1 2') has 2 values"),
        (CLEAN + "1,2,3,", "cut off"),
        ("3\n1 2 3\n4 5 6\n", "promises 3 points, but there are 2"),
        ("1 2\n3 4\n", "the rows have 2 values"),
        ("a,b,c\n1,2,3\n", "no x, y and z among the fields a, b, c"),
        ("1 2 3O\n4 5 6\n", "z is '3O' at point 1"),
        ("x,y,z\n1,5,2,5,3,5\n", "commas inside numbers"),
        ("x;y;z\n1,234.5;2.5;3\n", "thousands separators"),
        ("x;y;z;intensity\n1,5;2;3;7\n4;5;6;1.200\n", "intensity is '1.200'"),
        ("x,y,z\n#DIV/0!,2,3\n4,5,6\n", "x is '#DIV/0!' at point 1"),
        ("x y z z\n1 2 3 4\n", "two columns are named z"),
    ],
)
def test_faults_are_named(file, refusal, text, cause):
    assert cause in refusal(file(text))


@pytest.mark.parametrize("separator", [",", ", ", "   "])
def test_a_file_of_many_blocks_reads_whole(separator, file):
    """A column of whole numbers gets its first fraction, and another its first gap, in the last row."""
    rows = [[number, -number, number % 7, number % 5] for number in range(90_000)] + [[0.5, 1, 2, "NA"]]
    lines = (separator.join(map(str, row)) for row in [["x", "y", "z", "label"], *rows])
    cloud = io.read(file("\r\n ".join(lines) + "\r\n"))
    assert cloud.xyz.tolist() == [row[:3] for row in rows]
    assert cloud.labels.tolist() == [*(row[3] for row in rows[:-1]), -1]
