"""A form for any part of the config, derived from its schema and from config/README.md."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from retold.api.editing import Settings, changed, settings, value_at
from retold.api.menus import menus
from retold.errors import Problem, RetoldError
from retold.reading.yaml_edits import Keys, inline
from retold.reading.yaml_file import parse_scalar
from retold.study.reference import described
from retold.study.schema import load_schema, violations

Schema = dict[str, Any]
# "list" is typed with commas, and "lines" as YAML. "either" is one of the options, and its value.
Widget = Literal["text", "number", "one", "several", "list", "lines", "either"]


@dataclass(frozen=True)
class Field:
    at: Keys
    widget: Widget
    # As it is typed or ticked.
    value: tuple[str, ...]
    options: tuple[str, ...]
    required: bool
    # From config/README.md, in Markdown.
    default: str
    meaning: str
    schema: Schema

    def read(self, typed: Sequence[str]) -> Any:
        """The config's value for what was typed or ticked. None if it is blank."""
        texts = [it.replace("\r\n", "\n").strip() for it in typed]
        if not any(texts):
            return None
        if self.widget == "either":
            inner = self.schema["properties"].get(texts[0])
            return {texts[0]: _read(_resolved(inner), texts[-1])} if inner else texts[0]
        if self.widget == "several":
            ticked = [_scalar(_resolved(self.schema.get("items", {})), it) for it in texts]
            return ticked if ticked[1:] or _types(self.schema) == ["array"] else ticked[0]
        return _read(self.schema, texts[0])


@dataclass(frozen=True)
class Form:
    fields: tuple[Field, ...]
    revision: str
    # For `edit`, if what was typed has no problems. Each problem is under the key that has it.
    changes: dict[Keys, Any]
    problems: tuple[tuple[Keys, Problem], ...]


def form(
    directory: str | Path,
    at: Keys,
    typed: Mapping[Keys, Sequence[str]] | None = None,
    start: Any = None,
) -> Form:
    """The fields under the key `at`, with anything that was `typed` into them.

    `start` is the first value of an entry that is not there yet.
    """
    config = settings(directory)
    changes = {at: start} if start is not None and config.get(at) is None else {}
    problems: list[tuple[Keys, Problem]] = []
    before = _fields(directory, config, changes, at)
    for it in (it for it in before if typed and it.at in typed):
        try:
            changes[it.at] = it.read(typed[it.at]) if typed else None
        except YAMLError:
            fix = "Write a line such as `name: value` for each, or a list in square brackets."
            problems.append((it.at, Problem("This cannot be read.", fix)))
    # Another backend, say, has other keys.
    fields = _fields(directory, config, changes, at)
    changes |= dict.fromkeys({it.at for it in before} - {it.at for it in fields})
    if typed is not None:
        known = violations(config.data, "config")
        for path, cause, fix in violations(changed(config.data, changes), "config"):
            if (path, cause, fix) not in known:
                problems.append((tuple(map(str, path)), Problem(cause, fix)))
        fields = [replace(it, value=tuple(typed.get(it.at, it.value))) for it in fields]
    return Form(tuple(fields), config.revision, changes, tuple(problems))


def _fields(
    directory: str | Path, config: Settings, changes: Mapping[Keys, Any], at: Keys
) -> list[Field]:
    data, schema = changed(config.data, changes), load_schema("config")
    for depth, key in enumerate(at, 1):
        inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
        if not isinstance(inner, dict):
            raise RetoldError(Problem(f"The config has no part '{'.'.join(at)}'."))
        schema = _resolved(inner, value_at(data, at[:depth]))
    offered = menus(Path(directory), data, at)

    def walk(schema: Schema, own: Keys, required: bool) -> Iterator[Field]:
        value, menu = value_at(data, own), offered.get(own[len(at) :])
        parts = schema.get("properties", {}) if schema.get("type") == "object" else {}
        if isinstance(menu, dict):
            parts = dict.fromkeys([*menu, *(value or ())], schema["additionalProperties"])
        elif isinstance(by_key := offered.get(own[len(at) : -1]), dict):
            menu = by_key.get(own[-1])
        for key, inner in parts.items():
            inner = _resolved(inner, value_at(data, (*own, key)))
            yield from walk(inner, (*own, key), required and key in schema.get("required", ()))
        if not parts:
            yield _field(own, schema, value, menu, required, data)

    return list(walk(schema, at, True))


