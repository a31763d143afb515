"""The one object that the rules read: names, input files and resources for each job."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from retold.calls.backend import backend_of
from retold.checking.folder import sheet_files
from retold.collecting.batches import plan_batches
from retold.core.files import digest, write_atomically
from retold.core.machine import usable_cores
from retold.core.progress import is_displayed
from retold.migrations.conclusions import keep_earlier_release
from retold.paths import (
    CALL_SETTINGS,
    FAILURES,
    FIRST_RUN_EFFECTS,
    OUTBOX,
    PROGRESS,
    RECOMPUTED,
    RUN_STATE,
)
from retold.registration.code import code_digest, stage_digest
from retold.report.context import ReportContext
from retold.statistics.power.statement import stated_power
from retold.study.load import weaknesses
from retold.tables.catalogue import own_tables
from retold.tables.kind_jobs import Job, job_stages
from retold.workflow import slicing
from retold.workflow.admission import CheckedStudy
from retold.workflow.batching import read_setbacks
from retold.workflow.folder_checks import require_closed_results
from retold.workflow.journaling import keep_journal
from retold.workflow.paid_twice import Review

SLICES = RUN_STATE / "slices"
LOCAL_MODELS = "local_models"


class Pipeline:
    def __init__(self, checked: CheckedStudy, directory: Path) -> None:
        """Paths for the rules are from `directory`, which Snakemake puts before them."""
        self._checked, self._directory = checked, directory
        study, run_settings = checked.study, checked.run_settings
        self.batches = plan_batches(study, checked.draw_label, run_settings.shard_size)
        # The rules that the study's kinds add: the module of each, and its jobs by name.
        stages = job_stages(study)
        self.modules = {rule: f"{it.__name__}.{rule}" for it in stages for rule in it.RULES}
        self.jobs: dict[str, dict[str, Job]] = {rule: {} for rule in self.modules}
        for stage in stages:
            for job in stage.jobs(study, self.batches, checked.draw_label, checked.coder_identity):
                self.jobs[job.rule][job.name] = job
        self.sheets = [it.relative_to(directory).as_posix() for it in sheet_files(directory)]
        self._tables = own_tables(study, bool(self.sheets), bool(checked.registration))
        self.first_run = (
            [FIRST_RUN_EFFECTS.as_posix()] if (directory / FIRST_RUN_EFFECTS).exists() else []
        )
        self._warnings = [problem.cause for problem in weaknesses(checked.loaded)]
        self._called = slicing.called_models(study)
        # A resource's name must be an identifier, which a model's need not be.
        self._slots = {
            name: f"model_{number}"
            for number, name in enumerate(self._called, 1)
            if study.models[name].hosted
        }
        self._written: set[Path] = set()
        self._slices = self._write_slices()
        # What becomes of replies under other names or settings. A dry run must not record it.
        self.review: Review | None = None
        # What `estimate` needs to set the registered results beside its own.
        self.registered = [self.slice("plan")] if checked.plan else []
        self.recomputed = [RECOMPUTED.as_posix()] if checked.recomputation else []

    @property
    def job(self) -> list[str]:
        """The command that runs a job. -P keeps the study's folder off the import path."""
        return [sys.executable, "-P", "-m", "retold.workflow.jobs", str(self._directory)]

    def lists(self, *names: str) -> Callable[..., str]:
        """A rule's parameter: a file that lists these inputs, for a job's `--lists`.

        On Windows a command has at most 8,191 characters, and a study may have many batches.
        """

        def written(wildcards: Any, input: Any) -> str:
            given = {name: list(map(str, input[name])) for name in names}
            return str(self._directory / self._write_slice("lists", digest(given), given))

        return written

    def slice(self, stage: str, batch: str = "") -> str:
        return self._slices[stage, batch].as_posix()

    def downloads(self, *batches: str) -> list[str]:
        works = (work for batch in batches for work in self.batches[batch].work)
        return sorted({path.as_posix() for work in works for path in work.design.downloads()})

    def tables(self, names: Iterable[str]) -> list[str]:
        """Those of these tables that the study has."""
        return [name for name in names if name in self._tables]

    def capacities(self) -> dict[str, int]:
        """How many jobs may use each model at once. Each takes that share of its limits."""
        access = self._checked.run_settings.access
        return {LOCAL_MODELS: 1} | {
            s: access[name].parallel_jobs for name, s in self._slots.items()
        }

    def resources(self, stage: str) -> dict[str, Any]:
        """A rule's `resources`: its memory, its time, and a place in each capacity that it uses."""

        def claim(resource: str, used: int = 1, unused: int = 0) -> Any:
            return lambda job: used if resource in self.uses(stage, job.batch) else unused

        places = {resource: claim(resource) for resource in self.capacities()}
        return places | {"mem_mb": claim(LOCAL_MODELS, 5000, 1000), "runtime": 720}

    def threads(self, stage: str) -> Callable[[Any], int]:
        most = min(usable_cores(), 8)
        return lambda job: most if LOCAL_MODELS in self.uses(stage, job.batch) else 1

    def start(self) -> None:
        """Called once Snakemake holds the study, so no other run is reading these files."""
        require_closed_results(self._directory)
        checked = self._checked
        settings = slicing.call_settings(checked.study, checked.run_settings)
        settings = replace(settings, batches=True, given_up=read_setbacks(self._directory).given_up)
        shutil.rmtree(self._directory / OUTBOX, ignore_errors=True)
        write_atomically(self._directory / CALL_SETTINGS, msgspec.json.encode(settings))
        shutil.rmtree(self._directory / FAILURES, ignore_errors=True)
        shutil.rmtree(self._directory / PROGRESS.parent, ignore_errors=True)
        if self.review:
            self.review.record(self._directory)
        # Going back to an earlier config must make a new file, and so rerun its job.
        current = {self._directory / path for path in self._written}
        for stale in set((self._directory / SLICES).iterdir()) - current:
            stale.unlink(missing_ok=True)
        keep_earlier_release(self._directory)
        if checked.registration:
            keep_journal(self._directory)
            for deviation in checked.registration.deviations:
                print(f"warning: This differs from the lock: {deviation}", file=sys.stderr)
        if checked.run_settings.offline:
            os.environ["HF_HUB_OFFLINE"] = "1"
        warnings = [] if checked.run_settings.tour else self._warnings
        if is_displayed() and warnings[1:]:
            warnings = [f"{warnings[0]} `retold check` lists {len(warnings) - 1} more."]
        for warning in warnings:
            print(f"warning: {warning}", file=sys.stderr)
        if checked.study.analysis.engine == "statsmodels":
            asked = checked.loaded.study.analysis.engine == "statsmodels"
            why = "as the config asks" if asked else "since R with lme4 and pymer4 was not found"
            print(f"The mixed models are fitted by statsmodels, {why}.", file=sys.stderr)

    def explain_failure(self) -> None:
        """Repeats the cause under Snakemake's own account, where it is the last thing read."""
        if is_displayed():
            return
        with suppress(OSError):
            for message in dict.fromkeys(
                path.read_text("utf-8") for path in sorted(FAILURES.glob("*"))
            ):
                sys.stderr.write(f"\n{message}")

    def uses(self, stage: str, batch: str) -> set[str]:
        study = self._checked.study
        job = self.jobs[stage][batch] if stage in self.jobs else None
        names = job.models if job else list(self.batches[batch].models)
        local = bool(job and job.in_process)
        local |= any(backend_of(study.models[name]).in_process for name in names)
        return {self._slots[n] for n in names if n in self._slots} | (
            {LOCAL_MODELS} if local else set()
        )

    def _write_slices(self) -> dict[tuple[str, str], Path]:
        checked, study = self._checked, self._checked.study
        context = ReportContext(
            study=slicing.without_recordings(study),
            versions=checked.versions,
            registration=checked.registration,
            design_warnings=tuple(self._warnings),
            coder_identity=checked.coder_identity,
            overrides=checked.overrides,
            labels=checked.run_settings.labels,
            code_digest=code_digest(),
            tour=checked.run_settings.tour,
            power=stated_power(self._directory, study),
        )
        contents: dict[tuple[str, str], object] = {
            **{("collect", name): batch for name, batch in self.batches.items()},
            **{(rule, n): it.slice for rule, own in self.jobs.items() for n, it in own.items()},
            ("tabulate", ""): slicing.tables_slice(study, checked.run_settings, checked.draw_label),
            ("estimate", ""): slicing.analysis_plan(study, checked.registration),
            ("report", ""): context,
        }
        departed = {("plan", ""): checked.plan, ("registered", ""): checked.recomputation}
        contents |= {stage: content for stage, content in departed.items() if content}
        paths = {}
        for (stage, batch), content in contents.items():
            versions = checked.versions if stage == "estimate" else None
            key = digest([content, stage_digest(self.modules.get(stage, stage)), versions])
            paths[stage, batch] = self._write_slice(stage, key, content)
        return paths

    def _write_slice(self, stage: str, key: str, content: object) -> Path:
        # Named by content: a file is never rewritten, so only a real change looks new.
        self._written.add(path := SLICES / f"{stage}-{key[:20]}.json")
        if not (self._directory / path).exists():
            write_atomically(self._directory / path, msgspec.json.encode(content))
        return path
