"""The `midrib` command."""

import signal
import sys

from midrib.cli.commands import app
from midrib.errors import ERROR_PREFIX, MidribError
from midrib.process import trim_overheads


def main() -> None:
    # Unwind when a scheduler asks us to stop, so that no half-written draft is left.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    trim_overheads()
    try:
        app(prog_name="midrib")
    except MidribError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
