"""The settings of the models and of their training. Reading them does not import torch."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from midrib.features.points import FEATURES, SHAPE
from midrib.models.pointnet2.architecture import Grouping
from midrib.settings import MOST_REPEATS, Count, Neighbours, Positive, Repeats, Settings, Share, Width


class PointSettings(Settings):
    features: list[str] = Field(default=["colour", "height"], min_length=1)
    """What the network is told about each point."""
    width: Width = "auto"
    """The size of every layer, relative to the published network."""
    block_points: Count = "auto"
    """Points that the network sees at once."""


class PointNetSettings(PointSettings):
    name: Literal["pointnet"]


class GroupedSettings(PointSettings):
    grouping: Grouping = "single_scale"
    """How each level of PointNet++ gathers points."""
    radius: Positive = "auto"
    """The first level's ball, in metres; each further level doubles it."""
    neighbours: Neighbours = "auto"
    """Points taken from each ball."""


class PointNet2Settings(GroupedSettings):
    name: Literal["pointnet2"] = "pointnet2"
    dropout: Share = 0.5
    """The share of the head's inputs dropped in training."""


class CrfSettings(Settings):
    steps: int = Field(default=5, ge=0, le=MOST_REPEATS)
    """Rounds of mean-field inference; 0 leaves the CRF out."""
    distance: float = Field(default=4, gt=0)
    """The kernels' standard deviation, in point spacings."""
    colour_distance: float = Field(default=0.04, gt=0)
    """The same for colour, which runs from 0 to 1."""
    position_weight: float = Field(default=3, ge=0)
    """The reward for agreeing with near points."""
    colour_weight: float = Field(default=10, ge=0)
    """The reward for agreeing with near points of a like colour."""
    coupling: float = Field(default=1, ge=0)
    """The reward for an object whose points have one class."""


class Jsis3dSettings(GroupedSettings):
    name: Literal["jsis3d"]
    backbone: Literal["pointnet", "pointnet2"] = "pointnet"
    embedding: int = Field(default=32, ge=3, le=4096)
    """The dimensions in which objects are told apart."""
    bandwidth: float = Field(default=1.2, gt=0)
    """That of mean shift, among embeddings."""
    crf: CrfSettings = CrfSettings()


class SpgSettings(Settings):
    name: Literal["spg"]
    features: list[str] = Field(default=["sensors", "height", "shape"], min_length=1)
    """What the embedding is told about each point."""
    part_points: Neighbours = "auto"
    """Points sampled from each superpoint."""
    members: Repeats = "auto"
    """Networks that are trained side by side, and averaged."""
    views: Repeats = "auto"
    """Samplings, each turned another way, that labelling averages."""
    width: Width = "auto"
    """The size of the hidden layers, relative to the published network."""
    transformer: bool | Literal["auto"] = "auto"
    """Learn to turn and stretch each superpoint in x and y before it is embedded."""
    iterations: Annotated[int, Field(ge=0, le=MOST_REPEATS)] | Literal["auto"] = "auto"
    """Rounds of messages along the superedges."""
    filters: Literal["vector", "matrix"] = "vector"
    """What a superedge multiplies its message by."""
    block_parts: Count = "auto"
    """Superpoints in a training block."""
    dropout: Share = 0.2
    """The share of the head's inputs dropped in training."""


EntangledTest = Literal["existing_segment", "top_n", "inverse_top_n", "node_descendant", "common_ancestor"]
ENTANGLED_TESTS = get_args(EntangledTest)  # model files know each by its place here


class ForestSettings(Settings):
    name: Literal["forest"]
    features: list[str] = Field(default=["sensors", "shape"], min_length=1)
    """Point features, of which each segment gets the mean and the deviation."""
    regions: list[Literal["geometry", "surroundings"]] = Field(default=["geometry", "surroundings"])
    """Features of each segment as a whole."""
    tests: tuple[EntangledTest, ...] = ENTANGLED_TESTS
    """The entangled tests. With none, it is a plain random forest."""
    entangle_from: int = Field(default=5, ge=0)
    """The first depth at which they are tried; the root's is 0."""
    trees: int = Field(default=100, ge=1)
    depth: int = Field(default=28, ge=0, le=48)
    bag_share: float = Field(default=0.8, gt=0, le=1)
    """The share of the scenes, or of their blocks, that a tree learns from."""
    rebalance: bool = True
    """Fill the leaves from all scenes, and not only from the tree's own."""


Geometry = Literal["shape", "columns", "patches"]


class PyramidSettings(Settings):
    name: Literal["pyramid"]
    features: list[str] = Field(default=["sensors", "height"], min_length=1)
    """What the networks are told about each point."""
    geometry: list[Geometry] = Field(default=list(get_args(Geometry)))
    """What they are told about the pyramid."""
    levels: int = Field(default=5, ge=1, le=6)
    """Resolutions, each half as fine as the last."""
    width: Width = "auto"
    """A factor on the size of every layer."""
    block_points: Count = "auto"
    """Points in a training block."""
    least_scale: Annotated[float, Field(gt=0, le=1)] | Literal["auto"] = "auto"
    """How far training blocks are shrunk, which stands in for a denser scan."""
    members: Repeats = "auto"
    """Networks that are trained side by side, and averaged."""
    views: Repeats = "auto"
    """Pyramids, each turned another way, that the members share out when labelling."""
    forest: bool | Literal["auto"] = "auto"
    """Let an entangled forest vote too."""

    @property
    def own_forest(self) -> ForestSettings | None:
        sensed = [name for name in self.features if name in FEATURES and FEATURES[name].channels]
        features = ["lab" if name == "rgb" else name for name in (*sensed, *SHAPE)]
        return ForestSettings(name="forest", features=features) if self.forest else None


ModelSettings = (
    PointNetSettings | PointNet2Settings | Jsis3dSettings | SpgSettings | ForestSettings | PyramidSettings
)
AFTER_TRAINING = {"bandwidth", "crf"}  # settings that only labelling uses


class TrainingSettings(Settings):
    steps: Count = "auto"
    """Optimiser steps."""
    batch_size: int = Field(default=8, gt=0)
    """Blocks per step."""
    learning_rate: Positive = "auto"
    """AdamW's peak rate, before the cosine decay."""
    optimiser: Literal["adamw", "muon"] = "adamw"
    """`muon` moves the larger matrices at five times that rate, and gets further in few steps."""
    mixed_precision: bool = True
    """On a GPU that has bfloat16, train the largest layers in it."""
    weight_decay: float = Field(default=1e-4, ge=0)
    """Each step shrinks the weights by this times their rate."""
    label_smoothing: Share = 0.2
    """The share of each label spread over all classes."""
    class_weights: Literal["none", "sqrt", "inverse"] = "sqrt"
    """How rare classes are favoured: `inverse` is min(100, points / (classes × class points))."""
    labelled_share: float = Field(default=1, gt=0, le=1)
    """Hide all but this share of the training and validation labels, at random."""
    colour_drop: Share = 0.2
    """The share of training blocks that lose their sensor channels."""
