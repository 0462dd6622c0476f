"""How a text file is laid out: where its rows start, what separates their values, and its header."""

import csv
import re
from dataclasses import dataclass
from itertools import takewhile

from midrib.io.fields import XYZ, recognise
from midrib.io.mapping import NUMBER

DELIMITERS = (";", "\t", "|", ",", " ")
# A spreadsheet's #DIV/0! or #N/A starts a faulty row, not a comment.
COMMENT = re.compile(r"\s*(//|#(?![A-Z/0]+[!?]|N/A))")
SAMPLE_SIZE = 65536


@dataclass(frozen=True)
class Layout:
    """What the top of a file says about the rest.

    Attributes:
        preamble: the lines above the first row.
        header_line: the index of the one among them that names the columns.
        width: the number of cells in the first row, or 0 if there are no rows.
    """

    preamble: list[str]
    header_line: int | None
    delimiter: str
    decimal_mark: str
    width: int

    @property
    def header(self) -> list[str]:
        return [] if self.header_line is None else _names(self.preamble[self.header_line], self.delimiter)


def detect(text: str) -> Layout:
    lines = text[:SAMPLE_SIZE].split("\n")
    preamble = list(takewhile(lambda line: not _is_row(line), lines))
    rows = lines[len(preamble) :]
    if rows:
        delimiter = _delimiter(rows[0])
    else:
        delimiter = max(DELIMITERS, key=lambda each: max(_axes_named(line, each) for line in lines))
    first = _cells(rows[0], delimiter) if rows else []
    comma = re.search(r'"-?\d+,\d+"' if delimiter == "," else r"\d,\d", "\n".join(rows))
    point = any("." in cell and NUMBER.fullmatch(cell) for cell in first)
    header_line = _find_header(preamble, delimiter, len(first))
    return Layout(preamble, header_line, delimiter, "," if comma and not point else ".", len(first))


def is_comment(line: str) -> bool:
    return bool(COMMENT.match(line))


def bare(line: str) -> str:
    """Strip the separators and quotes with which spreadsheets pad short lines."""
    return line.strip('"' + "".join(DELIMITERS))


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(re.sub(r"(?<=\d),(?=\d)", "", cell)))


def _delimiter(row: str) -> str:
    # Runs of tabs align columns, as runs of spaces do.
    candidates = [each for each in DELIMITERS if each != "\t" or "\t\t" not in row]
    return max(candidates, key=lambda each: (sum(map(_is_number, _cells(row, each))), each in row))


def _is_row(line: str) -> bool:
    """Be generous, so that a faulty first row is reported rather than taken for a title."""
    if is_comment(line):
        return False
    numeric = [_is_number(cell) for cell in _cells(line, _delimiter(line)) if cell]
    return sum(numeric) >= 2 and (numeric[0] or sum(numeric) >= min(3, len(numeric) - 1) > 0)


def _names(line: str, delimiter: str) -> list[str]:
    return _cells(line.lstrip("#/ ").rstrip("".join(DELIMITERS)), delimiter)


def _axes_named(line: str, delimiter: str) -> int:
    return sum(recognise(_names(line, delimiter), axis) is not None for axis in XYZ)


def _find_header(preamble: list[str], delimiter: str, width: int) -> int | None:
    """Prefer the last line that names axes. Another is a header only if its separators say so."""
    lines = list(enumerate(preamble))[::-1]
    with_axes = [index for index, line in lines if _axes_named(line, delimiter) >= 2]
    as_wide = [
        index for index, line in lines if delimiter != " " and len(_names(line, delimiter)) == width > 0
    ]
    return next(iter(with_axes + as_wide), None)
