"""How much memory jobs ask for, so that those which run side by side fit into the machine."""

import psutil

LABELLING_MB = 4000
BASE_MB = 1000
# Estimates for each input point, in case thinning drops none.
_BYTES_PER_POINT = {
    "prepare": 160,
    "ground": 140,
    "normals": 260,
    "medial": 200,
    "shape": 120,
    "sheets": 450,
    "sheet_graph": 350,
    "partition": 500,
    "graph": 400,
    "boxes": 200,
    "shells": 250,
    "pairs": 300,
    "train": 290,
    "evaluate": 130,
    "instance_scores": 200,
}
_BYTES_PER_LOADED_BYTE = 8


def stage_mb(stage: str, points: int) -> int:
    return BASE_MB + _BYTES_PER_POINT[stage] * points // 10**6


def ingest_mb(loaded_bytes: int) -> int:
    """Return the need for a shard whose largest file of a format that does not stream has this size."""
    return BASE_MB + _BYTES_PER_LOADED_BYTE * loaded_bytes // 10**6


def machine_mb() -> int:
    return psutil.virtual_memory().total // 10**6
