"""MT-Bench's 80 questions (Zheng et al., 2023; Apache-2.0), fetched from a pinned commit."""

import hashlib
from pathlib import Path

from retold.core.files import file_digest, write_atomically
from retold.errors import Problem, RetoldError
from retold.kinds.judge.design import Question
from retold.kinds.judge.questions import read_questions

NAME = "mt-bench"
IDS = range(81, 161)
# Characters in a first turn, for planning before the download.
MEAN_LENGTH = 300
URL = (
    "https://raw.githubusercontent.com/lm-sys/FastChat/0e6d3e4beaab66f4d3f93db72541a4abab8af28d/"
    "fastchat/llm_judge/data/mt_bench/question.jsonl"
)
SHA256 = "119565adbab82227089cefdb44c8d7e2cf04dc0a0ec233634c82e7d4e2a944f7"
MAX_BYTES = 1_000_000


def fetch(url: str, target: Path, sha256: str = SHA256) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    fix = f"Save the file as {target} yourself, or give `questions:` the path of a copy."
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read(MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        cause = f"The download of MT-Bench's questions from {url} failed ({error})."
        raise RetoldError(Problem(cause, fix)) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise RetoldError(Problem(f"{url} gave a file with the wrong SHA-256.", fix))
    write_atomically(target, content)


def read_fetched(path: Path, sha256: str) -> tuple[Question, ...]:
    """Before the download, which only a plan does not wait for, stand-ins of the usual length."""
    if not path.exists():
        return tuple(Question(str(number), "." * MEAN_LENGTH) for number in IDS)
    if file_digest(path) != sha256:
        cause = "This is not the pinned copy of MT-Bench's questions: its SHA-256 differs."
        raise RetoldError(Problem(cause, "Delete it, and it is fetched again.", path))
    return read_questions(path)
