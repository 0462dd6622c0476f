"""CSV files that are safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from midrib.files import atomic


def write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(_as_text, row) for row in [header, *rows])


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    write_csv(path, list(rows[0]), [row.values() for row in rows])


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _as_text(cell: object) -> object:
    """Keep a name that starts like a formula from being run as one."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
