"""What the report says that is not in a table. Every workflow parse imports this: keep it light."""

from dataclasses import dataclass

from msgspec import Struct, field

from retold.registration.records import Registration
from retold.study.records import Study
from retold.tables.calls_made import Sent


class ReportContext(Struct, frozen=True):
    # With its engine resolved, and without recorded transcripts and codes.
    study: Study
    # The version of retold and of each library, by name.
    versions: dict[str, str]
    registration: Registration | None = None
    design_warnings: tuple[str, ...] = ()
    # The automatic coder's version and models, if it states any.
    coder_identity: dict[str, str] = field(default_factory=dict, name="offline_coder")
    # The config files and keys that were given on the command line.
    overrides: tuple[str, ...] = ()
    # When the first and last replies in use were stored (UTC); blank if none was.
    first_reply: str = ""
    last_reply: str = ""
    # What each model's calls were really sent, by its name in the config.
    sent: dict[str, Sent] = {}
    # The SHA-256 of each file in results/tables/, for `retold verify`.
    table_digests: dict[str, str] = {}
    # Of all the code that shapes a number. Blank in the first release.
    code_digest: str = ""
    # The words that the report uses for names in the config.
    labels: dict[str, str] = {}
    # By experiment, what `retold power` last said of the present design.
    power: dict[str, tuple[str, ...]] = {}
    tour: bool = False


@dataclass(frozen=True)
class BriefFinding:
    # The contrast, with its experiment and cell where they tell it from another.
    name: str
    # With its interval, such as "+21.0 [3.1, 39.0]". Blank if there is none.
    estimate: str
    unit: str
    conclusion: str
    exploratory: bool


class InBrief(Struct, frozen=True):
    """The report in a few lines, for the end of a run."""

    findings: tuple[BriefFinding, ...]
    # Of the intervals, such as "95%".
    level: str
    # Whether all the findings are. Otherwise each says so in its conclusion.
    simulated: bool
    tour: bool
    # The titles of the report's warnings.
    cautions: tuple[str, ...]
    next_step: str
