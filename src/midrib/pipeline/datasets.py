"""Finding a dataset's clouds, and dealing them into shards."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from midrib.errors import MidribError
from midrib.io import SUFFIXES, part_files
from midrib.io.formats import writable
from midrib.pipeline.description import SPLITS, Description, Simulation, Split
from midrib.settings import parse, read_yaml

_SHARD_BYTES = 32 << 20


class Source(NamedTuple):
    """One cloud: a file, or a folder of parts."""

    name: str  # unique in its split; its predictions are saved under it
    path: Path

    @property
    def files(self) -> list[Path]:
        return part_files(self.path) if self.path.is_dir() else [self.path]


@dataclass(frozen=True)
class Dataset:
    description: Description
    description_path: Path
    sources: dict[Split, list[Source]]
    folder: Path

    def require(self, split: Split) -> None:
        if not self.sources[split]:
            raise MidribError(_missing(self.folder, split, self.description))

    @cached_property
    def shards(self) -> dict[str, list[Source]]:
        """Group small clouds, since a job takes a second to start. A cloud's name decides its shard."""
        shards: dict[str, list[Source]] = {}
        for split, sources in self.sources.items():
            sizes = [0 if self.description.simulated else sum(map(os.path.getsize, s.files)) for s in sources]
            buckets = 1 << (sum(size for size in sizes if size < _SHARD_BYTES) // _SHARD_BYTES).bit_length()
            for source, size in zip(sources, sizes, strict=True):
                digest = hashlib.sha256(source.name.encode()).hexdigest()[:12]
                suffix = int(digest, 16) % buckets if size < _SHARD_BYTES else digest
                shards.setdefault(f"{split}-{suffix}", []).append(source)
        return shards

    def shards_of(self, *splits: Split) -> list[str]:
        return sorted(shard for shard in self.shards if split_of(shard) in splits)


def split_of(shard: str) -> str:
    return shard.partition("-")[0]


def find_dataset(folder: Path, bundled_description: Path, simulations: Path) -> Dataset:
    """Open the dataset in `folder`. Its own `dataset.yaml` comes before the bundled one."""
    path = folder / "dataset.yaml"
    if not path.is_file():
        if not bundled_description.is_file():
            raise MidribError(
                f"{path}: not found; put labelled clouds in train/, and beside it a dataset.yaml that names "
                "their codes, such as 'classes: {ground: [2], building: [6]}' (midrib info FILE lists them), "
                "or point to your data with --config data=DIR"
            )
        path = bundled_description
    description = parse(Description, read_yaml(path), path)
    if description.simulated:
        return Dataset(description, path, _simulated_sources(description.simulated, simulations), folder)

    paths = {split: _matches(folder, split, description) for split in SPLITS}
    _refuse_shared(paths, path)
    dataset = Dataset(description, path, {split: _named(found) for split, found in paths.items()}, folder)
    dataset.require("train")
    return dataset


def _simulated_sources(simulation: Simulation, folder: Path) -> dict[Split, list[Source]]:
    # Each split counts in seeds of its own, so that growing one leaves the others as they are.
    return {
        split: _named(
            [
                folder / f"simulated_{simulation.scene}_{3 * i + first}.laz"
                for i in range(getattr(simulation, split))
            ]
        )
        for first, split in enumerate(SPLITS)
    }


def _matches(folder: Path, split: Split, description: Description) -> list[Path]:
    found: set[Path] = set()
    for pattern in getattr(description.splits, split):
        parts = Path(pattern).parts
        if not parts or Path(pattern).is_absolute() or any("**" in part and part != "**" for part in parts):
            raise MidribError(
                f"splits.{split}: '{pattern}' should be a pattern within {folder}, such as {split}/**/*.laz"
            )
        matches = set(folder.glob(pattern))
        # A plain name must exist. A broken link is found too, and reported below.
        found |= matches if {*pattern} & {*"*?["} else {folder / pattern}
    clouds = []
    for path in sorted(found):
        if any(part.startswith(".") and part != ".." for part in path.relative_to(folder).parts):
            continue
        if path.suffix.lower() in SUFFIXES and not path.exists():
            raise MidribError(f"{path}: not found; restore it, or take it out of the {split} split")
        if path.is_dir() if description.part_codes else path.suffix.lower() in SUFFIXES and path.is_file():
            clouds.append(path)
    return clouds


def _missing(folder: Path, split: str, description: Description) -> str:
    patterns = " or ".join(str(folder / pattern) for pattern in getattr(description.splits, split))
    source = f" They come from {description.source}." if description.source else ""
    kinds = "" if description.part_codes else f" ({' '.join(SUFFIXES)})"
    return (
        f"{folder}: no {split} clouds{kinds}.{source} Put them at {patterns}. "
        "To try Midrib on simulated data, run `make demo` or `midrib run demo`."
    )


def _refuse_shared(paths: dict[Split, list[Path]], description_path: Path) -> None:
    seen: dict[Path, str] = {}
    for split, found in paths.items():
        for path in found:
            if (other := seen.setdefault(path.resolve(), split)) != split:
                raise MidribError(
                    f"{path}: is in both {other} and {split}; move it, or set splits in {description_path}"
                )


def _named(paths: list[Path]) -> list[Source]:
    """Name clouds by the shortest ends of their paths that tell them apart."""
    depth = 1
    while True:
        names = ["_".join(path.parts[-depth - 2 * path.is_dir() :]) for path in paths]
        names = [writable(Path(name)).name for name in names]
        commonest, copies = next(iter(Counter(names).most_common()), ("", 1))
        if copies > 1 and depth > max(len(path.parts) for path in paths):
            raise MidribError(f"{paths[names.index(commonest)]}: is there in two formats; keep one of them")
        if copies == 1:
            return [
                Source(f"{name}.ply" if path.is_dir() else name, path)
                for name, path in zip(names, paths, strict=True)
            ]
        depth += 1
