"""JSON Schema validation, with each failure put into words that say how to mend it."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from retold.core import registry
from retold.errors import suggest
from retold.migrations.config import REMOVED_KEYS
from retold.paths import BUNDLE
from retold.reading.yaml_file import KeyPath
from retold.study.experiment import kind_files

if TYPE_CHECKING:
    from jsonschema import ValidationError

ADD_IT = "Add it. If it is there, check its indent."
TYPE_NAMES = {
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a set of `key: value` lines",
    "string": "text",
}
BOUNDS = {
    "minimum": "Use a value of at least {}.",
    "maximum": "Use a value of at most {}.",
    "exclusiveMinimum": "Use a value above {}.",
    "exclusiveMaximum": "Use a value below {}.",
    "minItems": "Give at least {}.",
    "maxItems": "Give at most {}.",
    "minProperties": "Give at least {}.",
    "maxProperties": "Give at most {}.",
    "minLength": "Fill it in.",
    "maxLength": "Use at most {} characters.",
    "uniqueItems": "List each entry once.",
}


class Violation(NamedTuple):
    path: KeyPath
    cause: str
    fix: str


@cache
def load_schema(name: str) -> dict[str, Any]:
    schema = read_schema(BUNDLE / "workflow" / "schemas" / f"{name}.schema.yaml")
    if name == "config":
        schema["$defs"] |= {
            "kind": _one_of("kind", {k: kind_schema(k)["experiment"] for k in registry.KINDS}),
            "backend": _one_of(
                "backend", {b: registry.backend(b).schema() for b in registry.BACKENDS}
            ),
            "coder": _one_of("kind", {c: registry.coder(c).schema() for c in registry.CODERS}),
            "measure": _one_of(
                "kind", {m: registry.measure(m).schema() for m in registry.MEASURES}
            ),
        }
    return schema


@cache
def read_schema(path: Path) -> dict[str, Any]:
    # Several times as fast as the reader of configs, and every command reads these files.
    import yaml

    return dict(yaml.load(path.read_bytes(), yaml.CSafeLoader))


def kind_schema(name: str) -> dict[str, Any]:
    return read_schema(kind_files(registry.kind(name), "schema.yaml")[0])


def _one_of(key: str, schemas: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """An entry whose `key` says which of the schemas it follows."""
    cases = [
        {"if": {"required": [key], "properties": {key: {"const": name}}}, "then": schema}
        for name, schema in schemas.items()
    ]
    names = {key: {"enum": list(schemas)}}
    return {"type": "object", "required": [key], "properties": names, "allOf": cases}


def violations(data: Any, schema_name: str) -> list[Violation]:
    # Every job imports this module, and none validates.
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(load_schema(schema_name)).iter_errors(data)
    return list(dict.fromkeys(found for error in errors for found in _explain(error)))


def dotted(path: KeyPath) -> str:
    return ".".join(str(step) for step in path if isinstance(step, str)) or "the config"


def _explain(error: "ValidationError") -> Iterator[Violation]:
    path: KeyPath = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    wanted: Any = error.validator_value
    where = dotted(path)
    if "propertyNames" in error.absolute_schema_path:
        fix = suggest(value, wanted) if error.validator == "enum" else schema.get("description", "")
        yield Violation((*path, value), f"'{value}' cannot be a name in {where}.", fix)
    elif error.validator == "additionalProperties":
        for key in value:
            if key not in schema["properties"]:
                fix = REMOVED_KEYS.get((*path, key)) or suggest(key, schema["properties"])
                yield Violation((*path, key), f"Unknown key '{key}' in {where}.", fix)
    elif error.validator == "required":
        for key in wanted:
            if key not in value:
                near = [given for given in value if suggest(given, [key]).startswith("Did")]
                fix = f"Did you mean '{key}' for '{near[0]}'?" if near else ADD_IT
                yield Violation(path, f"'{key}' is missing from {where}.", fix)
    elif error.validator == "enum":
        yield Violation(path, f"{where} cannot be {_shown(value)}.", suggest(str(value), wanted))
    elif error.validator == "type":
        kinds = " or ".join(
            TYPE_NAMES[kind] for kind in ([wanted] if isinstance(wanted, str) else wanted)
        )
        quotes = (
            " Put it in quotes." if "string" in wanted and isinstance(value, int | float) else ""
        )
        yield Violation(path, f"{where} is {_kind_of(value)}.", f"It must be {kinds}.{quotes}")
    elif error.validator == "pattern":
        # The value is not shown, since it may be a pasted key.
        yield Violation(path, f"{where} has a form that is not allowed.", schema["description"])
    else:
        fix = BOUNDS.get(str(error.validator), error.message).format(wanted)
        yield Violation(path, f"{where} cannot be {_shown(value)}.", fix)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _kind_of(value: Any) -> str:
    kinds = {str: "text", list: "a list", dict: "a set of keys", type(None): "empty"}
    return kinds.get(type(value)) or _shown(value)
