"""YAML with line numbers, and with limits that are checked before anything is built."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from retold.errors import Problem, RetoldError
from retold.reading.text import read_text

MAX_BYTES = 200_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
# In an experiment, the values of these keys are names.
NAMING = ("focal", "reference", "outcome", "choice")

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class YamlFile:
    data: Any
    lines: dict[KeyPath, int]


def read_yaml(path: Path) -> YamlFile:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        cause = f"The file is larger than {MAX_BYTES // 1000} kB."
        raise RetoldError(Problem(cause, "Move long texts into files of their own.", path))
    text = read_text(path)
    try:
        _check_limits(text, path)
        parser = _parser()
        root = parser.compose(text)
        lines = _lines(root, ())
        _keep_spelling(root, ())
        data = root and parser.constructor.construct_document(root)
    except MarkedYAMLError as error:
        raise RetoldError(_syntax_problem(error, text, path)) from None
    except (YAMLError, ValueError, TypeError) as error:
        cause = f"This is not valid YAML: {str(error).splitlines()[0]}."
        raise RetoldError(Problem(cause, "Put the value in quotes.", path)) from None
    return YamlFile(_plain(data), lines)


def parse_scalar(text: str) -> object:
    """A number, true, false or null as YAML would read it, or else the text itself."""
    if re.fullmatch(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?|[Tt]rue|[Ff]alse|null", text):
        return _parser().load(text)
    return text


def _parser() -> YAML:
    return YAML(typ="safe", pure=True)


def _check_limits(text: str, path: Path) -> None:
    """Count values and depth as they would be with every alias expanded."""
    anchors: dict[str, tuple[int, int]] = {}
    open_collections: list[tuple[str | None, int, list[int]]] = []
    values = 0
    for event in _parser().parse(text):
        depth = 0
        if isinstance(event, events.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
            if any(anchor == event.anchor for anchor, _, _ in open_collections):
                size = MAX_VALUES + 1
            values += size
        elif isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, values, [0]))
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before, depths = open_collections.pop()
            depth = max(depths) + 1
            if anchor:
                anchors[anchor] = (values - before, depth)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        if open_collections:
            open_collections[-1][2].append(depth)
        line = event.start_mark.line + 1
        if len(open_collections) + depth > MAX_DEPTH:
            cause = f"The nesting is more than {MAX_DEPTH} deep."
            raise RetoldError(Problem(cause, "Check the brackets and indents.", path, line))
        if values > MAX_VALUES:
            cause = f"There are more than {MAX_VALUES:,} values, counting what aliases repeat."
            raise RetoldError(Problem(cause, "Use fewer aliases.", path, line))


def _syntax_problem(error: MarkedYAMLError, text: str, path: Path) -> Problem:
    line = error.problem_mark.line + 1 if error.problem_mark else None
    if isinstance(error, DuplicateKeyError):
        # The library's message quotes both values, and one could be a secret.
        key = str(error.problem).split(" with value")[0].removeprefix("found duplicate key ")
        return Problem(f"The key {key} appears twice.", "Keep one of them.", path, line)
    source = text.split("\n")[line - 1] if line else ""
    if "\t" in source:
        return Problem("This line has a tab.", "Indent with spaces.", path, line)
    key_line = error.context_mark.line + 1 if error.context_mark else None
    if error.problem == "could not find expected ':'":
        fix = "Write a name, a colon and a space before the value, as in `chains: 10`."
        return Problem("This line is not a setting.", fix, path, key_line)
    if re.search("expected <block end>, but found '<block", str(error.problem)):
        fix = "Settings that belong together start with the same number of spaces."
        return Problem("The indent of this line, or of one above it, is wrong.", fix, path, line)
    fix = "Check the indent, and put quotes around text that has a colon or starts with a brace."
    return Problem(f"This is not valid YAML: {error.problem}.", fix, path, line)


def _lines(node: Any, at: KeyPath) -> dict[KeyPath, int]:
    children: list[tuple[str | int, Any, Any]] = []
    if isinstance(node, nodes.MappingNode):
        children = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, nodes.SequenceNode):
        children = [(index, item, item) for index, item in enumerate(node.value)]
    lines: dict[KeyPath, int] = {}
    for step, start, child in children:
        lines[(*at, step)] = start.start_mark.line + 1
        lines |= _lines(child, (*at, step))
    return lines


def _keep_spelling(node: Any, at: tuple[str, ...]) -> None:
    """Makes keys and names text as written. YAML would read 01 as 1, 0.10 as 0.1, and +1 as 1."""
    if not isinstance(node, nodes.MappingNode):
        return
    for place, (key, value) in enumerate(node.value):
        _keep_spelling(value, (*at, key.value))
        names = at[:1] == ("experiments",) and key.value in NAMING
        if names and isinstance(value, nodes.SequenceNode):
            value.value = [_as_text(item) for item in value.value]
        node.value[place] = _as_text(key), _as_text(value) if names else value


def _as_text(node: Any) -> Any:
    if not isinstance(node, nodes.ScalarNode) or node.value in ("", "<<"):
        return node
    return nodes.ScalarNode("tag:yaml.org,2002:str", node.value, node.start_mark, node.end_mark)


def _plain(value: Any) -> Any:
    """JSON's types only: a date becomes its text."""
    if isinstance(value, dict):
        return {_plain(str(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        # JSON writes an emoji as two escapes, which the YAML library leaves apart.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if value is None or isinstance(value, int):
        return value
    return value if isinstance(value, float) and math.isfinite(value) else str(value)
