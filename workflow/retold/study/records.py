"""A resolved study: every default filled in and every file read, with no path left in it."""

from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from retold.core import registry
from retold.reading.values import Resolution
from retold.study.analysis import Analysis
from retold.study.measure import Measure

AMBIGUOUS = "ambiguous"
# What became of an ambiguous detail that survived. A contrast can name these like tags.
RESOLUTION_TAGS = {
    "resolved_negative": "negative",
    "resolved_positive": "positive",
    "still_ambiguous": "ambiguous",
}
DEFAULT_CONDITION = "default"
RESERVED_CODERS = (*registry.CODERS, "matching", "verdict", "adjudicated")


class Proposition(Struct, frozen=True):
    id: str
    text: str
    tags: tuple[str, ...] = ()
    episode: str = ""
    gloss: str = ""
    negative_reading: str = ""
    positive_reading: str = ""
    # The user's own columns that analysis.covariates names.
    covariates: dict[str, str] = {}


class Story(Struct, frozen=True):
    name: str
    text: str
    propositions: tuple[Proposition, ...]


class Price(Struct, frozen=True):
    """US dollars for a million tokens."""

    input: float
    output: float


class Access(Struct, frozen=True):
    """How a model is reached and paced. Nothing here can change a reply."""

    api_key_env: str | None = None
    concurrency: int = 8
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    parallel_jobs: int = 1
    timeout: float = 300
    retries: int | None = None
    price: Price | None = None
    batch_size: int = 48
    device: str = "auto"
    # The new address of a server. `base_url` stays in the keys of its replies.
    moved_to: str | None = None
    # Whether a run stops when most of the model's first replies cannot be used.
    stop_early: bool = True
    # Cheaper and slower ways to the same replies: in the provider's batches, or at its flex tier.
    batch: bool = False
    flex: bool = False
    # Azure serves batches from a deployment of their own.
    batch_deployment: str | None = None


class RecordedOutput(Struct, frozen=True):
    story: str
    chain: int
    step: int
    text: str


class Model(Struct, frozen=True):
    """Everything about a model that can change a reply."""

    backend: str
    model: str
    revision: str | None = None
    base_url: str | None = None
    # Decoding settings, or a simulated model's planted biases.
    settings: dict[str, Any] = {}
    # A recorded model's table, a row for each reply: see reading/transcripts.py.
    transcripts: tuple[dict[str, Any], ...] = ()

    @property
    def hosted(self) -> bool:
        return bool(registry.backend(self.backend).hosted)

    @property
    def simulated(self) -> bool:
        return bool(registry.backend(self.backend).simulated)

    @property
    def recorded(self) -> bool:
        return bool(registry.backend(self.backend).recorded)


class Condition(Struct, frozen=True):
    """One cell of an experiment's crossed factors."""

    # The `model` column: a model's name in the config, or a relay's names joined by ">".
    model: str
    # The `condition` column: the levels of the other crossed factors.
    name: str
    # Models take the steps in turn.
    relay: tuple[str, ...]
    prompt: str = ""
    template: str = ""
    temperature: float | None = None
    persona: str = ""
    system_message: str = ""
    # Prompts that take the steps in turn, after `template`. `prompt` joins their names by ">".
    later_templates: tuple[str, ...] = ()
    # The name of the network that joins its agents, if it has any.
    network: str = ""

    @property
    def turns(self) -> list[tuple[str, str]]:
        """Each prompt's name and template."""
        return list(
            zip(self.prompt.split(">"), (self.template, *self.later_templates), strict=True)
        )


class Hypothesis(Struct, frozen=True):
    """What is predicted of a contrast's estimate."""

    direction: Literal["greater", "less", "two_sided"] = "greater"
    statement: str = ""
    exploratory: bool = False
    # The least effect that would matter, for an equivalence test.
    smallest_effect: float | None = None


