"""What an experiment asks for, what is sent, and what is stored."""

import random
from typing import Any, ClassVar, Literal, Protocol

from msgspec import Struct

Status = Literal["ok", "truncated", "refused", "empty"]
Identity = dict[str, str | int]
RawReply = dict[str, Any]
# What later turns take from a reply beside its text, in its task's own terms.
PassedOn = dict[str, Any]
# Calls with one of these in their identity are no study's data.
NOT_DATA = frozenset({"probe", "draft"})


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Choose(Struct, frozen=True):
    """The reply lists `count` of the options."""

    options: tuple[str, ...]
    count: int


class OneLabel(Struct, frozen=True):
    """The reply is one of the labels."""

    labels: tuple[str, ...]


class JsonSchema(Struct, frozen=True):
    """The reply is JSON of this shape, on servers that enforce one."""

    name: str
    schema: dict[str, Any]


class Task(Struct, frozen=True):
    """What a prompt asks, as data. Kinds and coders extend this with what they simulate."""

    # The `role` column.
    role: ClassVar[str] = "answer"
    # Whether later prompts are built from the reply.
    has_children: ClassVar[bool] = False

    @property
    def answer_format(self) -> Choose | OneLabel | JsonSchema | None:
        """None is free text."""
        return None

    def pass_on(self, text: str) -> PassedOn:
        """What later turns take from a whole reply. It is stored with it, and never read again."""
        return {}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        """All that a simulated reply depends on. It goes into the request, and so into the key."""
        return {}

    def simulate(self, call: "Call", rng: random.Random) -> str:
        return " ".join(["This is a simulated answer."] * rng.randint(1, 12))

    def forecast(self, high: bool) -> tuple[str | None, int]:
        """A stand-in reply (None for any text) and its tokens, as docs/paid-calls.md states."""
        return None, 900 if high else 100


class PlannedCall(Struct, frozen=True):
    model: str
    messages: tuple[Message, ...]
    identity: Identity
    task: Task
    temperature: float | None = None
    # The keys of the replies that its messages were built from. They are no part of its own.
    parents: tuple[str, ...] = ()


class Request(Struct, frozen=True):
    """Part of every key. A new field would redraw every reply, so use `settings` instead."""

    backend: str
    endpoint: str | None
    model: str
    revision: str | None
    messages: tuple[Message, ...]
    settings: dict[str, Any]


class Call(Struct, frozen=True):
    key: str
    identity: Identity
    request: Request
    task: Task
    parents: tuple[str, ...] = ()


class Usage(Struct, frozen=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None


class Reply(Struct, frozen=True):
    """A reading of a raw reply. The store keeps the one that was made when the reply came."""

    status: Status
    text: str
    answered_by: str = ""
    finish_reason: str | None = None
    usage: Usage = Usage()
    decoding: str = "free"
    # The fields below are never stored: they are read from the raw reply each time.
    # Each label's share of the probability that fell on any label. They sum to 1.
    probabilities: dict[str, float] | None = None
    # The probability that fell on none of the labels.
    p_outside: float | None = None
    doubt: str | None = None
    # How today's reading differs from the one that was stored, if it does.
    changed: str | None = None


class StoredCall(Struct, frozen=True):
    format: int
    key: str
    identity: Identity
    request: Request
    reply: Reply
    raw: RawReply
    cost: float | None
    created: str
    seconds: float
    parents: tuple[str, ...] = ()
    passed_on: PassedOn | None = None

    @property
    def is_data(self) -> bool:
        return NOT_DATA.isdisjoint(self.identity)


class ReplySource(Protocol):
    async def ask(self, ask: PlannedCall) -> StoredCall: ...

    def has(self, ask: PlannedCall) -> bool:
        """Whether its reply is stored, so that asking costs nothing."""
        ...


class Connection(Protocol):
    async def complete(self, call: Call) -> RawReply:
        """One attempt. The reply has the shape of an OpenAI chat completion."""
        ...

    async def close(self) -> None: ...
