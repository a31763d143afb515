"""A study's preregistration, as its jobs and its report are told of it."""

from typing import Literal

from msgspec import Struct

from retold.study.records import Study


class AmendmentNote(Struct, frozen=True):
    time: str
    reason: str
    changes: tuple[str, ...]
    data_existed: bool
    digest: str


class EarlierResult(Struct, frozen=True, omit_defaults=True):
    """A result as it was noted at the time. All but `release` are columns of `effects`."""

    experiment: str
    contrast: str
    model: str
    condition: str
    coder: str
    method: str
    estimate: str
    scale: str
    p: str
    p_holm: str
    conclusion: str
    # Blank if it is from before the journal.
    provisional: str = ""
    # The version of retold that computed it. Only a journal notes this.
    release: str = ""

    @property
    def is_checked(self) -> bool:
        return self.provisional != "true"

    @property
    def place(self) -> tuple[str, ...]:
        return self.experiment, self.contrast, self.model, self.condition


class EarlierRelease(Struct, frozen=True):
    """The results that an earlier version of retold gave for this study."""

    format: Literal[1]
    release: str
    # The digest of the lock that they came under; blank if there was none.
    lock: str
    results: tuple[EarlierResult, ...]


class Departure(Struct, frozen=True):
    """How one experiment left its registered design, once data existed."""

    # The contrasts that it touched.
    tests: tuple[str, ...]
    # Each completes "This is exploratory, because".
    causes: tuple[str, ...]
    # False if the data of the registered design are lost, or came before the plan.
    recomputable: bool = True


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
    # `experiment/contrast` for each that was touched once data existed.
    made_exploratory: tuple[str, ...] = ()
    # The same, for each registered hypothesis that an amendment removed once data existed.
    withdrawn: tuple[str, ...] = ()
    # By experiment, how many fewer confirmatory tests it has than were registered.
    tests_lost: dict[str, int] = {}
    departures: dict[str, Departure] = {}
    # Whether retold or a library changed once data existed.
    software_changed: bool = False
    # Replies in this folder that were drawn under a lock which is gone.
    replies_of_other_locks: int = 0
    # In how many rounds people's codes came in, with a result computed after each.
    coding_rounds: int = 0
    # False if the lock is older than its journal, which then misses the study's start.
    journal_complete: bool = False
    # By experiment, what the lock says of the power of each test.
    power: dict[str, tuple[str, ...]] = {}


class Recomputation(Struct, frozen=True):
    """The registered design of the experiments that left it, ready to be run from the store."""

    study: Study
    draw_label: str
    # By a returned sheet's file, the rows that changed a code after a result had used it.
    late_marks: dict[str, tuple[str, ...]]
    coder_identity: dict[str, str] = {}
    tests_lost: dict[str, int] = {}


class RegisteredPlan(Struct, frozen=True):
    """What it takes to set the registered results beside the present ones."""

    departures: dict[str, Departure] = {}
    # `experiment/contrast/model/condition` of each confirmatory test in those experiments.
    places: tuple[str, ...] = ()
    # From the journal: the last confirmatory results of those experiments,
    earlier_results: tuple[EarlierResult, ...] = ()
    # the last of all experiments, if the software has changed since the plan was fixed,
    before_other_software: tuple[EarlierResult, ...] = ()
    # those that stood when a second person's or an adjudicator's differing codes came in,
    before_second_opinions: tuple[EarlierResult, ...] = ()
    # and the first that were not provisional, if people's codes came in several rounds.
    first_checked: tuple[EarlierResult, ...] = ()
    # A study with no lock can have this too.
    earlier_release: EarlierRelease | None = None
