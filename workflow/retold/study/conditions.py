"""What the config of any kind may hold: crossed models, prompts and personas, and hypotheses."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from retold.errors import suggest
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.records import DEFAULT_CONDITION, Condition, Hypothesis

NO_PERSONA = "none"


def resolve_hypothesis(entry: dict[str, Any]) -> Hypothesis:
    return Hypothesis(
        entry.get("direction", "greater"),
        entry.get("hypothesis", ""),
        entry.get("exploratory", False),
        entry.get("smallest_effect"),
    )


def resolve_conditions(
    entry: dict[str, Any],
    at: KeyPath,
    materials: Materials,
    prompts: Sequence[str | list[str]],
    needs: Sequence[str],
    allows: Sequence[str] = (),
) -> tuple[Condition, ...]:
    templates = {
        ">".join(names): tuple(
            materials.prompt(name, (*at, "prompts"), needs, allows) for name in names
        )
        for names in map(as_list, prompts)
    }
    personas = resolve_personas(entry.get("personas", []), (*at, "personas"), materials)
    for factor, texts in (("prompts", templates), ("personas", personas)):
        written = [text for text in texts.values() if any(text)]
        if len(set(written)) < len(written):
            cause = f"Two of these {factor} have the same text, and would share their replies."
            materials.config.complain((*at, factor), cause, "Remove one.")
    temperatures = [t if t is None else float(t) for t in entry.get("temperatures", [None])]
    cells = list(product(templates, temperatures, personas))

    conditions = []
    for relay in _relays(entry, (*at, "models"), materials):
        if materials.is_recorded(relay[0]):
            conditions.append(Condition(relay[0], DEFAULT_CONDITION, relay))
            continue
        for prompt, temperature, persona in cells:
            levels = [
                prompt if len(templates) > 1 else "",
                f"temperature {temperature:g}" if len(temperatures) > 1 else "",
                f"persona {persona}" if len(personas) > 1 else "",
            ]
            conditions.append(
                Condition(
                    model=">".join(relay),
                    name=", ".join(filter(None, levels)) or DEFAULT_CONDITION,
                    relay=relay,
                    prompt=prompt,
                    template=templates[prompt][0],
                    later_templates=templates[prompt][1:],
                    temperature=temperature,
                    persona=persona,
                    system_message=personas[persona],
                )
            )
    return tuple(conditions)


def resolve_personas(names: list[str], at: KeyPath, materials: Materials) -> dict[str, str]:
    known = {NO_PERSONA: "", **materials.config.data.get("personas", {})}
    for name in names:
        if name not in known:
            materials.config.complain(at, f"There is no persona '{name}'.", suggest(name, known))
    return {name: known.get(name, "").strip() for name in names} or {"": ""}


def _relays(entry: dict[str, Any], at: KeyPath, materials: Materials) -> list[tuple[str, ...]]:
    data = materials.config.data
    if "models" not in entry:
        coder = data.get("coder", {})
        coding = {coder.get("model"), *coder.get("models", [])}
        models = list(data.get("models", {}))
        return [(name,) for name in [name for name in models if name not in coding] or models]
    relays = [tuple(as_list(item)) for item in entry["models"]]
    usable = []
    for index, relay in enumerate(relays):
        check = materials.callable_model if len(relay) > 1 else materials.knows_model
        known = [check(name, (*at, index)) for name in relay]
        if all(known):
            usable.append(relay)
    return usable


def as_list(item: str | list[str]) -> list[str]:
    return [item] if isinstance(item, str) else item
