"""A recipe: every setting of an experiment."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from midrib.cloud import Scene
from midrib.features.points import FEATURES
from midrib.models.settings import PointNet2Settings, TrainingSettings
from midrib.settings import Length, Positive, Settings, suggestion

Degrees = Annotated[float, Field(ge=0, le=180)]
Budget = Literal["quick", "paper"]


class Crop(Settings):
    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    z: tuple[float, float] | None = None


class Outliers(Settings):
    k: int = Field(default=6, ge=2)
    """Neighbours, the point itself included."""
    deviations: float = Field(default=3.0, ge=0)
    """How far above the cloud's mean a point's mean neighbour distance may be."""


class PrepareSettings(Settings):
    crop: Crop | None = None
    """Train only on the points in a box, such as `{x: [0, 50]}`, in metres. Other clouds stay whole."""
    voxel: Length = "auto"
    """Keep one point per cube of this size; 0 merges only copies of a point."""
    min_distance: float = Field(default=0.0, ge=0)
    """Keep points at least this far apart."""
    outliers: Outliers | None = None
    """Remove isolated points, with `{k: 6, deviations: 3}` or other values."""
    noise: float = Field(default=0.0, ge=0)
    """The standard deviation of Gaussian noise added to every coordinate, in metres."""


class NormalSettings(Settings):
    k: int = Field(default=16, ge=3)
    """Points in each plane fit."""
    orientation: Literal["free_space", "spanning_tree", "file"] = "free_space"
    """How normals get their side; `file` takes the file's own normals as they are."""


class MedialSettings(Settings):
    radius: Positive = "auto"
    """Where the balls start shrinking, in metres."""
    planar_deg: Degrees = 34.4
    """A ball whose first contact has a smaller separation angle does not shrink."""
    preserve_deg: Degrees = 28.6
    """A ball stops before a later contact with a smaller separation angle."""


class Recipe(Settings):
    budget: Budget = "quick"
    """Fills in the network's size and the length of its training."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds the weights and the training batches."""
    prepare: PrepareSettings = PrepareSettings()
    normals: NormalSettings = NormalSettings()
    medial: MedialSettings = MedialSettings()
    model: PointNet2Settings = PointNet2Settings()
    training: TrainingSettings = TrainingSettings()

    @field_validator("model")
    @classmethod
    def _name_unknown_features(cls, model: PointNet2Settings) -> PointNet2Settings:
        known = ["colour", *FEATURES]
        for name in model.features:
            if name not in known:
                raise ValueError(f"unknown feature '{name}'; {suggestion(name, known)}")
        return model


class ResolvedRecipe(Recipe):
    """A recipe for one dataset, with nothing left `auto`."""

    scene: Scene
    spacing: float = Field(gt=0)
    """Between prepared points."""

    def for_labelling(self) -> Self:
        """Return the recipe for clouds that are not trained on."""
        return self._preparing(crop=None)

    def for_tiles(self) -> Self:
        """Return the recipe for a tile of such a cloud, which is thinned already."""
        return self._preparing(crop=None, voxel=0.0)

    def _preparing(self, **changes: object) -> Self:
        return self.model_copy(update={"prepare": self.prepare.model_copy(update=changes)})
