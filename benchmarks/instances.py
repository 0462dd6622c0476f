"""JSIS3D's steps: mean shift beside scikit-learn's, the rest beside the network, and connected parts."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import print_header, print_row, seconds
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score
from torch import inference_mode

import midrib
from midrib.evaluation.instances import Instances, instance_rows, match
from midrib.geometry.neighbours import knn
from midrib.instances.mean_shift import mean_shift, spaced_seeds
from midrib.instances.parts import classes_of, connected_parts, without_fragments
from midrib.kernels.threads import limit_threads, thread_map
from midrib.models.blocks import covering_blocks, shuffled_by
from midrib.models.contract import Scan
from midrib.models.devices import torch_threads
from midrib.models.jsis3d.model import Jsis3d
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.description import class_indices
from midrib.pipeline.frame import ingested
from midrib.pipeline.instance_labels import true_instances
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import walk

WINDOWS, WINDOWS_IN_A_BATCH = 4, 8


def scan_in(cloud: midrib.Cloud, trained: Classifier) -> Scan:
    return scan_of(trained.card.recipe, walk(trained.card.recipe, {"ingest": ingested(cloud, np.eye(3))}))[0]


def compare_mean_shift(model: Jsis3d, windows: list[tuple[Scan, np.ndarray]]) -> None:
    bandwidth, found = model.settings.bandwidth, {}
    embeddings = [
        each for _, each in model._label(windows, lambda rows: rows[:, model.classes :].numpy().copy())
    ]
    limit_threads(1)
    print_header(f"Mean shift in {len(windows)} windows, on one thread")
    for name, seeds in {
        "All seeds": [np.arange(len(x)) for x in embeddings],
        "Spaced": [spaced_seeds(x, bandwidth) for x in embeddings],
    }.items():
        pairs = list(zip(embeddings, seeds, strict=True))

        def ours(pairs: list[tuple[np.ndarray, np.ndarray]] = pairs) -> list[np.ndarray]:
            return [mean_shift(x, bandwidth, rows) for x, rows in pairs]

        started = time.perf_counter()
        theirs = [MeanShift(bandwidth=bandwidth, seeds=x[rows]).fit(x).labels_ for x, rows in pairs]
        their_time, found[name] = time.perf_counter() - started, ours()
        agreement = min(map(adjusted_rand_score, found[name], theirs))
        print_row(f"{name}, least Rand index {agreement:.4f}", seconds(ours), "scikit-learn", their_time, 20)
    print("Spaced seeds against all:", np.round([*map(adjusted_rand_score, *found.values())], 3))


def time_inference(model: Jsis3d, scan: Scan, windows: list[tuple[Scan, np.ndarray]]) -> None:
    batches = [
        model._batch(windows[i : i + WINDOWS_IN_A_BATCH]) for i in range(0, len(windows), WINDOWS_IN_A_BATCH)
    ]
    with torch_threads(1):
        network = seconds(lambda: thread_map(inference_mode()(model.network.eval()), batches))
    print(f"\nThe network alone, on {len(windows)} windows of {len(scan.points):,} points: {network:.2f} s")
    settings = model.settings
    for steps, copies in (0, 1), (5, 1), (5, 8):
        model.settings = settings.model_copy(update={"crf": settings.crf.model_copy(update={"steps": steps})})
        step = np.float32([np.ptp(scan.points) + 1, 0, 0])
        points = np.vstack([scan.points + copy * step for copy in range(copies)])
        rooms, ids = Scan(points, np.tile(scan.features, (copies, 1))), np.arange(len(points))
        took = (
            seconds(partial(model.predict_instances, rooms, ids >= 0, ids), 3 if copies == 1 else 1) / copies
        )
        print(f"{steps} CRF steps, {copies} rooms: {took:.2f} s a room, {took / network:.2f}× the network")
    model.settings = settings


def compare_connected_parts(trained: Classifier, clouds: list[midrib.Cloud]) -> None:
    """The parts of the predicted classes are cleared of fragments just as the model's instances are."""
    spacing, matches = trained.card.recipe.spacing, {"JSIS3D": [], "Connected parts": []}
    for cloud in clouds:
        results, labels = trained.predict_table(cloud), class_indices(cloud.labels, trained.classes)
        true = true_instances({"instance": cloud.instances}, labels, cloud.xyz, spacing)
        guesses, confidence = results["probabilities"].argmax(axis=1), results["probabilities"].max(axis=1)
        kept = walk(trained.card.recipe, {"ingest": {"xyz": cloud.xyz}}, ["prepare"])["prepare"]
        parts = connected_parts(kept["xyz"], guesses[kept["row"]], spacing)
        parts = without_fragments(
            parts, guesses[kept["row"]], kept["xyz"], trained.model.fragment_sizes, spacing
        )
        parts = parts[knn(kept["xyz"], 1, cloud.xyz)[0][:, 0]]
        for found, ids in zip(matches.values(), (results["instance"] - 1, parts), strict=True):
            truth = Instances(true, classes_of(true, labels))
            found.append(match(truth, Instances(ids, classes_of(ids, guesses)), confidence))
    for name, found in matches.items():
        for row in instance_rows(found, list(trained.classes)):
            if row["class"] in ("chair", "all"):
                print(name, *(f"{key} {value:.3}" if key != "class" else value for key, value in row.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="jsis3d, trained on demo_rooms")
    parser.add_argument("rooms", type=Path, nargs="+", help="clouds with instance ids")
    arguments = parser.parse_args()
    trained, clouds = midrib.load_model(arguments.model), [*map(midrib.read, arguments.rooms)]
    compare_connected_parts(trained, clouds)
    model, scan = trained.model, scan_in(clouds[0], trained)
    order = shuffled_by(np.arange(len(scan.points)))
    windows = [
        (scan, rows) for rows in covering_blocks(scan.points, model.block_points, order, model.labelling_core)
    ]
    time_inference(model, scan, windows)
    compare_mean_shift(model, windows[:WINDOWS])


if __name__ == "__main__":
    main()
