"""Resolves a chain's measures, and the tests that follow a measure or compare two conditions."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from retold.errors import suggest
from retold.kinds.chain.design import ChainExperiment, MeasureTest
from retold.kinds.chain.measure_pairs import FACTORS, level_of
from retold.kinds.chain.measures.config import resolve_measures
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.network.design import NO_STORY
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_hypothesis
from retold.study.materials import Materials

SIDES = ("focal", "reference")


def is_on_tags(entry: dict[str, Any]) -> bool:
    return "measure" not in entry and "contrast" not in entry


def with_measures(
    design: ChainExperiment, entry: dict[str, Any], at: KeyPath, materials: Materials
) -> ChainExperiment:
    config, listed = materials.config, entry.get("measures", [])
    design = replace(design, measures=resolve_measures(listed, (*at, "measures"), materials))
    if listed and design.selects:
        cause = "A selection writes no text of its own, so there is nothing to measure."
        config.complain((*at, "measures"), cause, "Remove `measures`.")
    rated = any(measure.models for measure in design.measures.values())
    if rated and "models" not in entry and len(config.data.get("models", {})) > 1:
        cause = "A model rates these chains, so it is unclear which models should run them."
        config.complain(at, cause, "List those under `models`.")
    tests = {}
    for name, given in entry.get("contrasts", {}).items():
        if not is_on_tags(given):
            tests[name] = _test(given, design)
            for cause, fix in _faults(tests[name], given, design, listed):
                config.complain((*at, "contrasts", name), cause, fix)
    models = config.data.get("models", {})
    people = [it.model for it in design.conditions if models.get(it.model, {}).get("people")]
    for name in (it for it in people if "task" not in models[it]):
        fix = "Add `task`, such as: They read the story once, and wrote it down from memory."
        config.complain(("models", name), "The report must say what these people did.", fix)
    return replace(design, measure_tests=tests, people=tuple(people))


def _test(entry: dict[str, Any], design: ChainExperiment) -> MeasureTest:
    focal, reference = (_level(entry.get(side, "")) for side in SIDES)
    factors = [f for f in FACTORS if focal and {focal, reference} <= _levels(design, f)]
    first, last = (int(entry[end]) if end in entry else None for end in ("from_step", "to_step"))
    if first is None and not focal and (measure := design.measures.get(entry.get("measure", ""))):
        measurer = measurer_of(measure)
        compares = measurer.needs_source or measurer.between_chains or measurer.between_agents
        first = int(compares or design.stories == (NO_STORY,))
    return MeasureTest(
        entry.get("measure", ""),
        entry.get("contrast", ""),
        factors[0] if len(factors) == 1 else "",
        focal,
        reference,
        first,
        last,
        resolve_hypothesis(entry),
    )


def _level(given: Any) -> str:
    level = given[0] if isinstance(given, list) else given
    return f"{level:g}" if isinstance(level, int | float) else str(level)


def _levels(design: ChainExperiment, factor: str) -> set[str]:
    return {level_of(cell, factor) for cell in design.conditions} - {""}


def _faults(
    test: MeasureTest, entry: dict[str, Any], design: ChainExperiment, listed: list[str]
) -> Iterator[tuple[str, str]]:
    if test.measure and test.contrast:
        yield "This names both a measure and a contrast.", "Keep one."
    elif test.measure and test.measure not in listed:
        yield f"'{test.measure}' is not among this experiment's `measures`.", "List it there."
    elif test.contrast and test.contrast not in design.contrasts:
        cause = f"This experiment has no contrast on tags called '{test.contrast}'."
        yield cause, suggest(test.contrast, design.contrasts)
    sides = [side for side in SIDES if side in entry]
    if len(sides) == 1 or (test.contrast and not sides):
        yield "A comparison needs both `focal` and `reference`.", "Name two models or two prompts."
    elif sides and test.focal == test.reference:
        yield f"'{test.focal}' is on both sides.", "Name two different conditions."
    elif sides and not test.factor:
        known = {level for factor in FACTORS for level in _levels(design, factor)}
        unknown = [level for level in (test.focal, test.reference) if level not in known]
        yield (
            f"'{test.focal}' and '{test.reference}' are not two levels of just one factor of this "
            "experiment: its models, prompts, temperatures, personas or networks.",
            suggest(unknown[0], known) if unknown else "Compare like with like, by distinct names.",
        )
    # Recorded chains have as many steps as their table has.
    called = any(cell.template for cell in design.conditions)
    last = test.to_step or (design.steps if called else None)
    if called and last and last > design.steps:
        yield f"The chains have {design.steps} steps, so none reaches step {last}.", "Lower it."
    elif last and (test.from_step or 0) >= last + bool(test.contrast):
        cause = f"From step {test.from_step} to step {last} there is nothing to compare."
        yield cause, "Give an earlier from_step, or add steps."
