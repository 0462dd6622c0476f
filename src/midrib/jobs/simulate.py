"""Write one simulated cloud of a demo dataset."""

from pathlib import Path

from midrib.io import write
from midrib.simulate import room, town


def simulate(scene: str, seed: int, path: Path) -> None:
    write({"town": town, "room": room}[scene](seed), path)
