"""The published shapes of PointNet++, with radii relative to the first level's."""

from typing import Literal, NamedTuple

Grouping = Literal["single_scale", "multi_scale", "multi_resolution"]

THINNING = 4  # each level keeps one point in this many, and doubles the radius


class Branch(NamedTuple):
    """One small PointNet around every centre of a level."""

    source: int  # the level whose points it groups; 0 is the input
    radius: float
    neighbours: int
    widths: tuple[int, ...]


class Architecture(NamedTuple):
    levels: tuple[tuple[Branch, ...], ...]  # fine to coarse
    decoders: tuple[tuple[int, ...], ...]  # fine to coarse
    head: int


_WIDTHS = (32, 32, 64), (64, 64, 128), (128, 128, 256), (256, 256, 512)
_NARROW_SCALE_WIDTHS = (16, 16, 32), (64, 64, 128), (128, 196, 256), (256, 256, 512)
_WIDE_SCALE_WIDTHS = (32, 32, 64), (64, 96, 128), (128, 196, 256), (256, 384, 512)
_DECODERS = (128, 128, 128), (256, 128), (256, 256), (256, 256)
_MULTI_SCALE_DECODERS = (128, 128), (256, 256), (512, 512), (512, 512)
_HEAD = 128


def architecture(grouping: Grouping, radius: float, neighbours: int = 32, width: float = 1.0) -> Architecture:
    """Return the network with a first-level `radius`, and every layer's size multiplied by `width`."""

    def scaled(widths: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(max(4, round(size * width)) for size in widths)

    def branches(level: int) -> tuple[Branch, ...]:
        reach = radius * 2**level
        if grouping == "multi_scale":
            return (
                Branch(level, reach / 2, max(1, neighbours // 2), scaled(_NARROW_SCALE_WIDTHS[level])),
                Branch(level, reach, neighbours, scaled(_WIDE_SCALE_WIDTHS[level])),
            )
        summary = Branch(level, reach, neighbours, scaled(_WIDTHS[level]))
        if grouping == "multi_resolution" and level > 0:
            # The same region again from the raw points, which is the safer view where they are sparse.
            return summary, Branch(0, reach, neighbours, scaled(_WIDTHS[level - 1]))
        return (summary,)

    decoders = _MULTI_SCALE_DECODERS if grouping == "multi_scale" else _DECODERS
    levels = tuple(branches(level) for level in range(len(_WIDTHS)))
    return Architecture(levels, tuple(map(scaled, decoders)), *scaled((_HEAD,)))
