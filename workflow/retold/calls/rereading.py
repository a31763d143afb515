"""A stored reply is always read anew from its raw form, so that every study reads alike."""

from msgspec.structs import replace

from retold.calls.prices import cost_of
from retold.calls.probabilities import positions, with_probabilities
from retold.calls.records import OneLabel, StoredCall, Task
from retold.calls.replies import read_reply
from retold.calls.store import FIRST_FORMAT
from retold.calls.turns import as_passed_on
from retold.study.records import Price

NO_PROBABILITIES = (
    "The server gave no token probabilities, though `probabilities: true` asks for them. Remove "
    "that setting, or use a model and a server that give them."
)
UNCLEAR_PROBABILITIES = "The token probabilities do not tell the options apart, and are left out."


def read_anew(stored: StoredCall, price: Price | None = None) -> StoredCall:
    first, reply = stored.reply, read_reply(stored.raw)
    # Its chain ended there, and reviving it would call for new draws.
    if reply.status == "ok" and first.status != "ok":
        reply = replace(reply, status=first.status, text=first.text)
    if (reply.status, reply.text) != (first.status, first.text):
        reply = replace(reply, first_reading=first)
    counts = [(it.usage.prompt_tokens, it.usage.completion_tokens) for it in (first, reply)]
    kept = counts[0] == counts[1] or stored.cost == 0
    return replace(stored, reply=reply, cost=stored.cost if kept else cost_of(reply.usage, price))


def read_for(task: Task, stored: StoredCall) -> StoredCall:
    """Keeps the text of a reply that later turns rest on, and adds its labels' probabilities."""
    # The first format's texts may hold reasoning, which must not be passed on any further.
    if task.has_children and stored.format != FIRST_FORMAT:
        stored = as_passed_on(stored)
    answer, reply = task.answer_format, stored.reply
    if not isinstance(answer, OneLabel) or reply.status not in ("ok", "truncated"):
        return stored
    reply = with_probabilities(reply, stored.raw, answer.labels)
    if stored.request.settings.get("top_logprobs") and reply.text and not reply.probabilities:
        doubt = UNCLEAR_PROBABILITIES if positions(stored.raw) else NO_PROBABILITIES
        reply = replace(reply, doubt=reply.doubt or doubt)
    return replace(stored, reply=reply)
