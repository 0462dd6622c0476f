"""Read a shard's files into the cache, with the labels apart from everything else."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Scene, has_position
from midrib.errors import MidribError
from midrib.io import CloudFile, read_parts
from midrib.io.clouds import count_codes
from midrib.jobs.tables import table_writer, write_json
from midrib.pipeline.columns import columns_of
from midrib.pipeline.description import Reading
from midrib.pipeline.frame import Stream, ingested, stream_of, to_metres


def ingest_shard(job: dict[str, Any], points: Path, labels: Path) -> None:
    reading = Reading(**job["reading"])
    summaries = {
        name: _ingest(open_source(Path(path), reading), name, reading, job["scene"], points, labels)
        for name, path in job["sources"].items()
    }
    write_json(points / "summaries.json", summaries)
    write_json(points / "settings.json", reading.model_dump())


def open_source(path: Path, reading: Reading) -> Stream:
    columns = columns_of(path, reading)
    if reading.part_codes:
        return stream_of(read_parts(path, reading.part_codes, columns=columns))._replace(name=str(path))
    return stream_of(
        CloudFile(
            path, label_field=reading.label_field, instance_field=reading.instance_field, columns=columns
        )
    )


def _ingest(
    stream: Stream, name: str, reading: Reading, scene: Scene, points: Path, labels: Path
) -> dict[str, Any]:
    if stream.sample.labels is None and stream.points:
        raise MidribError(
            f"{stream.name}: has no labels; name their field with label_field, or the text columns with "
            f"columns, in dataset.yaml (other fields: {', '.join(stream.sample.extras) or 'none'})"
        )
    matrix, counts, positions = to_metres(stream, reading, scene), Counter[int](), hashlib.sha256()
    with table_writer(points, name) as add_points, table_writer(labels, name) as add_labels:
        for cloud in stream.chunks():
            codes = np.empty(0, np.int64) if cloud.labels is None else cloud.labels
            add_points(ingested(cloud, matrix))
            add_labels({"code": codes} | ({} if cloud.instances is None else {"instance": cloud.instances}))
            counts += count_codes(codes[has_position(cloud.xyz)])
            positions.update(cloud.xyz.ravel().data)
    return {
        "path": stream.name,
        "channels": [*stream.sample.channels],
        "varying": [name for name, values in stream.sample.channels.items() if (values != values[:1]).any()],
        "codes": sorted(counts.items()),
        "positions": positions.hexdigest(),
    }
