"""The coder that a command was asked to use."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from retold.calls.budget import budget_problems
from retold.calls.dispatcher import CallSettings
from retold.core import registry
from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.coding.automatic import CoderSetup, code_all, coder_setup
from retold.kinds.chain.coding.records import BlindStory, Code
from retold.paths import CONFIG
from retold.study.load import load_study
from retold.study.materials import Materials
from retold.study.records import Coder, RunSettings, Study

WITHOUT_A_MODEL = {n: Coder(n) for n in registry.CODERS if not registry.coder(n).calls_models}
WITH_A_MODEL = next(name for name in registry.CODERS if name not in WITHOUT_A_MODEL)


@dataclass(frozen=True)
class ChosenCoder:
    setup: CoderSetup
    run_settings: RunSettings
    # Where replies and scores are kept.
    directory: Path

    @property
    def name(self) -> str:
        pretend = any(model.simulated for model in self.setup.models.values())
        return (", ".join(self.setup.models) or self.setup.coder.kind) + " (simulated)" * pretend

    def code(self, texts: dict[BlindStory, list[str]]) -> dict[tuple[BlindStory, str], list[Code]]:
        return code_all(self.setup, texts, CallSettings(self.run_settings), self.directory).codes


def choose_coder(directory: Path, name: str | None) -> ChosenCoder:
    if not (directory / CONFIG).exists() and (name or registry.DEFAULT_CODER) in WITHOUT_A_MODEL:
        study = Study("", 1, {}, {}, {}, WITHOUT_A_MODEL[name or registry.DEFAULT_CODER])
        return ChosenCoder(coder_setup(study, ""), RunSettings(), directory)
    loaded = load_study(directory)
    study, coder = loaded.study, loaded.study.coder
    callable_models = [key for key, model in study.models.items() if not model.recorded]
    if name in WITHOUT_A_MODEL:
        coder = WITHOUT_A_MODEL[name]
    elif name in callable_models:
        template = coder.template or Materials(loaded.config, loaded.sources).prompt("code", (), ())
        coder = replace(coder, kind=WITH_A_MODEL, models=(name,), template=template)
    elif name:
        fix = suggest(name, [*WITHOUT_A_MODEL, *callable_models])
        raise RetoldError(Problem(f"There is no coder or model '{name}'.", fix))
    setup = coder_setup(replace(study, coder=coder), "")
    if problems := budget_problems(setup.models, loaded.run_settings):
        raise RetoldError(*problems)
    return ChosenCoder(setup, loaded.run_settings, directory)
