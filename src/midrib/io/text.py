"""Text with a row per point, through pyarrow."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.arrow import to_numpy, write_rows
from midrib.io.failures import check_complete, reading
from midrib.io.fields import Fields, leave_out
from midrib.io.scans import LoadedScan
from midrib.io.text_columns import SKIP, name_columns
from midrib.io.text_layout import SAMPLE_SIZE, Layout, bare, detect, is_comment

# S3DIS has a NUL in place of a space, and other control bytes inside numbers.
REPAIRS = {code: None for code in (*range(1, 32), 127) if chr(code) not in "\t\n"} | {0: ord(" ")}
_MISSING = [space + word for word in ("", "NA", "N/A", "#N/A", "null", "NULL") for space in ("", " ")]
_BLOCK_SIZE = 4 * SAMPLE_SIZE


class TextScan(LoadedScan):
    def __init__(self, path: Path, columns: Sequence[str] | None) -> None:
        self.pts = path.suffix.lower() == ".pts"
        self.layout, self.body, is_terminated = _rows_in(path)
        table, self.counts = self._parse(as_text=False)
        self.kept = _filled_rows(table)
        values = [to_numpy(column) for column in self._without_blanks(table).columns]
        named = len(columns or self.layout.header)
        while len(values) > named and table.column(len(values) - 1).null_count == len(table):
            values.pop()  # A separator at the end of each row.
        if not values and not self.layout.header and any(map(_is_prose, self.layout.preamble)):
            raise MidribError("there are no rows of numbers; export it as text with x, y and z on each line")
        check_complete(sum(self.counts), len(values[0]) if values else 0)
        if values and not is_terminated and _ends_early(table.column(len(values) - 1), self.body):
            raise MidribError("cut off: the last row lacks its last value; copy or export it again")
        self.names = name_columns(values, self.layout.header, columns, pts=self.pts)
        values = values or [np.empty(0) for _ in self.names]
        self.fields = {name: each for name, each in zip(self.names, values, strict=True) if name != SKIP}

    def save_changed(self, changes: Fields, path: Path) -> None:
        """Keep each value as it was spelled, and add a header if there was none."""
        layout = self.layout
        cells = self._without_blanks(self._parse(as_text=True)[0]).columns[: len(self.names)]
        cells = cells or [pa.array([], pa.string()) for _ in self.names]
        added = [name for name in changes if name not in self.names]
        names, cells = self.names + added, cells + [None] * len(added)
        for name, values in changes.items():
            spelled = pa.array(values).cast(pa.string())
            cells[names.index(name)] = pc.replace_substring(spelled, ".", layout.decimal_mark)
        preamble = list(layout.preamble)
        if layout.header_line is not None and len(layout.header) == len(self.names):
            header = preamble[layout.header_line].rstrip(layout.delimiter + " ")
            preamble[layout.header_line] = layout.delimiter.join([header, *added])
        else:
            preamble.append(_header(names, layout.delimiter, path))
        write_rows(preamble, cells, layout.delimiter, path)

    def _without_blanks(self, table: pa.Table) -> pa.Table:
        return table if self.kept.all() else table.filter(self.kept)

    def _parse(self, *, as_text: bool) -> tuple[pa.Table, list[int]]:
        """Return the cells, and the numbers on any lines that count the points."""
        layout = self.layout
        counts = [int(bare(line)) for line in layout.preamble if bare(line).isdecimal()][-1:]
        faults = []

        def judge(row: csv.InvalidRow) -> str:
            if self.pts and counts and bare(row.text).isdecimal():  # The next scan in the file.
                counts.append(int(bare(row.text)))
            elif bare(row.text) and not is_comment(row.text):
                faults.append(row)
                return "error"
            return "skip"

        if not self.body:
            return pa.table({}), counts
        names = [str(index) for index in range(layout.width)]
        try:
            table = csv.read_csv(
                pa.BufferReader(self.body),
                csv.ReadOptions(column_names=names, use_threads=False),  # With them, a handler can hang.
                csv.ParseOptions(delimiter=layout.delimiter, invalid_row_handler=judge),
                csv.ConvertOptions(
                    decimal_point=layout.decimal_mark,
                    null_values=_MISSING,
                    column_types=dict.fromkeys(names, pa.string()) if as_text else None,
                ),
            )
        except pa.ArrowInvalid as error:
            if faults:
                raise MidribError(self._describe(faults[0])) from error
            raise
        return table, counts

    def _describe(self, row: csv.InvalidRow) -> str:
        above = (b"\n" + self.body + b"\n").partition(f"\n{row.text}\n".encode())[0]
        line = len(self.layout.preamble) + above.count(b"\n") + 1
        return (
            f"line {line} ('{row.text[:60]}') has {row.actual_columns} values, but the first row has "
            f"{row.expected_columns}; correct it or, if the file was cut off, copy it again"
        )


def load(path: Path, columns: Sequence[str] | None) -> TextScan:
    return TextScan(path, columns)


def _rows_in(path: Path) -> tuple[Layout, bytearray, bool]:
    """Return the layout, the rows, and whether the last line ends. Only one copy of the file is held."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            blocks = iter(lambda: (file.read(_BLOCK_SIZE) + file.readline()).translate(REPAIRS), "")
            layout, body = detect(first := next(blocks, "")), bytearray()
            for block in chain([first.split("\n", len(layout.preamble))[-1]], blocks):
                body += _single_spaced(block) if layout.delimiter == " " else block.encode()
    except UnicodeDecodeError as error:
        raise MidribError("this is not UTF-8 text; save it as UTF-8, or correct its suffix") from error
    return layout, body if layout.width else bytearray(), block.endswith("\n")


def _single_spaced(lines: str) -> bytes:
    spaced = lines.encode().replace(b"\t", b" ")
    while b"  " in spaced:
        spaced = spaced.replace(b"  ", b" ")
    return spaced.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def layout_of(path: Path) -> Layout:
    """Look at the top of a file only."""
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        return detect(file.read(SAMPLE_SIZE).translate(REPAIRS))


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    cells = {name: pa.array(values) for name, values in fields.items()}
    opaque = [
        name for name, each in cells.items() if pa.types.is_nested(each.type) or each.type == pa.binary()
    ]
    names = list(leave_out(fields, opaque))
    suffix = path.suffix.lower()
    delimiter = "," if suffix == ".csv" else " "
    count = [str(len(fields["x"]))] if suffix == ".pts" else []
    write_rows([_header(names, delimiter, path), *count], [cells[name] for name in names], delimiter, path)


def _is_prose(line: str) -> bool:
    return bool(bare(line)) and not bare(line).isdecimal() and not is_comment(line)


def _filled_rows(table: pa.Table) -> np.ndarray:
    """Mark all rows but those that are nothing but separators."""
    filled = np.zeros(len(table), bool)
    for column in table.columns:
        present = pc.not_equal(column, "") if column.type == pa.string() else column.is_valid()
        filled |= present.to_numpy()
        if filled.all():
            break
    return filled


def _ends_early(last_column: pa.ChunkedArray, body: bytearray) -> bool:
    last_row = body[body.rfind(b"\n") + 1 :].decode()
    return bool(bare(last_row)) and last_column.null_count == 1 and not last_column[-1].is_valid


def _header(names: list[str], delimiter: str, path: Path) -> str:
    """Outside CSV the header is a comment, for the sake of readers that expect only numbers."""
    mark = "" if path.suffix.lower() == ".csv" else "# "
    return mark + delimiter.join(f'"{name}"' if delimiter in name else name for name in names)
