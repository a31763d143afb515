"""Joins a study to the Snakemake workflow that is loading it, directly or as a module."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from retold.core.files import read_json
from retold.errors import Problem, RetoldError, from_os_error
from retold.paths import BUNDLE, REGISTERED_VARIABLE, VERIFYING_VARIABLE
from retold.registration.records import Recomputation
from retold.report.context import ReportContext
from retold.workflow.admission import CheckedStudy, admit, admit_registered
from retold.workflow.batch_hooks import join_batches
from retold.workflow.earlier_work import EarlierWork
from retold.workflow.ending import say_ending_at_exit
from retold.workflow.folder_checks import require_usable_path
from retold.workflow.journaling import set_aside_foreign_scores
from retold.workflow.logger import LogHandler
from retold.workflow.paid_twice import Review, review
from retold.workflow.pipeline import Pipeline
from retold.workflow.readiness import refuse_unfit_materials, refuse_unfit_models
from retold.workflow.supervision import (
    relay_signals,
    stop_when_unread,
    supervise,
    undate_the_future,
    wait_for_abandoned_jobs,
)


def open_pipeline(workflow: Any, config: Mapping[str, Any]) -> Pipeline:
    """Checks the study, or stops Snakemake with a plain message before it builds any job."""
    module = not workflow.modifier.is_main_snakefile()
    directory = Path(workflow.modifier.path_modifier.prefix or "")
    # The command line's config belongs to the outer workflow, which hands a module its own.
    files = [] if module else [_nearby(Path(it)) for it in workflow.overwrite_configfiles]
    overrides = config if module else workflow.config_settings.config
    try:
        verifying = os.environ.get(VERIFYING_VARIABLE)
        replaying = read_json(Path(verifying), ReportContext) if verifying else None
        if registered := os.environ.get(REGISTERED_VARIABLE):
            checked = admit_registered(read_json(Path(registered), Recomputation), directory)
        else:
            checked = admit(directory, files, overrides, replaying)
        require_usable_path(directory)
        undate_the_future(directory)
        pipeline = Pipeline(checked, directory)
        if workflow.is_main_process:
            wait_for_abandoned_jobs(directory)
            EarlierWork(directory).require_replies()
            if not checked.run_settings.offline:
                join_batches(workflow, checked, directory)
            if not replaying:
                for problem in refuse_unfit_materials(checked.loaded, directory):
                    print(f"warning: {problem}", file=sys.stderr)
            pipeline.review = _stop_before_paying_twice(checked, directory)
            refuse_unfit_models(checked)
            if supervise(directory):
                relay_signals(workflow)
                if checked.registration:
                    set_aside_foreign_scores(directory)
                if module:
                    # Snakemake calls no module's `onstart`.
                    pipeline.start()
            stop_when_unread()
            say_ending_at_exit(workflow, directory)
            for handler in workflow.logger_manager.get_log_handlers():
                if isinstance(handler, LogHandler):
                    handler.follow(workflow, pipeline, checked, directory)
    except (RetoldError, OSError) as error:
        print(from_os_error(error) if isinstance(error, OSError) else error, file=sys.stderr)
        sys.exit(1)
    for resource, capacity in pipeline.capacities().items():
        if resource not in workflow.global_resources:
            workflow.register_resource(resource, capacity)
    return pipeline


def _nearby(path: Path) -> Path:
    """As seen from the working folder, unless it is on another of Windows' drives."""
    return Path(os.path.relpath(path)) if path.drive in ("", Path.cwd().drive) else path


def _stop_before_paying_twice(checked: CheckedStudy, directory: Path) -> Review | None:
    found = None if checked.run_settings.offline else review(checked, directory)
    if found and found.problems:
        raise RetoldError(*found.problems, Problem("No call was made."))
    return found


def rebuild_incomplete(workflow: Any) -> None:
    """Every output is made from the store, so a half-written one is always safe to replace.

    Snakemake has these settings only once it builds jobs, so an input function calls this.
    """
    workflow.dag_settings.force_incomplete = True


def lift_default_job_rate(workflow: Any) -> None:
    """No run comes near Snakemake's 100 jobs a second, but that limit's timers cost time.

    Each job adds one that wakes the scheduler every second, and the last delays the exit.
    """
    settings = workflow.scheduling_settings
    rate = settings and settings.max_jobs_per_timespan
    if rate and (rate.max_jobs, rate.timespan) == (100, 1) and workflow.local_exec:
        settings.max_jobs_per_timespan = None


def job_environment(workflow: Any) -> str | None:
    """Every rule's `conda:`. Jobs always run where Snakemake does, whose versions a lock checks.

    So `--sdm conda` is given that environment to activate, and builds no second one.
    """
    if not any(it.name == "CONDA" for it in workflow.deployment_settings.deployment_method):
        return str(BUNDLE / "workflow" / "envs" / "environment.yaml")
    return sys.prefix if Path(sys.prefix, "conda-meta").is_dir() else None