def _resolved(schema: Schema, value: Any = None) -> Schema:
    """With its reference followed, and with the branches that this value takes."""
    from jsonschema import Draft202012Validator

    if "$ref" in schema:
        return _resolved(load_schema("config")["$defs"][schema["$ref"].split("/")[-1]], value)
    for case in (it for it in (schema, *schema.get("allOf", ())) if "if" in it):
        holds = Draft202012Validator(case["if"]).is_valid(value or {})
        branch = case.get("then" if holds else "else", {})
        own = {key: it for key, it in branch.get("properties", {}).items() if it is not True}
        required = [*schema.get("required", ()), *branch.get("required", ())]
        merged = {"properties": schema.get("properties", {}) | own, "required": required}
        schema = schema | branch | merged
    return schema


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else [it for it in types if it != "null"]


def _field(at: Keys, schema: Schema, value: Any, menu: Any, required: bool, data: Any) -> Field:
    types, items = _types(schema), _resolved(schema.get("items") or {})
    options = schema.get("enum") or items.get("enum") or menu or ()
    is_flat = not isinstance(value, list) or not any(isinstance(it, list | dict) for it in value)
    widget: Widget = "number" if types in (["integer"], ["number"]) else "text"
    shown = [_shown(value)]
    if schema.get("maxProperties") == 1 and "properties" in schema:
        widget, options = "either", [*schema["properties"], schema["pattern"].strip("^$")]
        key, inner = next(iter(value.items())) if isinstance(value, dict) and value else (value, "")
        shown = [_shown(key), _shown(inner)]
    elif types == ["boolean"]:
        widget, options = "one", ["true", "false"]
    elif "object" in types or not is_flat or _types(items) in (["array"], ["object"]):
        widget, options = "lines", ()
    elif "array" in types and options and "boolean" not in types:
        widget = "several"
        shown = [*map(_shown, value if isinstance(value, list) else filter(None, [value]))]
    elif options and "array" not in types:
        widget = "one"
    elif "array" in types:
        widget, options = "list", ()
    if widget in ("one", "several"):
        # What is there stays on offer, and a list keeps its order.
        listed = [*shown, *options] if widget == "several" else [*options, *shown]
        options = [*dict.fromkeys(filter(None, listed))]
    default, meaning = described(at, data)
    return Field(at, widget, tuple(shown), tuple(options), required, default, meaning, schema)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{inline(key)}: {inline(it)}" for key, it in value.items())
    if isinstance(value, list):
        is_plain = not any(isinstance(it, list | dict) or "," in str(it) for it in value)
        return ", ".join(map(_shown, value)) if value and is_plain else inline(value)
    return "" if value is None else value if isinstance(value, str) else inline(value)


def _read(schema: Schema, text: str) -> Any:
    types = _types(schema)
    if "object" in types or ("array" in types and text.startswith("[")):
        return YAML(typ="safe", pure=True).load(text)
    if types == ["array"] or ("array" in types and "," in text):
        items = _resolved(schema.get("items", {}))
        return [_scalar(items, it.strip()) for it in text.split(",") if it.strip()]
    return _scalar(schema, text)


def _scalar(schema: Schema, text: str) -> Any:
    """A number only where one is allowed, and where a name such as 01 would not lose by it."""
    value, types = parse_scalar(text), _types(schema)
    if "string" in types and not ({"number", "integer"} & {*types} and inline(value) == text):
        return text
    return value
