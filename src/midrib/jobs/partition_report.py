"""`partition.csv`: how a partition divides the training and validation clouds, and what it allows."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from midrib.cloud import has_position
from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.evaluation.partitions import best_labels, sheet_overlaps
from midrib.features.tables import Domain, Tables, sites_of
from midrib.geometry.neighbours import knn
from midrib.jobs.tables import clouds_of, of_split
from midrib.pipeline.description import class_indices
from midrib.report.spreadsheets import write_rows

log = logging.getLogger(__name__)


class _Findings(NamedTuple):
    sizes: np.ndarray
    confusion: np.ndarray
    overlaps: np.ndarray  # (parts with a sheet, 2): purity and coverage


def report_partition(inputs: dict[str, list[str]], job: dict[str, Any], output: Path) -> None:
    found = defaultdict(list)
    for split in "train", "val":
        for _, tables in clouds_of(of_split(inputs, split)):
            if len(tables["prepare"]["xyz"]):
                found[split].append(_examine(tables, job["classes"], job["learn_on"]))
    found["all"] = [cloud for clouds in found.values() for cloud in clouds]
    rows = [_row(split, clouds) for split, clouds in found.items()]
    write_rows(output, rows)
    message = "%s parts of %.0f points on average, which allow an mIoU of %.1f"
    log.info(message, f"{rows[-1]['parts']:,}", rows[-1]["mean_size"], 100 * rows[-1]["best_miou"])


def _examine(tables: Tables, classes: dict[str, list[int]], learn_on: Domain) -> _Findings:
    """Score every original point, as `metrics.csv` does."""
    xyz, parts = tables["ingest"]["xyz"], tables["partition"]["part"]
    kept = xyz[tables["prepare"]["row"]]  # as they were before any levelling
    placed, sites = has_position(xyz), sites_of(tables, learn_on)
    truth = class_indices(tables["labels"]["code"][placed], classes)
    nearest = knn(kept, 1, xyz[placed])[0][:, 0]
    best = best_labels(parts, sites, len(kept), nearest, truth, len(classes))
    overlaps = sheet_overlaps(parts, tables["sheets"]["interior_sheet"][sites.owners])
    return _Findings(np.bincount(parts), confusion_matrix(truth, best, len(classes)), overlaps)


def _row(split: str, clouds: list[_Findings]) -> dict[str, Any]:
    sizes, overlaps = np.concatenate([c.sizes for c in clouds]), np.concatenate([c.overlaps for c in clouds])
    confusion = np.sum([cloud.confusion for cloud in clouds], axis=0)
    purity, coverage = overlaps.mean(axis=0).tolist() if len(overlaps) else (None, None)
    return {
        "split": split,
        "points": int(sizes.sum()),
        "parts": len(sizes),
        "mean_size": float(sizes.mean()),
        "min_size": int(sizes.min()),
        "median_size": float(np.median(sizes)),
        "max_size": int(sizes.max()),
        "best_miou": mean_iou(confusion),
        "best_accuracy": float(np.trace(confusion) / max(confusion.sum(), 1)),
        "sheet_purity": purity,
        "sheet_coverage": coverage,
    }
