"""Score the predicted instances on every original test point."""

from pathlib import Path
from typing import Any

from midrib.evaluation.instances import Instances, instance_rows, match
from midrib.instances.parts import classes_of
from midrib.io.fields import CONFIDENCE, INSTANCE
from midrib.jobs.tables import clouds_of, read_table
from midrib.pipeline.description import class_indices
from midrib.pipeline.instance_labels import has_ids, true_instances, warn_of_connected_parts
from midrib.pipeline.model_file import read_model
from midrib.report.spreadsheets import write_rows


def score_instances(inputs: dict[str, Any], path: Path) -> None:
    card, matches, without_ids = read_model(inputs["model"])[0], [], []
    for name, tables in clouds_of({"labels": inputs["labels"], "ingest": inputs["ingest"]}):
        truth, found = tables["labels"], read_table(Path(inputs["predicted"]), name)
        labels = class_indices(truth["code"], card.classes)
        true_ids = true_instances(truth, labels, tables["ingest"]["xyz"], card.recipe.spacing)
        true, predicted = (
            Instances(ids, classes_of(ids, classes))
            for ids, classes in [(true_ids, labels), (found[INSTANCE] - 1, found["predicted"])]
        )
        matches.append(match(true, predicted, found[CONFIDENCE]))
        without_ids += [name] if len(labels) and not has_ids(truth) else []
    if without_ids:
        warn_of_connected_parts("test", without_ids)
    write_rows(path, instance_rows(matches, list(card.classes)))
