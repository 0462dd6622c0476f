"""From a file's fields to the parts of a Cloud, and back."""

import re
from itertools import count, takewhile

import numpy as np

from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.io.fields import (
    INSTANCE,
    LABEL,
    NORMAL,
    RGB,
    SCALAR_CHANNELS,
    XYZ,
    Fields,
    find,
    fits,
    is_numeric,
    recognise,
)

NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)\s*", re.IGNORECASE)


def to_cloud(
    fields: Fields,
    label_field: str | None = None,
    instance_field: str | None = None,
    *,
    brightest: float | None = None,
    first_row: int = 0,
) -> Cloud:
    """Sort fields by their names. For a chunk, give the file's `brightest` colour and the chunk's place."""
    label_name = _named(fields, label_field) if label_field else recognise(fields, LABEL)
    instance_name = _named(fields, instance_field) if instance_field else recognise(fields, INSTANCE)
    rest = {name: values for name, values in fields.items() if name not in (label_name, instance_name)}
    xyz = _take(rest, XYZ, first_row)
    if xyz is None:
        raise MidribError(
            f"no x, y and z among the fields {', '.join(fields)}; rename them or, for text, set `columns`"
        )
    channels = {}
    brightest = brightest_colour(rest) if brightest is None else brightest
    if (colour := _take(rest, RGB, first_row)) is not None and brightest:
        channels["rgb"] = _unit_colour(colour, brightest)
    if (normal := _take(rest, NORMAL, first_row)) is not None:
        channels["normal"] = normal.astype(np.float32)
    for name in SCALAR_CHANNELS:
        if (values := _take(rest, (name,), first_row)) is not None:
            channels[name] = values[:, 0].astype(np.float32)
    labels = whole_numbers(fields, label_name, first_row) if label_name else None
    instances = whole_numbers(fields, instance_name, first_row) if instance_name else None
    return Cloud(xyz, channels, labels, instances, _join_vectors(rest))


def brightest_colour(fields: Fields) -> float:
    colour = _take(dict(fields), RGB)
    return 0.0 if colour is None else float(colour.max(initial=0, where=np.isfinite(colour)))


def to_fields(cloud: Cloud) -> Fields:
    fields = dict(zip(XYZ, cloud.xyz.T, strict=True))
    for name, values in cloud.channels.items():
        if name == "rgb":
            fields.update(zip(RGB, _stored_colour(values).T, strict=True))
        elif name == "normal":
            fields.update(zip(NORMAL, values.T, strict=True))
        else:
            fields[name] = values
    for name, codes in ((LABEL, cloud.labels), (INSTANCE, cloud.instances)):
        if codes is not None:
            fields[name] = codes
    taken = list(fields)
    for name, values in cloud.extras.items():
        fields[f"extra_{name}" if find(taken, name) else name] = values
    return _split_vectors(fields)


def _named(fields: Fields, wanted: str) -> str:
    name = find(fields, wanted)
    if name is None:
        raise MidribError(f"there is no field '{wanted}'; name one of {', '.join(fields)}")
    return name


def _take(fields: Fields, roles: tuple[str, ...], first_row: int = 0) -> np.ndarray | None:
    """Remove the fields that play these roles and return them side by side, if all are there."""
    names = [name for role in roles if (name := recognise(fields, role))]
    if len(names) < len(roles):
        return None
    return np.column_stack([_numbers(name, fields.pop(name), first_row) for name in names])


def _numbers(name: str, values: np.ndarray, first_row: int) -> np.ndarray:
    if values.ndim > 1:
        raise MidribError(f"{name} has several values per point; it should have one")
    if is_numeric(values):
        return values
    spelled = [str(value) for value in values]
    # Numbers with a point stay text only in a file of decimal commas, where 1.200 is ambiguous.
    faulty = [text for text in spelled if not NUMBER.fullmatch(text)] or [
        text for text in spelled if "." in text
    ]
    if faulty:
        raise MidribError(
            f"{name} is '{faulty[0][:40]}' at point {first_row + spelled.index(faulty[0]) + 1}, which is not "
            "a plain number; correct it, with one kind of decimal mark and no thousands separators"
        )
    return values.astype(np.float64)


def whole_numbers(fields: Fields, name: str, first_row: int = 0) -> np.ndarray:
    values = _numbers(name, fields[name], first_row)
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), -1, values)  # as CloudCompare marks points that have no value
    if not fits(values, np.int64):
        row = np.argmax((values != np.round(values)) | (np.abs(values) >= 2.0**63))
        raise MidribError(
            f"{name} is {values[row]} at point {first_row + row + 1}, but codes are whole numbers; "
            "correct it or name another field"
        )
    return values.astype(np.int64)


def _unit_colour(colour: np.ndarray, brightest: float) -> np.ndarray:
    """Scale to 0-1 by the brightest value in the file, since types say little about depth."""
    rgb = np.nan_to_num(colour.astype(np.float32), copy=False)
    if colour.dtype.kind != "f" or brightest > 1:
        rgb /= 255 if brightest <= 255 else 65535
    return rgb.clip(0, 1, out=rgb)


def _stored_colour(rgb: np.ndarray) -> np.ndarray:
    """Return bytes, which every viewer shows, unless they would lose depth."""
    levels = np.round(rgb * 255)
    return levels.astype(np.uint8) if np.allclose(levels, rgb * 255, rtol=0, atol=1e-3) else rgb


def _split_vectors(fields: Fields) -> Fields:
    """Store an (n, k) field as `name[0]`, `name[1]` and so on, which every format can hold."""
    flat = {}
    for name, values in fields.items():
        if values.ndim == 1:
            flat[name] = values
        else:
            columns = values.reshape(len(values), np.prod(values.shape[1:])).T
            flat.update({f"{name}[{index}]": column for index, column in enumerate(columns)})
    return flat


def _join_vectors(fields: Fields) -> Fields:
    joined = dict(fields)
    for stem in [name.removesuffix("[0]") for name in fields if name.endswith("[0]")]:
        names = takewhile(fields.__contains__, (f"{stem}[{index}]" for index in count()))
        joined[stem] = np.column_stack([joined.pop(name) for name in names])
    return joined
