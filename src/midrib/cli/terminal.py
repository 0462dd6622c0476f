"""Messages and progress bars. They go to standard error, which leaves standard output to results."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from midrib.progress import log_to, shown_by

_STYLES = {logging.WARNING: "yellow", logging.ERROR: "red"}


class _AboveBars(logging.Handler):
    def __init__(self, console: Console, level: int) -> None:
        super().__init__(level)
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        self.console.print(self.format(record), style=_STYLES.get(record.levelno))


@contextmanager
def reporting(quiet: bool = False) -> Iterator[Progress]:
    # Names of files and classes stay text, whatever brackets or colons they have.
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bars = Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
        disable=quiet or not console.is_terminal,
    )
    log_to(_AboveBars(console, logging.WARNING if quiet else logging.INFO))
    with bars, shown_by(partial(_with_bar, bars)):
        yield bars


def _with_bar(bars: Progress, items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
    task = bars.add_task(description, total=total)
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
