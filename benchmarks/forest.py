"""The forest beside scikit-learn's, on the same segments and weights, and the time that it takes to label."""

import argparse
import time
from pathlib import Path

import numpy as np
from harness import POINTS, seconds
from sklearn.ensemble import RandomForestClassifier

import midrib
from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.kernels.threads import thread_count
from midrib.models.contract import Example
from midrib.models.forest.model import EntangledForest
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.description import class_indices
from midrib.pipeline.examples import class_weights
from midrib.pipeline.frame import ingested
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import walk
from midrib.simulate import room


def examples_in(folder: Path, trained: Classifier) -> list[Example]:
    recipe, examples = trained.card.recipe, []
    for cloud in map(midrib.read, sorted(folder.iterdir())):
        tables = walk(recipe, {"ingest": ingested(cloud, np.eye(3))})
        labels = class_indices(cloud.labels[tables["prepare"]["row"]], trained.classes)
        examples.append(Example(scan_of(recipe, tables)[0], labels))
    return examples


def compare(trained: Classifier, dataset: Path) -> None:
    """Score on `val`, over the thinned points."""
    train, val = (examples_in(dataset / split, trained) for split in ("train", "val"))
    weights = class_weights(train, list(trained.classes), trained.card.recipe.training.class_weights, {})
    ours: EntangledForest = trained.model
    ours.growth = ours.growth._replace(tests=())
    took = seconds(lambda: ours.fit(train, [], weights))
    score = ours.fit(train, val, weights)[0]["val_miou"]
    print(f"Midrib without entanglement: {took:.2f} s, mIoU {100 * score:.1f}")

    lessons = ours.lessons(train)
    known = lessons.labels >= 0
    unary, labels = lessons.unary[known], lessons.labels[known]
    for least in 1, 5:
        theirs = RandomForestClassifier(
            ours.growth.trees, min_samples_leaf=least, n_jobs=thread_count(), random_state=0
        )
        started = time.perf_counter()
        theirs.fit(unary, labels, lessons.weights[known] * weights[labels])
        their_time, confusion = time.perf_counter() - started, 0
        for scan, truth, _ in val:
            guess = (
                theirs.predict_proba(scan.graph.part_features)[scan.graph.parts].mean(axis=1).argmax(axis=1)
            )
            confusion += confusion_matrix(truth, theirs.classes_[guess], len(weights))
        print(
            f"scikit-learn with leaves of {least}+: {their_time:.2f} s ({their_time / took:.1f}× ours), "
            f"mIoU {100 * mean_iou(confusion):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="3def, trained on nyu")
    parser.add_argument("data", type=Path, help="a data root with nyu")
    arguments = parser.parse_args()
    trained = midrib.load_model(arguments.model)
    views = [midrib.read(path) for path in sorted((arguments.data / "nyu" / "val").iterdir())]
    times = [seconds(lambda view=view: trained.predict(view), runs=1) for view in views]
    print(f"A view, from points to labels: {np.median(times):.3f} s, and {max(times):.3f} s at most")
    whole = room(0, 0.05)
    whole = room(0, 0.049 * (len(whole) / POINTS) ** 0.5)
    print(f"A simulated room of {len(whole):,} points: {seconds(lambda: trained.predict(whole)):.2f} s")
    compare(trained, arguments.data / "nyu")


if __name__ == "__main__":
    main()
