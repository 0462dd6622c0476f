"""Find what a model relies on, from the clouds that it was validated on. The test clouds play no part."""

import logging
from pathlib import Path
from typing import Any

from midrib.jobs.examples import read_examples
from midrib.jobs.tables import of_split
from midrib.pipeline.attribution import attributions
from midrib.pipeline.classifier import load_model
from midrib.pipeline.examples import hold_out
from midrib.report.attribution import write_attribution

log = logging.getLogger(__name__)


def attribute(inputs: dict[str, Any], table: Path, picture: Path) -> None:
    classifier = load_model(inputs["model"])
    card = classifier.card
    examples = read_examples(of_split(inputs, "val"), card).examples
    if not examples:
        examples = read_examples(of_split(inputs, "train"), card).examples
        if classifier.model.needs_validation:
            examples = [
                each
                for each in hold_out(examples, len(card.classes), card.recipe.spacing)[1]
                if (each.labels >= 0).any()
            ]
        else:
            log.warning(
                "There is no val split, so the features are judged on the clouds that were learnt from"
            )
    write_attribution(attributions(classifier, examples), list(card.classes), table, picture)
