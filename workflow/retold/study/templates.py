"""Prompt templates. They are filled in one pass, so text that holds braces stays text."""

import re

PLACEHOLDER = re.compile(r"\{(\w+)\}")
SELF_LABEL = "Your answer"


def fill(template: str, **values: object) -> str:
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def placeholders(template: str) -> set[str]:
    return set(PLACEHOLDER.findall(template))
