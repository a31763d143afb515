"""What the shared stages ask of a backend. Opening a connection is what imports its libraries."""

from collections.abc import Iterable
from typing import Any, cast

from msgspec.structs import replace

from retold.calls.batching.service import BatchService, BatchTerms
from retold.calls.records import Connection, ReplySource, StoredCall, Task
from retold.core import registry
from retold.reading.transcripts import RecordedRow
from retold.study.records import Access, Model


class Backend:
    # Whether its calls go to a server, and so are paced, retried and paid for.
    hosted = False
    # Whether it takes this machine's cores and memory.
    in_process = False
    simulated = False
    recorded = False
    # The libraries whose versions a lock freezes.
    libraries: tuple[str, ...] = ()
    default_endpoint: str | None = None
    default_key_variable: str | None = None

    def schema(self) -> dict[str, Any]:
        """Of a model's entry in the config. A `default` in it becomes a setting."""
        return {}

    def request_settings(self, settings: dict[str, Any], task: Task, seed: int) -> dict[str, Any]:
        """The settings as they are sent. They are part of the call's key."""
        return settings

    def settings_sent(self, stored: StoredCall) -> dict[str, Any]:
        """What a reply was really drawn with, by name, without its prompt."""
        return {}

    def connect(self, name: str, model: Model, access: Access) -> Connection:
        raise NotImplementedError

    def has_flex(self, model: Model) -> bool:
        """Whether its provider has a slower tier of ordinary calls, at a lower price."""
        return False

    def batch_terms(self, model: Model) -> BatchTerms | None:
        """None if the model's calls cannot go in batches."""
        return None

    def batch_service(self, connection: Connection) -> BatchService:
        """`connection` is one that `connect` returned."""
        raise NotImplementedError

    def replay(self, model: Model, rows: Iterable[RecordedRow]) -> ReplySource:
        """In place of a connection, if it is `recorded`."""
        raise NotImplementedError

    def require_ready(self, name: str, model: Model, access: Access) -> None:
        """Raises if this machine lacks something that a call would need."""

    def problems(self, model: Model) -> list[tuple[str, str, str]]:
        """What rules out new calls to the model: the setting, the cause and the fix."""
        return []

    def coming_problems(self, model: Model) -> list[tuple[str, str, str]]:
        """What will soon rule them out, in the same form."""
        return []

    def weaknesses(self, model: Model) -> list[tuple[str, str, str]]:
        """What would make its replies less than they seem, in the same form."""
        return []

    def require_pinned(self, name: str, model: Model) -> None:
        """Raises if the model's name could later mean other weights, and need not."""

    def download(self, model: Model) -> None:
        """Fetches what a node with no network would need."""


def backend_of(model: Model) -> Backend:
    return cast(Backend, registry.backend(model.backend))


def problems_at(model: Model, temperature: float | None) -> list[tuple[str, str, str]]:
    """What rules out new calls, with the temperature that an experiment gives the model."""
    given = {} if temperature is None else {"temperature": temperature}
    return backend_of(model).problems(replace(model, settings=model.settings | given))
