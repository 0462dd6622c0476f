"""What a coordinate reference system says about lengths and about which way is up."""

from typing import Literal, NamedTuple

import numpy as np

# WGS 84. Other ellipsoids differ from it by far less than a model can notice.
_EQUATORIAL_RADIUS, _POLAR_RADIUS = 6_378_137.0, 6_356_752.3

Kind = Literal["plane", "degrees", "mercator", "geocentric"]


class Crs(NamedTuple):
    name: str
    kind: Kind = "plane"
    horizontal: float = 1.0  # metres, or degrees, in a unit of x and y
    vertical: float = 1.0  # metres in a unit of z
    wkt: str | None = None

    def to_metres(self, place: np.ndarray) -> np.ndarray:
        """Return the matrix that takes coordinates around a place to metres east, north and up."""
        if self.kind == "geocentric":
            return _level_axes(place) * self.horizontal
        east = north = self.horizontal
        if self.kind == "degrees":
            east, north = self.horizontal * _metres_per_degree(np.radians(place[1] * self.horizontal))
        elif self.kind == "mercator":
            east = north = self.horizontal / np.cosh(place[1] * self.horizontal / _EQUATORIAL_RADIUS)
        return np.diag([east, north, self.vertical])

    @property
    def units(self) -> str:
        """The units in words."""
        across = {"degrees": "degrees", "mercator": "Mercator units"}.get(self.kind) or _named(
            self.horizontal
        )
        up = _named(self.vertical)
        return across if across == up else f"{across}, with heights in {up}"


def _named(metres: float) -> str:
    names = {1: "metres", 0.3048: "feet", 0.3048006: "US survey feet", 0.01: "cm", 0.001: "mm"}
    return names.get(round(metres, 7), f"units of {metres:g} m")


def _metres_per_degree(latitude: float) -> np.ndarray:
    squash = (_POLAR_RADIUS / _EQUATORIAL_RADIUS) ** 2
    stretch = 1 / (np.cos(latitude) ** 2 + squash * np.sin(latitude) ** 2)
    return np.radians(_EQUATORIAL_RADIUS * np.sqrt(stretch) * np.array([np.cos(latitude), squash * stretch]))


def _level_axes(place: np.ndarray) -> np.ndarray:
    up = place / np.array([_EQUATORIAL_RADIUS, _EQUATORIAL_RADIUS, _POLAR_RADIUS]) ** 2
    longitude, latitude = np.arctan2(up[1], up[0]), np.arctan2(up[2], np.hypot(up[0], up[1]))
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    up = np.array([east[1] * np.cos(latitude), -east[0] * np.cos(latitude), np.sin(latitude)])
    return np.array([east, np.cross(up, east), up])
