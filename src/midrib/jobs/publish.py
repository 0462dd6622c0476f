"""Give an experiment its copy of a trained model, which others may share."""

from pathlib import Path
from typing import Any

from midrib.files import copy_whole
from midrib.pipeline.model_file import Card, read_model, write_model
from midrib.settings import merged


def publish(inputs: dict[str, str], job: dict[str, Any], outputs: dict[str, str]) -> None:
    copy_model(Path(inputs["model"]), job["labelling"], Path(outputs["model"]))
    copy_whole(inputs["history"], outputs["history"])


def copy_model(trained: Path, settings: dict[str, Any], copy: Path) -> None:
    """`settings` are those of the model that only labelling uses."""
    card, arrays = read_model(trained)
    values = merged(card.stored(), {"recipe": {"model": settings}})
    write_model(Card(**values), arrays, copy)
