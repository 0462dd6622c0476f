"""Give an experiment its copy of a trained model, which others may share."""

import shutil
from pathlib import Path
from typing import Any

from midrib.pipeline.model_file import Card, read_model, write_model
from midrib.settings import merged


def publish(trained: list[Path], copies: list[Path], settings: dict[str, Any]) -> None:
    """Copy a model and its history. `settings` are those of the model that only labelling uses."""
    card, arrays = read_model(trained[0])
    values = merged(card.model_dump(mode="json", exclude_unset=True), {"recipe": {"model": settings}})
    write_model(Card(**values), arrays, copies[0])
    shutil.copyfile(trained[1], copies[1])
