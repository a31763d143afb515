"""`retold run --wait`: runs the workflow again each time that a batch ends."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from retold.core.processes import end_with_starter, on_stop_signals, run_attached
from retold.errors import PENDING_STATUS
from retold.workflow.batching import StudyBatches


def run_until_done(command: Sequence[str], directory: Path) -> int:
    """The last run's exit status. Stopped while it waits, it leaves the batches pending."""
    batches = StudyBatches(None, directory)
    end_with_starter()
    while True:
        status, stopped = run_attached(command)
        if status != PENDING_STATUS or stopped:
            return status
        print("\nWaiting for the provider. Ctrl-C stops that, and loses nothing.", file=sys.stderr)
        try:
            with on_stop_signals(lambda number: signal.default_int_handler(number, None)):
                batches.wait(list(batches.pending))
        except KeyboardInterrupt:
            return status
