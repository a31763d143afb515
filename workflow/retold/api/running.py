"""Runs a study in a process of its own, which can be watched and stopped."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from retold.core.processes import run_environment
from retold.errors import PENDING_STATUS
from retold.workflow.launch import run_command


@dataclass(frozen=True)
class Run:
    """A run that has ended."""

    # As `retold run` gives it.
    exit_status: int
    # All that it printed. If it failed, this ends with the cause and the fix.
    output: str

    @property
    def succeeded(self) -> bool:
        return self.exit_status == 0

    @property
    def pending(self) -> bool:
        """Whether it went as far as it could, and a batch must be answered before the next."""
        return self.exit_status == PENDING_STATUS


class StartedRun:
    """A run that may still be going."""

    def __init__(self, command: Sequence[str], attached: bool = False) -> None:
        # A pipe would hold the run up whenever nobody reads it.
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "log")
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=run_environment(attached),
            )

    def __del__(self) -> None:
        self._folder.cleanup()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def output(self) -> str:
        """What it has printed so far."""
        return self._log.read_text("utf-8", errors="replace")

    def stop(self) -> None:
        """Asks it to make no more calls. It ends once the replies on their way are stored."""
        self._process.terminate()

    def wait(self) -> Run:
        return Run(self._process.wait(), self.output)


def start(directory: str | Path = ".", stage: str = "all", **switches: bool) -> StartedRun:
    """Starts `retold run STAGE`. The switches are `wait`, `offline`, `draw_anew` and
    `keep_replies`. The run goes on if this program ends, unless it is `attached`."""
    wait, attached = switches.pop("wait", False), switches.pop("attached", False)
    command = run_command(Path(directory), [stage], **switches)
    if wait:
        flags = [f"--{name.replace('_', '-')}" for name, is_on in switches.items() if is_on]
        command = [sys.executable, "-P", "-m", "retold", "run", stage, "--wait", *flags]
        command += ["--directory", str(directory)]
    return StartedRun(command, attached)


def run(directory: str | Path = ".", stage: str = "all", **switches: bool) -> Run:
    """As `start`, but waits for the end. A run that fails is returned, and not raised."""
    return start(directory, stage, **switches).wait()
