"""Score normal orientation on simulated scenes, whose true normals are known."""

from typing import get_args

import numpy as np

import midrib
from midrib.cloud import Scene
from midrib.geometry.orientation import Method
from midrib.simulate import BUILT_TOWN_CLASSES, ROOM_CLASSES, TOWN_CLASSES, room, town

SEEDS = range(100, 120)


def share_facing_right(cloud: midrib.Cloud, codes: list[int], scene: Scene, method: Method) -> float:
    normals = midrib.orient_normals(cloud.xyz, midrib.estimate_normals(cloud.xyz), scene, method)
    right = np.einsum("ij,ij->i", normals, cloud.channels["normal"]) > 0
    return right[np.isin(cloud.labels, codes)].mean()


if __name__ == "__main__":
    towns, rooms = list(map(town, SEEDS)), list(map(room, SEEDS))
    cases = {
        "Towns: paving, facades and roofs": (
            towns,
            list(map(TOWN_CLASSES.index, BUILT_TOWN_CLASSES)),
            "outdoor",
        ),
        "Rooms: all but furniture": (rooms, list(range(ROOM_CLASSES.index("door") + 1)), "indoor"),
        "Rooms: every point": (rooms, list(range(len(ROOM_CLASSES))), "indoor"),
    }
    print(f"| Simulated surfaces | {' | '.join(get_args(Method))} |\n|---|--:|--:|")
    for name, (clouds, codes, scene) in cases.items():
        shares = [
            [share_facing_right(cloud, codes, scene, method) for cloud in clouds]
            for method in get_args(Method)
        ]
        print(f"| {name} |", *(f"{np.mean(each):.1%} (worst {min(each):.1%}) |" for each in shares))
