"""An experiment on one small coloured cloud, without the workflow."""

from pathlib import Path

import numpy as np

from midrib.jobs.config import Config, experiment_files, read_recipe
from midrib.models.contract import Example
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.frame import ingested
from midrib.pipeline.model_file import Card
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import walk

FILES = experiment_files(Path(__file__).parents[1] / "config")


def run_stages(experiment, cloud, settings, spacing=0.32):
    """Return the recipe and its stages' tables."""
    recipe = read_recipe(experiment, FILES, Config(settings=settings))
    recipe = resolve(recipe, Survey("outdoor", spacing, {"rgb"}))
    return recipe, walk(recipe, {"ingest": ingested(cloud, np.eye(3))})


def run_training(recipe, tables, labels, names):
    """Return the classifier, its examples and its history. Each class is also one instance."""
    scan, sites = scan_of(recipe, tables)
    labels = labels[tables["prepare"]["row"]][sites.owners]
    examples, classes = [Example(scan, labels, labels)], {name: [code] for code, name in enumerate(names)}
    classifier = Classifier.untrained(Card(recipe=recipe, classes=classes, frame={}))
    return classifier, examples, classifier.model.fit(examples, examples, np.ones(len(classes)))
