"""Scores and files, for the terminal."""

from pathlib import Path
from typing import Any

from midrib.evaluation.metrics import SCORES
from midrib.report.spreadsheets import read_csv

_FILES = {
    "report.html": "these scores, the confusion matrix, the learning curves and a 3D view",
    "metrics.csv": "the scores as fractions",
    "predictions/": "the test clouds, labelled",
    "model.midrib": "the model, for midrib predict",
}


def summary(folder: Path) -> str:
    rows = read_csv(folder / "metrics.csv")
    width = max(len("class"), *(len(row["class"]) for row in rows))
    lines = [f"{'class':{width}}{'points':>12}" + "".join(f"{score:>11}" for score in SCORES)]
    for row in rows:
        scores = "".join(f"{percent(row[score]):>11}" for score in SCORES)
        lines.append(f"{row['class']:{width}}{int(row['support']):>12,}{scores}")
    lines += ["", f"mIoU {percent(rows[-1]['iou'])}, overall accuracy {percent(rows[-1]['accuracy'])}", ""]
    return "\n".join([*lines, *(f"{folder}/{name:14}{purpose}" for name, purpose in _FILES.items())])


def study_summary(rows: list[dict[str, Any]]) -> str:
    width = max(len("variant"), *(len(row["variant"]) for row in rows))
    lines = [f"{'variant':{width}}{'mIoU':>7}{'spread':>8}   difference (95% interval)"]
    for row in rows:
        difference, low, high = (signed(row[f"miou_{name}"]) for name in ("difference", "low", "high"))
        compared = f"{difference} ({low} to {high})" if row["baseline"] != row["variant"] else "baseline"
        scores = f"{percent(row['miou_mean']):>7}{percent(row['miou_std']):>8}"
        lines.append(f"{row['variant']:{width}}{scores}   {compared}")
    return "\n".join(lines)


def signed(fraction: float | None) -> str:
    return "–" if fraction is None else f"{100 * fraction:+.1f}".replace("-", "−")


def percent(fraction: str | float | None) -> str:
    return "–" if fraction in ("", None) else f"{100 * float(str(fraction)):.1f}"
