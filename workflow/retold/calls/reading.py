"""A stored reply is read anew from its raw form, so that every study reads alike. But what later
turns were built on stays as it was, so that a change in reading never alters their keys."""

from contextlib import suppress

from msgspec.structs import replace

from retold.calls.prices import billed
from retold.calls.probabilities import positions, with_probabilities
from retold.calls.records import OneLabel, PassedOn, Reply, StoredCall, Task
from retold.calls.replies import read_reply
from retold.migrations.first_probabilities import with_all_shares
from retold.study.records import Price

READ_ANEW = (
    "An earlier retold left reasoning or markers in this reply's text. They are now taken out, "
    "and the reply is not drawn again. A model that codes it is asked about the new text."
)
NO_LONGER_WHOLE = (
    "An earlier retold read this reply otherwise. It is truncated, refused or empty, so its chain "
    "now ends here. Any later steps stay stored and are not used."
)
KEPT_AS_PASSED_ON = (
    "This version of retold would read the reply's text differently. It is kept as it was passed "
    "on, since later calls were built on it."
)
NO_PROBABILITIES = (
    "The server gave no token probabilities, though `probabilities: true` asks for them. Remove "
    "that setting, or use a model and a server that give them."
)
UNCLEAR_PROBABILITIES = "The token probabilities do not tell the options apart, and are left out."


def read_once(task: Task, reply: Reply) -> PassedOn | None:
    """What a reply that has just arrived passes on, to be stored with it."""
    # No fault in a reader may cost a paid reply. It shows when the reply is used.
    with suppress(Exception):
        return task.pass_on(reply.text) if task.has_children and reply.status == "ok" else None
    return None


def read_anew(stored: StoredCall, price: Price | None = None, keep: bool = False) -> StoredCall:
    """With today's reading and its cost. `keep` leaves its status and text as they were stored."""
    first, reply = stored.reply, read_reply(stored.raw)
    if (reply.status, reply.text) != (first.status, first.text):
        as_stored = replace(reply, status=first.status, text=first.text)
        if first.status != "ok" and reply.status == "ok":
            # Its unit ended there, and reviving it would call for new draws.
            reply = as_stored
        elif keep and first.status == "ok":
            reply = replace(as_stored, changed=KEPT_AS_PASSED_ON)
        else:
            reply = replace(reply, changed=READ_ANEW if reply.status == "ok" else NO_LONGER_WHOLE)
    counts = [(it.usage.prompt_tokens, it.usage.completion_tokens) for it in (first, reply)]
    same = counts[0] == counts[1] or stored.cost == 0
    cost = stored.cost if same else billed(stored.raw, reply.usage, stored.request, price)
    return replace(stored, reply=reply, cost=cost)


def read_for(task: Task, stored: StoredCall, price: Price | None = None) -> StoredCall:
    """The reply as its task uses it, with each label's probability if it has labels."""
    stored = read_anew(stored, price, keep=task.has_children)
    answer, reply = task.answer_format, stored.reply
    if not isinstance(answer, OneLabel) or reply.status not in ("ok", "truncated"):
        return stored
    reply = with_probabilities(reply, with_all_shares(stored.raw), answer.labels)
    if stored.request.settings.get("top_logprobs") and reply.text and not reply.probabilities:
        doubt = UNCLEAR_PROBABILITIES if positions(stored.raw) else NO_PROBABILITIES
        reply = replace(reply, doubt=reply.doubt or doubt)
    return replace(stored, reply=reply)
