# The config, and the questions that the rules put to a dataset's plan.

import atexit
import re
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from midrib.errors import ERROR_PREFIX, MidribError
from midrib.jobs.config import load_config
from midrib.jobs.folder import FolderPlan
from midrib.jobs.locks import clear_stale_locks
from midrib.jobs.memory import BASE_MB, LABELLING_MB, machine_mb
from midrib.jobs.plan import Plan
from midrib.jobs.running import errors_in_run
from midrib.jobs.source_hash import source_hash
from midrib.pipeline.stages import STAGES
from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir)).parents[1]
# Snakemake cannot build the environment, since its file points into the checkout. It goes by name if wanted.
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = "midrib" if USES_CONDA else str(ROOT / "envs" / "midrib.yaml")


wildcard_constraints:
    dataset="[^/]+",
    experiment="(?!(?:stages|logs|simulated)/)[^/]+",
    study="[^/]+",
    key="[0-9a-f]{12}",
    shard="(train|val|test)-[0-9a-f]+",


def say_last(line):
    """Snakemake's account of a failure is long; the cause should be the last thing on the screen."""
    atexit.register(print, line, file=sys.stderr)


@contextmanager
def one_line_errors():
    """Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except MidribError as error:
        say_last(f"{ERROR_PREFIX}{error}")
        sys.exit(1)


with one_line_errors():
    CONFIG = load_config(config, is_module=not workflow.modifier.is_main_snakefile())
FOLDER = FolderPlan(CONFIG)

if workflow.is_main_process:
    clear_stale_locks(Path(".snakemake"))
    on_one_machine = workflow.resource_settings.nodes in (None, 1)
    for resource, limit in ("mem_mb", machine_mb()), ("gpu", 1):
        if on_one_machine and resource not in workflow.global_resources:
            workflow.register_resource(resource, limit)


@cache
def plan_of(dataset):
    return Plan(dataset, CONFIG, ROOT / "config")


def ask(question, *names, **constants):
    """Return an input function that calls a method of the plan with the named wildcards."""

    def answer(wildcards):
        with one_line_errors():
            plan = plan_of(wildcards.dataset)
            for name, read in ("experiment", plan.recipe), ("study", plan.study):
                if name in names:
                    # A faulty file stops the run at once; a sound one waits for its `auto` values.
                    read(wildcards[name])
                    checkpoints.survey.get(dataset=wildcards.dataset)
            return question(plan, **{name: wildcards[name] for name in names}, **constants)

    return answer


def ask_folder(question, *names):
    """The same, for the plan that labels a folder."""

    def answer(wildcards):
        with one_line_errors():
            return question(FOLDER, **{name: wildcards[name] for name in names})

    return answer


def doubling(megabytes):
    """Return a request for memory, from a number or a question, that doubles whenever a job is retried."""

    def request(wildcards, attempt):
        return (megabytes(wildcards) if callable(megabytes) else megabytes) * 2 ** (attempt - 1)

    return request


def copy_names():
    """Match only the folder's own copies, so that no input can be taken for an output."""
    with one_line_errors():
        return "|".join(map(re.escape, FOLDER.sources))


onerror:
    for line in errors_in_run(log):
        say_last(line)
