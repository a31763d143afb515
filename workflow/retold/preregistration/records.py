"""A study's preregistration, as its report tells it."""

from msgspec import Struct


class AmendmentNote(Struct, frozen=True):
    time: str
    reason: str
    changes: tuple[str, ...]
    data_existed: bool
    digest: str


class Registration(Struct, frozen=True):
    digest: str
    locked_at: str
    # True if replies drawn before the lock were adopted as its data.
    adopted: bool
    # The digest of the study that this one replicates.
    replicates: str | None = None
    amendments: tuple[AmendmentNote, ...] = ()
    # Differences from the lock that no amendment has accepted.
    deviations: tuple[str, ...] = ()
    # `experiment/contrast` for each that an amendment touched once data existed.
    made_exploratory: tuple[str, ...] = ()
    # The same, for each registered hypothesis that an amendment removed once data existed.
    withdrawn: tuple[str, ...] = ()
    # By experiment, how many fewer confirmatory tests it has than were registered.
    tests_lost: dict[str, int] = {}
