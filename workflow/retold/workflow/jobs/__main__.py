"""`python -m retold.workflow.jobs JOB LOG --NAME VALUE...`, as the rules call it.

Each name is a parameter of the job's `run`.
"""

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

from retold.calls.batching.pending import BatchPendingError, outbox_name
from retold.core.files import write_atomically
from retold.errors import PENDING_STATUS, RetoldError, from_os_error
from retold.paths import DIRECTORY_VARIABLE, FAILURES, OUTBOX, STOP, SUPERVISOR_VARIABLE

# For LLVM's OpenMP, and for GNU's.
BRIEF_SPINNING = {"KMP_BLOCKTIME": "200us", "GOMP_SPINCOUNT": "10000"}


def main(job: str, log: Path, words: list[str]) -> int:
    # Jobs make many small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(50_000)
    # Threads that spin while they wait would take the core from the one that they wait for.
    for name, value in BRIEF_SPINNING.items():
        os.environ.setdefault(name, value)
    # Only a job that makes calls has anything to finish, and that sets its own handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_stop_with_snakemake, args=[STOP.resolve()], daemon=True).start()
    # The rules' paths start with this folder, and a job's own do not.
    directory = Path(os.environ.get(DIRECTORY_VARIABLE, ""))
    log = log.relative_to(directory)
    os.chdir(directory)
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
    with suppress(BrokenPipeError):
        sys.stderr.write(said.getvalue() + failure)
    # The disk may be full, and the message is on the terminal already.
    with suppress(OSError):
        log.write_text(said.getvalue() + failure, encoding="utf-8")
        if failure:
            FAILURES.mkdir(parents=True, exist_ok=True)
            (FAILURES / f"{job}-{log.name}").write_text(failure, encoding="utf-8")
    return 1 if failure else 0


def _arguments(run: Callable[..., None], words: list[str], directory: Path) -> dict[str, object]:
    """The words after each `--name`, as one path, a list of paths or a list of names."""
    given: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            values = given[word[2:]] = []
        else:
            values.append(word)

    def converted(values: list[str], wanted: object) -> object:
        if wanted == list[str]:
            return values
        paths = [Path(value).relative_to(directory) for value in values]
        return paths if wanted == list[Path] else next(iter(paths), None)

    return {n: converted(it, run.__annotations__.get(n, list[Path])) for n, it in given.items()}


def _stop_with_snakemake(stop: Path) -> None:
    """If Snakemake is stopped or killed, its jobs must not go on spending."""
    supervisor = os.environ.get(SUPERVISOR_VARIABLE, "")
    host, _, pid = supervisor.rpartition(":")
    with suppress(ProcessLookupError, PermissionError):
        while not (stop.exists() and stop.read_text() == supervisor):
            if host == socket.gethostname():
                os.kill(int(pid), 0)
            time.sleep(0.05)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    status = main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
    # Spares the exit a last search for cycles.
    gc.freeze()
    sys.exit(status)
