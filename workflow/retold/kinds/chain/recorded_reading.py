"""Which rows of a recorded chain are retellings. They are read as a model's replies would be."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from retold.answers.refusals import assess_retelling
from retold.calls.records import Status, Usage
from retold.calls.replies import completion, read_reply
from retold.kinds.chain.stories import MISSING_TEXT
from retold.reading.values import is_placeholder

REFUSED = "refused in words"
AFTER_REFUSAL = "follows a refusal"


class RecordedReading(NamedTuple):
    status: Status
    text: str
    problem: str | None = None
    doubtful: bool = False


def read_chain(texts: Iterable[str], story: str) -> Iterator[RecordedReading]:
    """One reading for each step, in order. A chain may go on after a step that failed."""
    source, after_refusal = "" if story == MISSING_TEXT else story, False
    for written in texts:
        reply = read_reply(completion("", written, "stop", Usage()))
        if reply.status != "ok":
            yield RecordedReading(reply.status, reply.text, reply.status)
        elif is_placeholder(reply.text):
            yield RecordedReading("empty", reply.text, "empty")
        elif (assessment := assess_retelling(reply.text, source)) == "refusal":
            after_refusal = True
            yield RecordedReading("ok", reply.text, REFUSED)
        elif after_refusal and assessment == "doubtful":
            # It most likely retells the refusal, and not the story.
            yield RecordedReading("ok", reply.text, AFTER_REFUSAL)
        else:
            yield RecordedReading("ok", reply.text, None, assessment == "doubtful" and bool(source))
            if assessment == "retelling" or not source:
                source, after_refusal = reply.text, False
