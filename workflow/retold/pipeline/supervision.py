"""Lets a run that was killed be started again with the same command."""

import fcntl
import os
import select
import shutil
import signal
import socket
import stat
import sys
import threading
from contextlib import suppress
from pathlib import Path

from retold.paths import RUN_STATE, SUPERVISOR_VARIABLE

SNAKEMAKE_LOCKS = Path(".snakemake/locks")
STDERR = 2


def supervise() -> None:
    """Holds a lock that dies with this process, and clears Snakemake's if their owner is dead."""
    host = socket.gethostname()
    os.environ[SUPERVISOR_VARIABLE] = f"{host}:{os.getpid()}"
    RUN_STATE.mkdir(parents=True, exist_ok=True)
    marker = RUN_STATE / "running"
    descriptor = os.open(marker, os.O_RDWR | os.O_CREAT, 0o666)
    locked = any(SNAKEMAKE_LOCKS.glob("*"))
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # On some shared file systems a lock is seen only on its own host.
        if locked and marker.read_text() == host:
            shutil.rmtree(SNAKEMAKE_LOCKS)
            SNAKEMAKE_LOCKS.mkdir()
            locked = False
            _say("A run was killed. Its stale lock is cleared, as `snakemake --unlock` would.")
        if not locked:
            marker.write_text(host)
    except OSError:
        pass
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_SH)
    if locked:
        _say("Another run holds this study. If it is dead: `retold run -- --unlock`.")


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
