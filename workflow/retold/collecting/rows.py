"""What collecting leaves behind: a row for each reply."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from retold.calls.records import Identity, Message, Status, StoredCall
from retold.calls.replies import limit_was_ignored, prompt_looks_cut
from retold.study.records import DEFAULT_CONDITION

PROMPT_CUT = "The server counted far fewer tokens than were sent, and may have cut the prompt."
DOUBTFUL = (
    "The reply may be a refusal, or no retelling of its text. Read it, and set it aside in "
    "resources/exclusions.csv if so."
)
NOT_RECORDED = "not recorded"
SET_ASIDE = "set aside by the researcher: "
LIMIT_IGNORED = "The reply is longer than max_tokens. The server may need max_tokens_parameter."


class Response(Struct, frozen=True, omit_defaults=True):
    experiment: str
    model: str
    role: str
    status: Status
    text: str
    condition: str = DEFAULT_CONDITION
    # The independent unit that it belongs to, who spoke, and its number there, from 1.
    unit: str = ""
    speaker: str = ""
    turn: int = 1
    # The keys of the replies that its messages were built from.
    parents: tuple[str, ...] = ()
    participant: str | None = None
    # What was read in a closed answer, and as JSON what it could have been.
    answer: str | None = None
    options: str | None = None
    # Where its kind puts it, such as {"item": "vaccine", "repeat": 2}.
    place: Identity = {}
    problem: str | None = None
    key: str | None = None
    called: str | None = None
    answered_by: str | None = None
    decoding: str = "free"
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    created: str | None = None
    warning: str | None = None
    # What it was sent.
    conversation: tuple[Message, ...] = ()
    probabilities: dict[str, float] | None = None
    p_outside: float | None = None
    # What its kind read from the reply, for that kind's tables.
    details: dict[str, Any] = {}


class Collected(Struct):
    responses: list[Response] = []
    # Rows for a kind's own tables, by the table's name.
    rows: dict[str, list[dict[str, Any]]] = {}

    def problem_of(self, key: str) -> str | None:
        """Why this call's reply was of no use, unless the researcher set it aside."""
        problem = next((it.problem for it in self.responses if it.key == key), None)
        return None if problem and problem.startswith(SET_ASIDE) else problem


class SetAside(StoredCall, frozen=True, kw_only=True):
    """A reply that the researcher has listed in resources/exclusions.csv."""

    reason: str


def response_to(stored: StoredCall, called: str, **turn: Any) -> Response:
    """A reply's row. A recorded reply has no key, and no model was called for it."""
    reply = stored.reply
    return Response(
        status=reply.status,
        text=reply.text,
        problem=_problem(stored),
        conversation=stored.request.messages,
        key=stored.key or None,
        called=called if stored.key else None,
        participant=None if stored.key else stored.raw.get("participant"),
        answered_by=reply.answered_by or None,
        decoding=reply.decoding,
        prompt_tokens=reply.usage.prompt_tokens,
        completion_tokens=reply.usage.completion_tokens,
        reasoning_tokens=reply.usage.reasoning_tokens,
        cost=stored.cost,
        created=stored.created or None,
        warning=reply.changed or _warning(stored),
        probabilities=reply.probabilities,
        p_outside=reply.p_outside,
        **turn,
    )


def _warning(stored: StoredCall) -> str | None:
    if prompt_looks_cut(stored.request, stored.reply):
        return PROMPT_CUT
    return LIMIT_IGNORED if limit_was_ignored(stored.request, stored.reply) else stored.reply.doubt


def combined(parts: Iterable[Collected]) -> Collected:
    whole = Collected()
    for part in parts:
        whole.responses += part.responses
        for table, rows in part.rows.items():
            whole.rows.setdefault(table, []).extend(rows)
    return whole


def prompt_columns(messages: Sequence[Message]) -> dict[str, str | None]:
    """The system message, the user's last message, and all messages as JSON."""
    last = {message.role: message.content for message in messages}
    whole = msgspec.json.encode(messages).decode()
    return {"system": last.get("system"), "user": last.get("user"), "conversation": whole}


def _problem(stored: StoredCall) -> str | None:
    if isinstance(stored, SetAside):
        return f"{SET_ASIDE}{stored.reason}"
    if not stored.key and not stored.raw:
        return NOT_RECORDED
    return None if stored.reply.status == "ok" else stored.reply.status
