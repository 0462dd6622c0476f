"""Clouds to and from Open3D's two kinds of point cloud."""

from typing import Any

import numpy as np

from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.io.fields import is_numeric, unpack_triples
from midrib.io.mapping import to_cloud

_NAMES = {"rgb": "colors", "normal": "normals"}


def import_open3d() -> Any:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise MidribError(
            f"Open3D cannot be loaded ({error}); run pip install 'midrib[view]', and on a bare Linux server "
            "install libGL and libusb"
        ) from None
    return open3d


def from_cloud(cloud: Cloud, tensor: bool) -> Any:
    open3d = import_open3d()
    channels = {_NAMES.get(name, name): values for name, values in cloud.channels.items()}
    if not tensor:
        points = open3d.geometry.PointCloud()
        for name, values in {"points": cloud.xyz, **channels}.items():
            if name in ("points", *_NAMES.values()):
                setattr(points, name, open3d.utility.Vector3dVector(np.array(values, np.float64, order="C")))
        return points
    arrays = {**cloud.extras, "positions": cloud.xyz, **channels}
    points = open3d.t.geometry.PointCloud()
    for name, array in (arrays | {"labels": cloud.labels, "instances": cloud.instances}).items():
        if array is not None and is_numeric(array):
            points.point[name] = open3d.core.Tensor(np.array(array if array.ndim > 1 else array[:, None]))
    return points


def as_cloud(points: Any) -> Cloud:
    if hasattr(points, "point"):
        arrays = {name: values.cpu().numpy().copy() for name, values in points.point.items()}
        arrays = {"positions": np.empty((0, 3))} | arrays
    else:
        arrays = {name: np.array(getattr(points, name)) for name in ("points", *_NAMES.values())}
        arrays = {name: values for name, values in arrays.items() if len(values) or name == "points"}
    return to_cloud(unpack_triples(arrays))
