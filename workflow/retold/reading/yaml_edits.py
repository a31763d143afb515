"""Changes values in the text of a YAML file, and leaves every other character as it was."""

import json
import re
from typing import Any

from ruamel.yaml import YAML, nodes

Keys = tuple[str, ...]


def edited(text: str, old: dict[str, Any], new: dict[str, Any], at: Keys = ()) -> str:
    """`text` holds `old`. The result holds `new`, unless aliases tie its parts together."""
    # Additions come first, so that a mapping is never left empty on the way.
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict) and value and old[key]:
            text = edited(text, old[key], value, (*at, key))
        elif key not in old or old[key] != value:
            text = _put(text, at, key, value)
    for key in old.keys() - new.keys():
        text = _removed(text, at, key)
    return text


def inline(value: Any) -> str:
    """On one line, with quotes wherever YAML could read a text as something else."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{inline(key)}: {inline(it)}' for key, it in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"[^\W\d_]([\w ./-]*[\w.])?", value)
    if plain and value.lower() not in ("true", "false", "null", "yes", "no", "on", "off"):
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def _mapping(text: str, at: Keys) -> Any:
    node = YAML(typ="safe", pure=True).compose(text)
    for step in at:
        node = next((value for key, value in node.value if key.value == step), node)
    return node


def _end(text: str, key: Any, node: Any) -> int:
    """Of an entry's last character. A block's own mark lies past the comments that follow it."""
    if isinstance(node, nodes.ScalarNode) and not node.value and not node.style:
        return text.index(":", key.end_mark.index) + 1
    while isinstance(node, nodes.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, nodes.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, index: int) -> int:
    return f"{text}\n".index("\n", index)


def _block(value: Any, indent: str) -> tuple[str, str]:
    """What follows a key's colon on its own line, and the lines below."""
    inner = f"\n{indent}  "
    if isinstance(value, dict) and value:
        parts = ((inline(key), *_block(it, inner[1:])) for key, it in value.items())
        return "", "".join(f"{inner}{key}:{head}{body}" for key, head, body in parts)
    if isinstance(value, str) and "\n" in value and value == value.strip():
        return " |-", "".join(f"{inner}{line}" if line else "\n" for line in value.split("\n"))
    return f" {inline(value)}", ""


def _put(text: str, at: Keys, name: str, value: Any) -> str:
    parent = _mapping(text, at)
    indent = " " * parent.value[0][0].start_mark.column
    head, body = (f" {inline(value)}", "") if parent.flow_style else _block(value, indent)
    for key, node in parent.value:
        if key.value == name:
            end = _end(text, key, node)
            stop = _line_end(text, end)
            return f"{text[: key.end_mark.index]}:{head}{text[end:stop]}{body}{text[stop:]}"
    end = _end(text, *parent.value[-1])
    if parent.flow_style:
        return f"{text[:end]}, {inline(name)}:{head}{text[end:]}"
    stop = _line_end(text, end)
    return f"{text[:stop]}\n{indent}{inline(name)}:{head}{body}{text[stop:]}"


def _removed(text: str, at: Keys, name: str) -> str:
    parent = _mapping(text, at)
    for place, (key, node) in enumerate(parent.value):
        if key.value != name:
            continue
        start, end = key.start_mark.index, _end(text, key, node)
        if not parent.flow_style:
            start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end) + 1
        elif place:
            start = _end(text, *parent.value[place - 1])
        elif parent.value[1:]:
            end = parent.value[1][0].start_mark.index
        return text[:start] + text[end:]
    return text
