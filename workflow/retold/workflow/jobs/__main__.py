"""`python -m retold.workflow.jobs FOLDER JOB LOG --NAME VALUE...`, as the rules call it.

Each name is a parameter of the job's `run`. `--lists FILE` gives more of them, as JSON. The rules'
paths start with the study's FOLDER, and a job's own do not.
"""

import atexit
import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO
from pathlib import Path

from filelock import FileLock

from retold.calls.batching.pending import BatchPendingError, outbox_name
from retold.core.files import read_json, write_atomically
from retold.core.processes import stop_this_process, when_ended
from retold.core.progress import is_displayed, reporter, say
from retold.errors import PENDING_STATUS, RetoldError, from_os_error
from retold.paths import FAILURES, JOB_LOCKS, OUTBOX, STOP, SUPERVISOR_VARIABLE

LIBRARY_SETTINGS = {
    # OpenMP's threads spin while they wait, which takes the core from the one that they wait for.
    "KMP_BLOCKTIME": "200us",
    "GOMP_SPINCOUNT": "10000",
    # Or a first download tells users of Windows to run Python as an administrator.
    "HF_HUB_DISABLE_SYMLINKS_WARNING": "1",
}


def main(directory: Path, job: str, log: Path, words: list[str]) -> int:
    # Jobs make many small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(50_000)
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    # Only a job that makes calls has anything to finish, and that sets its own handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _stop_with_snakemake(STOP.resolve(), directory.resolve())
    log = log.relative_to(directory)
    os.chdir(directory)
    reporter.start_job(log)
    said, failure = StringIO(), ""
    try:
        with redirect_stdout(said):
            run = import_module(job if "." in job else f"retold.workflow.jobs.{job}").run
            run(**_arguments(run, words, directory))
    except BatchPendingError as waiting:
        write_atomically(OUTBOX / outbox_name(log), waiting.queued)
        return PENDING_STATUS
    except RetoldError as error:
        failure = f"{error}\n"
    except OSError as error:
        failure = f"{from_os_error(error)}\n"
    except KeyboardInterrupt:
        return 130
    shown = said.getvalue() + failure
    # The disk may be full.
    with suppress(OSError):
        log.write_text(shown, encoding="utf-8")
        if failure:
            FAILURES.mkdir(parents=True, exist_ok=True)
            (FAILURES / f"{job}-{log.name}").write_text(failure, encoding="utf-8")
            # The display says it, once for all the jobs that met it.
            shown = said.getvalue() if is_displayed() else shown
    if shown:
        say(shown.rstrip())
    return 1 if failure else 0


def _arguments(run: Callable[..., None], words: list[str], directory: Path) -> dict[str, object]:
    """The words after each `--name`, as one path, a list of paths or a list of names."""
    given: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            values = given[word[2:]] = []
        else:
            values.append(word)
    for lists in given.pop("lists", ()):
        given |= read_json(Path(lists).relative_to(directory), dict[str, list[str]])

    def converted(values: list[str], wanted: object) -> object:
        if wanted == list[str]:
            return values
        paths = [Path(value).relative_to(directory) for value in values]
        return paths if wanted == list[Path] else next(iter(paths), None)

    return {n: converted(it, run.__annotations__.get(n, list[Path])) for n, it in given.items()}


def _stop_with_snakemake(stop: Path, directory: Path) -> None:
    """If Snakemake is stopped or killed, its jobs must not go on spending."""
    supervisor = os.environ.get(SUPERVISOR_VARIABLE, "")
    host, _, pid = supervisor.rpartition(":")

    def watch() -> None:
        while True:
            with suppress(OSError):
                if stop.read_bytes() == supervisor.encode():
                    return stop_this_process()
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    if host == socket.gethostname():
        lock = FileLock(directory / JOB_LOCKS / str(os.getpid()))
        # Some shared disks have no locks, and any disk may be full.
        with suppress(OSError, NotImplementedError):
            atexit.register(lock.acquire().lock.release)
        when_ended(int(pid), stop_this_process)


if __name__ == "__main__":
    status = main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4:])
    # Spares the exit a last search for cycles.
    gc.freeze()
    sys.exit(status)
