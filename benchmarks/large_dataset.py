"""Peak memory of the workflow on a training and a test cloud of 50 million points each, tiled from ahn."""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq
from large_clouds import write_tiled

from midrib.io import CloudFile


def write_dataset(ahn: Path, points: int, folder: Path) -> None:
    """Thinning drops little of the training cloud. The test cloud is as dense as a street scan."""
    for split in "train", "test":
        (folder / split).mkdir(parents=True)
    copyfile(ahn / "dataset.yaml", folder / "dataset.yaml")
    write_tiled(next((ahn / "train").iterdir()), points, folder / "train/area.laz")
    file = CloudFile(folder / "train/area.laz")
    with pq.ParquetWriter(folder / "test/area.parquet", file.overview.sample.to_arrow().schema) as writer:
        for cloud in file.chunks():
            writer.write_table(replace(cloud, xyz=cloud.xyz / 4).to_arrow())


def peaks_of(process: subprocess.Popen) -> Counter[str]:
    """Sample the resident bytes of the largest job of each script, and of all processes together."""
    peaks, root = Counter[str](), psutil.Process(process.pid)
    while process.poll() is None:
        now = Counter[str]()
        with suppress(psutil.Error):
            for each in root, *root.children(recursive=True):
                script = re.search(r"\.(\w+)\.py$", each.cmdline()[-1] if each.cmdline() else "")
                now |= {script[1] if script else "snakemake": each.memory_info().rss}
                now["together"] += each.memory_info().rss
        peaks |= now
        time.sleep(0.1)
    return peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data root with ahn")
    parser.add_argument("--millions", type=float, default=50)
    parser.add_argument("--experiment", default="mat_rs")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_dataset(arguments.data / "ahn", round(arguments.millions * 1e6), Path(folder, "data/large"))
        short = "--config", "settings={training: {steps: 16}}", "--quiet", "rules", "--"
        target = f"results/large/{arguments.experiment}/metrics.csv"
        process = subprocess.Popen([sys.executable, "-m", "midrib", "run", *short, target], cwd=folder)
        for name, peak in peaks_of(process).items():
            print(f"{name:18}{peak / 1e9:5.1f} GB")
    sys.exit(process.returncode)


if __name__ == "__main__":
    main()
