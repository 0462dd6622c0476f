"""A study through Snakemake, and the reports in a browser."""

import io
import shutil
import statistics
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

from midrib.jobs.config import study_files
from midrib.report.spreadsheets import read_csv

FOLDER = "results/tiny/studies/mine"
HOSTILE = "=</script><img src=x onerror=alert(1)> $a^$"
STUDY = f"""\
question: Is <i>this</i> text?
experiments: [mat_rs]
cases:
  plain: {{}}
  "{HOSTILE}": {{model: {{features: [colour]}}}}
seeds: [0, 1]
baseline: plain
"""
LAYERS = [
    "colour",
    "truth",
    "prediction",
    "errors",
    "confidence",
    "medial radius",
    "exterior radius",
    "sheets",
    "parts",
]


@pytest.fixture
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


def opened(browser, path):
    """Return the page once it has drawn its cloud, and a list of all that should not happen."""
    page, faults = browser.new_page(offline=True, viewport={"width": 700, "height": 700}), []
    page.set_default_timeout(120_000)
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request),
    )
    page.on("console", lambda message: message.type != "error" or faults.append(message.text))
    for event in "pageerror", "dialog":
        page.on(event, lambda fault: faults.append(fault))
    page.goto(path.as_uri())
    page.wait_for_selector("#cloud[data-shown]")
    return page, faults


def picture_of(page, layer):
    page.get_by_role("button", name=layer, exact=True).dispatch_event("click")
    page.wait_for_selector(f'#cloud[data-shown$=": {layer}"]')
    return (255 * imread(io.BytesIO(page.locator("#cloud").screenshot()))[..., :3]).round()


def share_of(colour, picture):
    return (np.abs(picture - colour).max(axis=2) <= 2).mean()


def test_an_experiments_report_in_a_browser(first_run, browser):
    page, faults = opened(browser, first_run[0].folder / "results/tiny/mat_rs/report.html")
    assert page.locator("#layers button").all_inner_texts() == LAYERS
    assert page.locator("#legend span").all_inner_texts() == ["terrain", "=<b>green</b>", "building"]
    assert page.locator(".scores th", has_text="=<b>green</b>").count() == 1 and not page.locator("b").count()
    assert page.locator("h2").all_inner_texts() == ["Scores", "Confusion", "In 3D", "Training", "Settings"]

    pictures = {layer: picture_of(page, layer) for layer in LAYERS}
    assert len({picture.tobytes() for picture in pictures.values()}) == len(LAYERS)
    assert all(share_of([255, 255, 255], picture) < 0.9 for picture in pictures.values())
    terrain, wrong = [31, 119, 180], [217, 26, 26]
    assert share_of(terrain, pictures["truth"]) > 0.03 and share_of(terrain, pictures["errors"]) == 0
    assert share_of(wrong, pictures["errors"]) > 0 and not faults


def test_a_study_shares_its_stages_and_its_report_keeps_names_as_text(built, request):
    (built.folder / "config/studies").mkdir()
    (built.folder / "config/studies/mine.yaml").write_text(STUDY)
    run = built.run(target=f"{FOLDER}/report.html")
    assert Counter(run.jobs) == {"train": 3, "score": 4, "study": 1}  # The fourth model is the experiment's.

    runs, (plain, other) = (read_csv(built.folder / FOLDER / name) for name in ("runs.csv", "summary.csv"))
    alone = read_csv(built.folder / "results/tiny/mat_rs/metrics.csv")[-1]
    assert (runs[0]["miou"], runs[0]["accuracy"]) == (alone["iou"], alone["accuracy"])
    scores = [float(row["miou"]) for row in runs]
    assert float(other["miou_std"]) == pytest.approx(statistics.stdev(scores[2:])) and len(set(scores)) == 4
    assert float(other["miou_difference"]) == pytest.approx(
        statistics.mean(scores[2:]) - statistics.mean(scores[:2])
    )
    assert float(other["miou_low"]) < float(other["miou_difference"]) < float(other["miou_high"])
    assert (other["variant"], other["baseline"], plain["miou_low"]) == (f"'{HOSTILE}", "plain", "")
    assert 100 < float(plain["train_mb"]) < 4000 and float(plain["label_seconds"]) > 0

    more = built.run("--dry-run", "--config", "seeds=[0, 1, 2]", target=f"{FOLDER}/report.html")
    assert Counter(more.jobs) == {"train": 2, "score": 2, "study": 1}

    page, faults = opened(request.getfixturevalue("browser"), built.folder / FOLDER / "report.html")
    assert page.locator("#summary tbody th").all_inner_texts() == ["plain", HOSTILE]
    assert page.locator("svg text", has_text=HOSTILE).count() == 2 and not page.locator("img, i").count()
    first = picture_of(page, "confidence")
    page.select_option("#model", HOSTILE)
    page.wait_for_selector('#cloud[data-shown^="="]')
    assert (picture_of(page, "confidence") != first).any() and not faults


def test_snakemake_can_plan_every_bundled_study_at_once(built):
    (built.folder / "config/config.yaml").unlink()
    targets = [
        f"results/tiny/studies/{name}/summary.csv"
        for name in study_files(Path(__file__).parents[2] / "config")
    ]
    jobs = Counter(built.run("--dry-run", target=" ".join(targets)).jobs)
    assert jobs["study"] == len(targets) and jobs["score"] == jobs["train"] + jobs["train_on_cpu"] > 150
    assert jobs["ground train"] < 10


def test_a_faulty_study_stops_before_any_work(fresh):
    (fresh.folder / "config/studies").mkdir()
    (fresh.folder / "config/studies/mine.yaml").write_text("experiments: rgb\ngrid: {prepare.nois: [1]}")
    run = fresh.attempt(target=f"{FOLDER}/summary.csv")
    assert run.status and not run.jobs and run.output.splitlines()[-1].endswith("did you mean 'noise'?")
