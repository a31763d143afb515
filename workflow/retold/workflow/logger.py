"""A logger plug-in for Snakemake: one display for the whole run, in place of its messages.

Those still go to Snakemake's own log. Errors and warnings are shown.
"""

import logging
import os
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from retold.core.progress import SECONDS_BETWEEN_FILES, job_name
from retold.paths import FAILURES, JOB_PROGRESS, PROGRESS_VARIABLE, STOP
from retold.workflow.admission import CheckedStudy
from retold.workflow.expected_jobs import expected_job
from retold.workflow.pipeline import Pipeline
from retold.workflow.run_progress import RunProgress
from retold.workflow.terminal import Terminal

OWN_JOB = "retold.workflow.jobs"
# These only repeat that a job failed.
REPEATS = (OWN_JOB, "Exiting because a job execution failed", "At least one job did not complete")


class LogHandler(LogHandlerBase):
    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True

    def __post_init__(self) -> None:
        self._terminal, self._closing = Terminal(), threading.Event()
        self._drawing = threading.Lock()
        self._workflow: Any = None
        self._progress: RunProgress | None = None
        # The name of each job that has started, by Snakemake's number for it.
        self._names: dict[int, str] = {}
        self._said: set[object] = set()
        # What Snakemake says in a command that runs no job, such as `--unlock`, is its result.
        self._held: list[str] | None = []

    @property
    def writes_to_stream(self) -> bool:
        """False where its own messages were asked for, so that Snakemake prints them."""
        it = self.common_settings
        return not (it.dryrun or it.verbose or it.printshellcmds or it.debug_dag)

    def follow(
        self, workflow: Any, pipeline: Pipeline, checked: CheckedStudy, directory: Path
    ) -> None:
        """Called as the Snakefile loads."""
        if self.writes_to_stream:
            self._workflow, self._directory = workflow, directory.resolve()
            self._expected = partial(
                expected_job, pipeline=pipeline, checked=checked, directory=directory
            )
            os.environ[PROGRESS_VARIABLE] = str(self._directory / JOB_PROGRESS)
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

    def emit(self, record: Any) -> None:
        try:
            if self.writes_to_stream:
                with self._drawing, suppress(OSError):
                    self._take(record)
        except Exception:
            # Or no later message would be shown.
            self.handleError(record)

    def _take(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.WORKFLOW_STARTED:
            self._held = None
        elif event == LogEvent.RUN_INFO and self._workflow and not self._progress:
            self._start()
        elif event == LogEvent.JOB_INFO and self._progress and record.log:
            self._names[record.jobid] = name = job_name(Path(record.log[0]))
            self._progress.job_started(name, record.created)
        elif event == LogEvent.JOB_FINISHED and self._progress:
            self._progress.job_ended(self._names.get(record.job_id, ""))
        elif event == LogEvent.JOB_ERROR:
            self._job_failed(record)
        elif record.levelno >= logging.WARNING:
            if not any(it in record.getMessage() for it in REPEATS):
                self._say_once(self.format(record))
        elif self._held is not None:
            self._held.append(self.format(record))

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            with self._drawing, suppress(OSError):
                self._terminal.close()
                if self._progress:
                    self._progress.update()
                    self._say_failures()
                for message in self._held or ():
                    self._terminal.say(message)
        super().close()

    def _start(self) -> None:
        dag = self._workflow.dag
        jobs = [it for it in list(dag.jobs) if dag.needrun(it) and it.log]
        expected = (
            (job_name(Path(it.log[0])), found)
            for it in jobs
            if (found := self._expected(it.rule.name, it.wildcards.get("batch", "")))
        )
        self._progress = RunProgress(expected, self._directory, self._workflow.local_exec)
        threading.Thread(target=self._keep_showing, args=[self._progress], daemon=True).start()

    def _keep_showing(self, progress: RunProgress) -> None:
        while not self._closing.wait(SECONDS_BETWEEN_FILES):
            with self._drawing, suppress(OSError):
                if not self._closing.is_set():
                    self._terminal.show(progress.update())

    def _job_failed(self, record: Any) -> None:
        if record.jobid in self._said:
            return
        self._said.add(record.jobid)
        if self._progress:
            self._progress.job_ended(self._names.get(record.jobid, ""))
        if not self._workflow or OWN_JOB not in (record.shellcmd or ""):
            self._terminal.say(self.format(record), wrap=False)
            return
        log = Path(record.log[0])
        explained = any((self._directory / FAILURES).glob(f"*-{log.name}"))
        if explained or STOP.exists():
            self._say_failures()
        else:
            logs = ", ".join(self._workflow.logger_manager.get_logfile())
            self._terminal.say(
                f"error: The step '{record.rule_name}' failed, or ran out of memory. All stored "
                f"replies are kept. The run's log is {logs}",
                wrap=False,
            )

    def _say_failures(self) -> None:
        for path in sorted((self._directory / FAILURES).glob("[!.]*")):
            self._say_once(path.read_text("utf-8").rstrip())

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._terminal.say(message, wrap=False)
