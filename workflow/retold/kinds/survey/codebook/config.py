"""Resolves who codes a survey's open answers: the study's llm coder, or a table of codes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from retold.kinds.survey.codebook.design import LLM, RULES, Coding, RecordedCodes
from retold.kinds.survey.codebook.recorded import matching_label, read_codes
from retold.kinds.survey.design import SurveyExperiment
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.records import RESERVED_CODERS

PROMPT = "code_answer"
# The headers under which a table of replies may bring a model's codes, and people's.
BY_MODEL = ("code", "coder_code", "model_code", "llm_code")
BY_PEOPLE = ("human_code", "people_code")
# The same in a table that holds one coder's codes.
BY_ANYONE = (*BY_MODEL, *BY_PEOPLE, "label", "value", "answer")
ADD_CODER = "Add `coder: {kind: llm, model: NAME}`, with one of the config's models."


def resolve_coding(
    design: SurveyExperiment, entry: dict[str, Any], at: KeyPath, materials: Materials
) -> Coding | None:
    """None if the rules alone read the replies."""
    config, reads_invalid = materials.config, entry.get("read_invalid", False)
    has_codebook = bool(design.open_turns)
    if "show_question" in entry and not has_codebook:
        cause = "`show_question` is for answers with a codebook."
        config.complain((*at, "show_question"), cause, "Remove it.")
    for labels in (design.turns[it].labels for it in design.open_turns):
        if len({it.casefold() for it in labels}) < len(labels):
            config.complain(at, "Two codes differ only in their case.", "Rename one.")
    recorded = tuple(it for model in design.recorded for it in _recorded(design, model, materials))
    materials.answers_coded.update(design.recorded.keys() & _coders_by_model(materials))
    if not (has_codebook or reads_invalid or recorded):
        return None
    models = dict.fromkeys(cell.model for cell in design.conditions)
    materials.answers_coded.update(models)
    for model in (models.keys() - design.recorded) & _coders_by_model(materials).keys():
        cause = f"Recorded codes need recorded replies, and '{model}' is a model that is called."
        config.complain(("recorded_coders",), cause, "Code them with `retold sheets export`.")
    coder = config.data.get("coder", {})
    live = [it for it in _coder_models(materials) if not materials.is_recorded(it)]
    uncoded = [it for it in models if has_codebook and not _brings_labels(design, it)]
    uncoded = [it for it in uncoded if not any(c.model == it and not c.human for c in recorded)]
    if not live and reads_invalid:
        cause = "`read_invalid` needs a model to read the replies."
        config.complain((*at, "read_invalid"), cause, ADD_CODER)
    if not live and (lacking := [it for it in uncoded if all(c.model != it for c in recorded)]):
        brought = " Or give its table a column `code`." if lacking[0] in design.recorded else ""
        cause = f"Nobody codes the open answers of '{lacking[0]}'."
        config.complain(("coder",) if coder else at, cause, ADD_CODER + brought)
    template = ""
    if live and (uncoded or reads_invalid):
        # Beside chains, `coder.prompt` is theirs.
        chains = any(
            it["kind"] in ("chain", "selection") for it in config.data["experiments"].values()
        )
        name = PROMPT if chains else coder.get("prompt", PROMPT)
        template = materials.prompt(name, ("coder",), ("text", "codes"), ("question",))
    # An item's words would tell a coder which version, or level of a factor, was shown.
    is_blind = all(len(design.levels(factor)) == 1 for factor in design.factors)
    return Coding(template, reads_invalid, entry.get("show_question", is_blind), recorded)


def _coders_by_model(materials: Materials) -> dict[str, dict[str, Any]]:
    """The entries under `recorded_coders`, with the primary coder's first."""
    data, found = materials.config.data, defaultdict[str, dict[str, Any]](dict)
    primary, entries = (
        data.get("analysis", {}).get("primary_coder"),
        data.get("recorded_coders", {}),
    )
    for name in sorted(entries, key=lambda it: it != primary):
        found[entries[name]["model"]][name] = entries[name]
    return found


def _coder_models(materials: Materials) -> list[str]:
    data = materials.config.data
    coder = data.get("coder", {})
    named = [coder.get("model"), *coder.get("models", [])] if coder.get("kind") == LLM else []
    return [name for name in named if name in data["models"]]


def _brings_labels(design: SurveyExperiment, model: str) -> bool:
    """Whether a recorded model's table has the codes themselves, in place of replies."""
    cells = [it for it in design.recorded.get(model, ()) if it.turn in design.open_turns]
    return model in design.recorded and all(
        not it.text or matching_label(it.text, design.turns[it.turn]) for it in cells
    )


def _recorded(
    design: SurveyExperiment, model: str, materials: Materials
) -> Iterator[RecordedCodes]:
    """Those under `recorded_coders`, a recorded model that is the coder, and its own table's."""
    if not design.recorded[model]:
        return
    data = materials.config.data
    own = data["models"][model]["transcripts"]

    def read(
        name: str, human: bool, given: str, at: KeyPath, headers: Sequence[str], needed: bool = True
    ) -> list[RecordedCodes]:
        reader = partial(read_codes, design=design, model=model, headers=headers, required=needed)
        reader = partial(reader, renamed=data["models"][model].get("columns", {}))
        codes = materials.file(given, at, reader)
        return [RecordedCodes(name, model, human, codes)] if codes else []

    for name, entry in _coders_by_model(materials)[model].items():
        at = ("recorded_coders", name)
        if name in (*RESERVED_CODERS, RULES):
            materials.config.complain(at, f"'{name}' is one of retold's own coders.", "Rename it.")
        if "counts" in entry or not entry.keys() & {"codes", "column"}:
            cause = f"The coder '{name}' needs `codes` or `column`, and no `counts`."
            materials.config.complain(at, cause, "Name the table, or the column, with its codes.")
        else:
            headers = [entry["column"]] if "column" in entry else BY_ANYONE
            yield from read(name, entry.get("human", True), entry.get("codes", own), at, headers)
    if not design.open_turns:
        return
    for name in filter(materials.is_recorded, _coder_models(materials)):
        materials.replayed.add(name)
        if given := data["models"][name].get("transcripts"):
            yield from read(name, False, given, ("models", name), (*BY_ANYONE, "reply", "text"))
    yield from read("recorded", False, own, ("models", model), BY_MODEL, needed=False)
    yield from read("people", True, own, ("models", model), BY_PEOPLE, needed=False)
