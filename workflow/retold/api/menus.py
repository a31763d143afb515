"""What the keys of a config can name: the study's own tags, factors, models and prompts."""

from pathlib import Path
from typing import Any

from retold.api.editing import value_at
from retold.api.materials import materials, sheet, tags_of
from retold.core import registry
from retold.paths import BUNDLE, PROMPTS
from retold.reading.yaml_edits import Keys
from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS

NOT_FACTORS = ("item", "text", "key", "reversed", "option")
# A list of names or, for a key that holds one list for each factor, those by factor.
Menus = dict[Keys, list[str] | dict[str, list[str]]]


def menus(folder: Path, data: dict[str, Any], at: Keys) -> Menus:
    """For the keys under `at`. `data` is the config, which need not be valid."""
    models = _names(data.get("models"))
    if at == ("coder",):
        return {("model",): models, ("models",): models}
    if at[:1] != ("experiments",) or not isinstance(entry := value_at(data, at[:2]), dict):
        return {}
    own = [it for it in materials(folder) if it.experiment == at[1]]
    items = next((sheet(folder, it) for it in own if it.role == "items"), None)
    if len(at) == 2:
        columns = [it.lower() for it in items.meanings] if items else []
        holder = "{text}" if items else "{story}" if own else None
        files = [it for base in (BUNDLE, folder) for it in sorted((base / PROMPTS).glob("*.txt"))]
        fit = [it.stem for it in files if holder and _asks_only_for(holder, it)]
        return {
            ("models",): models,
            ("judges",): models,
            ("prompts",): [*_names(data.get("prompts")), *fit],
            ("personas",): ["none", *_names(data["personas"])] if "personas" in data else [],
            ("measures",): [*_names(data.get("measures")), *_ready_measures()],
            ("factors",): [it for it in columns if it and not it.startswith(NOT_FACTORS)],
        }
    contrast = value_at(data, at) or {}
    if items:
        factors = _names(entry.get("factors")) or ["version"]
        levels = {it: [*dict.fromkeys(items.column(it))] for it in factors}
        crossed = {it: _names(entry.get(f"{it}s")) for it in ("model", "prompt", "persona")}
        compared = levels | {it: names for it, names in crossed.items() if names[1:]}
        sides = compared.get(str(contrast.get("factor"))) or [
            it for own in compared.values() for it in own
        ]
        labels = [
            it for key in ("choice", "codebook") for it in _names(value_at(entry, ("answer", key)))
        ]
        return {
            **dict.fromkeys([("focal",), ("reference",)], sides),
            **dict.fromkeys([("where",), ("interaction",), ("trend",)], levels),
            ("factor",): [*compared],
            ("outcome",): labels + ["correct"] * bool(labels and items.column("key")),
            ("turn",): ["first", *_names(entry["then"])] if "then" in entry else [],
            ("measure",): _names(value_at(entry, ("answer", "measures"))),
            ("scale",): [*dict.fromkeys(items.column("scale"))],
        }
    if "measure" in contrast or "contrast" in contrast:
        sides = [it for key in ("models", "prompts", "personas") for it in _names(entry.get(key))]
        return {
            **dict.fromkeys([("focal",), ("reference",)], sides),
            ("measure",): _names(entry.get("measures")),
            ("contrast",): _names(entry.get("contrasts")),
        }
    tags = [tag for it in own for tag in tags_of(folder, it)]
    tags += [*RESOLUTION_TAGS] * (AMBIGUOUS in tags)
    return {
        **dict.fromkeys([("focal",), ("reference",), ("alongside",)], tags),
        ("outcome",): [*_names(entry.get("actions")), "payoff", "match"],
        ("partners",): _names(entry.get("partners")),
    }


def _names(listed: Any) -> list[str]:
    known = listed if isinstance(listed, list | dict) else ()
    return [str(it) for it in known if not isinstance(it, list | dict)]


def _ready_measures() -> list[str]:
    return [it for it in registry.MEASURES if not registry.measure(it).schema().get("required")]


def _asks_only_for(placeholder: str, prompt: Path) -> bool:
    text = prompt.read_text("utf-8", errors="replace")
    return placeholder in text and "{" not in text.replace(placeholder, "")
