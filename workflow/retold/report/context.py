"""What the report says that is not in a table. Every workflow parse imports this: keep it light."""

from msgspec import Struct

from retold.study.records import Study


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


class ReportContext(Struct, frozen=True):
    # With its engine resolved, and without recorded transcripts and codes.
    study: Study
    # The version of retold and of each library, by name.
    versions: dict[str, str]
    registration: Registration | None = None
    design_warnings: tuple[str, ...] = ()
    # The offline coder's version and models, if the study uses it.
    offline_coder: dict[str, str] = {}
    # When the first and last replies in use were stored (UTC); blank if none was.
    first_reply: str = ""
    last_reply: str = ""
    # The SHA-256 of each file in results/tables/, for `retold verify`.
    table_digests: dict[str, str] = {}
