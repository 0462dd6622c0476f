"""Starting the Snakemake workflow that came with the package."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]  # or the checkout


def snakemake_command(arguments: list[str]) -> list[str]:
    # -P keeps the user's own folders from being taken for Python packages.
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile(), *arguments]


def snakefile() -> str:
    """Return the path of the Snakefile, for a workflow that imports it as a module."""
    return str(BUNDLED / "Snakefile")


def hand_over(arguments: list[str]) -> None:
    os.execv(sys.executable, snakemake_command(arguments))
