"""Fetches MT-Bench's questions."""

from pathlib import Path

from retold.calls.dispatcher import CallSettings
from retold.core.files import read_json
from retold.errors import Problem, RetoldError
from retold.kinds.judge import mt_bench
from retold.paths import CALL_SETTINGS


def run(questions: Path) -> None:
    if read_json(CALL_SETTINGS, CallSettings).run_settings.offline:
        cause = "MT-Bench's questions are missing, and this run is offline."
        raise RetoldError(Problem(cause, "Run `retold run fetch_questions` first.", questions))
    mt_bench.fetch(mt_bench.URL, questions)
