"""Starts, watches and stops processes, on Windows as on Linux and macOS."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

# Ctrl-C, `kill`, a closed terminal and Windows' Ctrl-Break, as far as the system has them.
STOP_SIGNALS = [
    it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]
# The pid of the command that waits for this run, which must not outlive it.
STARTER_VARIABLE = "RETOLD_STARTER"
# Snakemake would otherwise read and write in Windows' code page, which lacks most letters.
UTF8 = {"PYTHONUTF8": "1"}


def run_environment(attached: bool = False) -> dict[str, str]:
    """For a workflow that this process starts. An `attached` one stops when this process ends."""
    return os.environ | UTF8 | ({STARTER_VARIABLE: str(os.getpid())} if attached else {})


@contextmanager
def on_stop_signals(handle: Callable[[int], object]) -> Iterator[None]:
    """In this block, a request to stop calls `handle` with the signal's number, and no more."""
    # Under `nohup`, a closed terminal is no such request.
    heeded = [it for it in STOP_SIGNALS if signal.getsignal(it) != signal.SIG_IGN]
    before = {it: signal.signal(it, lambda number, _: handle(number)) for it in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def stop_this_process() -> None:
    """Does what SIGTERM would, from any thread. On Windows `os.kill` would skip the handler."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        handler(signal.SIGTERM, None)
    else:
        os._exit(128 + signal.SIGTERM)


def run_attached(command: Sequence[str]) -> tuple[int, bool]:
    """Runs a workflow on this terminal. Returns its exit status, and whether it was told to stop.

    A request to stop is passed on, and the run is left to store what is on its way.
    """
    process = subprocess.Popen(command, env=run_environment(attached=True))
    stops = []

    def stop(number: int) -> None:
        stops.append(number)
        # A terminal has sent its Ctrl-C to the run as well.
        if number != signal.SIGINT:
            process.terminate()

    with on_stop_signals(stop):
        return process.wait(), bool(stops)


def hand_over(command: Sequence[str]) -> NoReturn:
    """The workflow takes this process's place: its terminal, its signals and its exit status."""
    sys.stdout.flush()
    if sys.platform == "win32":
        # There, `exec` would give the prompt back at once, and leave the run going unseen.
        sys.exit(run_attached(command)[0])
    os.execve(command[0], list(command), run_environment())


def run_captured(command: Sequence[str], **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a workflow out of sight, and keeps what it prints."""
    options["env"] = options.get("env", os.environ) | UTF8
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )


def end_with_starter() -> None:
    """Ends an attached run once its starter has. Its jobs notice, and store what is on its way."""
    if starter := os.environ.pop(STARTER_VARIABLE, ""):
        when_ended(int(starter), lambda: os._exit(128 + signal.SIGTERM))


def when_ended(pid: int, action: Callable[[], object]) -> None:
    """Calls `action` from another thread once that process has ended, however it ends."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).wait()
        action()

    # Slow to import, and most commands watch nothing.
    import psutil

    threading.Thread(target=watch, daemon=True).start()
