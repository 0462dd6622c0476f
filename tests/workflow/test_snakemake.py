"""What users of Snakemake expect of any workflow."""

import re
import zipfile

from midrib.report.spreadsheets import read_csv

HOST = """\
import midrib

configfile: "config/config.yaml"

module segmentation:
    snakefile: midrib.snakefile()
    config: config["midrib"]

use rule * from segmentation as midrib_*

rule copy:
    input: "results/tiny/3def/metrics.csv"
    output: "mine.csv"
    shell: "cp {input} {output}"
"""


def test_another_workflow_imports_ours_and_keeps_its_own_config(built):
    built.snakefile = built.folder / "Snakefile"
    built.snakefile.write_text(HOST)
    (built.folder / "config/config.yaml").write_text("theirs: 1\nmidrib: {settings: {model: {trees: 3}}}\n")
    jobs = built.run(target="mine.csv").jobs
    assert {"copy", "midrib_train_on_cpu", "midrib_partition train"} < set(jobs)
    assert float(read_csv(built.folder / "mine.csv")[-1]["iou"]) > 0.6
    assert read_csv(built.folder / "results/tiny/3def/history.csv")[0]["trees"] == "3.0"


def test_snakemakes_own_report(built):
    built.run("--report", "report.zip")
    with zipfile.ZipFile(built.folder / "report.zip") as archive:
        names = [name.rpartition("/")[2] for name in archive.namelist()]
        assert "metrics.csv" in names and names.count("report.html") == 2
        assert b"as fractions" in archive.read("report/report.html")


def test_two_trainings_never_run_at_once_even_without_the_profile(built):
    options = "--workflow-profile", "none", "--set-threads", "train=1", "--quiet", "reason"
    output = built.run(
        *options, target="results/tiny/rgb/model.midrib results/tiny/mat_r/model.midrib"
    ).output
    events = re.findall(r"^(?:local)?rule train:|\(Rule: train\)", output, re.MULTILINE)
    assert [event.startswith("(") for event in events] == [False, True, False, True]


def test_attribution_never_reads_the_test_clouds(built):
    run = built.run(target="results/tiny/mat_rs/attribution.csv")
    assert run.jobs == ["attribute"] and "/test-" not in run.output
    rows = read_csv(built.folder / "results/tiny/mat_rs/attribution.csv")
    assert len(rows) == 2 * 6 * 4 and [row["class"] for row in rows[:4]] == [
        "terrain",
        "'=<b>green</b>",
        "building",
        "all",
    ]
    assert (built.folder / "results/tiny/mat_rs/attribution.png").read_bytes().startswith(b"\x89PNG")
