"""What every job's script starts with."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from midrib.errors import ERROR_PREFIX, MidribError
from midrib.files import atomic
from midrib.kernels.threads import limit_threads
from midrib.process import trim_overheads
from midrib.progress import log_to


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Log to the terminal and the job's log, keep to its threads, and end bad input with one line."""
    handlers = logging.StreamHandler(), logging.FileHandler(snakemake.log[0], "w", encoding="utf-8")
    log = log_to(*handlers)
    limit_threads(snakemake.threads)
    trim_overheads()
    try:
        yield
    except MidribError as error:
        log.error("%s", error)
        sys.exit(1)
    except OSError as error:
        log.error("%s; check the disk and its permissions, and run the same command again", error)
        sys.exit(1)
    except Exception:
        log.exception("the job failed; its account is in %s", snakemake.log[0])
        sys.exit(1)


@contextmanager
def whole_folders(outputs: Iterable[str]) -> Iterator[list[Path]]:
    """Yield a draft of each folder. After a kill, Snakemake can take a half-filled one for finished."""
    with ExitStack() as stack:
        yield [stack.enter_context(atomic(Path(output))) for output in outputs]


def errors_in_run(run_logs: list[str]) -> list[str]:
    """Return the lines about bad input from the jobs that Snakemake's log says have failed."""
    text = "".join(Path(path).read_text(encoding="utf-8") for path in run_logs)
    job_logs = map(Path, re.findall(r"log: (.+) \(check log", text))
    lines = (
        line for path in job_logs if path.exists() for line in path.read_text(encoding="utf-8").splitlines()
    )
    return sorted({line for line in lines if line.startswith(ERROR_PREFIX)})
