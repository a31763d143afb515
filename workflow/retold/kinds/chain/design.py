"""A resolved chain experiment."""

from typing import ClassVar, Literal, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.network.design import Network, Population
from retold.study.measure import Measure
from retold.study.records import Condition, Experiment, Hypothesis, Study


class Contrast(Struct, frozen=True):
    focal: tuple[str, ...]
    reference: tuple[str, ...]
    # Further levels of `content` in the paper's model; each is a group of tags.
    alongside: tuple[tuple[str, ...], ...] = ()
    hypothesis: Hypothesis = Hypothesis()
    # The side of a proposition that has tags of both. Unset, the narrower tag takes it.
    overlap: Literal["focal", "reference", "both", "neither"] | None = None

    @property
    def sides(self) -> dict[str, tuple[str, ...]]:
        others = {f"alongside_{number}": tags for number, tags in enumerate(self.alongside, 1)}
        return {"focal": self.focal, "reference": self.reference, **others}


class MeasureTest(Struct, frozen=True):
    """A measure's change along the chains, or the difference between two levels of a factor."""

    # What is followed: a measure, or else the effect of a contrast on tags.
    measure: str = ""
    contrast: str = ""
    # `model`, `prompt`, `temperature`, `persona` or `network`. Blank for a change.
    factor: str = ""
    focal: str = ""
    reference: str = ""
    # Unset in a difference, the measure is compared as it stands at `to_step`.
    from_step: int | None = None
    # Unset, the chains' last.
    to_step: int | None = None
    hypothesis: Hypothesis = Hypothesis()

    @property
    def definition(self) -> str:
        """The estimate in words."""
        last = f"step {self.to_step}" if self.to_step else "the last step"
        first = f"step {self.from_step}" if self.from_step else "the source"
        if self.contrast:
            own = f"the effect {self.contrast}, averaged from step {self.from_step or 1} to {last}"
        elif self.from_step is None:
            own = f"{self.measure} at {last}"
        else:
            own = f"the change in {self.measure} from {first} to {last}"
        sides = f", under the {self.factor} {self.focal} minus that under {self.reference}"
        return own + sides * bool(self.factor)


Test = TypeVar("Test", Contrast, MeasureTest)


class ChainExperiment(Struct, Experiment, frozen=True, tag="chain", tag_field="kind"):
    stories: tuple[str, ...]
    conditions: tuple[Condition, ...]
    chains: int
    steps: int
    contrasts: dict[str, Contrast] = {}
    # Counterbalanced versions of one story share a family, and their proposition ids.
    families: dict[str, str] = {}
    # Whether "Sure, here is a summary:" and the like are cut before a reply is passed on.
    strip_wrappers: bool = False
    measures: dict[str, Measure] = {}
    # The entries under `contrasts` that do not set tags against tags.
    measure_tests: dict[str, MeasureTest] = {}
    # False if a story has no propositions.
    coded: bool = True
    # The recorded models whose chains are people's.
    people: tuple[str, ...] = ()
    # Set if each chain is a population of agents.
    population: Population | None = None

    default_steps: ClassVar[int] = 3
    default_prompt: ClassVar[str] = "summarize"
    placeholders: ClassVar[tuple[str, ...]] = ("story",)
    # Whether each step picks from the propositions themselves, in place of retelling them.
    selects: ClassVar[bool] = False

    @property
    def each_step(self) -> str:
        """For the methods text."""
        if self.selects:
            return "each step selected all but one of the statements left"
        if self.population:
            return f"each chain was a population of {self.agents:,} agents"
        return "each step was given the previous step's output"

    @property
    def agents(self) -> int:
        """How many write at each step of a chain."""
        return len(self.population.agents) if self.population else 1

    def network_of(self, cell: Condition) -> Network | None:
        """A recorded cell has the network that is named as its model is, or else the only one."""
        networks = self.population.networks if self.population else {}
        if len(networks) == 1 and sum(not it.template for it in self.conditions) < 2:
            return next(iter(networks.values()))
        return networks.get(cell.network or cell.model)

    def speakers(self, cell: Condition) -> tuple[str, ...]:
        """The models that write in this cell."""
        own = self.population.models if self.population and cell.template else ()
        return (*cell.relay, *own)

    def called_models(self) -> dict[str, float | None]:
        return {name: it.temperature for it in self.conditions for name in self.speakers(it)}

    def prompt_texts(self) -> dict[str, str]:
        texts = super().prompt_texts()
        if not (population := self.population):
            return texts
        personas = {f"Persona: {it.persona}": it.system_message for it in population.agents}
        return {f"Prompt: {population.first_prompt}": population.first_template} | texts | personas

    def cells(self) -> tuple[Condition, ...]:
        return self.conditions

    def tests(self) -> dict[str, Hypothesis]:
        on_tags = {name: contrast.hypothesis for name, contrast in self.contrasts.items()}
        return on_tags | {name: test.hypothesis for name, test in self.measure_tests.items()}

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        """A test that compares a contrast between conditions keeps that contrast with it."""
        used = {it.contrast for name, it in self.measure_tests.items() if name in tests}
        tests = {name: it for name, it in self.tests().items() if name in used} | tests

        def kept(given: dict[str, Test]) -> dict[str, Test]:
            return {n: replace(given[n], hypothesis=it) for n, it in tests.items() if n in given}

        return replace(self, contrasts=kept(self.contrasts), measure_tests=kept(self.measure_tests))

    def with_cells(self, cells: tuple[Condition, ...]) -> Self:
        return replace(self, conditions=cells)

    def models_behind(self, cell: Condition, study: Study) -> tuple[str, ...]:
        raters = (model for measure in self.measures.values() for model in measure.models)
        return (*self.speakers(cell), *(study.coder.models if self.needs_coding() else ()), *raters)

    def measured(self) -> dict[str, Measure]:
        return self.measures

    def measure_texts(self) -> dict[str, str]:
        return {name: measurer_of(it).describe(it) for name, it in self.measures.items()}

    def story_names(self) -> tuple[str, ...]:
        return self.stories

    def needs_coding(self) -> bool:
        return self.coded and not self.selects
