"""Reads a coder's JSON reply. A code counts only if the reply states it, and quotes the text."""

import json
import re
from collections import Counter
from typing import Any

import json_repair
from jsonschema import Draft202012Validator

from retold.kinds.chain.coders.llm.votes import MISSING
from retold.kinds.chain.coding.records import Code
from retold.reading.values import Resolution

ENTRY = Draft202012Validator(
    {
        "type": "object",
        "required": ["number", "present"],
        "properties": {
            "number": {"type": "integer", "minimum": 1},
            "present": {"type": "boolean"},
            "quote": {"type": ["string", "null"]},
            "reading": {"enum": ["negative", "positive", "unchanged", "", None]},
        },
        "if": {"properties": {"present": {"const": True}}},
        "then": {
            "required": ["quote", "reading"],
            "properties": {
                "quote": {"type": "string"},
                "reading": {"enum": ["negative", "positive", "unchanged"]},
            },
        },
    }
)
READINGS: dict[str, Resolution] = {
    "negative": "negative",
    "positive": "positive",
    "unchanged": "ambiguous",
}
# A longer entry is not mended.
_FLAT_ENTRY = re.compile(r"\{[^{}]{1,4000}\}")
_QUOTE = "[\"'“”‘’]?"
# A value ends at a comma, a brace, a new line, a comment or the next key.
_VALUE_ENDS = rf"{_QUOTE}[ \t]*(?:[,}}\r\n\#]|/[/*]|[\"']\w+[\"']\s*:)"


def read_codes(reply: str, text: str, count: int) -> list[Code]:
    """From a reply that holds valid JSON."""
    return _codes([entry for entry in _entries(reply) if ENTRY.is_valid(entry)], text, count)


def mend_codes(reply: str, text: str, count: int) -> list[Code]:
    """From JSON with small faults. Each entry is mended alone, so a fault spoils no other."""
    entries = [_mended(entry) for entry in _FLAT_ENTRY.findall(reply)]
    return _codes([entry for entry in entries if entry], text, count)


def _codes(entries: list[dict[str, Any]], text: str, count: int) -> list[Code]:
    numbers = Counter(entry["number"] for entry in entries)
    codes = [MISSING] * count
    for entry in entries:
        if not ENTRY.is_valid(entry) or entry["number"] > count or numbers[entry["number"]] > 1:
            continue
        if not entry["present"]:
            codes[int(entry["number"]) - 1] = Code(False)
        elif evidence := find_quote(entry["quote"], text):
            codes[int(entry["number"]) - 1] = Code(True, None, READINGS[entry["reading"]], evidence)
    return codes


def _mended(entry: str) -> dict[str, Any]:
    """The number and the code are taken as written: a repair reads `false or true` as false."""
    if not (number := _stated("number", r"[0-9]{1,6}", entry)):
        return {}
    try:
        repaired = json_repair.loads(entry)
    except (ValueError, RecursionError):
        repaired = {}
    present = {"true": True, "false": False}.get(_stated("present", "true|false", entry).lower())
    others = repaired if isinstance(repaired, dict) else {}
    return others | {"number": int(number), "present": present}


def _stated(key: str, value: str, entry: str) -> str:
    """The key's value, if the entry gives the key once, and nothing else with the value."""
    given = re.findall(rf"\b{key}{_QUOTE}\s*:\s*(?:{_QUOTE}({value}){_VALUE_ENDS})?", entry, re.I)
    return given[0] if len(given) == 1 else ""


def find_quote(quote: str, text: str) -> str:
    """The part of the text that has the quote's words in order, whatever the punctuation."""
    pieces = [re.findall(r"\w+", piece) for piece in re.split(r"\.\.\.|…", quote)]
    pattern = r".{0,300}?".join(r"\W+".join(map(re.escape, words)) for words in pieces if words)
    if not pattern or len(pieces) > 4:
        return ""
    bounded = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"
    found = re.search(bounded, text, re.IGNORECASE | re.DOTALL)
    return found[0] if found else ""


def _entries(reply: str) -> list[Any]:
    """The JSON may sit in a code fence, or between remarks."""
    for opening in list(re.finditer(r"[{\[]", reply))[:20]:
        try:
            value, _ = json.JSONDecoder().raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            continue
        entries = value.get("codes") if isinstance(value, dict) else value
        if isinstance(entries, list) and any(isinstance(entry, dict) for entry in entries):
            return entries
    return []
