"""A trained model with its recipe and classes, and the one file that holds them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from midrib.cloud import Cloud, Table, has_position
from midrib.errors import MidribError
from midrib.features.points import column_kinds, point_features
from midrib.files import atomic
from midrib.geometry.neighbours import knn
from midrib.geometry.points import localised
from midrib.models.contract import Model, Scan
from midrib.models.pointnet2.model import PointNet2
from midrib.pipeline.description import Frame
from midrib.pipeline.frame import ingested
from midrib.pipeline.recipe import ResolvedRecipe
from midrib.pipeline.stages import channels_for, walk
from midrib.settings import Settings, parse

FORMAT_VERSION = 1
MODELS = {"pointnet2": PointNet2}


class Card(Settings):
    """All that a model file holds besides arrays."""

    recipe: ResolvedRecipe
    classes: dict[str, list[int]]
    frame: Frame


@dataclass(frozen=True)
class Classifier:
    card: Card
    model: Model

    @classmethod
    def untrained(cls, card: Card) -> "Classifier":
        recipe = card.recipe
        kinds = column_kinds(recipe.model.features)
        kind = MODELS[recipe.model.name]
        return cls(
            card, kind(recipe.model, recipe.training, kinds, len(card.classes), recipe.spacing, recipe.seed)
        )

    @property
    def classes(self) -> dict[str, list[int]]:
        """Each class's name and file codes, in the order of the probabilities' columns."""
        return self.card.classes

    def predict_proba(self, cloud: Cloud) -> np.ndarray:
        """Return a row of class probabilities for every point; zeros where its position is not finite.

        The cloud must have the units and the up axis of the training data.
        """
        recipe = self.card.recipe.for_labelling()
        for channel in channels_for(recipe):
            if len(cloud) and channel not in cloud.channels:
                raise MidribError(f"the cloud has no {channel}, which the model needs; train one without it")
        probabilities = np.zeros((len(cloud), len(self.classes)), np.float32)
        finite = has_position(cloud.xyz)
        if finite.any():
            tables = walk(recipe, ingested(cloud, self.card.frame))
            xyz, kept = tables["ingest"]["xyz"], tables["prepare"]["row"]
            nearest_kept = knn(xyz[kept], 1, xyz[finite])[0][:, 0]
            probabilities[finite] = self.model.predict_proba(scan_of(recipe, tables))[nearest_kept]
        return probabilities

    def save(self, path: Path) -> None:
        header = json.dumps(
            {"format": FORMAT_VERSION, **self.card.model_dump(mode="json", exclude_unset=True)}
        )
        with atomic(path) as draft:
            draft.write_bytes(save(self.model.save(), {"midrib": header}))


def scan_of(recipe: ResolvedRecipe, tables: dict[str, Table]) -> Scan:
    """Return what the model sees of a cloud, in training and in use alike."""
    return Scan(
        localised(tables["prepare"]["xyz"]), point_features(recipe.model.features, tables, recipe.spacing)
    )


def load_model(path: str | Path) -> Classifier:
    """Open a model file. It holds arrays and JSON, so loading it runs no code."""
    damaged = MidribError(f"{path}: not a whole Midrib model; copy or train it again")
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["midrib"])
            arrays = file.get_tensors()
        version = header.pop("format")
    except OSError:
        raise MidribError(f"{path}: cannot be opened; check the path") from None
    except (SafetensorError, KeyError, ValueError):
        raise damaged from None
    if version != FORMAT_VERSION:
        raise MidribError(
            f"{path}: has format {version}, and this Midrib reads {FORMAT_VERSION}; upgrade Midrib"
        )
    classifier = Classifier.untrained(parse(Card, header, path))
    try:
        classifier.model.load(arrays)
    except (KeyError, RuntimeError):
        raise damaged from None
    return classifier
