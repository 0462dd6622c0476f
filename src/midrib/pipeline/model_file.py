"""The model file: safetensors, with a card in its metadata. Reading it runs no code."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from midrib.errors import MidribError
from midrib.files import atomic
from midrib.pipeline.description import Classes, Frame
from midrib.pipeline.recipe import ResolvedRecipe
from midrib.pipeline.suitability import Seen
from midrib.settings import Settings, parse

FORMAT_VERSION = 3


class Card(Settings):
    """All that a model file holds besides arrays. Format 1 had only the first three."""

    recipe: ResolvedRecipe
    classes: Classes
    frame: Frame
    label_field: str | None = None
    columns: list[str] | None = None
    seen: Seen | None = None
    learnt_connected_parts: bool = False  # in place of instances, which some training clouds lacked

    def stored(self) -> dict[str, Any]:
        """Return the card as its file has it, without the settings of stages that the model lacks."""
        return self.model_dump(mode="json", exclude_unset=True)


def write_model(card: Card, arrays: dict[str, np.ndarray], path: Path) -> None:
    header = json.dumps({"format": FORMAT_VERSION, "checksum": _checksum(arrays), **card.stored()})
    with atomic(path) as draft:
        draft.write_bytes(save(arrays, {"midrib": header}))


def read_model(path: str | Path) -> tuple[Card, dict[str, np.ndarray]]:
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["midrib"])
            arrays = file.get_tensors()
        version = header.pop("format")
    except OSError:
        raise MidribError(f"{path}: cannot be opened; check the path") from None
    except (SafetensorError, AttributeError, KeyError, TypeError, ValueError):
        raise damaged(path) from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise MidribError(
            f"{path}: has format {version}, and this Midrib reads up to {FORMAT_VERSION}; upgrade Midrib"
        )
    if version >= 3 and header.pop("checksum", None) != _checksum(arrays):
        raise damaged(path)
    return parse(Card, header, path), arrays


def damaged(path: str | Path) -> MidribError:
    return MidribError(f"{path}: not a whole Midrib model; copy or train it again")


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    """A changed weight would otherwise give wrong labels, and no sign of it."""
    return zlib.crc32(b"".join(arrays[name].tobytes() for name in sorted(arrays)))
