"""Simulated, labelled scans of a town and of rooms, for the demo and the tests."""

from midrib.simulate.indoor import ROOM_CLASSES, room
from midrib.simulate.outdoor import BUILT_TOWN_CLASSES, TOWN_CLASSES, town

__all__ = ["BUILT_TOWN_CLASSES", "ROOM_CLASSES", "TOWN_CLASSES", "room", "town"]
