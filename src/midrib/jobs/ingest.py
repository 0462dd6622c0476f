"""Read a shard's files into the cache, with the labels apart from everything else."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Cloud, has_position
from midrib.errors import MidribError
from midrib.io import failures, read, read_parts
from midrib.io.formats import FORMATS
from midrib.io.text import names_its_labels
from midrib.jobs.tables import write_json, write_table
from midrib.pipeline.description import Reading
from midrib.pipeline.frame import ingested


def columns_of(path: Path, reading: Reading) -> list[str] | None:
    if reading.columns or not reading.default_columns or path.suffix.lower() not in FORMATS["text"]:
        return reading.columns
    with failures.reading(path):
        return None if names_its_labels(path) else reading.default_columns


def read_source(path: Path, reading: Reading) -> Cloud:
    columns = columns_of(path, reading)
    if reading.part_codes:
        return read_parts(path, reading.part_codes, columns=columns)
    return read(path, label_field=reading.label_field, instance_field=reading.instance_field, columns=columns)


def ingest_shard(job: dict[str, Any], points: Path, labels: Path) -> None:
    reading, summaries = Reading(**job["reading"]), {}
    for name, path in job["sources"].items():
        cloud = read_source(Path(path), reading)
        if cloud.labels is None and len(cloud):
            raise MidribError(
                f"{path}: has no labels; name their field with label_field, or the text columns with "
                f"columns, in dataset.yaml (other fields: {', '.join(cloud.extras) or 'none'})"
            )
        codes = np.empty(0, np.int64) if cloud.labels is None else cloud.labels
        write_table(points, name, ingested(cloud, reading))
        write_table(
            labels, name, {"code": codes} | ({} if cloud.instances is None else {"instance": cloud.instances})
        )
        found, counts = np.unique(codes[has_position(cloud.xyz)], return_counts=True)
        summaries[name] = {
            "path": path,
            "channels": [*cloud.channels],
            "codes": np.c_[found, counts].tolist(),
            "positions": hashlib.sha256(cloud.xyz.ravel().data).hexdigest(),
        }
    write_json(points / "summaries.json", summaries)
    write_json(points / "settings.json", reading.model_dump())
