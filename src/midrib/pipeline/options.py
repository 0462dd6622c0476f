"""How a file is labelled: the same options in Python, on the command line and in the workflow."""

from pydantic import Field

from midrib.pipeline.description import Frame

TILE_POINTS = 4_000_000


class Tiling(Frame):
    tile_points: int = Field(default=TILE_POINTS, ge=1000)
    """Points worked on at once, after thinning. Memory follows this."""


class Prediction(Tiling):
    fill_missing: bool = False
    """Give a channel that the cloud lacks its average from training."""


class Labelling(Prediction):
    probabilities: bool = False
    """Add a field for each class."""
    only_unclassified: bool = False
    """Label only the points that have no class yet."""
    keep: list[str | int] = Field(default=[])
    """Codes, or names of the model's classes, that are left as they are."""
    relabel_noise: bool = False
    """Treat LAS classes 7 and 18 as any others."""
    label_field: str | None = None
    """The field that is read and written, if not the usual one."""
    columns: list[str] | None = None
    """The columns of text files, in order; `_` skips one."""
