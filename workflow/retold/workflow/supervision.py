"""Lets a run be stopped at any moment, and started again with the same command."""

import os
import select
import shutil
import signal
import socket
import stat
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from retold.core.files import write_atomically
from retold.core.processes import STOP_SIGNALS, end_with_starter
from retold.paths import JOB_LOCKS, RESPONSES, RESULTS, RUN_STATE, STOP, SUPERVISOR_VARIABLE

SNAKEMAKE_LOCKS = Path(".snakemake/locks")
# A run holds this lock, which the system drops however the run ends.
RUNNING = RUN_STATE / "running.lock"
LAST_HOST = RUN_STATE / "running"
STDERR = 2
# A lock that nothing refers to is released.
_held: list[FileLock] = []


def supervise(directory: Path) -> bool:
    """Holds a lock that dies with this process, and clears Snakemake's if their owner is dead.

    True if no other run is at work.
    """
    host = socket.gethostname()
    os.environ[SUPERVISOR_VARIABLE] = f"{host}:{os.getpid()}"
    end_with_starter()
    marker = directory / LAST_HOST
    marker.parent.mkdir(parents=True, exist_ok=True)
    _held.append(lock := FileLock(directory.absolute() / RUNNING, thread_local=False))
    locked = any(SNAKEMAKE_LOCKS.glob("*"))
    try:
        # `is_running` holds it for a moment.
        lock.acquire(timeout=0.2)
        # On some shared file systems a lock is seen only on its own host.
        if locked and marker.read_bytes() == host.encode():
            shutil.rmtree(SNAKEMAKE_LOCKS)
            SNAKEMAKE_LOCKS.mkdir()
            locked = False
            _say("A run was killed. Its stale lock is cleared, as `snakemake --unlock` would.")
        if not locked:
            marker.write_bytes(host.encode())
    except Timeout:
        # Its holder may be a dry run, which this run outlasts.
        threading.Thread(target=lock.acquire, daemon=True).start()
    except (OSError, NotImplementedError):
        pass
    if locked:
        _say("Another run holds this study. If it is dead: `retold run -- --unlock`.")
    return not locked


def wait_for_abandoned_jobs(directory: Path) -> None:
    """A killed run's jobs go on storing its calls in flight, which must not be sent again."""
    if _is_held(directory / RUNNING):
        return
    locks = list((directory / JOB_LOCKS).glob("*"))
    if any(map(_is_held, locks)):
        _say("Waiting for the last run to store the replies that are on their way.")
    for path in locks:
        while _is_held(path):
            time.sleep(0.1)
        with suppress(OSError):
            path.unlink()


def is_running(directory: Path) -> bool:
    return any(map(_is_held, (directory / RUNNING, *(directory / JOB_LOCKS).glob("*"))))


def _is_held(lock: Path) -> bool:
    try:
        if lock.exists():
            FileLock(lock).acquire(timeout=0).lock.release()
    except (OSError, NotImplementedError) as error:
        return isinstance(error, Timeout)
    return False


def relay_signals(workflow: Any) -> None:
    """Snakemake lets running jobs finish, so they are told to stop spending through a file."""
    # Windows would take no pipe.
    received, sent = socket.socketpair()
    sent.setblocking(False)
    # This sees every signal, whichever handler Snakemake installs for it later.
    signal.set_wakeup_fd(sent.detach())
    interrupted = threading.Event()

    def relay() -> None:
        while True:
            if received.recv(1)[0] in STOP_SIGNALS:
                write_atomically(STOP, os.environ[SUPERVISOR_VARIABLE].encode())

    def interrupt(*_: object) -> None:
        if getattr(workflow, "scheduler", None) is None:
            os._exit(128 + signal.SIGINT)
        if not interrupted.is_set():
            interrupted.set()
            raise KeyboardInterrupt
        os.write(STDERR, b"\nStill storing the replies that were paid for. This ends by itself.\n")

    STOP.unlink(missing_ok=True)
    threading.Thread(target=relay, daemon=True).start()
    signal.signal(signal.SIGINT, interrupt)


def undate_the_future(directory: Path) -> None:
    """Snakemake fails on files from a machine whose clock is ahead. Their order is kept."""
    marker = directory / RUN_STATE / "clock"
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.touch()
    # The disk's own clock, which on a cluster need not be this machine's.
    now = marker.stat().st_mtime
    kept = (it for it in (directory / RESPONSES.parent).glob("*") if it.name != RESPONSES.name)
    paths = (
        p for top in (directory / RESULTS, directory / RUN_STATE, *kept) for p in top.rglob("*")
    )
    ahead = {p: time for p in paths if p.exists() and (time := p.stat().st_mtime) > now + 2}
    latest_first = {time: rank for rank, time in enumerate(sorted(set(ahead.values()))[::-1])}
    for path, time in ahead.items():
        os.utime(path, (now - (1 + latest_first[time]) / 1e4,) * 2)


def stop_when_unread() -> None:
    """Snakemake hangs, holding the study, once a pipe such as `2>&1 | head` has closed."""

    def watch() -> None:
        closing = select.poll()
        closing.register(STDERR, 0)
        closing.poll()
        # Its jobs notice, and store the replies that are on their way.
        os._exit(128 + signal.SIGPIPE)

    if stat.S_ISFIFO(os.fstat(STDERR).st_mode) and hasattr(select, "poll"):
        threading.Thread(target=watch, daemon=True).start()


def _say(message: str) -> None:
    print(message, file=sys.stderr)
