"""How long work tells the user where it is: in lines, and in bars where something displays them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from midrib.errors import ERROR_PREFIX, WARNING_PREFIX

Item = TypeVar("Item")
Display = Callable[[Iterable[Any], str, int], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = {logging.WARNING: WARNING_PREFIX, logging.ERROR: ERROR_PREFIX}.get(record.levelno, "")
        return prefix + super().format(record)


def log_to(*handlers: logging.Handler) -> logging.Logger:
    """Send Midrib's messages to these handlers alone."""
    log = logging.getLogger("midrib")
    log.handlers = list(handlers)
    log.setLevel(logging.INFO)
    for handler in handlers:
        handler.setFormatter(_Lines())
    return log


def track(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    display = _display.get()
    return display(items, description, total) if display and total > 1 else items


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
