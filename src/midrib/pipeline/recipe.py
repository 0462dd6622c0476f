"""A recipe: every setting of an experiment."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from midrib.cloud import Scene
from midrib.features.edges import EDGE_FEATURES
from midrib.features.points import FEATURES
from midrib.features.tables import Domain
from midrib.models.settings import (
    ForestSettings,
    ModelSettings,
    PointNet2Settings,
    PyramidSettings,
    TrainingSettings,
)
from midrib.settings import MOST_NEIGHBOURS, Length, Positive, Settings, suggestion

Degrees = Annotated[float, Field(ge=0, le=180)]
Budget = Literal["quick", "paper"]

_POINT_FEATURES = ["colour", "sensors", "shape", *FEATURES]
_MODEL_SETTINGS: dict[str, type[ModelSettings]] = {
    get_args(kind.model_fields["name"].annotation)[0]: kind for kind in get_args(ModelSettings)
}


class Crop(Settings):
    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    z: tuple[float, float] | None = None


class Outliers(Settings):
    k: int = Field(default=6, ge=2, le=MOST_NEIGHBOURS)
    """Neighbours, the point itself included."""
    deviations: float = Field(default=3.0, ge=0)
    """How far above the cloud's mean a point's mean neighbour distance may be."""


class PrepareSettings(Settings):
    level: bool = False
    """Correct a tilt of up to about 30°, as found from each cloud's geometry."""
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


class GroundSettings(Settings):
    method: Literal["local", "floor"] = "local"
    """A surface that follows the terrain, or one level floor."""


class NormalSettings(Settings):
    k: int = Field(default=16, ge=3, le=MOST_NEIGHBOURS)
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


class ShapeSettings(Settings):
    k: int = Field(default=20, ge=3, le=MOST_NEIGHBOURS)
    """Points in each neighbourhood, the point itself included."""


class SheetSettings(Settings):
    method: Literal["combined", "bisector", "separation", "overlap"] = "combined"
    """What neighbouring balls of one sheet must have in common."""
    k: int = Field(default=10, ge=1, le=MOST_NEIGHBOURS)
    """Neighbours of each ball, by their centres."""
    bisector_deg: Degrees = 20.0
    separation_deg: Degrees = 20.0
    parallel_deg: Degrees = 150.0
    """Balls left over with a greater separation lie between parallel walls, and need no like bisectors."""
    overlap: float = Field(default=1.2, gt=0)
    """Balls of one cluster have radii that sum to this many times the distance between them."""
    min_count: int = Field(default=10, ge=1)
    """Fewer balls are no sheet."""


class PartitionSettings(Settings):
    method: Literal["cut_pursuit", "sheets", "segments", "points"] = "cut_pursuit"
    """Superpoints, medial sheets, merged supervoxels, or a part for every point."""
    features: list[str] = Field(default=["shape", "sensors", "height"], min_length=1)
    """What should be nearly constant within a part."""
    weights: dict[str, NonNegativeFloat] = Field(default={"height": 2, "sensors": 0.5})
    """Factors on some of those features."""
    k: int = Field(default=10, ge=1, le=MOST_NEIGHBOURS)
    """Neighbours that each point is linked to."""
    position_weight: float = Field(default=0.02, ge=0)
    """The weight of a shift by one point spacing, which keeps parts from sprawling."""
    sheet_weight: float = Field(default=0.0, ge=0)
    """Added to the weight of a link within one interior sheet."""
    strength: Length = "auto"
    """The price of cutting a link. `auto` finds the one that gives the training clouds parts of `size`."""
    size: float = Field(default=25, ge=1)
    """The mean number of points in a part."""
    min_size: int = Field(default=4, ge=1)
    """Smaller parts join a neighbour."""
    seeds: list[Annotated[float, Field(ge=2)]] = Field(default=[6, 9, 14], min_length=1)
    """For segments: the width of a supervoxel in point spacings. A forest learns from every scale."""
    threshold: float = Field(default=0.06, ge=0)
    """For segments: neighbouring supervoxels merge if they differ by no more."""

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        _check_names([*self.features, *self.weights], _POINT_FEATURES)
        return self


class GraphSettings(Settings):
    adjacency: Literal["neighbours", "delaunay", "sheets"] = "neighbours"
    """Which parts a superedge joins."""
    features: list[str] = Field(default=["geometry"], min_length=1)
    """What the network is told about each superedge."""

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        _check_names(self.features, list(EDGE_FEATURES))
        return self


def _check_names(features: list[str], known: list[str]) -> None:
    for name in features:
        if name not in known:
            raise ValueError(f"unknown feature '{name}'; {suggestion(name, known)}")


class Recipe(Settings):
    budget: Budget = "quick"
    """Fills in the network's size and the length of its training."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds the weights and the training batches."""
    colour_space: Literal["rgb", "lab"] = "rgb"
    """What `colour` and `sensors` give colour as."""
    prepare: PrepareSettings = PrepareSettings()
    ground: GroundSettings = GroundSettings()
    normals: NormalSettings = NormalSettings()
    medial: MedialSettings = MedialSettings()
    shape: ShapeSettings = ShapeSettings()
    sheets: SheetSettings = SheetSettings()
    learn_on: Domain = "surface"
    """Or on the medial `atoms`, whose labels are then carried back to the surface."""
    partition: PartitionSettings = PartitionSettings()
    graph: GraphSettings = GraphSettings()
    model: ModelSettings = PointNet2Settings()
    training: TrainingSettings = TrainingSettings()

    @field_validator("model", mode="before")
    @classmethod
    def _choose_by_name(cls, values: Any) -> Any:
        """Left to itself, pydantic would report a fault once for every kind of model."""
        name = str(values.get("name") or "pointnet2") if isinstance(values, dict) else "pointnet2"
        if name not in _MODEL_SETTINGS:
            raise ValueError(f"unknown model '{name}'; {suggestion(name, list(_MODEL_SETTINGS))}")
        model = _MODEL_SETTINGS[name].model_validate(values)
        _check_names(model.features, _POINT_FEATURES)
        return model

    @property
    def forest(self) -> ForestSettings | None:
        """That which is the model, or a part of it."""
        if isinstance(self.model, PyramidSettings):
            return self.model.own_forest
        return self.model if isinstance(self.model, ForestSettings) else None

    @property
    def labels_parts(self) -> bool:
        """Whether the model can do no better than its partition."""
        return self.model.name in ("spg", "forest")

    @property
    def has_partition(self) -> bool:
        return self.labels_parts or self.forest is not None

    @property
    def has_instances(self) -> bool:
        return self.model.name == "jsis3d"

    @model_validator(mode="after")
    def _check_domain(self) -> Self:
        needs_surface = (
            self.model.name in ("forest", "jsis3d", "pyramid") or self.partition.method == "segments"
        )
        if self.learn_on == "atoms" and needs_surface:
            raise ValueError("learn_on: this model and segments need a surface, so set it to 'surface'")
        return self


class ResolvedRecipe(Recipe):
    """A recipe for one dataset, with nothing left `auto`."""

    scene: Scene
    spacing: float = Field(gt=0)
    """Between prepared points."""

    def for_labelling(self) -> Self:
        """Return the recipe for clouds that are not trained on."""
        return self._preparing(crop=None)

    def for_tiles(self) -> Self:
        """Return the recipe for a tile of such a cloud, which is level and thinned already."""
        return self._preparing(crop=None, voxel=0.0, level=False)

    def _preparing(self, **changes: object) -> Self:
        return self.model_copy(update={"prepare": self.prepare.model_copy(update=changes)})
