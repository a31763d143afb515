"""What the call benchmarks share: the tests' loopback server and study, and a stopwatch."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.batch_provider import KEY, MODELS, BatchProvider
from support.provider import Provider, retell
from support.study import Study, chain, hosted, shipped

__all__ = [
    "KEY",
    "MODELS",
    "BatchProvider",
    "Provider",
    "Study",
    "chain",
    "measure",
    "retell",
    "retold",
    "shipped",
    "study_of",
]


def study_of(folder: Path, provider: Provider, chains: int) -> Any:
    experiment = chain(stories=[shipped("night-train")], chains=chains)
    return Study(
        folder, {"lab": hosted(provider, concurrency=64)}, {"mood": experiment}, analysis={}
    )


def retold(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "retold", *arguments]


def measure(command: list[str], folder: Path, exit_status: int = 0) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the process and all those under it together."""
    with TemporaryFile() as log, ThreadPoolExecutor(1) as watcher:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        together = watcher.submit(_most_memory, psutil.Process(process.pid))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if os.waitstatus_to_exitcode(status) != exit_status:
            log.seek(0)
            sys.exit(log.read().decode()[-3000:])
        # Sampling can miss a short peak, which the kernel's count for one process does not.
        return seconds, max(together.result(), usage.ru_maxrss * 1024) / 1e6


def _most_memory(process: psutil.Process) -> int:
    most = 0
    while process.is_running():
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            most = max(most, sum(it.memory_info().rss for it in family))
        time.sleep(0.25)
    return most