class Experiment:
    """What the shared stages ask of a design. Each kind mixes this into a Struct tagged `kind`."""

    __slots__ = ()

    @classmethod
    def decode(cls, data: dict[str, Any]) -> Any:
        return msgspec.convert(data, registry.kind(data["kind"]))

    def cells(self) -> tuple[Condition, ...]:
        """Each has a row in `conditions`, and a result for each test."""
        raise NotImplementedError

    def tests(self) -> dict[str, Hypothesis]:
        """The registered tests, by the contrast's name."""
        raise NotImplementedError

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        """The same design with only these of its tests."""
        raise NotImplementedError

    def with_cells(self, cells: tuple[Condition, ...]) -> Self:
        """The same design with only these of its cells, or whole if they cannot be run apart."""
        return self

    def as_tested(self, contrast: str) -> Self:
        """With the cells in which this contrast gets a result. One between cells merges them."""
        return self

    def without_recordings(self) -> Self:
        """Without any replies that it holds from elsewhere, which the tables have too."""
        return self

    def models_behind(self, cell: Condition, study: "Study") -> tuple[str, ...]:
        return cell.relay

    def called_models(self) -> dict[str, float | None]:
        """Each with a temperature that the experiment gives it, if any."""
        return {name: cell.temperature for cell in self.cells() for name in cell.relay}

    def prompt_texts(self) -> dict[str, str]:
        """By title. Recorded outputs were prompted elsewhere, and have none."""
        texts = {f"Prompt: {name}": text for cell in self.cells() for name, text in cell.turns}
        return texts | {f"Persona: {cell.persona}": cell.system_message for cell in self.cells()}

    def story_names(self) -> tuple[str, ...]:
        return ()

    def needs_coding(self) -> bool:
        """Whether a coder must say which of its stories' propositions each output conveys."""
        return False

    def measured(self) -> dict[str, Measure]:
        """What is measured in each of its retellings, by name."""
        return {}

    def downloads(self) -> tuple[Path, ...]:
        """Files that a rule must fetch before its calls."""
        return ()


class CrossedExperiment(Struct, Experiment, frozen=True, tag_field="kind"):
    """Where a new kind starts: it adds a `tag`, and fields of its own."""

    conditions: tuple[Condition, ...]
    hypotheses: dict[str, Hypothesis]

    def cells(self) -> tuple[Condition, ...]:
        return self.conditions

    def tests(self) -> dict[str, Hypothesis]:
        return self.hypotheses

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        return msgspec.structs.replace(self, hypotheses=tests)

    def with_cells(self, cells: tuple[Condition, ...]) -> Self:
        return msgspec.structs.replace(self, conditions=cells)


class Coder(Struct, frozen=True):
    kind: str = registry.DEFAULT_CODER
    models: tuple[str, ...] = ()
    template: str = ""
    propositions_per_call: int = 12
    attempts: int = 3
    # False when the config names no coder: outputs that people have coded are then left alone.
    always: bool = False
    asks: Literal["quotes", "yes_no"] = "quotes"
    json_schema: bool = False


class RecordedCode(Struct, frozen=True):
    story: str
    chain: int
    step: int
    proposition: str
    present: bool
    resolution: Resolution | None = None
    agent: int | None = None


class RecordedCount(Struct, frozen=True):
    story: str
    chain: int
    step: int
    tag: str
    count: int
    total: int


class RecordedCoder(Struct, frozen=True):
    """Codes or counts that were made elsewhere, for one model's outputs."""

    model: str
    human: bool = True
    codes: tuple[RecordedCode, ...] = ()
    counts: tuple[RecordedCount, ...] = ()


class Study(Struct, frozen=True):
    """What a preregistration freezes."""

    name: str
    seed: int
    models: dict[str, Model]
    stories: dict[str, Story]
    experiments: dict[str, Experiment]
    coder: Coder = Coder()
    recorded_coders: dict[str, RecordedCoder] = {}
    analysis: Analysis = Analysis()
    description: str = ""
    # Credit for material that the study's author did not write, and may not be free to share.
    third_party: str = ""
    # Why the researcher set a reply aside, by its key.
    exclusions: dict[str, str] = {}

    @property
    def measures(self) -> dict[str, Measure]:
        return {
            n: it for design in self.experiments.values() for n, it in design.measured().items()
        }

    @property
    def has_recordings(self) -> bool:
        return any(model.recorded for model in self.models.values())


class RunSettings(Struct, frozen=True):
    """How a study is run. A preregistration leaves all of this free."""

    access: dict[str, Access] = {}
    budget: float | None = None
    offline: bool = False
    shard_size: int = 10_000
    # What to do about replies that were drawn under another name or setting.
    draw_anew: bool = False
    keep_replies: bool = False
    # The words that the report uses for names in the config.
    labels: dict[str, str] = {}
    # Whether the study only shows what retold does, which the run and the report then say.
    tour: bool = False
