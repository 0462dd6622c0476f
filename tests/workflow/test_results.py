import csv

import numpy as np
import pytest
from sklearn import metrics

import midrib
from midrib.report.spreadsheets import read_csv
from midrib.simulate import ROOM_CLASSES, room

CLASS_OF_CODE = np.array([0, 0, 1, 1, 2, 2])


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_result_files(first_run):
    folder = first_run[0].folder / "results/tiny/mat_rs"
    files = {str(path.relative_to(folder)) for path in folder.rglob("[!.]*.*")}
    tables = {"metrics.csv", "calibration.csv", "confusion.csv", "history.csv"}
    predictions = {"predictions/d.laz", "predictions/e.csv", "predictions/empty.las"}
    assert files == tables | predictions | {"model.midrib", "report.html"}
    assert "train/empty.las has no points, and is skipped" in first_run[1].output
    assert (folder / "metrics.csv").read_text().startswith("class,support,iou,precision,recall,f1,accuracy\n")
    assert rows_of(folder / "history.csv")[-1]["step"] == "16"


def test_scores_are_scikit_learns_on_every_point_of_the_labelled_files(first_run):
    folder = first_run[0].folder
    truth, predicted = [], []
    for name in "d.laz", "e.csv":
        original = midrib.read(folder / "data/tiny/test" / name)
        labelled = midrib.read(folder / "results/tiny/mat_rs/predictions" / name)
        np.testing.assert_array_equal(labelled.xyz, original.xyz)
        truth += CLASS_OF_CODE[original.labels].tolist()
        predicted += CLASS_OF_CODE[labelled.labels].tolist()

    *classes, overall = rows_of(folder / "results/tiny/mat_rs/metrics.csv")
    assert [float(row["iou"]) for row in classes] == pytest.approx(
        metrics.jaccard_score(truth, predicted, average=None)
    )
    assert float(overall["accuracy"]) == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert int(overall["support"]) == len(truth)
    counts = [
        list(map(int, list(row.values())[1:]))
        for row in rows_of(folder / "results/tiny/mat_rs/confusion.csv")
    ]
    assert counts == metrics.confusion_matrix(truth, predicted).tolist()


def test_the_model_file_gives_the_predictions_in_the_first_code_of_each_class(first_run):
    folder = first_run[0].folder
    model = midrib.load_model(folder / "results/tiny/mat_rs/model.midrib")
    probabilities = model.predict_proba(midrib.read(folder / "data/tiny/test/d.laz"))
    labelled = midrib.read(folder / "results/tiny/mat_rs/predictions/d.laz")
    assert (np.array([0, 3, 4])[probabilities.argmax(axis=1)] == labelled.labels).mean() > 0.999
    np.testing.assert_allclose(labelled.extras["confidence"], probabilities.max(axis=1), atol=1e-3)


def test_class_names_stay_text(first_run):
    folder = first_run[0].folder / "results/tiny/mat_rs"
    assert rows_of(folder / "metrics.csv")[1]["class"] == "'=<b>green</b>"
    assert ",'=<b>green</b>," in (folder / "confusion.csv").read_text()
    page = (folder / "report.html").read_text()
    assert "=&lt;b&gt;green&lt;/b&gt;" in page
    assert "<b>green" not in page


def test_the_simulated_rooms_without_a_validation_split(fresh):
    (fresh.folder / "data/rooms").mkdir()
    (fresh.folder / "data/rooms/dataset.yaml").write_text(
        "simulated: {scene: room, train: 1, val: 0, test: 1}\n"
        "scene: indoor\nspacing: 0.1\nclasses: {ceiling: 0, floor: 1, wall: 2}\n"
    )
    fresh.run(target="rooms/rgb")
    folder = fresh.folder / "results/rooms/rgb"
    assert "(simulated data)" in (folder / "report.html").read_text()
    assert midrib.load_model(folder / "model.midrib").card.recipe.spacing == 0.1
    assert len(np.unique(midrib.read(folder / "predictions/simulated_room_2.laz").instances)) > 13


def test_s3dis_in_its_own_layout(fresh):
    for seed, area in enumerate(["Area_1", "Area_5"]):
        cloud = room(seed, 0.1)
        folder = fresh.folder / "data/s3dis" / area / "office_1/Annotations"
        folder.mkdir(parents=True)
        for instance in np.unique(cloud.instances):
            part = cloud[cloud.instances == instance]
            rows = np.c_[part.xyz, np.round(255 * part.channels["rgb"])]
            np.savetxt(folder / f"{ROOM_CLASSES[part.labels[0]]}_{instance}.txt", rows, "%.3f")
    fresh.run(target="s3dis/rgb")
    folder = fresh.folder / "results/s3dis/rgb"
    assert [int(row["support"]) for row in rows_of(folder / "metrics.csv")] == [
        *np.bincount(cloud.labels),
        len(cloud),
    ]
    assert len(midrib.read(folder / "predictions/Area_5_office_1_Annotations.ply").labels) == len(cloud)


def test_midrib_train_defaults_to_best_which_can_do_with_a_label_in_a_hundred(built, command, monkeypatch):
    monkeypatch.chdir(built.folder)
    changes = "training.labelled_share=0.01", "training.steps=40", "training.learning_rate=0.01"
    result = command("train", "data/tiny", "-o", "model.midrib", *(f"--set={change}" for change in changes))
    assert result.status == 0, result.err
    assert midrib.load_model("model.midrib").card.recipe.model.name == "pyramid"
    scores, calibration = (
        read_csv(built.folder / f"results/tiny/best/{name}.csv")[-1] for name in ("metrics", "calibration")
    )
    assert (
        float(calibration["accuracy"]) == pytest.approx(float(scores["accuracy"]))
        and float(scores["iou"]) > 0.6
    )


def test_midrib_train_shares_the_cache_and_prints_the_scores(built, command, monkeypatch):
    monkeypatch.chdir(built.folder)
    result = command("train", "data/tiny", "-o", "model.midrib", "--experiment", "mat_rs")
    assert result.status == 0 and "mIoU" in result.out and "step " not in result.err
    assert (built.folder / "model.midrib").read_bytes() == (
        built.folder / "results/tiny/mat_rs/model.midrib"
    ).read_bytes()
