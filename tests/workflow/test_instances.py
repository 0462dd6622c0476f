import csv
from dataclasses import replace

import midrib


def test_instances_are_scored_and_a_change_to_the_crf_shares_the_training(built):
    path = built.folder / "data/tiny/train/a.laz"
    midrib.write(replace(midrib.read(path), instances=None), path)
    run = built.run(target="tiny/jsis3d")
    assert "is taken for an instance in the training clouds that have no ids: a.laz" in run.output
    assert "in the test clouds" not in run.output
    folder = built.folder / "results/tiny/jsis3d"
    with (folder / "instances.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["class", "precision", "recall", "ap50"]
    assert [row["class"] for row in rows] == ["terrain", "'=<b>green</b>", "building", "all"]
    page = (folder / "report.html").read_text()
    assert "each connected part of a class" in page and "<b>" not in page
    assert midrib.read(folder / "predictions/d.laz").instances.max() > 0

    assert built.run(target="results/tiny/jsis3d_no_crf/model.midrib").jobs == ["publish"]
    models = [folder / "model.midrib", folder.with_name("jsis3d_no_crf") / "model.midrib"]
    assert [midrib.load_model(path).card.recipe.model.crf.steps for path in models] == [5, 0]
