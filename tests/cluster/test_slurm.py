"""The demo on a real Slurm. This needs root, and Debian's slurm-wlm, munge and iproute2."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from midrib.report.spreadsheets import read_csv

pytestmark = pytest.mark.slurm
ROOT = Path(__file__).parents[2]


@pytest.fixture
def on_cluster(tmp_path):
    """Return the start of a command that runs beside the private Slurm, in `tmp_path`."""
    (folder := tmp_path / "slurm").mkdir()
    private = ["unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child"]
    environment = ["env", *(f"--unset={name}" for name in os.environ if name.startswith(("SLURM", "SBATCH")))]
    command = [*private, *environment, "bash", Path(__file__).with_name("one_node.sh"), folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as holder:
        try:
            assert holder.stdout.readline() == "ready\n", f"Slurm did not start; its logs are in {folder}"
            inside = str(psutil.Process(holder.pid).children()[0].pid)
            namespaces = "--net", "--mount", "--uts", "--pid"
            yield ["nsenter", "--target", inside, *namespaces, *environment, f"--chdir={tmp_path}"]
        finally:
            holder.kill()


def jobs_of(on_cluster):
    """Return every job that Slurm has seen, in the order of submission."""
    lines = subprocess.check_output([*on_cluster, "scontrol", "--oneliner", "show", "job"], text=True)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines.splitlines() if "JobId=" in line]
    for job in jobs:
        job["name"] = re.match(r"(?:rule_|group_)?(train|[a-z]+)", job["Comment"])[1]
    return sorted(jobs, key=lambda job: int(job["JobId"]))


def megabytes(job):
    number, unit = job["MinMemoryNode"][:-1], job["MinMemoryNode"][-1]
    return float(number) * {"M": 1, "G": 1024}[unit]


def test_the_demo_with_a_training_that_runs_out_of_time(on_cluster, tmp_path):
    site = "MIDRIB_GPU_PARTITION=accelerated", "CUDA_VISIBLE_DEVICES=", "OMP_WAIT_POLICY=passive"
    snakemake = sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"
    profile = "--workflow-profile", ROOT / "workflow/profiles/slurm"
    # There is no accounting, and no other user to be polite to.
    polling = "--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=3"
    polling += "--seconds-between-status-checks=3", "--slurm-no-account"
    targets = "results/demo/mat_rs/metrics.csv", "results/demo/3def_original_unary/model.midrib"
    log = tmp_path / "snakemake.log"
    command = [*on_cluster, *site, *snakemake, *profile, *polling, "--", *targets]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as run:
        deadline = time.monotonic() + 1200
        while not any(tmp_path.glob("results/demo/stages/train/*/checkpoint.safetensors")):
            assert run.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(1)
        (first,) = (job for job in jobs_of(on_cluster) if job["Partition"] == "accelerated")
        subprocess.run(
            [*on_cluster, "scontrol", "update", f"job={first['JobId']}", "EndTime=now"], check=True
        )
        assert run.wait(1200) == 0, log.read_text()

    jobs = jobs_of(on_cluster)
    timed_out, retried = (job for job in jobs if job["Partition"] == "accelerated")
    assert (timed_out["JobState"], retried["JobState"]) == ("TIMEOUT", "COMPLETED")
    assert retried["TresPerJob"] == "gres:gpu:1" and retried["TimeLimit"] == "04:00:00"
    assert megabytes(retried) == 2 * megabytes(timed_out)
    (training_log,) = tmp_path.glob("results/demo/logs/train/*.log")
    assert "Resuming after step" in training_log.read_text()

    others = [job for job in jobs if job not in (timed_out, retried)]
    assert {(job["Partition"], job["JobState"], job.get("TresPerJob")) for job in others} == {
        ("cpu", "COMPLETED", None)
    }
    assert {job["name"] for job in others} == {
        "reading",
        "survey",
        "geometry",
        "regions",
        "train",
        "predict",
        "evaluate",
    }
    stages = sum(1 for _ in tmp_path.glob("results/demo/logs/*/*/*.log"))
    assert sum(job["name"] in ("reading", "geometry", "regions") for job in others) <= stages / 3
    assert all(int(job["NumCPUs"]) <= 8 and megabytes(job) >= 1000 for job in jobs)
    assert float(read_csv(tmp_path / targets[0])[-1]["iou"]) > 0.9
