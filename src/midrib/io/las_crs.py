"""A LAS file's coordinate reference system, from its WKT or its GeoTIFF keys."""

import logging
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from pyproj import CRS
from pyproj.database import get_units_map
from pyproj.exceptions import CRSError

from midrib.crs import Crs, Kind
from midrib.io.las_records import GEO_KEYS, WKT, Record, payload_of

_MODEL, _GEOGRAPHIC, _PROJECTED, _UNITS, _VERTICAL, _VERTICAL_UNITS = 1024, 2048, 3072, 3076, 4096, 4099
_MODELS: dict[int, Kind] = {1: "plane", 2: "degrees", 3: "geocentric"}

log = logging.getLogger(__name__)


def crs_of(records: list[Record], prefers_wkt: bool, path: Path) -> Crs | None:
    wkt, keys = payload_of(records, WKT).strip(b"\0 "), payload_of(records, GEO_KEYS)
    candidates = [_from_wkt(wkt.decode(errors="replace")), _from_keys(keys)]
    crs = next(filter(None, candidates if prefers_wkt else candidates[::-1]), None)
    if crs is None and (wkt or keys):
        log.warning("%s: its CRS cannot be read, so it says nothing about units", path)
    return crs


def _from_wkt(wkt: str) -> Crs | None:
    with suppress(CRSError):
        return _described(CRS.from_wkt(wkt))._replace(wkt=wkt)
    return None


def _from_keys(payload: bytes) -> Crs | None:
    """Unit keys come before the units of an EPSG code, as they do in the programs that write them."""
    entries = np.frombuffer(payload, "<u2", len(payload) // 8 * 4).reshape(-1, 4)[1:].tolist()
    keys = {key: value for key, elsewhere, _, value in entries if not elsewhere}
    is_projected = _MODELS.get(keys.get(_MODEL, 0), "plane" if _PROJECTED in keys else None) == "plane"
    system, heights = _epsg(keys.get(_PROJECTED if is_projected else _GEOGRAPHIC)), _epsg(keys.get(_VERTICAL))
    horizontal, vertical = (_metres_by_code().get(keys.get(key, 0)) for key in (_UNITS, _VERTICAL_UNITS))
    kind = _MODELS.get(keys.get(_MODEL, 0), "plane")
    if not (system or horizontal or vertical or kind != "plane"):
        return None
    coded = _described(system) if system else Crs("unnamed", kind)
    horizontal = coded.horizontal if coded.kind == "degrees" else horizontal or coded.horizontal
    vertical = vertical or (
        heights.axis_info[0].unit_conversion_factor if heights and heights.is_vertical else 0
    )
    crs = coded._replace(
        horizontal=horizontal, vertical=vertical or (1.0 if coded.kind == "degrees" else horizontal)
    )
    return crs._replace(wkt=system.to_wkt("WKT1_GDAL")) if system and crs.units == coded.units else crs


def _described(system: CRS) -> Crs:
    """Heights of which a system says nothing share the unit of x and y, or are metres beside degrees."""
    across, *others = system.axis_info
    kind: Kind = "degrees" if system.is_geographic else "geocentric" if system.is_geocentric else "plane"
    projection = (system.sub_crs_list or [system])[0]
    projection = (projection.source_crs if projection.is_bound else projection) or projection
    method = projection.coordinate_operation.method_name if projection.coordinate_operation else ""
    if method in ("Popular Visualisation Pseudo Mercator", "Mercator (variant A)"):
        kind = "mercator"
    horizontal = across.unit_conversion_factor
    if kind == "degrees":
        horizontal = round(float(np.degrees(horizontal)), 9)
    plain = 1.0 if kind == "degrees" else horizontal
    vertical = next((axis.unit_conversion_factor for axis in others if axis.direction == "up"), plain)
    return Crs(system.name, kind, horizontal, vertical)


def _epsg(code: int | None) -> CRS | None:
    with suppress(CRSError):
        return CRS.from_epsg(code) if code else None
    return None


@cache
def _metres_by_code() -> dict[int, float]:
    return {int(unit.code): unit.conv_factor for unit in get_units_map("EPSG", "linear").values()}
