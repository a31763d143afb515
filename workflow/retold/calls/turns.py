"""What a reply passes on to later turns is read once, and stored with it.

Later prompts are built from that, so a change in how replies are read never alters their keys.
"""

from contextlib import suppress

from msgspec.structs import replace

from retold.calls.records import PassedOn, Reply, StoredCall, Task

KEPT_AS_PASSED_ON = (
    "This version of retold would read the reply's text differently. It is kept as it was passed "
    "on, since later calls were built on it."
)


def read_once(task: Task, reply: Reply) -> PassedOn | None:
    """What to store with a reply that has just arrived."""
    # No fault in a reader may cost a paid reply. It shows when the reply is used.
    with suppress(Exception):
        return task.pass_on(reply.text) if task.has_children and reply.status == "ok" else None
    return None


def as_passed_on(stored: StoredCall) -> StoredCall:
    """A reply that is still whole, with the text that it had when it arrived."""
    reply, first = stored.reply, stored.reply.first_reading
    if not first or reply.status != "ok":
        return stored
    kept = replace(reply, text=first.text, first_reading=None, doubt=KEPT_AS_PASSED_ON)
    return replace(stored, reply=kept)
