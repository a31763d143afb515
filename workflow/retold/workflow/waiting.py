"""`retold run --wait`: runs the workflow again each time that a batch ends."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from retold.errors import PENDING_STATUS
from retold.workflow.batching import StudyBatches


def run_until_done(command: Sequence[str], directory: Path) -> int:
    """The last run's exit status. Stopped while it waits, it leaves the batches pending."""
    batches = StudyBatches(None, directory)
    stops: list[int] = []
    while (status := _run(command, stops)) == PENDING_STATUS and not stops:
        print("\nWaiting for the provider. Ctrl-C stops that, and loses nothing.", file=sys.stderr)
        try:
            batches.wait(list(batches.pending))
        except KeyboardInterrupt:
            break
    return status


def _run(command: Sequence[str], stops: list[int]) -> int:
    """A request to stop is passed on, and the run is left to store what is on its way."""
    process = subprocess.Popen(command)

    def stop(number: int, _: object) -> None:
        stops.append(number)
        # A terminal has sent its Ctrl-C to the run as well.
        if number != signal.SIGINT:
            process.terminate()

    numbers = signal.SIGINT, signal.SIGTERM
    for number in numbers:
        signal.signal(number, stop)
    status = process.wait()
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    return status
