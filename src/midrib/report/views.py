"""The layers that one file offers. Each is computed when it is first shown."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from midrib.cloud import Scene, has_position
from midrib.errors import MidribError
from midrib.geometry.normals import estimate_normals
from midrib.geometry.orientation import orient_normals
from midrib.geometry.points import origin_of
from midrib.io import CloudFile
from midrib.io.fields import CONFIDENCE, is_numeric
from midrib.medial.atoms import Atoms
from midrib.medial.balls import medial_axis
from midrib.medial.sheets import medial_sheets, pooled
from midrib.pipeline.description import Frame, class_indices
from midrib.pipeline.frame import ingested, stream_of, to_metres
from midrib.pipeline.model_file import read_model
from midrib.report.layers import Layer, beside_surface, by_class, by_error, by_group, by_value

_MOST_POINTS = 3_000_000


class ViewOptions(Frame):
    show: str | None = None
    truth: Path | None = None
    model: Path | None = None
    scene: Scene = "outdoor"
    label_field: str | None = None
    columns: list[str] | None = None


class Views:
    def __init__(self, path: Path, options: ViewOptions) -> None:
        self.options, self.file = options, self._open(path, options)
        self.classes = read_model(options.model)[0].classes if options.model else {}
        self.stride = len(self.file) // _MOST_POINTS + 1
        cloud = self.file.every(self.stride)
        self.placed = has_position(cloud.xyz)
        if not self.placed.any():
            raise MidribError(f"{path}: has no points to show")
        self.cloud = cloud[self.placed]
        xyz = ingested(self.cloud, to_metres(stream_of(self.file), options, options.scene))["xyz"]
        self.xyz = xyz - origin_of(xyz)  # Graphics cards work in float32.

    def layers(self) -> dict[str, Callable[[], Layer]]:
        """Return the layers by name, the most telling first."""
        cloud, xyz, layers = self.cloud, self.xyz, dict[str, Callable[[], Layer]]()
        if self.options.truth:
            layers["errors"] = self._errors
        if cloud.labels is not None and cloud.labels.any():
            names = {code: name for name, codes in self.classes.items() for code in codes}
            layers["labels"] = partial(by_class, xyz, cloud.labels, names)
        if "rgb" in cloud.channels:
            layers["colour"] = partial(Layer, xyz, cloud.channels["rgb"], {})
        layers["height"] = partial(by_value, xyz, xyz[:, 2])
        for name, values in (cloud.channels | cloud.extras).items():
            if (
                values.ndim == 1
                and is_numeric(values)
                and name in ("intensity", CONFIDENCE, self.options.show)
            ):
                layers[name] = partial(by_value, xyz, values)
        layers |= {"balls": self._balls, "sheets": self._sheets}
        return {name: cache(layer) for name, layer in layers.items()}

    @cached_property
    def _atoms(self) -> Atoms:
        return medial_axis(self.xyz, orient_normals(self.xyz, estimate_normals(self.xyz), self.options.scene))

    def _balls(self) -> Layer:
        """The centres of the balls that shrank, by their radius in metres."""
        return beside_surface(
            by_value(pooled(self._atoms, "centre"), pooled(self._atoms, "radius")), self.xyz
        )

    def _sheets(self) -> Layer:
        """The centres of the balls that are in a sheet, in a colour for each sheet."""
        ids = np.stack(medial_sheets(self._atoms))[np.stack([balls.valid for balls in self._atoms])]
        return beside_surface(by_group(pooled(self._atoms, "centre")[ids > 0], ids[ids > 0]), self.xyz)

    def _errors(self) -> Layer:
        other = self._open(Path(str(self.options.truth)), self.options)
        if len(other) != len(self.file):
            raise MidribError(
                f"{other.path}: has {len(other)} points, and {self.file.path} has {len(self.file)}; "
                "name the file that it is a copy of"
            )
        guess, truth = self.cloud.labels, other.every(self.stride)[self.placed].labels
        if guess is None or truth is None:
            raise MidribError(f"{self.file.path if guess is None else other.path}: has no labels to compare")
        if not self.classes:
            return by_error(self.xyz, guess, truth, np.ones(len(truth), bool))
        guess, truth = class_indices(guess, self.classes), class_indices(truth, self.classes)
        return by_error(self.xyz, guess, truth, truth >= 0)

    @staticmethod
    def _open(path: Path, options: ViewOptions) -> CloudFile:
        return CloudFile(path, label_field=options.label_field, columns=options.columns)
