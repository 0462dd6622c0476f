"""After a kill, a full disk or a rival, the next run gives the results of an undisturbed one."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import midrib

pytestmark = pytest.mark.stress
RESULTS = (
    "metrics.csv",
    "history.csv",
    "model.midrib",
    "predictions/d.laz",
    "predictions/e.csv",
    "report.html",
)


def results_in(project):
    return {name: (project.folder / "results/tiny/mat_rs" / name).read_bytes() for name in RESULTS}


def inputs_of(project):
    files = (path for path in (project.folder / "data").rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def small_disk(tmp_path):
    """Return a way to resize `results`, a disk of its own, and the start of a command that sees it."""
    (folder := tmp_path / "results").mkdir()
    mount = f"mount -t tmpfs tmpfs '{folder}' && echo ready && exec sleep infinity"
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", mount], stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "this test needs root"
        inside = ["nsenter", f"--target={holder.pid}", "--mount", "env", f"--chdir={tmp_path}"]

        def resize(kilobytes):
            subprocess.run([*inside, "mount", "-o", f"remount,size={kilobytes}k", folder], check=True)

        yield resize, inside
        holder.kill()


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_random_moments(seed, fresh, first_run):
    before, rng = inputs_of(fresh), random.Random(seed)
    for kills in range(60):  # noqa: B007
        with fresh.start() as process:
            # Count from the start of a job, so that even a slow machine gets on.
            jobs_to_see = rng.randint(1, 3)
            for line in process.stdout:
                if (jobs_to_see := jobs_to_see - line.startswith(("localrule", "localcheckpoint"))) == 0:
                    break
            time.sleep(rng.uniform(0, 5))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
            process.communicate()
        if (fresh.folder / "results/tiny/mat_rs/metrics.csv").exists():
            break
    fresh.run()
    assert kills > 1 and results_in(fresh) == results_in(first_run[0]) and inputs_of(fresh) == before


def test_a_disk_that_fills_up_again_and_again(fresh, first_run, small_disk):
    before, (resize, fresh.launcher), failures = inputs_of(fresh), small_disk, 0
    for kilobytes in (round(300 * 1.6**step) for step in range(12)):
        resize(kilobytes)
        if (run := fresh.attempt()).status == 0:
            break
        failures += 1
        assert "No space left on device" in run.output.splitlines()[-1], run.output
    subprocess.run([*fresh.launcher, "cp", "-r", "results", "saved"], check=True)
    shutil.copytree(fresh.folder / "saved", fresh.folder / "results", dirs_exist_ok=True)
    assert failures > 3 and results_in(fresh) == results_in(first_run[0]) and inputs_of(fresh) == before


@pytest.mark.parametrize("suffix", ["laz", "las", "ply", "pcd", "csv", "parquet", "npz"])
def test_a_copy_that_does_not_fit_leaves_the_earlier_one(suffix, fresh, small_disk, town_model_path):
    resize, inside = small_disk
    midrib.write(midrib.read(fresh.folder / "data/tiny/test/d.laz"), fresh.folder / f"in.{suffix}")
    resize(16)
    subprocess.run([*inside, "sh", "-c", f"echo earlier > results/out.{suffix}"], check=True)
    predict = (
        sys.executable,
        "-m",
        "midrib",
        "predict",
        town_model_path,
        f"in.{suffix}",
        "-o",
        f"results/out.{suffix}",
    )
    run = subprocess.run([*inside, *predict], capture_output=True, text=True)
    assert run.returncode == 1 and "the disk" in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr
    assert (
        subprocess.check_output([*inside, "sh", "-c", "ls -A results; cat results/*"], text=True)
        == f"out.{suffix}\nearlier\n"
    )


def test_two_predictions_at_once_to_one_file_with_no_kernel_compiled(fresh, town_model, town_model_path):
    before, source = inputs_of(fresh), fresh.folder / "data/tiny/test/d.laz"
    command = [
        sys.executable,
        "-m",
        "midrib",
        "predict",
        town_model_path,
        source,
        "-o",
        fresh.folder / "out/d.laz",
    ]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(fresh.folder / "kernels"), "CUDA_VISIBLE_DEVICES": ""}
    expected = midrib.label_file(town_model, source, fresh.folder / "alone.laz").read_bytes()
    for rivals in 2, 1:
        assert [
            run.wait() for run in [subprocess.Popen(command, env=environment) for _ in range(rivals)]
        ] == [0] * rivals
        assert [path.read_bytes() for path in (fresh.folder / "out").iterdir()] == [expected]
    assert inputs_of(fresh) == before
