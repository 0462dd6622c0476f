"""`midrib info`."""

import json
from pathlib import Path
from typing import Any

from midrib.io import SUFFIXES, CloudFile
from midrib.io.fields import LABEL, find, recognise

_MOST_CODES = 40


def print_info(path: Path, as_json: bool, label_field: str | None, columns: list[str] | None) -> None:
    if path.suffix.lower() not in SUFFIXES and _starts_like_a_model(path):
        facts = _model_facts(path)
        lines = _model_lines(facts)
    else:
        facts = _cloud_facts(CloudFile(path, label_field=label_field, columns=columns))
        lines = _cloud_lines(facts)
    print(json.dumps(facts, indent=2) if as_json else "\n".join(f"{key:10}{text}" for key, text in lines))


def _cloud_facts(file: CloudFile) -> dict[str, Any]:
    overview, crs = file.overview, file.scan.crs
    least, greatest = overview.bounds.tolist() if overview.finite_points else (None, None)
    fields = list(overview.stored)
    return {
        "points": len(file),
        "finite_points": overview.finite_points,
        "min": least,
        "max": greatest,
        "channels": list(overview.sample.channels),
        "labels": sorted(overview.codes),
        "label_counts": dict(sorted(overview.codes.items())),
        "label_field": find(fields, file.label_field) if file.label_field else recognise(fields, LABEL),
        "fields": fields,
        "crs": crs.name if crs else None,
        "units": crs.units if crs else None,
    }


def _cloud_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    gaps = facts["points"] - facts["finite_points"]
    lines = [("points", f"{facts['points']:,}" + (f", of which {gaps:,} have no position" if gaps else ""))]
    for axis, least, greatest in zip("xyz", facts["min"] or (), facts["max"] or (), strict=False):
        lines.append((axis, f"{least:.10g} to {greatest:.10g}"))
    lines += [
        ("CRS", f"{facts['crs']}, in {facts['units']}" if facts["crs"] else "none"),
        ("channels", ", ".join(facts["channels"]) or "none"),
        ("fields", ", ".join(facts["fields"])),
        ("labels", f"in {facts['label_field']}" if facts["label_field"] else "none"),
    ]
    counts = list(facts["label_counts"].items())
    lines += [
        (f"{code:>8}", f"{n:>13,}{n / facts['finite_points']:8.1%}") for code, n in counts[:_MOST_CODES]
    ]
    return lines + [("", f"and {len(counts) - _MOST_CODES:,} more codes")] * (len(counts) > _MOST_CODES)


def _starts_like_a_model(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(9)[8:] == b"{"


def _model_facts(path: Path) -> dict[str, Any]:
    from midrib.pipeline.model_file import read_model
    from midrib.pipeline.stages import channels_for

    card = read_model(path)[0]
    return {"channels": channels_for(card.recipe), **card.stored()}


def _model_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    recipe = facts["recipe"]
    return [
        ("model", recipe["model"]["name"]),
        ("scene", f"{recipe['scene']}, at a spacing of {recipe['spacing']:g} m"),
        ("channels", ", ".join(facts["channels"]) or "none"),
        *(("class", f"{name}: {', '.join(map(str, codes))}") for name, codes in facts["classes"].items()),
    ]
