"""How much a trained model relies on each of its features."""

import logging
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from midrib.evaluation.metrics import class_scores, confusion_matrix
from midrib.features.edges import EDGE_FEATURES
from midrib.features.points import FEATURES
from midrib.features.regions import region_column_features
from midrib.models.contract import Example, Model, Scan
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.recipe import ResolvedRecipe

_REPEATS = 3
_BLOCKS = 16
_MOST_POINTS = 300_000  # that are labelled for each shuffle

log = logging.getLogger(__name__)

Carrier = Literal["points", "segments", "superedges"]


class Attribution(NamedTuple):
    method: Literal["permutation", "integrated_gradients"]
    carrier: Carrier
    feature: str
    values: np.ndarray  # (repeats, classes); NaN for a class that the examples lack


def attributions(classifier: Classifier, examples: list[Example]) -> list[Attribution]:
    found = list(_by_permutation(classifier, examples))
    if probes := getattr(classifier.model, "probes", None):  # Only networks have gradients.
        found += _by_gradients(classifier, probes(examples, _BLOCKS))
    return found


def _by_permutation(classifier: Classifier, examples: list[Example]) -> Iterator[Attribution]:
    """Shuffle a feature within each cloud, and yield the IoU that each class loses."""
    model, classes, scored = classifier.model, len(classifier.classes), _some_points(examples)
    intact = _ious(model, classes, scored)
    for carrier, names in _column_features(classifier.card.recipe).items():
        for name in dict.fromkeys(names):
            log.info("Shuffling %s among the %s", name, carrier)
            columns, losses = np.flatnonzero(np.equal(names, name)), []
            for rng in map(np.random.default_rng, range(_REPEATS)):
                shuffled = [
                    each._replace(scan=_shuffled(each.scan, carrier, columns, rng)) for each in scored
                ]
                losses.append(intact - _ious(model, classes, shuffled))
            yield Attribution("permutation", carrier, name, np.array(losses))


def _by_gradients(classifier: Classifier, probes: Iterator[Any]) -> Iterator[Attribution]:
    from midrib.models.gradients import integrated_gradients  # A forest needs no torch.

    log.info("Integrating gradients over %d blocks", _BLOCKS)
    by_column = integrated_gradients(probes, len(classifier.classes))
    names = _column_features(classifier.card.recipe)["points"]
    for name in dict.fromkeys(names):
        values = by_column[:, np.equal(names, name)].sum(axis=1)
        yield Attribution("integrated_gradients", "points", name, values[None])


def _column_features(recipe: ResolvedRecipe) -> dict[Carrier, list[str]]:
    """Return the feature that each column of the model's input belongs to."""
    names: dict[Carrier, list[str]] = {}
    if recipe.model.name != "forest":
        names["points"] = [name for name in recipe.model.features for _ in range(FEATURES[name].width)]
        names["points"] += ["side"] * (recipe.learn_on == "atoms")
    if recipe.forest:
        names["segments"] = region_column_features([*recipe.forest.regions], recipe.forest.features)
    elif recipe.has_partition:
        names["superedges"] = [name for name in recipe.graph.features for _ in EDGE_FEATURES[name].kinds]
    return names


def _some_points(examples: list[Example]) -> list[Example]:
    """If there are many labels, keep those of a strip across each of some clouds."""
    share = _MOST_POINTS / sum(np.count_nonzero(example.labels >= 0) for example in examples)
    if share >= 1:
        return examples
    chosen = examples[:: max(1, min(int(1 / share), len(examples) // 8))]
    kept = []
    for example in chosen:
        x, is_labelled = example.scan.points[:, 0], example.labels >= 0
        rank = np.argsort(np.abs(x - np.median(x[is_labelled])) + np.where(is_labelled, 0, np.inf))
        labels = example.labels.copy()
        labels[rank[_MOST_POINTS // len(chosen) + 1 :]] = -1
        kept.append(example._replace(labels=labels))
    return kept


def _shuffled(scan: Scan, carrier: Carrier, columns: np.ndarray, rng: np.random.Generator) -> Scan:
    def shuffle(table: np.ndarray) -> np.ndarray:
        table = table.copy()
        table[:, columns] = rng.permutation(table[:, columns])
        return table

    if carrier == "points":
        return scan._replace(features=shuffle(scan.features))
    assert scan.graph is not None
    if carrier == "segments":
        return scan._replace(graph=scan.graph._replace(part_features=shuffle(scan.graph.part_features)))
    return scan._replace(graph=scan.graph._replace(edge_features=shuffle(scan.graph.edge_features)))


def _ious(model: Model, classes: int, examples: list[Example]) -> np.ndarray:
    confusion = np.zeros((classes, classes), np.int64)
    for scan, labels, _ in examples:
        guesses = model.predict_proba(scan, labels >= 0, np.arange(len(labels))).argmax(axis=1)
        confusion += confusion_matrix(labels[labels >= 0], guesses, classes)
    return np.where(confusion.any(axis=1), class_scores(confusion)["iou"], np.nan)
